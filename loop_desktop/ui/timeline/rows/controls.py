"""Buttons and line counts that are painted as part of a row."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from loop_desktop.timeline.calls import RowRequest
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme, font
from loop_desktop.ui.timeline.rows.layout import Target
from loop_desktop.ui.timeline.rows.shapes import Line

_ANY_WIDTH = 400


class RowButton:
    """It ends at `right`. Without a label it is a bare icon."""

    def __init__(
        self,
        theme: Theme,
        right: float,
        middle: float,
        icon: str = "",
        label: str = "",
        *,
        outlined: bool = False,
        hint: str = "",
    ) -> None:
        px = theme.px
        self._theme = theme
        self._icon = icon
        self._outlined = outlined
        height = px(30 if outlined else 24)
        side = px(11 if outlined else 7)
        self._label = Line(label, font(px(13 if outlined else 12)), 0, middle - height / 2, height, _ANY_WIDTH)
        width = round(self._label.area.width()) + 2 * side + px(20) * bool(icon) if label else px(26)
        self._hint = Line(hint.replace("+", " "), font(px(11)), 0, middle - height / 2, height, _ANY_WIDTH)
        self._hint.area.moveRight(right - side)
        hint_room = round(self._hint.area.width()) + px(6) * bool(hint)
        width += hint_room
        self.area = QRectF(right - width, round(middle - height / 2), width, height)
        self._label.area.moveRight(right - side - hint_room)
        self.icon_centre = self.area.center()
        if label:
            self.icon_centre.setX(self.area.left() + side + px(7))

    def target(self, action: RowRequest, name: str = "") -> Target:
        return Target([self.area], lambda host: host.ask(action), name or self._label.text)

    def paint(self, painter: QPainter, *, lit: bool) -> None:
        theme = self._theme
        if lit or self._outlined:
            painter.setPen(QPen(theme["line"]) if self._outlined else Qt.PenStyle.NoPen)
            painter.setBrush(theme["hover"] if lit else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self.area.adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        ink = theme["ink" if lit or self._outlined else "muted"]
        if self._icon:
            draw_icon(painter, self._icon, ink, self.icon_centre, theme.px(14))
        self._label.paint(painter, ink)
        self._hint.paint(painter, theme["muted"])


class LineCounts:
    def __init__(self, theme: Theme, added: int, removed: int, top: float, height: float) -> None:
        self._theme = theme
        has_lines = bool(added or removed)
        self._added = Line(f"+{added:,}" if has_lines else "", theme.small, 0, top, height, _ANY_WIDTH)
        self._removed = Line(f"−{removed:,}" if has_lines else "", theme.small, 0, top, height, _ANY_WIDTH)
        self.width = round(self._added.area.width() + self._removed.area.width()) + theme.px(4)

    def move_to(self, left: float) -> None:
        self._added.area.moveLeft(left)
        self._removed.area.moveRight(left + self.width)

    def paint(self, painter: QPainter, *, faded: bool = False) -> None:
        self._added.paint(painter, self._theme["muted" if faded else "success"])
        self._removed.paint(painter, self._theme["muted" if faded else "error"])
