"""How the lines of a diff look, one under the other or side by side."""

from msgspec import Struct
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from loop_desktop.host.language import tr
from loop_desktop.markup.diffs import changed_words
from loop_desktop.timeline.calls import RowAction
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.changes.colours import DiffColours
from loop_desktop.ui.changes.rows import LINE_HEIGHT, DiffLine
from loop_desktop.ui.timeline.rows.layout import Frame, Layout, PaintState, R, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.text_box import Range, TextBox, plain_document
from loop_desktop.ui.timeline.text_colours import colour_lines

_TINTS = {"+": "added", "-": "removed"}


class Side(Struct):
    """The half of a split diff that the reader selects and comments in."""

    is_old: bool = False


class Band(Layout[R]):
    """A row as wide as the panel."""

    def ring(self) -> QRectF:
        return QRectF(1, self.top, self.frame.width - 2, self.height - self.top)

    def action(self, name: str) -> RowAction:
        return RowAction(name, self.row.key.message, row=self.row.key)

    def whole_row(self, name: str, title: str) -> Target:
        action = self.action(name)
        return Target([self.ring()], lambda host: host.ask(action), title, by_tab=False)

    def default_target(self) -> Target | None:
        return self.targets[-1] if self.targets else None


class _Cell:
    """One line with its numbers, in some of a row's width. `base` is where it begins in the row's text."""

    def __init__(
        self, line: DiffLine, theme: Theme, left: int, width: int, numbers: tuple[int, ...], base: int
    ) -> None:
        self.line = line
        self.left = left
        self.width = width
        self._theme = theme
        self._numbers = numbers
        self._line_height = theme.px(LINE_HEIGHT)
        self._margin = code_left(theme, line.digits, columns=len(numbers))
        document = plain_document(line.content, theme.mono, self._line_height)
        self.box = TextBox(document, line.content, width - self._margin - 4, base=base)
        self.box.move_to(left + self._margin, 0)
        self.height = max(self._line_height, self.box.height)
        self._is_coloured = False
        self._words: list[QRectF] | None = None

    def margin(self, height: int) -> QRectF:
        return QRectF(self.left, 0, self._margin, height)

    def paint(
        self, painter: QPainter, colours: DiffColours, height: int, selection: Range | None, *, lit: bool
    ) -> None:
        line = self.line
        theme = self._theme
        if not self._is_coloured and not line.continued and (spans := colours.of(line)) is not None:
            self._is_coloured = True
            colour_lines(self.box, [spans], theme)
        if tint := _TINTS.get(line.sign):
            painter.fillRect(self.left, 0, self.width, height, theme[tint])
            for area in self._changed_words():
                painter.fillRect(area.translated(self.box.origin), theme[f"{tint}_word"])
        if not line.continued:
            self._paint_margin(painter, lit=lit)
        self.box.paint(painter, theme, selection)

    def _changed_words(self) -> list[QRectF]:
        if self._words is None:
            line = self.line
            if line.sign == "-":
                ranges = changed_words(line.content, line.partner)[0]
            else:
                ranges = changed_words(line.partner, line.content)[1]
            base = self.box.base
            self._words = [area for a, b in ranges if b > a for area in self.box.rects_of(base + a, base + b)]
        return self._words

    def _paint_margin(self, painter: QPainter, *, lit: bool) -> None:
        theme = self._theme
        width = _number_width(theme, self.line.digits)
        for column, number in enumerate(self._numbers, 1):
            if number:
                label = Line(str(number), theme.panel, 0, 0, self._line_height, width)
                label.area.moveRight(self.left + column * width + 2)
                label.paint(painter, theme["muted"])
        slot = QRectF(self.left + self._margin - theme.px(18), 2, theme.px(16), self._line_height - 4)
        if lit:
            card(painter, slot, 4, theme["accent_solid"], ends=(True, True))
            draw_icon(painter, "plus", theme["on_accent"], slot.center(), theme.px(12))
        elif self.line.sign != " ":
            sign = Line(self.line.sign.replace("-", "−"), theme.panel, slot.x() + 5, 0, self._line_height, 20)
            sign.paint(painter, theme["muted"])


class _Lines(Band[DiffLine]):
    def hold(self, cells: list[_Cell]) -> None:
        self.boxes = [cell.box for cell in cells]
        self.height = max(cell.height for cell in cells)
        action = self.action("comment")
        margins = (cell.margin(self.height) for cell in cells)
        self.targets = [Target([area], lambda host: host.ask(action), tr("Comment"), by_tab=False) for area in margins]


class LineLayout(_Lines):
    def lay_out(self) -> None:
        row = self.row
        self._cell = _Cell(row, self.theme, 0, self.frame.width, (row.old, row.new), 0)
        self.hold([self._cell])

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self._cell.paint(painter, self.frame.memory[DiffColours], self.height, state.selection, lit=state.hovered)


class SplitLineLayout(_Lines):
    def lay_out(self) -> None:
        row = self.row
        half = self.frame.width // 2
        self._cells: dict[bool, _Cell] = {}
        """By whether each is the old side."""
        if old := row.on_side(is_old=True):
            self._cells[True] = _Cell(old, self.theme, 0, half, (old.old,), 0)
        if new := row.on_side(is_old=False):
            base = len(row.text()) - len(new.content)
            self._cells[False] = _Cell(new, self.theme, half, self.frame.width - half, (new.new,), base)
        self.hold(list(self._cells.values()))

    def ring(self) -> QRectF:
        cell = self._chosen()
        return QRectF(cell.left + 1, 0, cell.width - 2, self.height)

    def offset_at(self, point: QPointF) -> int:
        return self._chosen().box.offset_at(point)

    def copy_text(self) -> str:
        return self._chosen().line.content

    def paint(self, painter: QPainter, state: PaintState) -> None:
        chosen = self.frame.memory[Side].is_old
        for is_old in {True, False} - self._cells.keys():
            paint_empty_half(painter, self.theme, self.frame.width, self.height, is_old=is_old)
        for number, (is_old, cell) in enumerate(self._cells.items()):
            selection = state.selection if is_old == chosen else None
            lit = state.target == number or (state.hovered and state.target is None and number == len(self._cells) - 1)
            cell.paint(painter, self.frame.memory[DiffColours], self.height, selection, lit=lit)
        _paint_divider(painter, self.theme, self.frame.width, self.height)

    def _chosen(self) -> _Cell:
        return self._cells.get(self.frame.memory[Side].is_old) or next(iter(self._cells.values()))


def line_layout(row: DiffLine, frame: Frame) -> Layout[DiffLine]:
    if row.is_split:
        return SplitLineLayout(row, frame)
    return LineLayout(row, frame)


def paint_empty_half(painter: QPainter, theme: Theme, width: int, height: int, *, is_old: bool) -> None:
    painter.fillRect(width // 2 * (not is_old), 0, width // 2 + (not is_old), height, theme["code"])
    _paint_divider(painter, theme, width, height)


def code_left(theme: Theme, digits: int, *, columns: int) -> int:
    return columns * _number_width(theme, digits) + theme.px(24)


def _paint_divider(painter: QPainter, theme: Theme, width: int, height: int) -> None:
    painter.setPen(theme["subtle_line"])
    painter.drawLine(QLineF(width // 2 - 0.5, 0, width // 2 - 0.5, height))


def _number_width(theme: Theme, digits: int) -> int:
    if not digits:
        return 0
    return round(QFontMetricsF(theme.panel).horizontalAdvance("0") * (max(2, digits) + 1))
