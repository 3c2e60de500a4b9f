"""Painting one line of text that may not fit."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter


def draw_line(painter: QPainter, area: QRect, text: str, colour: QColor, *, right: bool = False) -> int:
    """Draw as much of a text as fits on one line, and return its width."""
    metrics = painter.fontMetrics()
    shown = metrics.elidedText(" ".join(text[:400].split()), Qt.TextElideMode.ElideRight, area.width())
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.setPen(colour)
    painter.drawText(area, int(side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine), shown)
    return metrics.horizontalAdvance(shown)
