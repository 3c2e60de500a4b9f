"""The quiet rows between messages: dates, durations, dividers, notes, and what a run is doing."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.conversation.messages import Notice
from loop_desktop.timeline.rows import ActivityRow, DayRow, DividerRow, DurationRow, NoteRow
from loop_desktop.ui.base.dates import date_and_time
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.block import LINE
from loop_desktop.ui.timeline.rows.header import CHEVRON_ROOM, ICON, TEXT_INSET, HeaderLayout
from loop_desktop.ui.timeline.rows.layout import Layout, Motion, PaintState
from loop_desktop.ui.timeline.rows.shapes import Line
from loop_desktop.ui.timeline.text_box import TextBox, plain_document


def _tick(layout: Layout[DurationRow | ActivityRow], since: int, now: int) -> Motion:
    """Return the motion of a clock that counts whole seconds."""
    return Motion(QRectF(0, layout.top, layout.frame.width, layout.theme.px(LINE)), 1000 - (now - since) % 1000)


class DurationLayout(Layout[DurationRow]):
    def lay_out(self) -> None:
        self.top = self.theme.px(6)
        self.height = self.top + self.theme.px(LINE + 11)

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        if self.row.timing.finished is None and not self.row.standstill:
            return [_tick(self, self.row.timing.started, now)]
        return []

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        px = self.theme.px
        width = self.frame.width
        line = Line(self.row.label(state.now), theme.body, 0, self.top, px(LINE), width)
        line.paint_selection(painter, theme, state)
        line.paint(painter, theme["muted"])
        painter.fillRect(0, self.top + px(LINE + 6), width, 1, theme["line"])


class DayLayout(Layout[DayRow]):
    def lay_out(self) -> None:
        self.top = self.theme.px(8)
        self.height = self.top + self.theme.px(20)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        width = self.frame.width
        line = Line(date_and_time(self.row.time, state.now), self.theme.small, 0, self.top, self.theme.px(20), width)
        line.area.moveLeft(round((width - line.area.width()) / 2))
        if not self.row.only_day:
            line.paint_selection(painter, self.theme, state)
        line.paint(painter, self.theme["muted"])


class ActivityLayout(Layout[ActivityRow]):
    def lay_out(self) -> None:
        self.top = self.theme.px(8)
        self.height = self.top + self.theme.px(LINE)

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        since = self.row.compacting_since
        return [] if since is None else [_tick(self, since, now)]

    def paint(self, painter: QPainter, state: PaintState) -> None:
        line = Line(self.row.label(state.now), self.theme.body, 0, self.top, self.theme.px(LINE), self.frame.width)
        line.paint(painter, self.theme["muted"])


class DividerLayout(HeaderLayout[DividerRow]):
    def lay_out(self) -> None:
        icon = {Notice.COMPACTION: "fold-vertical", Notice.CLEAR: "eraser"}.get(self.row.notice, "git-branch")
        self.set_header(icon, self.row.text(), top=self.theme.px(10), height=self.theme.px(27))

    def paint(self, painter: QPainter, state: PaintState) -> None:
        self.paint_icon(painter, state)
        self.line.paint(painter, self.ink(state))
        self.paint_chevron(painter, state._replace(touch=True), self.line.area.right())
        x = round(self.line.area.right()) + self.theme.px(10 + CHEVRON_ROOM * (self.row.expanded is not None))
        painter.fillRect(x, round(self.middle), self.frame.width - x, 1, self.theme["line"])


class NoteLayout(Layout[NoteRow]):
    def lay_out(self) -> None:
        text = self.row.content
        px = self.theme.px
        document = plain_document(text, self.theme.body, px(LINE))
        box = TextBox(document, text, self.frame.width - px(TEXT_INSET), ink="muted")
        self.top = px(8)
        box.move_to(px(TEXT_INSET), self.top)
        self.boxes = [box]
        self.height = self.top + box.height

    def paint(self, painter: QPainter, state: PaintState) -> None:
        px = self.theme.px
        centre = QPointF(px(ICON) / 2, self.top + px(LINE) / 2)
        draw_icon(painter, self.row.icon, self.theme["muted"], centre, px(ICON))
        super().paint(painter, state)
