"""The round button that appears while there is more below. While the agent works, it shows three waving dots.

It never lies on words. It stands beside the column, or where there is no room for that, on a band under the rows.
"""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from loop_desktop.conversation.state import Activity
from loop_desktop.host.language import tr
from loop_desktop.timeline.viewport import BOTTOM
from loop_desktop.ui.base.animation_timer import AnimationTimer
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.icons import draw_icon
from loop_desktop.ui.timeline.canvas import Canvas

SIZE = 34
SHADOW = 3
SIDE = SIZE + 2 * SHADOW
BAND = SIDE + 4
MARGIN = 10
WAVE_MS = 1200


class _Dots(QWidget):
    """Covers the arrow. It is opaque, so that its frames repaint nothing of the rows beneath."""

    def __init__(self, button: QWidget, context: Context) -> None:
        super().__init__(button)
        self._context = context
        self._animation = AnimationTimer(self, self.update)
        context.changed.connect(self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(20, 16)
        self.hide()

    def paintEvent(self, event: QPaintEvent, /) -> None:
        context = self._context
        now = context.desktop.now()
        height = 3 * context.animates
        if context.animates:
            self._animation.request_tick()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), context.theme["raised"])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(context.theme["muted"])
            for dot in range(3):
                # Read from the clock, so that hovering does not restart the wave.
                rise = height * max(0, math.sin(2 * math.pi * (now / WAVE_MS - dot / 8)))
                painter.drawEllipse(QPointF(4 + 6 * dot, 9 - rise), 1.8, 1.8)


class JumpButton(QAbstractButton):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.viewport())
        self._canvas = canvas
        self._generating = False
        self._dots = _Dots(self, canvas.context)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setToolTip(tr("Jump to latest"))
        self.setAccessibleName(tr("Jump to latest"))
        self.hide()
        canvas.refreshed.connect(self._follow)

    @property
    def shows_dots(self) -> bool:
        return self._generating and not self.underMouse() and not self.hasFocus()

    @property
    def covered(self) -> int:
        """How much of the viewport's foot its band takes."""
        return self.height() if self.isVisible() and self.width() > SIDE else 0

    def event(self, event: QEvent, /) -> bool:
        handled = super().event(event)
        kind = QEvent.Type
        if event.type() in (kind.Enter, kind.Leave, kind.FocusIn, kind.FocusOut):
            self._dots.setVisible(self.shows_dots)
        return handled

    def paintEvent(self, event: QPaintEvent, /) -> None:
        context = self._canvas.context
        theme = context.theme
        face = QRectF((self.width() - SIZE) // 2, self.height() - SIDE + SHADOW, SIZE, SIZE).adjusted(
            0.5, -0.5, -0.5, -1.5
        )
        with QPainter(self) as painter:
            if self.covered:
                painter.fillRect(self.rect(), theme[self._canvas.background or "surface"])
                painter.fillRect(0, 0, self.width(), 1, theme["line"])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme["shadow"])
            painter.drawEllipse(face.adjusted(-2, -1, 2, 3))
            painter.setPen(QPen(theme["focus"], 1.5) if self.hasFocus() else QPen(theme["line"]))
            painter.setBrush(theme["hover" if self.underMouse() else "raised"])
            painter.drawEllipse(face)
            draw_icon(painter, "arrow-down", theme["ink"], face.center(), 16)

    def _place(self) -> None:
        canvas = self._canvas
        room = canvas.viewport().size()
        beside = canvas.left + canvas.delegate.frame.width + MARGIN // 2
        if beside + SIDE <= room.width():
            self.setGeometry(beside, room.height() - SIDE - MARGIN, SIDE, SIDE)
        else:
            self.setGeometry(0, room.height() - BAND, room.width(), BAND)
        self._dots.move(self.width() // 2 - 10, self.height() - SIDE // 2 - 9)

    def _follow(self) -> None:
        canvas = self._canvas
        conversation = canvas.timeline.conversation
        is_held_up = conversation.problem.text or conversation.link.offline or conversation.is_waiting
        self._generating = conversation.run.activity is Activity.PROMPT and not (is_held_up or conversation.is_cut_off)
        self._place()
        wanted = canvas.port.below > BOTTOM and not canvas.embedded
        if self.hasFocus() and not wanted:
            canvas.setFocus()
        self.setVisible(wanted)
        self._dots.setVisible(self.shows_dots)
