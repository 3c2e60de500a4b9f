"""Painted content that is wider than its place in the row, and scrolls sideways."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from loop_desktop.timeline.rows import Key
from loop_desktop.ui.timeline.rows.layout import Frame

BAR_ROOM = 8


class Panning:
    def __init__(self, frame: Frame, key: Key, window: QRectF, content: float) -> None:
        self.window = window
        self.slack = max(0, round(content - window.width()))
        self._frame = frame
        self._name = (key, "panning")

    @property
    def shift(self) -> int:
        return min(int(self._frame.memory.get(self._name, 0)), self.slack)

    def by(self, distance: float) -> bool:
        before = self.shift
        self._frame.memory[self._name] = min(max(0, round(before + distance)), self.slack)
        return self.shift != before

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        thumb = self._thumb()
        window = self.window
        if not self.slack or not QRectF(window.x(), window.bottom() - 2, window.width(), 12).contains(point):
            return None
        if thumb.left() <= point.x() <= thumb.right():
            held = point.x() - thumb.x()
        else:
            held = thumb.width() / 2

        def drag(to: QPointF) -> None:
            self.by((to.x() - held - window.x()) / max(1, window.width() - thumb.width()) * self.slack - self.shift)

        return drag

    def paint_bar(self, painter: QPainter) -> None:
        if self.slack:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._frame.theme["thumb"])
            painter.drawRoundedRect(self._thumb(), 2, 2)

    def _thumb(self) -> QRectF:
        room = self.window.width()
        width = max(32, room * room / (room + self.slack))
        return QRectF(
            self.window.x() + (room - width) * self.shift / (self.slack or 1), self.window.bottom() + 2, width, 4
        )
