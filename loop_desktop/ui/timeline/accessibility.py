"""The rows in sight, with their links and buttons, as objects for assistive technology.

Qt's own list would offer every row of the history, each as a bare name with no state and nothing to press.
"""

import weakref
from collections.abc import Sequence
from functools import cache
from typing import cast

from PySide6.QtCore import QObject, QPoint, QRect, QRectF
from PySide6.QtGui import (
    QAccessible,
    QAccessibleEvent,
    QAccessibleInterface,
    QAccessibleStateChangeEvent,
)
from PySide6.QtWidgets import QAccessibleWidget, QWidget

from loop_desktop.conversation.messages import UNFINISHED, Ending
from loop_desktop.timeline import rows
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.row_names import row_name
from loop_desktop.ui.timeline.rows.layout import Host, Target

_LONGEST_NAME = 4096


class Handle(QWidget):
    """Stands for a row, or for the link or button with a number in it, while that is in sight.

    It is never shown. It is a widget because the bindings let only a widget's interface offer actions.
    """

    def __init__(self, handles: "Handles", key: Key, number: int | None) -> None:
        super().__init__(handles.canvas)
        self.hide()
        self.handles = handles
        self.key = key
        self.number = number


class Handles(QObject):
    """Makes handles on demand, and tells of focus and expansion. It does nothing until a screen reader asks."""

    def __init__(self, canvas: Canvas, host: Host) -> None:
        super().__init__(canvas)
        _install()
        self.canvas = canvas
        self.host = host
        self._made: dict[tuple[Key, int | None], Handle] = {}
        self._told: tuple[Handle | None, object] = None, None
        canvas.refreshed.connect(self._follow)

    def get(self, key: Key, number: int | None = None) -> Handle:
        if (key, number) not in self._made:
            self._made[key, number] = Handle(self, key, number)
        return self._made[key, number]

    def focused(self) -> Handle | None:
        attention = self.canvas.attention
        key, number = attention.focused_spot or (attention.focused, None)
        if key and key in self.canvas.drawn and self.canvas.hasFocus():
            return self.get(key, number)
        return None

    def _follow(self) -> None:
        for name in [name for name in self._made if name[0] not in self.canvas.drawn]:
            self._made.pop(name).deleteLater()
        handle = self.focused() if QAccessible.isActive() else None
        if handle:
            expanded = getattr(self.canvas.drawn[handle.key].layout.row, "expanded", None)
        else:
            expanded = None
        if handle and handle is not self._told[0]:
            QAccessible.updateAccessibility(QAccessibleEvent(handle, QAccessible.Event.Focus))
        elif handle and expanded != self._told[1]:
            changed = QAccessible.State()
            changed.expanded = True
            changed.collapsed = True
            QAccessible.updateAccessibility(QAccessibleStateChangeEvent(handle, changed))
        self._told = handle, expanded


class _ListInterface(QAccessibleWidget):
    """The bindings never free an interface, so one must not keep its chat alive."""

    def __init__(self, handles: Handles) -> None:
        super().__init__(handles.canvas, QAccessible.Role.List)
        self._handles: Handles = weakref.proxy(handles)

    def childCount(self) -> int:
        return len(self._children())

    def child(self, index: int, /) -> QAccessibleInterface:
        return _interface_at(self._children(), index)

    def indexOfChild(self, child: QAccessibleInterface, /) -> int:
        return _index_in(self._children(), child)

    def focusChild(self) -> QAccessibleInterface:
        handle = self._handles.focused()
        return _interface_at([handle] if handle else [], 0)

    def _children(self) -> list[QObject]:
        canvas = self._handles.canvas
        floating = [child for child in canvas.viewport().children() if isinstance(child, QWidget) and child.isVisible()]
        return [*(self._handles.get(key) for key in canvas.drawn), *floating]


