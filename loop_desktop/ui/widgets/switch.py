"""An on-off switch."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox

from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.widgets.elided import draw_line

_TRACK = QRectF(3, 4, 32, 18)
_WORD_X = 44


class Switch(QCheckBox):
    """It says On or Off. Its title stands beside it, and is its accessible name."""

    def __init__(self, context: Context, *, on: bool) -> None:
        super().__init__()
        self._context = context
        self.setChecked(on)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        widest = max(map(self.fontMetrics().horizontalAdvance, (tr("On"), tr("Off"))))
        self.setFixedSize(QSize(_WORD_X + widest + 4, 26))

    def hitButton(self, point: QPoint, /) -> bool:
        return self.rect().contains(point)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        theme = self._context.theme
        knob = QPointF(_TRACK.left() + 9, _TRACK.center().y())
        track, ink, word = "track", "muted", tr("Off")
        if self.isChecked():
            knob.setX(_TRACK.right() - 9)
            track, ink, word = "accent_solid", "ink", tr("On")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(theme["focus"], 1.5))
                painter.drawRoundedRect(_TRACK.adjusted(-2.2, -2.2, 2.2, 2.2), 11.2, 11.2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme[track])
            painter.drawRoundedRect(_TRACK, 9, 9)
            painter.setBrush(theme["on_accent"])
            painter.drawEllipse(knob, 7, 7)
            draw_line(painter, self.rect().adjusted(_WORD_X, 0, 0, 0), word, theme[ink])
