"""A message's time and copy button, which appear on hover or focus. A turn's model and cost are always on show."""

from functools import partial

from PySide6.QtCore import QDateTime, QLocale, QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr
from loop_desktop.timeline.labels import spending_label, token_lines
from loop_desktop.timeline.rows import FooterRow, Key
from loop_desktop.ui.base.dates import time_of_day
from loop_desktop.ui.timeline.rows.layout import Host, Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, copy_button


class FooterLayout(Layout[FooterRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        self.top = px(0 if row.of_prompt else 3)
        height = px(22 if row.of_prompt else 24)
        self.height = self.top + height
        time = time_of_day(row.time) if row.time else ""
        words = " · ".join(filter(None, (time, row.spent and spending_label(row.spent))))
        self._time = Line(words, self.theme.small, 0, self.top, height, self.frame.width - px(60))
        button = QRectF(round(self._time.area.right()) + px(2), self.top, px(26) * row.can_copy, height)
        if row.of_prompt:
            shift = self.frame.width - button.right()
            button.translate(shift, 0)
            self._time.area.translate(shift, 0)
        if row.can_copy:
            copy = partial(_copy, self.frame.timeline.conversation, row.key)
            self.targets = [Target([button], copy, tr("Copy message") if row.of_prompt else tr("Copy response"))]

    def tooltip_at(self, point: QPointF) -> str:
        row = self.row
        if not self._time.area.contains(point):
            return super().tooltip_at(point)
        lines = []
        if row.time:
            lines.append(QLocale().toString(QDateTime.fromMSecsSinceEpoch(row.time), QLocale.FormatType.LongFormat))
        if row.spent:
            lines += [*row.spent.models, *token_lines(row.spent)]
        return "\n".join(lines)

    def paint(self, painter: QPainter, state: PaintState) -> None:
        if self.row.spent or state.in_active_message or state.touch or state.copied is not None:
            self._time.paint(painter, self.theme["muted"])
            if self.frame.on_paper:
                return
            for target in self.targets:
                copy_button(painter, self.theme, target.rects[0], state, lit=state.target == 0)


def _copy(conversation: Conversation, key: Key, host: Host) -> None:
    if message := conversation.message(key.message):
        host.copy(source_text(message), key)
