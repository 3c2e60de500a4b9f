"""How the rows of the Changes panel look."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPen

from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import Row
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.changes import rows
from loop_desktop.ui.changes.line_layouts import Band, code_left, line_layout, paint_empty_half
from loop_desktop.ui.timeline.rows.controls import LineCounts, RowButton
from loop_desktop.ui.timeline.rows.layout import NARROW, Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.registry import LAYOUTS
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.text_box import TextBox, plain_document
from loop_desktop.ui.widgets.monogram import draw_monogram

SIDE = 12


class GroupLayout(Band[rows.GroupRow]):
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


class FileHeadingLayout(Band[rows.FileHeadingRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = theme.px
        difference = row.file.difference
        self.height = px(34)
        self._buttons: list[RowButton] = []
        name = tr("Mark as not viewed") if row.viewed else tr("Mark as viewed")
        self._tick = self._add_button("square", "mark_viewed", name, tr("Viewed") * (self.frame.width >= NARROW))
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
        medium = font(px(13))
        medium.setWeight(QFont.Weight.Medium)
        self._path = Line(row.text(), medium, px(34), 0, self.height, right - px(34) - counts_room, is_path=True)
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
        paint_tick_box(painter, theme, self._tick.icon_centre, ticked=row.viewed)

    def _add_button(self, icon: str, action: str, name: str, label: str = "") -> RowButton:
        right = self._buttons[0].area.left() if self._buttons else self.frame.width - 6
        button = RowButton(self.theme, right, self.height / 2, icon, label)
        self._buttons.insert(0, button)
        self.targets.insert(0, button.target(self.action(action), name))
        return button


class GapLayout(Band[rows.GapRow | rows.HunkRow]):
    """The lines that are folded away above a hunk, if there are any, and that hunk's buttons."""

    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        self._is_gap = isinstance(row, rows.GapRow) and row.count > 0
        self.height = theme.px(rows.GAP_HEIGHT if self._is_gap or row.controls else 12)
        self._buttons: list[RowButton] = []
        if row.controls and row.controls.can_revert:
            self._add_button("undo-2", "revert_hunk", tr("Revert this change"))
        if row.controls and row.controls.group:
            self._add_button(
                "minus" if row.controls.group == "staged" else "plus", "stage", row.controls.staging_words()
            )
        right = self._buttons[0].area.left() if self._buttons else self.frame.width
        self._words = Line(row.spoken() * self._is_gap, theme.small, theme.px(34), 0, self.height, right - theme.px(38))
        if self._is_gap:
            self.targets.append(self.whole_row("unfold", ""))

    def default_target(self) -> Target | None:
        """Enter must not revert anything."""
        return self.targets[-1] if self._is_gap else None

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        middle = self.height // 2 + 0.5
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)
        if self._is_gap:
            ink = theme["accent" if state.target == len(self._buttons) else "muted"]
            draw_icon(painter, "unfold-vertical", ink, QPointF(theme.px(19), middle), theme.px(13))
            self._words.paint(painter, ink)
        elif not self._buttons:
            painter.setPen(QPen(theme["line"], 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(SIDE, middle, self.frame.width - SIDE, middle))

    def _add_button(self, icon: str, action: str, name: str) -> None:
        right = self._buttons[0].area.left() if self._buttons else self.frame.width - 6
        is_tight = bool(self.row.controls and self.row.controls.group) and self.frame.width < NARROW
        button = RowButton(self.theme, right, self.height / 2, icon, "" if is_tight else name)
        self._buttons.insert(0, button)
        self.targets.insert(0, button.target(self.action(action), name))


class CommentLayout(Band[rows.CommentRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = theme.px
        left, width = card_span(theme, self.frame.width, row)
        heading = px(26) * bool(row.comment.author)
        box = TextBox(plain_document(row.text(), font(px(13)), px(20)), row.text(), width - 2 * px(SIDE))
        box.move_to(left + px(SIDE), px(8 + 9) + heading)
        self.boxes = [box]
        self._card = QRectF(left, px(8), width, box.height + px(9) + (heading + px(9) if heading else px(30)))
        self.height = round(self._card.bottom()) + px(8)
        self._middle = self._card.top() + px(20) if heading else box.area.bottom() + px(13)
        right = self._card.right() - px(6)
        x = box.area.left()
        self._author = Line("", theme.small, x, 0, 0, 0)
        if heading:
            dismiss = RowButton(theme, right, self._middle, "x")
            label = tr("Send with my next prompt") if width >= px(420) else tr("Send")
            first = RowButton(theme, dismiss.area.left(), self._middle, "square", label)
            self._buttons = [first, dismiss]
            self.targets = [
                first.target(self.action("tick_finding"), tr("Send with my next prompt")),
                dismiss.target(self.action("uncomment"), tr("Dismiss")),
            ]
            bold = QFont(theme.small)
            bold.setWeight(QFont.Weight.DemiBold)
            room = first.area.left() - x - px(24)
            self._author = Line(row.comment.author, bold, x + px(24), self._middle - px(10), px(20), room)
            x = self._author.area.right() + px(6)
        else:
            delete = RowButton(theme, right, self._middle, "trash-2")
            first = RowButton(theme, delete.area.left(), self._middle, "pencil")
            self._buttons = [first, delete]
            self.targets = [
                first.target(self.action("comment"), tr("Edit")),
                delete.target(self.action("uncomment"), tr("Delete")),
            ]
        self._caption = Line(row.caption(), theme.small, x, self._middle - px(10), px(20), first.area.left() - x)

    def ring(self) -> QRectF:
        return self._card

    def default_target(self) -> Target | None:
        return self.targets[0]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        row = self.row
        theme = self.theme
        if row.is_split:
            paint_empty_half(painter, theme, self.frame.width, self.height, is_old=not row.comment.on_old_side)
        card(painter, self._card, 10, theme["raised"], theme["line"], ends=(True, True))
        super().paint(painter, state)
        self._caption.paint(painter, theme["warning" if row.comment.outdated else "muted"])
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)
        if row.comment.author:
            centre = QPointF(self._card.left() + theme.px(SIDE + 9), self._middle)
            draw_monogram(painter, theme, row.comment.author, centre, theme.px(18))
            self._author.paint(painter, theme["ink"])
            paint_tick_box(painter, theme, self._buttons[0].icon_centre, ticked=row.is_ticked)


class RemarkLayout(Band[rows.RemarkRow]):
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


def card_span(theme: Theme, width: int, row: rows.CommentRow) -> tuple[int, int]:
    """Return the left edge and the width of a comment's card. Side by side, it stays on its line's side."""
    margin = theme.px(SIDE)
    if row.is_split:
        return margin + width // 2 * (not row.comment.on_old_side), width // 2 - 2 * margin
    left = min(code_left(theme, row.digits, columns=2), width // 5) if row.comment.path else margin
    return left, width - left - theme.px(8)


LAYOUTS.update(
    {
        rows.CommentRow: CommentLayout,
        rows.DiffLine: line_layout,
        rows.FileHeadingRow: FileHeadingLayout,
        rows.GapRow: GapLayout,
        rows.GroupRow: GroupLayout,
        rows.HunkRow: GapLayout,
        rows.RemarkRow: RemarkLayout,
        rows.UnreadRow: UnreadLayout,
    }
)
