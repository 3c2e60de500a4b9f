"""A batch's summary, and the calls in it."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from loop_desktop.conversation.messages import ToolStatus
from loop_desktop.timeline.labels import KINDS, action_label
from loop_desktop.timeline.rows import BatchRow, PanelsRow, ToolRow
from loop_desktop.ui.icons import draw_icon
from loop_desktop.ui.timeline.rows.header import CHEVRON_ROOM, HeaderLayout
from loop_desktop.ui.timeline.rows.layout import NARROW, Frame, Layout, Look, Motion
from loop_desktop.ui.timeline.rows.shapes import FRAME_MS, Line, spinner

_STATUS_ICONS = {
    ToolStatus.WAITING: ("circle-dashed", "muted"),
    ToolStatus.SUCCESS: ("check", "success"),
    ToolStatus.ERROR: ("x", "error"),
}
_RULE_X, _RULE_INSET = 8, 5


def batch_indent(frame: Frame) -> int:
    return frame.theme.px(21 if frame.width < NARROW else 27)


def paint_batch_rule(painter: QPainter, layout: Layout[ToolRow | PanelsRow]) -> None:
    if layout.row.in_batch:
        height = layout.height - _RULE_INSET * layout.row.last
        painter.fillRect(layout.theme.px(_RULE_X), 0, 1, height, layout.theme["line"])


class BatchLayout(HeaderLayout[BatchRow]):
    def lay_out(self) -> None:
        self._active = self.row.active()
        icon = KINDS[(self._active or self.row.calls[0]).kind].icon
        self.set_header(icon, self.row.text(), top=self.theme.px(4), height=self.theme.px(27))

    def motions(self, look: Look, now: int) -> list[Motion]:
        return [self.line.sweep_motion(now)] if self._sweeps(look) else []

    def paint(self, painter: QPainter, look: Look) -> None:
        self.paint_icon(painter, look)
        self.line.paint(painter, self.line.sweep(self.theme, look.now) if self._sweeps(look) else self.ink(look))
        self.paint_chevron(painter, look, self.line.area.right())

    def _sweeps(self, look: Look) -> bool:
        return self._active is not None and look.animates and not self.is_lit(look)


class ToolLayout(HeaderLayout[ToolRow]):
    def lay_out(self) -> None:
        row, theme, px = self.row, self.theme, self.theme.px
        note = row.note()
        room = px(8) + (round(QFontMetricsF(theme.small).horizontalAdvance(note)) + 1 if note else px(17))
        self.set_header(
            KINDS[row.call.kind].icon,
            action_label(row.call),
            top=0 if row.in_batch else px(4),
            height=px(29),
            left=batch_indent(self.frame) * row.in_batch,
            reserve=room,
        )
        self._status = QRectF(round(self.line.area.right()) + px(8), self.top, room - px(8), px(29))
        self._note = Line(note, theme.small, self._status.x(), self.top, px(29), room)

    def copy_text(self) -> str:
        return self.row.call.target or self.row.text()

    def motions(self, look: Look, now: int) -> list[Motion]:
        return [Motion(self._status, FRAME_MS)] if look.animates and self._spins(look._replace(now=now)) else []

    def paint(self, painter: QPainter, look: Look) -> None:
        theme, status = self.theme, self.row.call.status
        paint_batch_rule(painter, self)
        self.paint_icon(painter, look)
        self.line.paint(painter, self.ink(look))
        centre = QPointF(self._status.center().x(), self.middle)
        if self._spins(look):
            spinner(painter, theme["accent"], centre, theme.px(17), look.now * look.animates)
        elif status in _STATUS_ICONS:
            name, colour = _STATUS_ICONS[status]
            draw_icon(painter, name, theme[colour], centre, theme.px(17))
        else:
            self._note.paint(painter, theme["muted"])
        self.paint_chevron(painter, look, self.frame.width - theme.px(CHEVRON_ROOM))

    def _spins(self, look: Look) -> bool:
        status = self.row.call.status
        held = status is ToolStatus.SUCCESS and look.animates and look.now < look.spinning_until
        return status is ToolStatus.RUNNING or held
