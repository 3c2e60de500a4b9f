"""A batch's summary, and the calls in it."""

import re
from copy import copy

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QBrush, QColor, QFontMetricsF, QPainter

from loop_desktop.conversation.messages import UNFINISHED, FileChange, ToolCall, ToolKind, ToolStatus
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import counts, file_of, shown_status
from loop_desktop.timeline.details import activity_of, fits_its_row
from loop_desktop.timeline.labels import KINDS, action_label, action_parts
from loop_desktop.timeline.rows import BatchRow, Row, ToolRow
from loop_desktop.timeline.summaries import Summary
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.rows.header import CHEVRON_ROOM, D, HeaderLayout
from loop_desktop.ui.timeline.rows.layout import NARROW, Frame, Layout, Motion, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import FRAME_MS, Line, spinner
from loop_desktop.ui.timeline.text_box import TextBox, plain_document

_STATUS_ICONS = {
    ToolStatus.WAITING: ("circle-dashed", "muted"),
    ToolStatus.SUCCESS: ("check", "success"),
    ToolStatus.ERROR: ("x", "error"),
}
_ABOUT_FILES = ToolKind.READ, ToolKind.WRITE, ToolKind.EDIT
_LONGEST_TIP = 600
_CHANGE_OF_FOLDER = re.compile(r"""(?:^|(?<= · ))cd (?:"[^"]*"|'[^']*'|\S+) && """)
_RULE_X = 8
_RULE_INSET = 5


def batch_indent(frame: Frame) -> int:
    return frame.theme.px(21 if frame.width < NARROW else 27)


def paint_batch_rule(painter: QPainter, layout: Layout[Row], *, in_batch: bool, last: bool = False) -> None:
    if in_batch:
        painter.fillRect(layout.theme.px(_RULE_X), 0, 1, layout.height - _RULE_INSET * last, layout.theme["line"])


class Counts:
    """The numbers of added and removed lines, after a line of text."""

    def __init__(self, changes: tuple[FileChange, ...], theme: Theme, known: tuple[int, int] | None = None) -> None:
        self._theme = theme
        self._parts = []
        self.width = 0
        for sign, count, colour in zip("+−", known or counts(changes), ("success", "error"), strict=True):
            if count:
                line = Line(f"{sign}{count}", theme.small, self.width + theme.px(8), 0, 0, theme.px(80))
                self._parts.append((line, colour))
                self.width = round(line.area.right())

    def paint(self, painter: QPainter, after: QRectF) -> None:
        painter.save()
        painter.translate(round(after.right()), round(after.center().y()))
        for line, colour in self._parts:
            line.paint(painter, self._theme[colour])
        painter.restore()


class _ActionLayout(HeaderLayout[D]):
    """A verb, and after it in the code font what it was done to."""

    subject: Line

    def wrap_argument(self, call: ToolCall) -> None:
        """Have an open row's argument show once and whole: beside its verb, under it, or as the details' script."""
        argument = call.target.strip()
        if not (self.row.expanded and argument):
            return
        base = self.row.text().rfind(argument)
        if fits_its_row(call) and self.subject.is_cut and base > 0:
            self._clear_subject()
            self._put_under_verb(argument, base)
        elif not fits_its_row(call) and call.kind is ToolKind.COMMAND:
            self._clear_subject()

    def _clear_subject(self) -> None:
        self.subject = Line("", self.theme.panel, self.line.area.right(), self.top, self.height - self.top, 0)

    def _put_under_verb(self, argument: str, base: int) -> None:
        px = self.theme.px
        x = self.line.area.x()
        box = TextBox(plain_document(argument, self.theme.panel, px(18)), argument, self.frame.width - x, base=base)
        box.move_to(x, self.height - px(2))
        self.boxes = [box]
        self.height = round(box.area.bottom()) + px(3)

    def paint_subject(self, painter: QPainter, state: PaintState, ink: QColor | QBrush) -> None:
        if self.subject.text:
            self.subject.paint_selection(painter, self.theme, state)
            self.subject.paint(painter, ink)
        Layout.paint(self, painter, state)


