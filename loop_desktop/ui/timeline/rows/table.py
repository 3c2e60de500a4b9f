"""Tables. Cells wrap to fit the column, and a table that cannot fit scrolls sideways."""

import math
import re
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QTextLength, QTextTable

from loop_desktop.host.language import tr
from loop_desktop.markup.blocks import Cells, References
from loop_desktop.markup.inline import LINK_SCHEME, Link, Mention, inline
from loop_desktop.markup.spreadsheet import for_spreadsheet
from loop_desktop.timeline.rows import TableRow
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.rows.block import moved
from loop_desktop.ui.timeline.rows.layout import Host, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import card, copy_button
from loop_desktop.ui.timeline.rows.sideways import SidewaysLayout
from loop_desktop.ui.timeline.text_box import TextBox, dressed, has_unbroken_run, rich_document

if TYPE_CHECKING:
    from loop_desktop.ui.timeline.rows.formulas import InlineFormulas

GAP = 26
PADDING = 4
LINE = 21
NARROWEST_WRAPPED = 130
WIDEST_WORD = 340
WIDEST_UNFITTED = 320

_UNBREAKABLE = re.compile(r"\S{0,12}\d\S{0,40}|[!-~]{1,14}")
_LINK_NUMBER = re.compile(rf'(?<=<a href="{LINK_SCHEME}:)\d+')


class TableLayout(SidewaysLayout[TableRow]):
    def lay_out(self) -> None:
        block = self.row.block
        theme = self.theme
        px = self.theme.px
        self.indent()
        sizers = self._sizers()
        widths = _column_widths(sizers, block.references, theme, self.width)
        self._scale = 1.0
        if self.frame.on_paper and sum(widths) - px(GAP) > self.width:
            widths = _squeezed(widths, _unbreakable_widths(sizers, block.references, theme), self.width + px(GAP))
            self._scale = min(1.0, self.width / (sum(widths) - px(GAP)))
        self._links: list[Link] = []
        self._mentions: list[Mention] = []
        self._widths = widths
        self._offset = 0
        self._formulas: InlineFormulas | None = None
        rows = (self._row_html(cells, header=block.first and n == 0) for n, cells in enumerate(block.rows))
        html = f'<table cellspacing="0" cellpadding="0">{"".join(rows)}</table>'
        text = self.row.grid_text()
        grows = self._formulas is not None and self._formulas.is_tall
        document = rich_document(html, theme, theme.body, px(LINE), wraps_anywhere=has_unbroken_run(text), grows=grows)
        table = document.rootFrame().childFrames()[0]
        assert isinstance(table, QTextTable)
        shape = table.format()
        shape.setColumnWidthConstraints([QTextLength(QTextLength.Type.FixedLength, width) for width in widths])
        table.setFormat(shape)
        box = TextBox(document, text, sum(widths), base=len(self.row.prefix()) - (block.starts_in or 0), ink=self.ink)
        box.insets = self._formulas.insets if self._formulas else []
        box.find_decorations()
        geometry = document.documentLayout()
        cells = (table.cellAt(n, 0).firstCursorPosition().block() for n in range(table.rows()))
        tops = [geometry.blockBoundingRect(cell).top() for cell in cells]
        frame = geometry.frameBoundingRect(table)
        box.height = round(frame.height())
        box.move_to(self.left, self.top - frame.top() + px(3))
        self._rules = [self.top + round(y - tops[0]) - 1 for y in (*tops[1:], tops[0] + box.height)]
        if block.ends_in is not None:
            self._rules.pop()
        self._content = sum(widths) - px(GAP)
        self._sources = self.link_sources(box, self._mentions)
        self._buttons: list[Target] = []
        if block.first and not self.frame.on_paper:
            right = self.left + min(self.width, self._content + px(GAP))
            button = QRectF(right - px(26), self.top + px(3), px(26), px(24))
            self._buttons = [Target([button], partial(_copy, self.frame.timeline, self.row), tr("Copy table"))]
        self.attach(box, QRectF(self.left, self.top, self.width / self._scale, box.height), self._content)
        self.height = self.top + math.ceil(box.height * self._scale) + px(7) * block.last

    def _sizers(self) -> tuple[Cells, ...]:
        """Return the rows that decide the widths. Paper has time to measure them all."""
        row = self.row
        if not self.frame.on_paper or not row.block.sizers:
            return row.block.sizers or row.block.rows
        name = (row.key.message, row.key.section, row.group, "cells")
        if name not in self.frame.memory:
            pieces = (piece for piece in self.frame.timeline.group(row) if isinstance(piece, TableRow))
            self.frame.memory[name] = tuple(cells for piece in pieces for cells in piece.block.rows)
        whole: tuple[Cells, ...] = self.frame.memory[name]
        return whole

    def row_ends(self) -> list[int]:
        """Return where a page may break."""
        return [self.top + round((y + 1 - self.top) * self._scale) for y in self._rules[1:]]

    def copy_text(self) -> str:
        return _whole_table(self.frame.timeline, self.row)

    def offset_at(self, point: QPointF) -> int:
        return min(max(0, super().offset_at(point)), len(self.row.text()))

    def follow(self) -> None:
        super().follow()
        box = self.boxes[0]
        self.targets = [*self.link_targets(box, self._links), *moved(self._sources, box.origin), *self._buttons]

    def target_at(self, point: QPointF) -> int | None:
        if self.left <= point.x() <= self.left + self.width:
            return super().target_at(point)
        return None

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        self.follow()
        self.paint_containers(painter)
        painter.save()
        if self._scale < 1:
            painter.translate(self.left, self.top)
            painter.scale(self._scale, self._scale)
            painter.translate(-self.left, -self.top)
        width = min(round(self.width / self._scale), self._content + theme.px(GAP))
        for y in self._rules:
            painter.fillRect(self.left, y, width, 1, theme["line"])
        self.boxes[0].paint(painter, theme, state.selection, state.in_browser)
        painter.restore()
        if self._scale == 1:
            self.paint_edges(painter, theme["surface"])
        if self._buttons and (state.hovered or state.focused or state.touch or state.copied is not None):
            button = self._buttons[0].rects[0]
            card(painter, button, 6, theme["surface"], ends=(True, True))
            copy_button(painter, theme, button, state, lit=state.target == len(self.targets) - 1)

    def _row_html(self, cells: Cells, *, header: bool) -> str:
        block = self.row.block
        px = self.theme.px
        padding = f"padding: {px(PADDING)}px {px(GAP)}px {px(PADDING) + 1}px 0"
        made = []
        for source, align, width in zip(cells, block.aligns, self._widths, strict=True):
            content = inline(source, block.references)
            html = content.html
            if content.formulas:
                from loop_desktop.ui.timeline.rows.formulas import InlineFormulas

                self._formulas = self._formulas or InlineFormulas(self.row, self.frame, 0)
                self._formulas.room = max(1, width - px(GAP))
                html = self._formulas.html(content, self._offset)
            self._mentions += [Mention(m.start + self._offset, m.end + self._offset, m.name) for m in content.mentions]
            self._offset += len(content.text) + 1
            html = _LINK_NUMBER.sub(lambda number: str(int(number[0]) + len(self._links)), dressed(html))
            self._links += content.links
            made.append(f'<td style="{padding}"><p align="{align}">{f"<b>{html}</b>" if header else html}</p></td>')
        return f"<tr>{''.join(made)}</tr>"


