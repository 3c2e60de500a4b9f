"""A call's Parameters and Result: side by side and equally high, or stacked in a narrow column."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.conversation.messages import ToolStatus
from loop_desktop.timeline.rows import PanelsRow
from loop_desktop.ui.timeline.rows.layout import NARROW, Layout, Look, Target
from loop_desktop.ui.timeline.rows.shapes import Line, card
from loop_desktop.ui.timeline.rows.tools import batch_indent, paint_batch_rule
from loop_desktop.ui.timeline.text_pane import PanePlace, TextPane

TALLEST, GAP, SIDE, TITLE, FOOT = 220, 8, 12, 29, 9


class PanelsLayout(Layout[PanelsRow]):
    def lay_out(self) -> None:
        frame, px, panels = self.frame, self.theme.px, self.row.panels()
        self._left = batch_indent(frame) * self.row.in_batch
        across = 1 if frame.width < NARROW else len(panels)
        width = (frame.width - self._left - GAP * (across - 1)) // across
        self._titles = [title for title, _ in panels]
        self.panes: list[TextPane] = []
        base = 0
        for number, (title, text) in enumerate(panels):
            place = frame.memory.setdefault((self.row.key, number), PanePlace())
            self.panes.append(TextPane(text, base + len(title) + 1, self.theme, width - 2 * SIDE, place))
            base += len(title) + len(text) + 2
        heights = [pane.content_height(px(TALLEST) - px(TITLE) - px(FOOT)) for pane in self.panes]
        self.top = y = px(4)
        self.cards: list[QRectF] = []
        for number, pane in enumerate(self.panes):
            height, x = max(heights) if across > 1 else heights[number], self._left + number % across * (width + GAP)
            self.cards.append(QRectF(x, y, width, px(TITLE) + height + px(FOOT)))
            pane.show_in(QRectF(x + SIDE, y + px(TITLE), width - 2 * SIDE, height))
            self.targets.append(_target(self._titles[number], pane.text, self.cards[-1]))
            y += (px(TITLE) + height + px(FOOT) + GAP) * (across == 1)
        self.height = round(self.cards[-1].bottom()) + px(6)
        self._collect()

    def default_target(self) -> Target | None:
        return self.targets[-1]

    def copy_text(self) -> str:
        return self.panes[-1].text

    def ring(self) -> QRectF:
        return self.cards[0] | self.cards[-1]

    def scroll(self, point: QPointF | None, dx: int, dy: int) -> bool:
        under = (pane for pane, area in zip(self.panes, self.cards, strict=True) if point and area.contains(point))
        moved = any(pane.scroll(dy) for pane in under)
        self._collect()
        return moved

    def bring_into_view(self, offset: int) -> None:
        for pane in self.panes:
            pane.bring_into_view(offset)
        self._collect()

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        return next(filter(None, (pane.grip_at(point) for pane in self.panes)), None)

    def paint(self, painter: QPainter, look: Look) -> None:
        theme = self.theme
        paint_batch_rule(painter, self)
        for title, area, pane in zip(self._titles, self.cards, self.panes, strict=True):
            failed = self.row.call.status is ToolStatus.ERROR and pane is self.panes[-1]
            card(painter, area, 8, theme["code"], theme["error_line" if failed else "line"], ends=(True, True))
            heading = Line(title, theme.small, area.x() + SIDE, area.y() + 2, theme.px(TITLE), area.width() - 2 * SIDE)
            heading.paint(painter, theme["muted"])
            pane.paint_thumb(painter)
        self._collect()
        super().paint(painter, look)

    def _collect(self) -> None:
        self.boxes = [box for pane in self.panes for box in pane.boxes]


def _target(title: str, text: str, area: QRectF) -> Target:
    return Target([area], lambda host: host.show_text(title, text), title, text=lambda: text, by_mouse=False)