class BatchLayout(_ActionLayout[BatchRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = self.theme.px
        self._active = row.active()
        summary = Summary(*action_parts(self._active)) if self._active else row.summary()
        self._summary = summary
        self._counts = Counts((), theme, (summary.added, summary.removed))
        self._outcome = Line(summary.outcome, theme.small, 0, px(4), px(27), self.frame.width / 4)
        after = self._counts.width + (round(self._outcome.area.width()) + px(12)) * bool(summary.outcome)
        icon = KINDS[(self._active or row.calls[0]).kind].icon
        self.set_header(icon, summary.words, top=px(4), height=px(27), reserve=after)
        x = round(self.line.area.right()) + px(9) * bool(summary.subject)
        self.subject = _fitted(summary.subject, theme, x, self.frame.width - x - after - px(CHEVRON_ROOM))
        if len(row.calls) == 1:
            self.wrap_argument(row.calls[0])
        self._swept = copy(self.line)
        self._swept.area = self.line.area | self.subject.area
        self._outcome.area.moveLeft(round(self.subject.area.right()) + self._counts.width + px(12))
        self._end = self.subject.area.right() + after
        self._link = self._link_subject()

    def _link_subject(self) -> bool:
        """An open batch of one stands in for its call's row, whose path is a link."""
        call = self.row.calls[0]
        is_alone = self.row.expanded and len(self.row.calls) == 1 and self.subject.text
        file = file_of(call) if is_alone and call.kind in (ToolKind.READ, ToolKind.SKILL) else None
        if file:
            area = self.subject.area.adjusted(0, 3, 0, -3)
            self.targets.insert(0, Target([area], lambda host: host.ask(file), tr("Open {path}", path=file.path)))
        return file is not None

    def lines(self) -> list[tuple[Line, int]]:
        return [(self.line, 0), (self.subject, len(self._summary.words) + (1 if self._active else 2))]

    def tooltip_at(self, point: QPointF) -> str:
        if self.subject.area.contains(point):
            return "\n".join(dict.fromkeys(call.target[:_LONGEST_TIP] for call in self.row.calls[:20] if call.target))
        return super().tooltip_at(point)

    def copy_text(self) -> str:
        calls = self.row.calls
        return (len(calls) == 1 and calls[0].target) or self.row.text()

    def ink(self, state: PaintState) -> QColor:
        return self.theme["error"] if self._summary.failure else super().ink(state)

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        if self._sweeps(state):
            return [self._swept.sweep_motion(now)]
        return super().motions(state, now)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        self.paint_icon(painter, state)
        if self._sweeps(state):
            sweep = self._swept.sweep(theme, state.now)
            self.line.paint(painter, sweep)
            self.paint_subject(painter, state, sweep)
        else:
            self._paint_words(painter, state)
            self.paint_subject(painter, state, theme["accent" if self._link else "muted"])
        self._counts.paint(painter, self.subject.area)
        if self._outcome.text:
            self._outcome.paint(painter, theme["muted"])
        self.paint_chevron(painter, state, self._end)

    def _paint_words(self, painter: QPainter, state: PaintState) -> None:
        """Only the clause that failed takes the error colour."""
        line = self.line
        if not self._summary.failure:
            line.paint(painter, self.ink(state))
            return
        start = self._summary.words.rindex(self._summary.failure)
        end = start + len(self._summary.failure)
        x = line.area.x()
        usual = super().ink(state)
        for text, ink in (line.text[:start], usual), (line.text[start:end], self.ink(state)), (line.text[end:], usual):
            x = line.paint_piece(painter, ink, text, x)

    def _sweeps(self, state: PaintState) -> bool:
        return self._active is not None and state.animates and not self.is_lit(state)


def _fitted(subject: str, theme: Theme, x: float, room: float) -> Line:
    """Where the line is short of room, the folder that a command goes to first gives way to what it does there."""
    line = Line(subject, theme.panel, x, theme.px(4), theme.px(27), room)
    if line.text.endswith("…") and _CHANGE_OF_FOLDER.search(subject):
        return Line(_CHANGE_OF_FOLDER.sub("… ", subject), theme.panel, x, theme.px(4), theme.px(27), room)
    return line


class ToolLayout(_ActionLayout[ToolRow]):
    def lay_out(self) -> None:
        row = self.row
        theme = self.theme
        px = self.theme.px
        note = row.note()
        # A change that was not made has no counts.
        made = row.call.status in (*UNFINISHED, ToolStatus.SUCCESS)
        self._counts = Counts(row.call.changes if made else (), theme)
        room = px(8) + (round(QFontMetricsF(theme.small).horizontalAdvance(note)) + 1 if note else px(17))
        verb, argument = action_parts(row.call)
        self._argument_at = len(verb) + 1
        self.set_header(
            KINDS[row.call.kind].icon,
            verb,
            top=0 if row.in_batch else px(4),
            height=px(29),
            left=batch_indent(self.frame) * row.in_batch,
            reserve=room + self._counts.width,
        )
        x = round(self.line.area.right()) + px(9) * bool(argument)
        space = self.frame.width - x - room - self._counts.width - px(CHEVRON_ROOM)
        self.subject = Line(argument, theme.panel, x, self.top, px(29), space, is_path=row.call.kind in _ABOUT_FILES)
        self.wrap_argument(row.call)
        x = round(self.subject.area.right()) + self._counts.width + px(8)
        self._status = QRectF(x, self.top, room - px(8), px(29))
        x += room
        room_left = self.frame.width - x - px(CHEVRON_ROOM)
        # Once the row is open, its details say this.
        activity = "" if row.expanded and row.call.child_session else activity_of(row.call.child_calls)
        self._activity = Line(activity, theme.small, x, self.top, px(29), room_left)
        self._link = self._link_path()
        self._note = Line(note, theme.small, self._status.x(), self.top, px(29), room)

    def _link_path(self) -> QRectF | None:
        """Make the target of a read or a skill a link to its file, and return where that is."""
        call = self.row.call
        file = file_of(call) if call.kind in (ToolKind.READ, ToolKind.SKILL) else None
        if not file or not (self.subject.text or self.boxes):
            return None
        area = self.boxes[0].area if self.boxes else self.subject.area.adjusted(0, 3, 0, -3)
        self.targets.insert(0, Target([area], lambda host: host.ask(file), tr("Open {path}", path=file.path)))
        return area

    def lines(self) -> list[tuple[Line, int]]:
        return [(self.line, 0), (self.subject, self._argument_at)]

    def tooltip_at(self, point: QPointF) -> str:
        if self.subject.is_cut and (self.line.area | self.subject.area).contains(point):
            return action_label(self.row.call)
        return super().tooltip_at(point)

    def ink(self, state: PaintState) -> QColor:
        return self.theme["error"] if self.row.call.status is ToolStatus.ERROR else super().ink(state)

    def copy_text(self) -> str:
        return self.row.call.target or self.row.text()

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        spinning = state.animates and self._spins(state._replace(now=now))
        return super().motions(state, now) + [Motion(self._status, FRAME_MS)] * spinning

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        status = shown_status(self.row.call)
        paint_batch_rule(painter, self, in_batch=self.row.in_batch, last=self.row.last)
        self.paint_icon(painter, state)
        self.line.paint(painter, self.ink(state))
        self.paint_subject(painter, state, self.ink(state))
        self._counts.paint(painter, self.subject.area)
        self._activity.paint(painter, theme["muted"])
        if self._link and self.is_lit(state) and not self.boxes:
            underline = QRectF(self._link.x(), round(self._link.bottom()) - theme.px(3), self._link.width(), 1)
            painter.fillRect(underline, theme["accent" if state.target == 0 else "thumb"])
        centre = QPointF(self._status.center().x(), self.middle)
        if self._spins(state):
            spinner(painter, theme["accent"], centre, theme.px(17), state.now * state.animates)
        elif status in _STATUS_ICONS:
            name, colour = _STATUS_ICONS[status]
            draw_icon(painter, name, theme[colour], centre, theme.px(17))
        else:
            self._note.paint(painter, theme["muted"])
        self.paint_chevron(painter, state, self.frame.width - theme.px(CHEVRON_ROOM))

    def _spins(self, state: PaintState) -> bool:
        status = shown_status(self.row.call)
        held = status is ToolStatus.SUCCESS and state.animates and state.now < state.spinning_until
        return status is ToolStatus.RUNNING or held
