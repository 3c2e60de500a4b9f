"""A call's Parameters and Result: side by side and equally high, or stacked in a narrow column."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from loop_desktop.conversation.messages import UNFINISHED, ToolStatus
from loop_desktop.host.language import tr
from loop_desktop.markup.terminal import Terminal
from loop_desktop.timeline.calls import OpenPanel, outcome, views_of
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Key, PanelsRow
from loop_desktop.ui.timeline.rows.forks import fork_targets
from loop_desktop.ui.timeline.rows.layout import NARROW, Host, Layout, Motion, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import FRAME_MS, Line, card
from loop_desktop.ui.timeline.rows.tools import batch_indent, paint_batch_rule
from loop_desktop.ui.timeline.text_pane import PanePlace, TextPane

TALLEST = 220
GAP = 8
SIDE = 12
TITLE = 29
FOOT = 9


class PanelsLayout(Layout[PanelsRow]):
    def lay_out(self) -> None:
        frame = self.frame
        px = self.theme.px
        panels = self.row.contents()
        self._left = batch_indent(frame) * self.row.in_batch
        across = 1 if frame.width < NARROW else len(panels)
        width = (frame.width - self._left - GAP * (across - 1)) // across
        self._titles = [title for title, _ in panels]
        self.panes: list[TextPane] = []
        base = 0
        for number, (title, content) in enumerate(panels):
            place = frame.memory.setdefault((self.row.key, number, number and self.row.view), PanePlace())
            self.panes.append(TextPane(content, base + len(title) + 1, self.theme, width - 2 * SIDE, place))
            base += len(title) + content.length + 2
        call = self.row.call
        tallest = px(TALLEST) - px(TITLE) - px(FOOT)
        heights = [pane.content_height(tallest) for pane in self.panes]
        # Live output has a fixed height, so that what is under it stays still.
        live = call.result is not None and call.status in UNFINISHED
        heights[-1] = tallest if live else heights[-1]
        y = px(4)
        self.top = y
        self.cards: list[QRectF] = []
        for number, pane in enumerate(self.panes):
            height = max(heights) if across > 1 else heights[number]
            x = self._left + number % across * (width + GAP)
            self.cards.append(QRectF(x, y, width, px(TITLE) + height + px(FOOT)))
            pane.show_in(QRectF(x + SIDE, y + px(TITLE), width - 2 * SIDE, height))
            self.targets.append(_target(self._titles[number], pane.content, self.cards[-1]))
            y += (px(TITLE) + height + px(FOOT) + GAP) * (across == 1)
        self.height = round(self.cards[-1].bottom()) + px(6)
        if live or frame.memory.pop((self.row.key, "live"), False):
            self.panes[-1].follow()
            frame.memory[self.row.key, "live"] = live
        self._tabs = self._add_tabs()
        self._fixed_targets = self.targets
        self._tree = self.row.tree()
        self._collect()

    def default_target(self) -> Target | None:
        return self.targets[len(self.panes) - 1]

    def copy_text(self) -> str:
        return self.panes[-1].content.whole()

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

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        return [Motion(self.cards[-1], FRAME_MS)] if self.panes[-1].is_behind else []

    def paint(self, painter: QPainter, state: PaintState) -> None:
        theme = self.theme
        if self.panes[-1].is_behind:
            self.panes[-1].follow()
        paint_batch_rule(painter, self, in_batch=self.row.in_batch, last=self.row.last)
        for title, area, pane in zip(self._titles, self.cards, self.panes, strict=True):
            failed = self.row.call.status is ToolStatus.ERROR and pane is self.panes[-1]
            card(painter, area, 8, theme["code"], theme["error_line" if failed else "line"], ends=(True, True))
            if pane is self.panes[-1] and (known := outcome(self.row.call)):
                title = f"{title} · {known}"
            heading = Line(title, theme.small, area.x() + SIDE, area.y() + 2, theme.px(TITLE), area.width() - 2 * SIDE)
            heading.paint(painter, theme["muted"])
            pane.paint_thumb(painter)
        for number, (view, tab) in enumerate(self._tabs.items(), len(self.panes)):
            if view == self.row.view:
                card(painter, self.targets[number].rects[0], 5, theme["selected"], ends=(True, True))
            tab.paint(painter, theme["ink" if view == self.row.view or state.target == number else "muted"])
        self._collect()
        super().paint(painter, state)

    def _add_tabs(self) -> dict[str, Line]:
        """Offer the other ways to show the result, at the right of its title."""
        px = self.theme.px
        area = self.cards[-1]
        views = views_of(self.row.call)
        tabs = {view: Line(tr(views[view]), self.theme.small, 0, area.y() + 2, px(TITLE), px(90)) for view in views}
        x = area.right() - px(6) - sum(round(tab.area.width()) + px(14) for tab in tabs.values())
        for view, tab in tabs.items():
            tab.area.moveLeft(x + px(7))
            button = QRectF(x, area.y() + px(6), round(tab.area.width()) + px(14), px(21))
            self.targets.append(
                Target([button], partial(_show, self.frame.timeline.display, self.row.key, view), tab.text)
            )
            x = button.right()
        return tabs

    def _collect(self) -> None:
        self.boxes = [box for pane in self.panes for box in pane.boxes]
        if tree := self._tree:
            pane = self.panes[-1]
            forks = fork_targets(tree, pane.boxes, pane.base, self.frame.timeline.display, self.row.key)
            self.targets = [*self._fixed_targets, *forks]


def _show(display: Display, key: Key, view: str, host: Host) -> None:
    display.views[key] = view
    host.rebuild(key.message)


def _target(title: str, content: Terminal, area: QRectF) -> Target:
    return Target([area], lambda host: host.ask(OpenPanel(title, content)), title, text=content.whole, by_mouse=False)
