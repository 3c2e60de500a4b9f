"""The wheel, the touchpad, a finger and the scroll bar."""

from PySide6 import QtCore
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from loop_desktop.ui.timeline.canvas import Canvas

NOTCH = 120
LINE = 34
GLIDE_MS = 140
UNSHOWN_GROWTH = 0.05
LATCH_MS = 300
"""A panel that passes under the pointer does not take over a scroll that is this fresh."""


class Scrolling(QObject):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._bar = canvas.verticalScrollBar()
        self._bar_value = 0
        self._fraction = 0.0
        self._page_moved_at = -LATCH_MS
        self._distance = 0
        self._travelled = 0
        self._glide: QtCore.QVariantAnimation | None = None
        self._bar.setSingleStep(LINE)
        self._bar.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._bar.valueChanged.connect(self._follow_bar)
        self._bar.sliderReleased.connect(self._release_bar)
        canvas.refreshed.connect(self._set_bar)

    @property
    def is_gliding(self) -> bool:
        return self._glide is not None and self._glide.state() == self._glide.State.Running

    def by(self, distance: int) -> None:
        with self._canvas.changing() as port:
            port.scroll_by(distance)

    def glide(self, distance: int) -> None:
        """Scroll smoothly, on top of what is left of a glide in the same direction."""
        left = self._distance - self._travelled
        self.stop()
        if self._canvas.context.animates:
            self._distance = distance + (left if left * distance > 0 else 0)
            self._glide = self._glide or self._make_glide()
            self._glide.start()
        else:
            self.by(distance)

    def stop(self) -> None:
        if self._glide:
            self._glide.stop()
        self._distance = 0
        self._travelled = 0

    def wheel(self, event: QWheelEvent) -> None:
        # X11 makes up pixel distances for ordinary wheels; real ones come with a phase.
        exact = event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull()
        if exact:
            delta, scale = (event.pixelDelta(), 1.0)
        else:
            delta, scale = (event.angleDelta(), self._notch() / NOTCH)
        dx = -delta.x() * scale
        dy = -delta.y() * scale
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not dx:
            dx = dy
            dy = 0
        sideways = abs(dx) > abs(dy)
        canvas = self._canvas
        now = self._canvas.context.desktop.now()
        hit = canvas.hit(event.position())
        may_nest = hit and hit.inside and (sideways or now - self._page_moved_at > LATCH_MS)
        if hit and may_nest and hit.layout.scroll(hit.point, round(dx) * sideways, round(dy) * (not sideways)):
            canvas.repaint_row(None)
        elif dy and not sideways:
            self._page_moved_at = now
            distance = int(dy + self._fraction)
            self._fraction += dy - distance
            if exact or abs(delta.y()) < NOTCH:
                self.by(distance)
            else:
                self.glide(distance)

    def _make_glide(self) -> "QtCore.QVariantAnimation":
        glide = QtCore.QVariantAnimation(self)
        glide.setStartValue(0.0)
        glide.setEndValue(1.0)
        glide.setDuration(GLIDE_MS)
        glide.setEasingCurve(QtCore.QEasingCurve.Type.OutCubic)
        glide.valueChanged.connect(self._step)
        return glide

    def _notch(self) -> int:
        return QApplication.wheelScrollLines() * self._canvas.context.theme.px(LINE)

    def _step(self, progress: float) -> None:
        step = round(progress * self._distance) - self._travelled
        if step and self.is_gliding:
            self._travelled += step
            self.by(step)

    def _set_bar(self) -> None:
        # A window that is being destroyed takes the focus from the view, which then refreshes without its bar.
        if not isValid(self._bar):
            return
        # A thumb that is being dragged keeps its scale, although measuring changes the total.
        if not self._bar.isSliderDown() and not self._bar_can_wait():
            port = self._canvas.port
            self._bar_value = port.offset
            self._bar.blockSignals(True)
            self._bar.setRange(0, port.limit)
            self._bar.setPageStep(port.height)
            self._bar.setValue(self._bar_value)
            self._bar.blockSignals(False)
            self._bar.setEnabled(self._bar.maximum() > 0)

    def _bar_can_wait(self) -> bool:
        """While the end is followed, the thumb only shrinks a little. Painting it paints all that lies under it."""
        port = self._canvas.port
        if not port.following or self._bar.pageStep() != port.height:
            return False
        offset = port.offset
        stays_at_end = self._bar_value == self._bar.maximum() and offset == port.limit
        growth = offset - self._bar_value
        return stays_at_end and 0 < growth < self._bar_value * UNSHOWN_GROWTH

    def _follow_bar(self, value: int) -> None:
        self.stop()
        distance = value - self._bar_value
        self._bar_value = value
        with self._canvas.changing() as port:
            if value == self._bar.maximum() and port.limit <= port.offset + port.below:
                port.to_end()
            elif value and abs(distance) <= port.height:
                port.scroll_by(distance, reveals=False)
            else:
                port.scroll_to(value * port.limit // self._bar.maximum())
        if not self._bar.isSliderDown():
            self._release_bar()

    def _release_bar(self) -> None:
        with self._canvas.changing() as port:
            port.reveal_if_near_top()
