"""A message's time and buttons, which appear on hover or focus. A turn's model and cost are always on show."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QDateTime, QLocale, QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.labels import spending_label, token_lines
from loop_desktop.timeline.rows import FooterRow, Key
from loop_desktop.ui.base.dates import time_of_day
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.layout import Host, Layout, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import Line, copy_button


class FooterLayout(Layout[FooterRow]):
    def lay_out(self) -> None:
        row = self.row
        px = self.theme.px
        self.top = px(0 if row.of_prompt else 3)
        height = px(22 if row.of_prompt else 24)
        self.height = self.top + height + px(0 if row.of_prompt else 4)
        time = time_of_day(row.time) if row.time else ""
        words = " · ".join(filter(None, (time, row.spent and spending_label(row.spent))))
        self._words = words
        ways = self._ways()
        room = self.frame.width - px(34 + 26 * (1 + len(ways)))
        self._time = Line(words, self.theme.small, 0, self.top, height, room)
        self._icons = [icon for icon, _, _ in ways]
        actions: list[tuple[Callable[[Host], None], str]] = []
        if row.can_copy:
            copy = partial(_copy, self.frame.timeline.conversation, row.key)
            actions.append((copy, tr("Copy message") if row.of_prompt else tr("Copy response")))
        actions += [(partial(_ask, RowAction(name, row.key.message)), title) for _, name, title in ways]
        left = round(self._time.area.right()) + px(2)
        if row.of_prompt:
            shift = self.frame.width - left - px(26) * len(actions)
            left += shift
            self._time.area.translate(shift, 0)
        self.targets = [
            Target([QRectF(left + px(26) * number, self.top, px(26), height)], run, title)
            for number, (run, title) in enumerate(actions)
        ]

    def _ways(self) -> list[tuple[str, str, str]]:
        """Return the icon, the action and the title of each button that goes back."""
        if not self.frame.timeline.display.offers_branching:
            return []
        if self.row.of_prompt:
            return [("pencil", "edit_prompt", tr("Edit and send again…"))]
        retry = [] if self.row.can_copy else [("rotate-cw", "retry_turn", tr("Try this turn again…"))]
        return [*retry, ("git-branch", "branch", tr("Branch from here…"))]

    def spoken(self) -> str:
        return self._words or tr("Actions")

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
            if self.row.can_copy:
                copy_button(painter, self.theme, self.targets[0].rects[0], state, lit=state.target == 0)
            for number, icon in enumerate(self._icons, self.row.can_copy):
                ink = self.theme["ink" if state.target == number else "muted"]
                draw_icon(painter, icon, ink, self.targets[number].rects[0].center(), self.theme.px(15))


def _ask(action: RowAction, host: Host) -> None:
    host.ask(action)


def _copy(conversation: Conversation, key: Key, host: Host) -> None:
    if message := conversation.message(key.message):
        host.copy(source_text(message), key)