def _whole_table(timeline: Timeline, row: TableRow) -> str:
    """Return the cells between tabs, as a spreadsheet takes them."""
    pieces = timeline.group(row)
    return "".join(piece.join() * (not piece.block.first) + piece.text()[len(piece.prefix()) :] for piece in pieces)


def _copy(timeline: Timeline, row: TableRow, host: Host) -> None:
    host.copy(for_spreadsheet(_whole_table(timeline, row)), row.key)


def _squeezed(widths: list[int], least: list[int], room: int) -> list[int]:
    """Narrow the columns towards `least`. A table that is still too wide is then drawn smaller."""
    least = [min(pair) for pair in zip(least, widths, strict=True)]
    share = max(0, room - sum(least)) / (sum(widths) - sum(least) or 1)
    return [int(low + share * (high - low)) for low, high in zip(least, widths, strict=True)]


@lru_cache(maxsize=32)
def _unbreakable_widths(rows: tuple[Cells, ...], references: References, theme: Theme) -> list[int]:
    """Return the width, with its gap, in which each column breaks no number and no ordinary word."""
    bold = QFont(theme.body)
    bold.setWeight(QFont.Weight.DemiBold)
    fonts = QFontMetricsF(bold), QFontMetricsF(theme.mono)
    widths = []
    for column in zip(*rows, strict=True):
        words = {word for source in column for word in _UNBREAKABLE.findall(inline(source, references).text[:400])}
        widest = max((font.horizontalAdvance(word) for font in fonts for word in words), default=theme.px(28))
        widths.append(math.ceil(widest) + theme.px(10 + GAP))
    return widths


@lru_cache(maxsize=32)
def _column_widths(rows: tuple[Cells, ...], references: References, theme: Theme, room: int) -> list[int]:
    """Return each column's width with its gap: as wide as its text, or else a fair share of `room`."""
    px = theme.px
    bold = QFont(theme.body)
    bold.setWeight(QFont.Weight.DemiBold)
    plain = QFontMetricsF(theme.body)
    strong = QFontMetricsF(bold)
    mono = QFontMetricsF(theme.mono)
    least = []
    most = []
    for column in zip(*rows, strict=True):
        word = 0.0
        line = 0.0
        for number, source in enumerate(column):
            content = inline(source, references)
            extra = px(9) * content.html.count("</code>") + px(20) * content.html.count('"image"') + 2
            fonts = [strong if number == 0 or "<b>" in content.html else plain]
            if "</code>" in content.html:
                fonts.append(mono)
            lines = content.text[:400].split("\n")
            longest = max(re.split("[ \n\u2e80-\ud7af]", content.text[:400]), key=len)
            line = max(line, *(font.horizontalAdvance(text) + extra for font in fonts for text in lines))
            word = max(word, *(font.horizontalAdvance(longest) + min(extra, px(11)) for font in fonts))
        most.append(line)
        least.append(min(line, max(min(word, px(WIDEST_WORD)), px(NARROWEST_WRAPPED))))
    spare = room - px(GAP) * (len(most) - 1) - sum(least)
    if spare < 0:
        widths = [max(low, min(high, px(WIDEST_UNFITTED))) for low, high in zip(least, most, strict=True)]
    else:
        share = min(1.0, spare / (sum(most) - sum(least) or 1))
        widths = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    return [int(width) + px(GAP) for width in widths]
