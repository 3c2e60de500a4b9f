"""The mouse in a terminal: selecting, links and the wheel, or reports to a program that has asked for them."""

import time
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QClipboard, QMouseEvent, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from loop_desktop.host.language import tr
from loop_desktop.terminal.links import ScreenLink, links_in
from loop_desktop.terminal.screen import Cell, KeyStroke, Modifiers, MouseReport
from loop_desktop.ui.terminal.canvas import TerminalCanvas
from loop_desktop.ui.terminal.keys import IS_MAC, modifiers_of
from loop_desktop.ui.widgets.plain_text import tooltip

_BUTTONS = {
    Qt.MouseButton.LeftButton: "LEFT",
    Qt.MouseButton.MiddleButton: "MIDDLE",
    Qt.MouseButton.RightButton: "RIGHT",
}
_UNITS = "", "word", "line"
"""What one, two and three clicks select."""
_ANGLE_OF_A_ROW = 40
_DRAG_SCROLL_MS = 40


class TerminalPointer(QObject):
    def __init__(self, canvas: TerminalCanvas, open_link: Callable[[ScreenLink], None]) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._open_link = open_link
        self._clicks = 0
        self._last_click: tuple[float, Cell] = 0, (0, 0)
        self._dragged_to: QPointF | None = None
        self._reported: MouseReport | None = None
        self._angle = 0
        self._drag_scrolling = QTimer(self, singleShot=True, interval=_DRAG_SCROLL_MS)
        self._drag_scrolling.timeout.connect(self._extend)

    def is_for_program(self, modifiers: Qt.KeyboardModifier) -> bool:
        """With Shift, the mouse selects even in a program that uses it."""
        return self._canvas.emulator.wants_mouse and not modifiers & Qt.KeyboardModifier.ShiftModifier

    def link_at(self, point: QPointF) -> ScreenLink | None:
        canvas = self._canvas
        cell = self._cell(point)
        if address := canvas.emulator.link_at(cell):
            return ScreenLink(address, 0, [cell])
        return next((link for link in links_in(canvas.visible.lines) if cell in link.cells), None)

    def press(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        wants_link = is_left and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if wants_link and (link := self.link_at(event.position())):
            self._open_link(link)
        elif self.is_for_program(event.modifiers()):
            self._report(event, "PRESS", _BUTTONS.get(event.button(), ""))
        elif is_left:
            self._begin_selection(event)

    def move(self, event: QMouseEvent) -> None:
        if self._dragged_to is not None:
            self._dragged_to = event.position()
            self._extend()
        elif self.is_for_program(event.modifiers()):
            held = (name for button, name in _BUTTONS.items() if event.buttons() & button)
            self._report(event, "MOTION", next(held, ""))
        else:
            self.hover(self.link_at(event.position()))

    def release(self, event: QMouseEvent) -> None:
        if self._dragged_to is not None:
            self._dragged_to = None
            if text := self._canvas.emulator.selected_text():
                QApplication.clipboard().setText(text, QClipboard.Mode.Selection)
        elif self.is_for_program(event.modifiers()):
            self._report(event, "RELEASE", _BUTTONS.get(event.button(), ""))

    def wheel(self, event: QWheelEvent) -> None:
        canvas = self._canvas
        is_reported = self.is_for_program(event.modifiers())
        step = 3 * _ANGLE_OF_A_ROW if is_reported else _ANGLE_OF_A_ROW
        self._angle += event.angleDelta().y()
        up = int(self._angle / step)
        self._angle -= up * step
        if is_reported:
            for _ in range(abs(up)):
                self._report(event, "PRESS", "FOUR" if up > 0 else "FIVE")
        elif canvas.emulator.is_full_screen:
            arrow = KeyStroke("ARROW_UP" if up > 0 else "ARROW_DOWN", "", "", Modifiers(0))
            canvas.replica.type(canvas.emulator.typed(arrow) * abs(up))
        else:
            canvas.scroll_by(-up)

    def hover(self, link: ScreenLink | None) -> None:
        canvas = self._canvas
        cells = link.cells if link else []
        if cells != canvas.underlined:
            canvas.underlined = cells
            hint = tr("{key}+click to open", key="⌘" if IS_MAC else "Ctrl")
            canvas.setToolTip(tooltip(f"{link.label}\n{hint}") if link else "")
            canvas.viewport().update()

    def _cell(self, point: QPointF) -> Cell:
        return self._canvas.grid.cell_at(point, self._canvas.emulator.size)

    def _report(self, event: QSinglePointEvent, action: Literal["PRESS", "RELEASE", "MOTION"], button: str) -> None:
        report = MouseReport(action, button, self._cell(event.position()), modifiers_of(event))
        if action != "MOTION" or report != self._reported:
            self._canvas.replica.type(self._canvas.emulator.pointed(report))
        self._reported = report

    def _begin_selection(self, event: QMouseEvent) -> None:
        emulator = self._canvas.emulator
        cell = self._cell(event.position())
        last_time, last_cell = self._last_click
        is_repeated = cell == last_cell and time.monotonic() - last_time < QApplication.doubleClickInterval() / 1000
        self._clicks = (self._clicks + 1) % len(_UNITS) if is_repeated else 0
        self._last_click = time.monotonic(), cell
        self._dragged_to = event.position()
        emulator.mark(cell)
        emulator.clear_selection()
        if self._clicks:
            self._extend()
        self._canvas.refresh()

    def _extend(self) -> None:
        canvas = self._canvas
        if self._dragged_to is None:
            return
        beyond = min(0, self._dragged_to.y()) + max(0, self._dragged_to.y() - canvas.height())
        if beyond and not self._drag_scrolling.isActive():
            canvas.scroll_by(int(beyond / canvas.grid.height) + (1 if beyond > 0 else -1))
            self._drag_scrolling.start()
        canvas.emulator.select_from_mark(self._cell(self._dragged_to), _UNITS[self._clicks])
        canvas.refresh()
