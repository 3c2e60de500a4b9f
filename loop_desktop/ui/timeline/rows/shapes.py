"""Shapes that several kinds of row paint."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QPainter, QPen

from loop_desktop.host.language import tr
from loop_desktop.markup.inline import visible
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.rows.layout import Motion, PaintState

FRAME_MS = 33
SWEEP_WIDTH = 80
SWEEP_MS = 2000
SWEEP_SHARE = 0.8
_LONGEST_LINE = 600


def card(
    painter: QPainter, area: QRectF, radius: float, fill: QColor, line: QColor | None = None, *, ends: tuple[bool, bool]
) -> None:
    """Paint a rounded card, or a slice of one: `ends` tells whether it has the top and the bottom edge."""
    painter.save()
    painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
    painter.setPen(QPen(line) if line else Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    inset = 0.5 if line else 0
    top, bottom = (inset if end else -2 * radius for end in ends)
    painter.drawRoundedRect(area.adjusted(inset, top, -inset, -bottom), radius, radius)
    painter.restore()


def plan_slice(painter: QPainter, theme: Theme, area: QRectF, *, ends: tuple[bool, bool]) -> None:
    card(painter, area, 12, theme["raised"], theme["line"], ends=ends)


class Line:
    """One line of plain text, which ends in an ellipsis if it lacks room."""

    def __init__(
        self, text: str, font: QFont, x: float, top: float, height: float, room: float, *, is_path: bool = False
    ) -> None:
        """A path loses its middle instead, since its end names the file."""
        metrics = QFontMetricsF(font)
        whole = visible(
            " ↵ ".join(" ".join(words) for line in text[:_LONGEST_LINE].split("\n") if (words := line.split()))
        )
        if is_path and len(text) <= _LONGEST_LINE:
            cut = Qt.TextElideMode.ElideMiddle
        else:
            cut = Qt.TextElideMode.ElideRight
        self.text = metrics.elidedText(whole, cut, max(0, room))
        self.is_cut = self.text != text
        self.font = font
        self.area = QRectF(x, top, metrics.horizontalAdvance(self.text), height)

    def paint(self, painter: QPainter, ink: QColor | QBrush) -> None:
        self._draw(painter, ink, self.text, self.area.x())

    def paint_piece(self, painter: QPainter, ink: QColor, piece: str, x: float) -> float:
        """Paint a part of the text, and return where the next begins."""
        self._draw(painter, ink, piece, x)
        return x + QFontMetricsF(self.font).horizontalAdvance(piece)

    def _draw(self, painter: QPainter, ink: QColor | QBrush, text: str, x: float) -> None:
        painter.setFont(self.font)
        painter.setPen(QPen(QBrush(ink), 0))
        baseline = round(self.area.center().y() + 0.35 * self.font.pixelSize())
        painter.drawText(QPointF(x, baseline), text)

    def paint_selection(self, painter: QPainter, theme: Theme, state: PaintState) -> None:
        if state.selection:
            inset = max(0, self.area.height() - theme.px(23)) / 2
            painter.fillRect(self.area.adjusted(0, inset, 0, -inset).toRect(), theme["selection"])

    def sweep(self, theme: Theme, now: int) -> QBrush:
        """Return grey ink with a light band that crosses the line, then rests until the cycle ends."""
        from PySide6.QtGui import QLinearGradient

        progress = min(1, now % SWEEP_MS / SWEEP_MS / SWEEP_SHARE)
        left = self.area.x() - SWEEP_WIDTH + progress * (self.area.width() + SWEEP_WIDTH)
        band = QLinearGradient(left, 0, left + SWEEP_WIDTH, 0)
        band.setStops([(0, theme["sweep_base"]), (0.5, theme["sweep"]), (1, theme["sweep_base"])])
        return QBrush(band)

    def sweep_motion(self, now: int) -> Motion:
        phase = now % SWEEP_MS
        return Motion(self.area, FRAME_MS if phase <= SWEEP_SHARE * SWEEP_MS else SWEEP_MS - phase)


def spinner(painter: QPainter, colour: QColor, centre: QPointF, size: float, now: int) -> None:
    """Paint three quarters of a ring that turns once a second."""
    painter.setPen(QPen(colour, size / 11, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    radius = 0.38 * size
    ring = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.drawArc(ring, -(now % 1000) * 360 * 16 // 1000, 270 * 16)


def copy_button(painter: QPainter, theme: Theme, area: QRectF, state: PaintState, *, lit: bool) -> None:
    resting = "copy", "ink" if lit else "muted"
    name, colour = {True: ("check", "success"), False: ("circle-alert", "error"), None: resting}[state.copied]
    draw_icon(painter, name, theme[colour], area.center(), theme.px(15))


def copy_outcome(succeeded: bool) -> str:
    if succeeded:
        return tr("Copied")
    return tr("Could not copy: the clipboard refused it")
