"""Tab follows the layout. Qt's own order is that of creation, which puts whatever is built on demand last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def step_focus(window: QWidget, *, forwards: bool) -> bool:
    """Give the focus to the next or the previous stop. Return whether there is one."""
    widgets = list(_in_order(window))[:: 1 if forwards else -1]
    if (focused := window.focusWidget()) in widgets:
        here = widgets.index(focused) + 1
    else:
        here = 0
    stop = next(filter(_is_stop, widgets[here:] + widgets[:here]), None)
    if stop:
        stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    return stop is not None


def focus_first(holder: QWidget) -> None:
    """Give the focus to a widget's proxy, else to the first stop that it holds."""
    stop = holder.focusProxy() or next(filter(_is_stop, _in_order(holder)), None)
    if stop:
        stop.setFocus(Qt.FocusReason.TabFocusReason)


def _is_stop(widget: QWidget) -> bool:
    takes_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(takes_tab) and widget.isEnabled() and widget.focusProxy() is None


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    """Yield a widget, then what its layout holds, then what floats over it."""
    yield widget
    children = [child for child in widget.findChildren(QWidget, options=_DIRECT) if child.isVisible()]
    layout = widget.layout()
    laid_out = _laid_out(layout, children) if layout else ()
    for child in dict.fromkeys([*laid_out, *children]):
        if not child.isWindow():
            yield from _in_order(child)


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """Not by `itemAt`: PySide keeps an item's wrapper when Qt has freed the item, and takes the next object at that
    address for it, which crashes on Windows.
    """
    members: list[QWidget | QLayout] = [*widgets, *layout.findChildren(QLayout, options=_DIRECT)]
    places = {layout.indexOf(member): member for member in members}
    for place in range(layout.count()):
        member = places.get(place)
        if isinstance(member, QLayout):
            yield from _laid_out(member, widgets)
        elif member:
            yield member
