"""The card of a turn's changed files, of which each row paints its slice, and the line that records an undo."""

from typing import TypeVar

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFont, QPainter

from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.change_rows import CardFileRow, CardNoteRow, CardRow, CardTitleRow, HookOfferRow, UndoRow
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import font
from loop_desktop.ui.timeline.rows.controls import LineCounts, RowButton
from loop_desktop.ui.timeline.rows.layout import NARROW, Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.text_box import TextBox, plain_document

C = TypeVar("C", bound=CardRow, covariant=True)

SIDE = 14
RADIUS = 12
EDGE = 6


class _Slice(Layout[C]):
    is_first = False

    def ring(self) -> QRectF:
        foot = self.theme.px(EDGE) * self.row.last
        return QRectF(
            4, self.top + 2 * self.is_first, self.frame.width - 8, self.height - self.top - foot - 4 * self.is_first
        )

    def default_target(self) -> Target | None:
        return self.targets[-1] if self.targets else None

    def paint_card(self, painter: QPainter) -> None:
        area = QRectF(0, self.top, self.frame.width, self.height - self.top)
        card(painter, area, RADIUS, self.theme["raised"], self.theme["line"], ends=(self.is_first, self.row.last))

    def review_target(self, path: str = "") -> Target:
        action = RowAction("changes", self.row.prompt, path)
        return Target([self.ring()], lambda host: host.ask(action), tr("Review"), by_tab=False)


class CardTitleLayout(_Slice[CardTitleRow]):
    is_first = True

    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        self.top = px(12)
        height = px(44)
        self.height = self.top + height + px(EDGE)
        self._rule = self.top + height - 0.5
        middle = self.top + height / 2
        self._buttons: list[RowButton] = []
        right = self.frame.width - px(8)
        if not self.frame.on_paper:
            key = self.frame.key_of("changes") if self.frame.width >= NARROW else ""
            review = RowButton(self.theme, right, middle, label=tr("Review"), outlined=True, hint=key)
            self._add(review, RowAction("changes", row.prompt))
            if row.can_undo:
                undo = RowButton(self.theme, review.area.left() - px(8), middle, "undo-2", tr("Undo"), outlined=True)
                self._add(undo, RowAction("undo_turn", row.prompt))
            right = round(self._buttons[0].area.left())
        self._counts = LineCounts(self.theme, row.added, row.removed, self.top, height)
        bold = font(px(13))
        bold.setWeight(QFont.Weight.DemiBold)
        self._title = Line(row.title(), bold, px(SIDE), self.top, height, right - self._counts.width - px(SIDE + 14))
        self._counts.move_to(round(self._title.area.right()) + px(8))

    def ring(self) -> QRectF:
        return QRectF(3, self.top + 3, self.frame.width - 6, self._rule - self.top - 5)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self.paint_card(painter)
        painter.setPen(self.theme["line"])
        painter.drawLine(QLineF(1, self._rule, self.frame.width - 1, self._rule))
        self._title.paint_selection(painter, self.theme, state)
        self._title.paint(painter, self.theme["ink"])
        self._counts.paint(painter)
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)

    def _add(self, button: RowButton, action: RowAction) -> None:
        self._buttons.insert(0, button)
        self.targets.insert(0, button.target(action))


class CardFileLayout(_Slice[CardFileRow]):
    def lay_out(self) -> None:
        row = self.row
        file = row.file
        theme = self.theme
        px = theme.px
        height = px(26)
        self.height = height + px(EDGE) * row.last
        self._counts = LineCounts(theme, file.added, file.removed, 0, height)
        self._binary = Line(tr("binary"), theme.small, 0, 0, height, px(100))
        self._binary.area.moveRight(self.frame.width - px(SIDE))
        self._counts.move_to(self.frame.width - px(SIDE) - self._counts.width)
        right = self.frame.width - px(SIDE + 6) - (self._binary.area.width() if file.is_binary else self._counts.width)
        self._undo = RowButton(theme, right, height / 2, "undo-2") if row.can_undo else None
        if self._undo:
            self.targets.append(self._undo.target(RowAction("undo_turn", row.prompt, file.path), tr("Undo this file…")))
            right = self._undo.area.left()
        self._path = Line(file.path, font(px(13)), px(SIDE), 0, height, right - px(SIDE), is_path=True)
        x = round(self._path.area.right()) + px(8)
        self._remark = Line(row.remark(), theme.small, x, 0, height, right - x)
        self.targets.append(self.review_target(file.path))

    def copy_text(self) -> str:
        return self.row.file.path

    def tooltip_at(self, point: QPointF) -> str:
        if self._undo and self._undo.area.contains(point):
            return self.targets[0].name
        return self.row.text() if self._path.is_cut or self._remark.is_cut else ""

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        file = self.row.file
        self.paint_card(painter)
        if state.hovered:
            card(painter, self.ring(), 7, theme["code"], ends=(True, True))
        self._path.paint_selection(painter, theme, state)
        self._path.paint(painter, theme["muted" if file.undone else "ink"])
        self._remark.paint(painter, theme["muted"])
        if file.is_binary:
            self._binary.paint(painter, theme["muted"])
        elif file.has_diff:
            self._counts.paint(painter, faded=file.undone)
        if self._undo and (state.hovered or state.focused or state.touch):
            self._undo.paint(painter, lit=state.target == 0)


