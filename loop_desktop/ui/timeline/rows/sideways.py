"""Code and tables that are wider than the column, and scroll sideways. All pieces of a block move together."""

from collections.abc import Callable

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from loop_desktop.ui.timeline.rows.block import B, BlockLayout
from loop_desktop.ui.timeline.text_box import TextBox

_FADE = 28


class _Travel(Struct):
    offset: int = 0
    content: int = 0


class SidewaysLayout(BlockLayout[B]):
    def attach(self, box: TextBox, window: QRectF, content_width: float) -> None:
        """Show `box`, which is at its unscrolled place, through `window`."""
        name = self.row.key[:2], self.row.group, self.theme.text_size, self.frame.width
        self._travel: _Travel = self.frame.memory.setdefault(name, _Travel())
        whole = self.row.block.first and self.row.block.last
        self._travel.content = max(round(content_width), 0 if whole else self._travel.content)
        self._window = window
        self._home = box.origin.x()
        box.clip = window
        self.boxes = [box]
        self.follow()

    @property
    def slack(self) -> int:
        return max(0, self._travel.content - round(self._window.width()))

    @property
    def shift(self) -> int:
        return min(self._travel.offset, self.slack)

    def follow(self) -> None:
        """Catch up with scrolling that another piece has done."""
        self.boxes[0].origin.setX(self._home - self.shift)

    def offset_at(self, point: QPointF) -> int:
        self.follow()
        return super().offset_at(point)

    def scroll(self, point: QPointF | None, dx: int, dy: int) -> bool:
        before = self.shift
        self._travel.offset = min(max(0, before + dx), self.slack)
        self.follow()
        return self.shift != before

    def bring_into_view(self, offset: int) -> None:
        self.follow()
        for area in self.boxes[0].rects_of(offset, offset + 1):
            x = self.boxes[0].origin.x() + area.x()
            if not self._window.left() <= x <= self._window.right() - 3 * _FADE:
                self.scroll(None, round(x - self._window.center().x()), 0)

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        thumb = self._thumb()
        if not thumb or not QRectF(self._window.x(), thumb.y() - 4, self._window.width(), 12).contains(point):
            return None
        if thumb.left() <= point.x() <= thumb.right():
            held = point.x() - thumb.x()
        else:
            held = thumb.width() / 2

        def drag(to: QPointF) -> None:
            share = (to.x() - held - self._window.x()) / max(1, self._window.width() - thumb.width())
            self.scroll(None, round(share * self.slack) - self.shift, 0)

        return drag

    def paint_edges(self, painter: QPainter, background: QColor | None) -> None:
        """Fade the sides where there is more, and paint the scroll bar."""
        window = self._window
        sides = (self.shift > 0, window.left(), _FADE), (self.shift < self.slack, window.right(), -_FADE)
        for has_more, edge, inwards in sides:
            if has_more and background:
                clear = QColor(background)
                clear.setAlpha(0)
                fade = QLinearGradient(edge, 0, edge + inwards, 0)
                fade.setStops([(0, background), (1, clear)])
                painter.fillRect(QRectF(edge, window.y(), inwards, window.height()).normalized(), fade)
        if thumb := self._thumb():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.theme["thumb"])
            painter.drawRoundedRect(thumb, 2, 2)

    def _thumb(self) -> QRectF | None:
        if not self.slack or not self.row.block.last:
            return None
        room = self._window.width()
        width = max(32, room * room / self._travel.content)
        return QRectF(self._window.x() + (room - width) * self.shift / self.slack, self._window.bottom() + 2, width, 4)
