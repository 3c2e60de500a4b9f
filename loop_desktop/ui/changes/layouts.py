"""How the rows of the Changes panel look."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from loop_desktop.host.language import tr
from loop_desktop.markup.diffs import changed_words
from loop_desktop.markup.highlight import Span
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.rows import Row
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.changes import rows
from loop_desktop.ui.changes.colours import DiffColours
from loop_desktop.ui.timeline.rows.controls import LineCounts, RowButton
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, R, Target
from loop_desktop.ui.timeline.rows.registry import LAYOUTS
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.text_box import TextBox, plain_document
from loop_desktop.ui.timeline.text_colours import colour_lines

SIDE = 12
_TINTS = {"+": "added", "-": "removed"}


class _Band(Layout[R]):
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


class GroupLayout(_Band[rows.GroupRow]):
    def lay_out(self) -> None:
        theme = self.theme
        self.height = theme.px(36)
        is_staged = self.row.group == "staged"
        label = tr("Unstage all") if is_staged else tr("Stage all")
        self._button = RowButton(theme, self.frame.width - 6, self.height / 2, "minus" if is_staged else "plus", label)
        self.targets = [self._button.target(self.action("stage_all"))]
        bold = QFont(theme.small)
        bold.setWeight(QFont.Weight.DemiBold)
        self._title = Line(self.row.text(), bold, SIDE, 0, self.height, self._button.area.left() - SIDE)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self._title.paint(painter, self.theme["muted"])
        self._button.paint(painter, lit=state.target == 0)


class FileHeadingLayout(_Band[rows.FileHeadingRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = theme.px
        difference = row.file.difference
        self.height = px(34)
        self._buttons: list[RowButton] = []
        self._tick = self._add_button(
            "", "mark_viewed", tr("Mark as not viewed") if row.viewed else tr("Mark as viewed")
        )
        if row.file.group == "staged":
            self._add_button("minus", "stage", tr("Unstage this file"))
        elif row.file.group:
            self._add_button("plus", "stage", tr("Stage this file"))
        if row.can_undo:
            self._add_button("undo-2", "undo_file", tr("Discard…") if row.file.group else tr("Undo this file…"))
        key = row.key
        self.targets.append(Target([self.ring()], lambda host: host.toggle(key), by_tab=False))
        right = self._buttons[0].area.left() - px(4)
        self._counts = LineCounts(theme, difference.added, difference.removed, 0, self.height)
        self._has_counts = bool(difference.added or difference.removed)
        counts_room = (self._counts.width + px(8)) * self._has_counts
        self._path = Line(row.text(), font(px(13)), px(34), 0, self.height, right - px(34) - counts_room, is_path=True)
        self._counts.move_to(round(self._path.area.right()) + px(8))
        x = round(self._path.area.right()) + counts_room + px(8)
        self._remark = Line(row.remark(), theme.small, x, 0, self.height, right - x)

    def tooltip_at(self, point: QPointF) -> str:
        is_cut = self._path.is_cut or self._remark.is_cut
        return super().tooltip_at(point) or (self.row.spoken() if is_cut else "")

    def paint(self, painter: QPainter, state: PaintState) -> None:
        row = self.row
        theme = self.theme
        width = self.frame.width
        painter.fillRect(0, 0, width, self.height, theme["code" if row.expanded else "surface"])
        painter.setPen(theme["line"])
        painter.drawLine(QLineF(0, 0.5, width, 0.5))
        if row.expanded:
            painter.drawLine(QLineF(0, self.height - 0.5, width, self.height - 0.5))
        chevron = "chevron-down" if row.expanded else "chevron-right"
        draw_icon(painter, chevron, theme["muted"], QPointF(theme.px(19), self.height / 2), theme.px(13))
        self._path.paint_selection(painter, theme, state)
        self._path.paint(painter, theme["muted" if row.viewed else "ink"])
        if self._has_counts:
            self._counts.paint(painter)
        self._remark.paint(painter, theme["muted"])
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)
        paint_tick_box(painter, theme, self._tick.area.center(), ticked=row.viewed)

    def _add_button(self, icon: str, action: str, name: str) -> RowButton:
        right = self._buttons[0].area.left() if self._buttons else self.frame.width - 6
        button = RowButton(self.theme, right, self.height / 2, icon)
        self._buttons.insert(0, button)
        self.targets.insert(0, button.target(self.action(action), name))
        return button


class LineLayout(_Band[rows.DiffLine]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        self._line = theme.px(rows.LINE_HEIGHT)
        self._column = _number_width(theme, row.digits)
        self._left = _code_left(theme, row.digits)
        document = plain_document(row.content, theme.mono, self._line)
        box = TextBox(document, row.content, self.frame.width - self._left - 4)
        box.move_to(self._left, 0)
        self.boxes = [box]
        self.height = max(self._line, box.height)
        action = self.action("comment")
        self.targets = [
            Target([QRectF(0, 0, self._left, self.height)], lambda host: host.ask(action), tr("Comment"), by_tab=False)
        ]
        self._coloured: list[Span] | None = None
        self._words: list[QRectF] | None = None

    def paint(self, painter: QPainter, state: PaintState) -> None:
        row = self.row
        theme = self.theme
        box = self.boxes[0]
        colours: DiffColours = self.frame.memory[DiffColours]
        if self._coloured is None and not row.continued and (spans := colours.of(row)) is not None:
            self._coloured = spans
            colour_lines(box, [spans], theme)
        if tint := _TINTS.get(row.sign):
            painter.fillRect(0, 0, self.frame.width, self.height, theme[tint])
            for area in self._changed_words():
                painter.fillRect(area.translated(box.origin), theme[f"{tint}_word"])
        if not row.continued:
            self._paint_margin(painter, state)
        box.paint(painter, theme, state.selection)

    def _changed_words(self) -> list[QRectF]:
        if self._words is None:
            row = self.row
            if row.sign == "-":
                ranges = changed_words(row.content, row.partner)[0]
            else:
                ranges = changed_words(row.partner, row.content)[1]
            self._words = [area for start, end in ranges if end > start for area in self.boxes[0].rects_of(start, end)]
        return self._words

    def _paint_margin(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        for column, number in enumerate((self.row.old, self.row.new), 1):
            if number:
                label = Line(str(number), theme.panel, 0, 0, self._line, self._column)
                label.area.moveRight(column * self._column + 2)
                label.paint(painter, theme["muted"])
        slot = QRectF(self._left - theme.px(18), 2, theme.px(16), self._line - 4)
        if state.hovered:
            card(painter, slot, 4, theme["accent_solid"], ends=(True, True))
            draw_icon(painter, "plus", theme["on_accent"], slot.center(), theme.px(12))
        else:
            Line(self.row.sign.replace("-", "−"), theme.panel, slot.x() + 5, 0, self._line, 20).paint(
                painter, theme["muted"]
            )


class GapLayout(_Band[rows.GapRow]):
    def lay_out(self) -> None:
        theme = self.theme
        self.height = theme.px(26 if self.row.count else 12)
        self._words = Line(self.row.spoken(), theme.small, theme.px(34), 0, self.height, self.frame.width)
        if self.row.count:
            self.targets = [self.whole_row("unfold", "")]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        middle = self.height // 2 + 0.5
        if not self.row.count:
            painter.setPen(QPen(theme["line"], 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(SIDE, middle, self.frame.width - SIDE, middle))
            return
        ink = theme["accent" if state.hovered else "muted"]
        draw_icon(painter, "unfold-vertical", ink, QPointF(theme.px(19), middle), theme.px(13))
        self._words.paint(painter, ink)


class HunkLayout(_Band[rows.HunkRow]):
    def lay_out(self) -> None:
        self.height = self.theme.px(26)
        icon = "minus" if self.row.is_staged else "plus"
        self._button = RowButton(self.theme, self.frame.width - 6, self.height / 2, icon, self.row.spoken())
        self.targets = [self._button.target(self.action("stage"))]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        middle = self.height // 2 + 0.5
        painter.setPen(self.theme["subtle_line"])
        painter.drawLine(QLineF(SIDE, middle, self._button.area.left() - 4, middle))
        self._button.paint(painter, lit=state.target == 0)


class CommentLayout(_Band[rows.CommentRow]):
    def lay_out(self) -> None:
        theme = self.theme
        px = theme.px
        left = min(_code_left(theme, self.row.digits), self.frame.width // 5)
        width = self.frame.width - left - px(8)
        text = self.row.text()
        box = TextBox(plain_document(text, font(px(13)), px(20)), text, width - 2 * px(SIDE))
        box.move_to(left + px(SIDE), px(8 + 9))
        self.boxes = [box]
        self._card = QRectF(left, px(8), width, box.height + px(9 + 30))
        self.height = round(self._card.bottom()) + px(8)
        middle = box.area.bottom() + px(13)
        delete = RowButton(theme, self._card.right() - px(6), middle, "trash-2")
        edit = RowButton(theme, delete.area.left(), middle, "pencil")
        self._buttons = [edit, delete]
        self.targets = [
            edit.target(self.action("comment"), tr("Edit")),
            delete.target(self.action("uncomment"), tr("Delete")),
        ]
        room = edit.area.left() - box.area.left()
        self._caption = Line(self.row.caption(), theme.small, box.area.left(), middle - px(10), px(20), room)

    def ring(self) -> QRectF:
        return self._card

    def default_target(self) -> Target | None:
        return self.targets[0]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        card(painter, self._card, 10, theme["raised"], theme["line"], ends=(True, True))
        super().paint(painter, state)
        self._caption.paint(painter, theme["warning" if self.row.comment.outdated else "muted"])
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)


class RemarkLayout(_Band[rows.RemarkRow]):
    def lay_out(self) -> None:
        px = self.theme.px
        text = self.row.content
        box = TextBox(plain_document(text, self.theme.small, px(18)), text, self.frame.width - 2 * SIDE, ink="muted")
        box.move_to(SIDE, px(8))
        self.boxes = [box]
        self.height = box.height + px(16)


class UnreadLayout(Layout[Row]):
    def lay_out(self) -> None:
        self.height = self.row.estimate()


def paint_tick_box(painter: QPainter, theme: Theme, centre: QPointF, *, ticked: bool) -> None:
    area = QRectF(round(centre.x()) - 7, round(centre.y()) - 7, 15, 15)
    if ticked:
        card(painter, area, 4, theme["accent_solid"], ends=(True, True))
        draw_icon(painter, "check", theme["on_accent"], area.center(), 12)
    else:
        card(painter, area, 4, theme["raised"], theme["sweep_base"], ends=(True, True))


def _number_width(theme: Theme, digits: int) -> int:
    if not digits:
        return 0
    return round(QFontMetricsF(theme.panel).horizontalAdvance("0") * (max(2, digits) + 1))


def _code_left(theme: Theme, digits: int) -> int:
    return 2 * _number_width(theme, digits) + theme.px(24)


LAYOUTS.update(
    {
        rows.CommentRow: CommentLayout,
        rows.DiffLine: LineLayout,
        rows.FileHeadingRow: FileHeadingLayout,
        rows.GapRow: GapLayout,
        rows.GroupRow: GroupLayout,
        rows.HunkRow: HunkLayout,
        rows.RemarkRow: RemarkLayout,
        rows.UnreadRow: UnreadLayout,
    }
)
