"""What batch, tool and thinking rows share: an icon, one line of text, and a chevron."""

from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from loop_desktop.timeline.rows import Disclosure
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.rows.layout import Layout, Motion, PaintState, Target
from loop_desktop.ui.timeline.rows.shapes import FRAME_MS, Line

D = TypeVar("D", bound=Disclosure, covariant=True)

ICON = 16
TEXT_INSET = 24
CHEVRON_ROOM = 22
TURN_MS = 150


class HeaderLayout(Layout[D]):
    def set_header(
        self,
        icon: str,
        text: str,
        *,
        top: int,
        height: int,
        left: int = 0,
        reserve: int = 0,
        font: QFont | None = None,
        is_path: bool = False,
    ) -> None:
        """Lay out the line, leaving `reserve` pixels after it."""
        px = self.theme.px
        self.top = top
        self.height = top + height
        self.left = left
        self._icon = icon
        self.middle = top + height / 2
        x = left + px(TEXT_INSET)
        self.line = Line(
            text,
            font or self.theme.body,
            x,
            top,
            height,
            self.frame.width - x - reserve - px(CHEVRON_ROOM),
            is_path=is_path,
        )
        self._tip = text if self.line.is_cut else ""
        if self.row.expanded is not None:
            area = QRectF(left, top, self.frame.width - left, height)
            key = self.row.key
            self.targets = [Target([area], lambda host: host.toggle(key), by_tab=False)]

    def lines(self) -> list[tuple[Line, int]]:
        """Return the lines that show the row's text, each with its offset there."""
        return [(self.line, 0)]

    def ring(self) -> QRectF:
        return super().ring().adjusted(self.left, 0, 0, 0)

    def default_target(self) -> Target | None:
        return self.targets[-1] if self.targets else None

    def tooltip_at(self, point: QPointF) -> str:
        return self._tip if self.line.area.contains(point) else ""

    def is_lit(self, state: PaintState) -> bool:
        return self.row.expanded is not None and (self.row.expanded or state.hovered or state.focused)

    def ink(self, state: PaintState) -> QColor:
        return self.theme["ink" if self.is_lit(state) else "muted"]

    def paint_icon(self, painter: QPainter, state: PaintState) -> None:
        centre = QPointF(self.left + self.theme.px(ICON) / 2, self.middle)
        draw_icon(painter, self._icon, self.ink(state), centre, self.line.font.pixelSize() + self.theme.px(2))
        self.line.paint_selection(painter, self.theme, state)

    def paint_chevron(self, painter: QPainter, state: PaintState, after: float) -> None:
        if self.row.expanded is not None and (self.is_lit(state) or state.touch):
            turned = self._turned(state, state.now)
            painter.save()
            painter.translate(round(after + self.theme.px(15)), round(self.middle + 0.5))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.rotate(90 * (turned - 1 if self.row.expanded else 1 - turned))
            name = "chevron-down" if self.row.expanded else "chevron-right"
            draw_icon(painter, name, self.ink(state), QPointF(), self.theme.px(14))
            painter.restore()

    def motions(self, state: PaintState, now: int) -> list[Motion]:
        if self._turned(state, now) < 1:
            return [Motion(self.ring(), FRAME_MS // 2)]
        return []

    def _turned(self, state: PaintState, now: int) -> float:
        """Return how far the chevron has turned to its present direction, from 0 to 1."""
        if state.animates and state.toggled_at:
            return min(1, max(0, now - state.toggled_at) / TURN_MS)
        return 1
