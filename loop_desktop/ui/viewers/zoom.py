"""One image that can be zoomed around a point and moved as far as its edges."""

import math

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QEventPoint,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPixmap,
    QResizeEvent,
    QTouchEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView

LARGEST_ZOOM = 8
DETAIL_ZOOM = 2
STEP = 1.25
_MARGIN = 32
_TOUCHES = QEvent.Type.TouchBegin, QEvent.Type.TouchUpdate, QEvent.Type.TouchEnd


class ZoomView(QGraphicsView):
    """The scene is the viewport, pixel for pixel. `zoom` is 1 when the whole image fits."""

    def __init__(self) -> None:
        super().__init__()
        self.zoom = 1.0
        self.area = QRectF()
        self._natural = QSizeF()
        self._stretch = 1.0
        self._full = QPixmap()
        self._reduced = QPixmap()
        self._pressed: QPointF | None = None
        """Where a press began, for as long as it may still be a click."""
        self._last = QPointF()
        self._fingers: dict[int, QPointF] = {}
        self.setScene(QGraphicsScene(self))
        self.item = self.scene().addPixmap(QPixmap())
        self.item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        self.setObjectName("zoom")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)

    def show_image(self, pixmap: QPixmap, drawn_size: QSizeF | None = None) -> None:
        """A drawing, which has a `drawn_size`, may be enlarged to fit."""
        self._natural = drawn_size or pixmap.size().toSizeF()
        self._stretch = 2.0 if drawn_size else 1.0
        self.zoom = 1.0
        self.show_frame(pixmap)

    def show_frame(self, pixmap: QPixmap) -> None:
        self._full = pixmap
        self._reduced = QPixmap()
        self._place(self.area.topLeft())

    def zoom_to(self, zoom: float, around: QPointF | None = None) -> None:
        around = self.sceneRect().center() if around is None else around
        zoom = min(max(1.0, zoom), max(LARGEST_ZOOM, self.zoom))
        self._zoom_freely(zoom, around)

    def toggle_detail(self, around: QPointF) -> None:
        self._zoom_freely(1.0 if self.zoom > 1 else max(DETAIL_ZOOM, 1 / self._fit()), around)

    def pan(self, distance: QPointF) -> None:
        self._place(self.area.topLeft() + distance)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.setSceneRect(QRectF(self.viewport().rect()))
        self._place(self.area.topLeft())

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        event.ignore()

    def viewportEvent(self, event: QEvent, /) -> bool:
        if isinstance(event, QTouchEvent) and event.type() in _TOUCHES:
            self._touch(event)
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_to(self.zoom * (1 + event.value()), event.position())
            elif event.gestureType() == Qt.NativeGestureType.SmartZoomNativeGesture:
                self.toggle_detail(event.position())
        else:
            return super().viewportEvent(event)
        event.accept()
        return True

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        two_fingers = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if two_fingers and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(event.pixelDelta()))
        else:
            self.zoom_to(self.zoom * math.pow(STEP, event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = self._last = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent, /) -> None:
        self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._drag(self._last, event.position())
            self._last = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent, /) -> None:
        self._release()

    def _drag(self, start: QPointF, end: QPointF) -> None:
        if self._pressed is not None and (end - self._pressed).manhattanLength() >= QApplication.startDragDistance():
            self._pressed = None
        self.pan(end - start)

    def _release(self) -> None:
        point = self._pressed
        self._pressed = None
        if point is not None and self.area.contains(point):
            self.toggle_detail(point)

    def _touch(self, event: QTouchEvent) -> None:
        # A touchpad's fingers are no places on the screen; its pinch arrives as a native gesture.
        if event.device().type() == QInputDevice.DeviceType.TouchPad:
            return
        now = {point.id(): point.position() for point in event.points() if point.state() != QEventPoint.State.Released}
        if event.type() == QEvent.Type.TouchBegin:
            self._fingers = {}
            self._pressed = event.points()[0].position()
        before = self._fingers
        self._fingers = now
        held = [finger for finger in now if finger in before]
        if len(now) > 1:
            self._pressed = None
        if len(held) > 1:
            old, new = (QLineF(fingers[held[0]], fingers[held[1]]) for fingers in (before, now))
            self.zoom_to(self.zoom * max(1, new.length()) / max(1, old.length()), old.center())
            self.pan(new.center() - old.center())
        elif held:
            self._drag(before[held[0]], now[held[0]])
        elif not now:
            self._release()

    def _fit(self) -> float:
        room = self.viewport().size()
        size = self._natural.expandedTo(QSizeF(1, 1))
        width = max(1, room.width() - _MARGIN)
        height = max(1, room.height() - _MARGIN)
        return min(self._stretch, width / size.width(), height / size.height())

    def _zoom_freely(self, zoom: float, around: QPointF) -> None:
        corner = around - (around - self.area.topLeft()) * (zoom / self.zoom)
        self.zoom = zoom
        self._place(corner)

    def _place(self, corner: QPointF) -> None:
        size = self._natural * self._fit() * self.zoom
        room = self.viewport().size()
        x, y = (
            (space - length) / 2 if length <= space else min(0, max(space - length, at))
            for at, length, space in (
                (corner.x(), size.width(), room.width()),
                (corner.y(), size.height(), room.height()),
            )
        )
        self.area = QRectF(QPointF(x, y), size)
        pixmap = self._for_width(size.width() * self.devicePixelRatioF())
        self.item.setPixmap(pixmap)
        self.item.setScale(size.width() / max(1, pixmap.width()))
        self.item.setPos(x, y)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if self.zoom > 1 else Qt.CursorShape.PointingHandCursor)

    def _for_width(self, width: float) -> QPixmap:
        """Painting blends only neighbouring pixels, so thin lines would break up below half size."""
        wanted = self._full.width()
        while wanted > 2 * max(1, width):
            wanted //= 2
        if wanted == self._full.width():
            return self._full
        if self._reduced.width() != wanted:
            self._reduced = self._full.scaledToWidth(wanted, Qt.TransformationMode.SmoothTransformation)
        return self._reduced
