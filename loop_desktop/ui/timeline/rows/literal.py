"""Text that is shown exactly as it is: prompts, errors, and a panel at full size."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from loop_desktop.timeline.rows import ErrorRow, Piece, PlainRow, PromptFoldRow, PromptRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import LINE
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.text_box import TextBox, plain_document
from loop_desktop.ui.timeline.text_colours import colour_text

BUBBLE_SHARE = 0.82


def _box(row: Piece, font: QFont, line_height: int, width: float, ink: str = "ink") -> TextBox:
    text = row.content if row.last else row.content.removesuffix("\n")
    return TextBox(plain_document(text, font, line_height), text, width, ink=ink)


class PromptLayout(Layout[PromptRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        column = self.frame.width
        side = px(16)
        edge = px(10)
        width = round(column * BUBBLE_SHARE) - 2 * side
        box = _box(row, self.theme.body, px(LINE), width)
        for start, end in row.quoted:
            ink = {"+": "success", "-": "error"}.get(row.content[start], "muted")
            box.colour(start, end, self.theme[ink], self.theme.mono)
        if row.first and row.last:
            width = min(width, math.ceil(box.document.idealWidth()) + 1)
            box.document.setTextWidth(width)
        self.top = px(8) * row.first
        box.move_to(column - side - width, self.top + edge * row.first)
        self.height = self.top + box.height + edge * (row.first + row.last)
        self._bubble = QRectF(column - width - 2 * side, self.top, width + 2 * side, self.height - self.top)
        self.boxes = [box]

    def ring(self) -> QRectF:
        return self._bubble

    def paint(self, painter: QPainter, state: PaintState) -> None:
        _paint_bubble(painter, self._bubble, self.theme["user"], first=self.row.first, last=self.row.last)
        super().paint(painter, state)


class PromptFoldLayout(Layout[PromptFoldRow]):
    def lay_out(self) -> None:
        px = self.theme.px
        width = round(self.frame.width * BUBBLE_SHARE)
        self.height = px(34)
        self._bubble = QRectF(self.frame.width - width, 0, width, self.height)
        self._label = Line(self.row.label(), self.theme.small, self._bubble.x() + px(16), px(3), px(22), width)
        key = self.row.key
        self.targets = [Target([self._bubble], lambda host: host.toggle(key), by_tab=False)]

    def ring(self) -> QRectF:
        return self._label.area.adjusted(-6, 0, self.theme.px(24), 0)

    def default_target(self) -> Target | None:
        return self.targets[0]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        _paint_bubble(painter, self._bubble, theme["user"], first=False, last=True)
        ink = theme["ink" if state.hovered else "muted"]
        if self.row.hidden:
            self._label.paint_selection(painter, theme, state)
        self._label.paint(painter, ink)
        centre = QPointF(self._label.area.right() + theme.px(11), self._label.area.center().y())
        draw_icon(painter, "chevron-up" if self.row.expanded else "chevron-down", ink, centre, theme.px(14))


def _paint_bubble(painter: QPainter, bubble: QRectF, fill: QColor, *, first: bool, last: bool) -> None:
    card(painter, bubble, 16, fill, ends=(first, last))
    if last:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(bubble.right() - 18, bubble.bottom() - 18, 18, 18), 4, 4)


class ErrorLayout(Layout[ErrorRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        box = _box(row, self.theme.body, px(LINE), self.frame.width - px(52), "error")
        self.top = px(8) * row.first
        box.move_to(px(38), self.top + px(8) * row.first)
        self.height = self.top + box.height + px(8) * (row.first + row.last)
        self.boxes = [box]

    def ring(self) -> QRectF:
        return QRectF(0, self.top, self.frame.width, self.height - self.top)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        px = self.theme.px
        card(
            painter, self.ring(), 10, theme["error_surface"], theme["error_line"], ends=(self.row.first, self.row.last)
        )
        if self.row.first:
            draw_icon(painter, "circle-alert", theme["error"], QPointF(px(21), self.top + px(8 + LINE / 2)), px(16))
        super().paint(painter, state)


class PlainLayout(Layout[PlainRow]):
    def lay_out(self) -> None:
        box = _box(self.row, self.theme.mono, self.theme.px(20), self.frame.width)
        self.top = self.theme.px(10) * self.row.first
        box.move_to(0, self.top)
        self.boxes = [box]
        self.height = self.top + box.height
        self._coloured = False

    def paint(self, painter: QPainter, state: PaintState) -> None:
        if self.frame.terminal and not self._coloured:
            self._coloured = True
            box = self.boxes[0]
            start = self.row.start
            colour_text(box, self.frame.terminal.spans(start, start + len(box.text)), self.theme)
        super().paint(painter, state)