class CardNoteLayout(_Slice[CardNoteRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        side = 0 if row.alone else px(SIDE)
        document = plain_document(row.content, self.theme.small, px(18))
        box = TextBox(document, row.content, self.frame.width - 2 * side, ink="muted")
        box.move_to(side, px(6 if row.alone else 3))
        self.boxes = [box]
        self.height = round(box.area.bottom()) + px(3) + px(EDGE) * row.last

    def ring(self) -> QRectF:
        return Layout.ring(self) if self.row.alone else super().ring()

    def default_target(self) -> Target | None:
        return None if self.row.alone else self.review_target()

    def paint(self, painter: QPainter, state: PaintState) -> None:
        if not self.row.alone:
            self.paint_card(painter)
        super().paint(painter, state)


class HookOfferLayout(_Slice[HookOfferRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        self.is_first = row.alone
        self.top = px(12) * row.alone
        document = plain_document(row.words(), self.theme.small, px(18))
        accept = RowButton(self.theme, self.frame.width - px(8), 0, label=tr("Turn on…"), outlined=True)
        decline = RowButton(self.theme, accept.area.left() - px(4), 0, label=tr("No thanks"))
        self._words = TextBox(document, row.words(), round(decline.area.left()) - px(SIDE + 8), ink="muted")
        height = max(px(46), round(self._words.area.height()) + px(16))
        self.height = self.top + height
        middle = self.top + height / 2
        self._words.move_to(px(SIDE), round(middle - self._words.area.height() / 2))
        self.boxes = [self._words]
        self._buttons = [
            RowButton(self.theme, decline.area.right(), middle, label=tr("No thanks")),
            RowButton(self.theme, accept.area.right(), middle, label=tr("Turn on…"), outlined=True),
        ]
        commands = "decline_hooks", "offer_hooks"
        pairs = zip(self._buttons, commands, strict=True)
        self.targets = [button.target(RowAction(command, row.prompt)) for button, command in pairs]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self.paint_card(painter)
        super().paint(painter, state)
        for number, button in enumerate(self._buttons):
            button.paint(painter, lit=state.target == number)


class UndoLayout(Layout[UndoRow]):
    def lay_out(self) -> None:
        done = self.row.restored
        theme = self.theme
        px = theme.px
        self.top = px(4)
        height = px(32)
        self.height = self.top + height
        right: float = self.frame.width
        self._redo = None
        if done.can_take_back and not self.frame.on_paper:
            self._redo = RowButton(theme, right, self.top + height / 2, "redo-2", tr("Redo"), outlined=True)
            self.targets = [self._redo.target(RowAction("redo_turn", done.id))]
            right = self._redo.area.left() - px(8)
        self._summary = Line(self.row.summary(), theme.body, px(24), self.top, height, right - px(24))
        x = round(self._summary.area.right()) + px(8)
        self._paths = Line(some_of(done.paths), theme.panel, x, self.top, height, right - x)

    def default_target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        icon = "redo-2" if self.row.restored.kind == "redo" else "undo-2"
        draw_icon(painter, icon, theme["muted"], QPointF(theme.px(8), self._summary.area.center().y()), theme.px(16))
        self._summary.paint_selection(painter, theme, state)
        self._summary.paint(painter, theme["muted"])
        self._paths.paint(painter, theme["muted"])
        if self._redo:
            self._redo.paint(painter, lit=state.target == 0)
