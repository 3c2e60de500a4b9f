"""The one-line rows under a call or a turn: changed files, steps of a plan, a sub-agent, and the way to raw data."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import OpenChild
from loop_desktop.timeline.details import ChangedFileRow, ChildRow, RawRow, StepRow, StepsHeadingRow
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import LINE
from loop_desktop.ui.timeline.rows.header import CHEVRON_ROOM, ICON, TEXT_INSET, HeaderLayout
from loop_desktop.ui.timeline.rows.layout import Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.timeline.rows.tools import Counts, batch_indent, paint_batch_rule
from loop_desktop.ui.timeline.text_box import TextBox, plain_document

_STEP_ICONS = {"completed": ("circle-check", "success"), "in_progress": ("circle-dot", "accent")}


class ChangedFileLayout(HeaderLayout[ChangedFileRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        self._counts = Counts(row.changes, self.theme)
        left = batch_indent(self.frame) * row.in_batch
        self.set_header(
            "file-diff",
            row.changes[0].path,
            top=0,
            height=px(27),
            left=left,
            reserve=self._counts.width,
            is_path=True,
        )

    def copy_text(self) -> str:
        return self.row.changes[0].path

    def paint(self, painter: QPainter, state: PaintState) -> None:
        paint_batch_rule(painter, self, in_batch=self.row.in_batch)
        self.paint_icon(painter, state)
        self.line.paint(painter, self.ink(state))
        self._counts.paint(painter, self.line.area)


class RawLayout(HeaderLayout[RawRow]):
    def lay_out(self) -> None:
        left = batch_indent(self.frame) * self.row.in_batch
        self.set_header("braces", self.row.text(), top=0, height=self.theme.px(25), left=left, font=self.theme.small)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        paint_batch_rule(painter, self, in_batch=self.row.in_batch)
        self.paint_icon(painter, state)
        self.line.paint(painter, self.ink(state))
        self.paint_chevron(painter, state, self.line.area.right())


class StepsHeadingLayout(HeaderLayout[StepsHeadingRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        font = QFont(theme.small)
        top = 0
        if row.expanded is None:
            font = QFont(theme.body)
            font.setWeight(QFont.Weight.DemiBold)
            top = theme.px(10)
        height = theme.px(27)
        left = batch_indent(self.frame) * row.in_batch
        self.set_header("list-checks", row.title(), top=top, height=height, left=left, font=font)
        x = round(self.line.area.right()) + theme.px(9)
        self._progress = Line(
            row.progress(), theme.small, x, top, height, self.frame.width - x - theme.px(CHEVRON_ROOM)
        )

    def lines(self) -> list[tuple[Line, int]]:
        return [(self.line, 0), (self._progress, self.row.text().rindex(self.row.progress()))]

    def ink(self, state: PaintState) -> QColor:
        return self.theme["ink"] if self.row.expanded is None else super().ink(state)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        paint_batch_rule(painter, self, in_batch=self.row.in_batch)
        self.paint_icon(painter, state)
        self.line.paint(painter, self.ink(state))
        self._progress.paint_selection(painter, self.theme, state)
        self._progress.paint(painter, self.theme["muted"])
        self.paint_chevron(painter, state, self._progress.area.right())


class StepLayout(Layout[StepRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        self._left = (batch_indent(self.frame) + px(TEXT_INSET)) * row.in_batch
        self.top = px(1)
        x = self._left + px(TEXT_INSET)
        ink = "muted" if row.step.status == "completed" else "ink"
        document = plain_document(row.step.text, self.theme.body, px(LINE))
        box = TextBox(document, row.step.text, self.frame.width - x, base=2, ink=ink)
        box.move_to(x, self.top)
        self.boxes = [box]
        self.height = self.top + box.height

    def paint(self, painter: QPainter, state: PaintState) -> None:
        px = self.theme.px
        (name, colour) = _STEP_ICONS.get(self.row.step.status, ("circle", "muted"))
        paint_batch_rule(painter, self, in_batch=self.row.in_batch)
        centre = QPointF(self._left + px(ICON) / 2, self.top + px(LINE) / 2)
        draw_icon(painter, name, self.theme[colour], centre, px(ICON))
        super().paint(painter, state)


class ChildLayout(Layout[ChildRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = self.theme.px
        self.height = px(27)
        x = batch_indent(self.frame) * row.in_batch + px(TEXT_INSET)
        self._link = Line(tr("Open conversation"), theme.body, x, 0, self.height, self.frame.width - x)
        x = round(self._link.area.right()) + px(12)
        self._activity = Line(row.activity, theme.body, x, 0, self.height, self.frame.width - x)
        area = QRectF(self._link.area).adjusted(-4, 1, 4, -1)
        self.targets = [Target([area], lambda host: host.ask(OpenChild(row.call)), tr("Open conversation"))]

    def default_target(self) -> Target | None:
        return self.targets[0]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        paint_batch_rule(painter, self, in_batch=self.row.in_batch)
        self._link.paint(painter, self.theme["accent"])
        self._activity.paint_selection(painter, self.theme, state)
        self._activity.paint(painter, self.theme["muted"])
