"""Tab follows the layout. Qt's own order is that of creation, which puts whatever is built on demand last."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget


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


def _is_stop(widget: QWidget) -> bool:
    takes_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(takes_tab) and widget.isEnabled() and widget.focusProxy() is None


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    """Yield a widget, then what its layout holds, then what floats over it."""
    yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in dict.fromkeys([*_laid_out(widget.layout()), *children]):
        if child.isVisible() and not child.isWindow():
            yield from _in_order(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget]:
    items = map(layout.itemAt, range(layout.count())) if layout else ()
    for item in filter(None, items):
        if widget := item.widget():
            yield widget
        else:
            yield from _laid_out(item.layout())