class _HandleInterface(QAccessibleWidget):
    def __init__(self, handle: Handle) -> None:
        super().__init__(handle)
        self._handles: Handles = weakref.proxy(handle.handles)
        self._key = handle.key
        self._number = handle.number

    @property
    def _canvas(self) -> Canvas:
        return self._handles.canvas

    def role(self) -> QAccessible.Role:
        row = self._row()
        target = self._target()
        if self._number is not None:
            if target and target.address:
                return QAccessible.Role.Link
            return QAccessible.Role.Button
        if isinstance(row, rows.ProseRow) and row.block.level:
            return QAccessible.Role.Heading
        return QAccessible.Role.Button if target else QAccessible.Role.ListItem

    def text(self, kind: QAccessible.Text, /) -> str:
        row = self._row()
        target = self._target()
        if row is None or kind != QAccessible.Text.Name:
            return ""
        if self._number is not None:
            return target.name if target else ""
        return row_name(self._canvas.drawn[self._key].layout, self._canvas.timeline.conversation)[:_LONGEST_NAME]

    def state(self) -> QAccessible.State:
        state = QAccessible.State()
        row = self._row()
        state.invisible = row is None
        state.focusable = row is not None and (row.focusable or self._number is not None)
        state.focused = self._handles.focused() is self.object()
        if row is not None and self._number is None:
            if isinstance(row, rows.Disclosure) and row.expanded is not None:
                state.expandable = True
                state.expanded = row.expanded
                state.collapsed = not row.expanded
            state.busy = self._is_busy(row)
        return state

    def rect(self) -> QRect:
        if not (drawn := self._canvas.drawn.get(self._key)):
            return QRect()
        target = self._target()
        area: QRectF = target.rects[0] if target and target.rects else drawn.layout.ring()
        return self._canvas.area_of(self._key, area).translated(self._canvas.viewport().mapToGlobal(QPoint()))

    def parent(self) -> QAccessibleInterface:
        return _interface_at([self._canvas if self._number is None else self._handles.get(self._key)], 0)

    def childCount(self) -> int:
        return len(self._children())

    def child(self, index: int, /) -> QAccessibleInterface:
        return _interface_at(self._children(), index)

    def indexOfChild(self, child: QAccessibleInterface, /) -> int:
        return _index_in(self._children(), child)

    def actionNames(self) -> list[str]:
        return [self.pressAction()] if self._target() else []

    def doAction(self, name: str, /) -> None:
        if name == self.pressAction() and (target := self._target()):
            target.run(self._handles.host)

    def _row(self) -> Row | None:
        drawn = self._canvas.drawn.get(self._key)
        return drawn.layout.row if drawn else None

    def _target(self) -> Target | None:
        if not (drawn := self._canvas.drawn.get(self._key)):
            return None
        if self._number is None:
            if isinstance(drawn.layout.row, rows.Disclosure):
                return drawn.layout.default_target()
            return None
        if self._number < len(drawn.layout.targets):
            return drawn.layout.targets[self._number]
        return None

    def _children(self) -> list[QObject]:
        drawn = self._canvas.drawn.get(self._key) if self._number is None else None
        targets = drawn.layout.targets if drawn else []
        return [self._handles.get(self._key, number) for number, target in enumerate(targets) if target.by_tab]

    def _is_busy(self, row: Row) -> bool:
        if isinstance(row, rows.BatchRow):
            return row.active() is not None
        if isinstance(row, rows.ToolRow):
            return row.call.status in UNFINISHED
        message = self._canvas.timeline.conversation.message(row.key.message)
        if message:
            return message.ending is Ending.OPEN
        return isinstance(row, rows.ActivityRow)


def _interface_at(objects: Sequence[QObject], index: int) -> QAccessibleInterface:
    """Qt takes a null interface for none, which the bindings' types do not say."""
    if 0 <= index < len(objects):
        found = QAccessible.queryAccessibleInterface(objects[index])
    else:
        found = None
    return cast(QAccessibleInterface, found)


def _index_in(objects: list[QObject], child: QAccessibleInterface) -> int:
    if child.object() in objects:
        return objects.index(child.object())
    return -1


def _interface_for(_: str, subject: QObject) -> QAccessibleInterface | None:
    if isinstance(subject, Handle):
        return _HandleInterface(subject)
    handles = subject.findChild(Handles) if isinstance(subject, Canvas) else None
    return _ListInterface(handles) if handles else None


@cache
def _install() -> None:
    QAccessible.installFactory(_interface_for)
