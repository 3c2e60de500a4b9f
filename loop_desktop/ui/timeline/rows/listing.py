"""Diffs and files: highlighted lines with their true numbers, and changed words marked."""

from itertools import accumulate, groupby

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from loop_desktop.markup.diffs import changed_words
from loop_desktop.markup.highlight import Span
from loop_desktop.timeline.details import ListingRow
from loop_desktop.timeline.rows import CodeRow
from loop_desktop.ui.timeline.rows.layout import PaintState
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.rows.sideways import SidewaysLayout
from loop_desktop.ui.timeline.rows.tools import batch_indent, paint_batch_rule
from loop_desktop.ui.timeline.text_box import TextBox, plain_document
from loop_desktop.ui.timeline.text_colours import colour_lines

SIDE = 12
EDGE = 7
GAP = 14
LINE = 20
_TINTS = {"+": "added", "-": "removed"}


class ListingLayout(SidewaysLayout[ListingRow]):
    def lay_out(self) -> None:
        row = self.row
        block = self.row.block
        px = self.theme.px
        self.indent()
        self.left = batch_indent(self.frame) * row.in_batch
        self.width = self.frame.width - self.left
        self.top = px(4) * block.first
        text = block.text if block.last else block.text.removesuffix("\n")
        self._number_width = round(QFontMetricsF(self.theme.panel).horizontalAdvance("0") * (row.digits + 1))
        if not row.digits:
            self._columns = 0
        else:
            self._columns = 2 if row.is_diff else 1
        x = self.left + SIDE + self._columns * self._number_width + px(4) * bool(row.digits)
        room = self.left + self.width - SIDE - x
        wraps = self.frame.on_paper or row.wraps
        box = TextBox(
            plain_document(text, self.theme.mono, px(LINE), wraps=wraps, is_left_to_right=True),
            text,
            room if wraps else -1,
        )
        self._y = self.top + px(EDGE) * block.first + px(GAP) * row.after_gap
        box.move_to(x, self._y)
        self.attach(box, QRectF(x, self._y, room, box.height), box.document.idealWidth())
        self._card = QRectF(
            self.left, self.top, self.width, self._y + box.height + px(EDGE + 1) * block.last - self.top
        )
        self.height = round(self._card.bottom()) + px(4) * block.last
        self._lines = text.split("\n")
        self._signs = [
            line[:1] if row.is_diff and (n or not row.mid_line) else "" for n, line in enumerate(self._lines)
        ]
        self._coloured: list[list[Span]] | None = None
        self._words: list[tuple[str, QRectF]] | None = None

    def copy_text(self) -> str:
        return "".join(row.block.text for row in self.frame.timeline.group(self.row) if isinstance(row, CodeRow))

    def ring(self) -> QRectF:
        return self._card

    def numbers(self) -> list[tuple[int | None, int | None]]:
        """Return each line's number in the old file and in the new one."""
        old = self.row.old_start
        new = self.row.new_start
        numbers = []
        for sign in self._signs:
            numbers.append((None if sign == "+" else old, None if sign == "-" else new))
            old = old if old is None or sign == "+" else old + 1
            new = new if new is None or sign == "-" else new + 1
        return numbers

    def changed_words(self) -> list[tuple[str, int, int]]:
        """Return the words that differ between each removed line and the added line that answers it."""
        starts = list(accumulate((len(line) + 1 for line in self._lines), initial=1))
        runs = [(sign, [n for n, _ in run]) for sign, run in groupby(enumerate(self._signs), lambda pair: pair[1])]
        words = []
        for (sign, removed), (next_sign, added) in zip(runs, runs[1:], strict=False):  # noqa: RUF007
            if (sign, next_sign) == ("-", "+"):
                for pair in zip(removed, added, strict=False):
                    ranges = changed_words(*(self._lines[n][1:] for n in pair))
                    for n, own in zip(pair, ranges, strict=True):
                        words += [
                            (self._signs[n], starts[n] + start, starts[n] + end) for start, end in own if end > start
                        ]
        return words

    def paint(self, painter: QPainter, state: PaintState) -> None:
        block = self.row.block
        theme = self.theme
        box = self.boxes[0]
        if (lines := self.frame.colours(self.row)) is not None and lines is not self._coloured:
            self._coloured = lines
            colour_lines(box, lines, theme)
        self.follow()
        paint_batch_rule(painter, self, in_batch=self.row.in_batch)
        card(painter, self._card, 8, theme["code"], theme["line"], ends=(block.first, block.last))
        if self.row.after_gap:
            painter.setPen(QPen(theme["line"], 1, Qt.PenStyle.DashLine))
            y = self.top + theme.px(GAP) // 2 + 0.5
            painter.drawLine(QLineF(self.left + SIDE, y, self.left + self.width - SIDE, y))
        self._paint_lines(painter)
        if self._words is None:
            self._words = [(sign, area) for sign, *span in self.changed_words() for area in box.rects_of(*span)]
        for sign, area in self._words:
            painter.fillRect(area.translated(box.origin) & box.area, theme[f"{_TINTS[sign]}_word"])
        box.paint(painter, theme, state.selection)
        self.paint_edges(painter, None)

    def _paint_lines(self, painter: QPainter) -> None:
        theme = self.theme
        document = self.boxes[0].document
        line = self.theme.px(LINE)
        y = self._y
        for number, (sign, numbers) in enumerate(zip(self._signs, self.numbers(), strict=True)):
            height = line * max(1, document.findBlockByNumber(number).layout().lineCount())
            if sign in _TINTS:
                painter.fillRect(self.left + 1, y, self.width - 2, height, theme[_TINTS[sign]])
            for column, value in enumerate(numbers[2 - self._columns :], 1):
                if value and (number or not self.row.mid_line):
                    label = Line(str(value), theme.panel, 0, y, line, self._number_width)
                    label.area.moveRight(self.left + SIDE + column * self._number_width - theme.px(7))
                    label.paint(painter, theme["muted"])
            y += height
