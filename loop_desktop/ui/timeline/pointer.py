"""The mouse and the finger: hovering, pressing links and buttons, and selecting text across rows."""

from collections.abc import Callable

from PySide6 import QtCore, QtGui
from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from loop_desktop.timeline.text import Position
from loop_desktop.ui.timeline.attention import Spot
from loop_desktop.ui.timeline.canvas import Canvas, PointerHit
from loop_desktop.ui.timeline.rows.layout import Host
from loop_desktop.ui.timeline.scrolling import Scrolling

_CONTEXT = 200
_EDGE = 8
_FLICK = 12


class Pointer(QObject):
    pointed = Signal(str)
    """The destination of the link under the mouse, or nothing."""

    def __init__(self, canvas: Canvas, scrolling: Scrolling, host: Host) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._scrolling = scrolling
        self._host = host
        self._at: QPointF | None = None
        self._pressed_at = QPointF()
        self._pressed_spot: Spot | None = None
        self._clicks = 0
        self._clicked_when = 0
        self._speed = 0
        self._drag: Callable[[QPointF], None] | None = None
        self._dragged = False
        self._unit: tuple[Position, Position] | None = None
        self._autoscroll = QTimer(self, interval=16)
        self._autoscroll.timeout.connect(self._scroll_towards)
        canvas.viewport().setMouseTracking(True)
        canvas.refreshed.connect(self._hover)

    def press(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        point = event.position()
        self._scrolling.stop()
        hit = canvas.hit(point)
        if not hit or event.button() != Qt.MouseButton.LeftButton:
            return
        now = canvas.context.desktop.now()
        attention = canvas.attention
        key = hit.layout.row.key
        again = now - self._clicked_when <= QApplication.doubleClickInterval() and not self._has_left(point)
        double = event.type() == QMouseEvent.Type.MouseButtonDblClick
        if double:
            self._clicks = 2
        else:
            self._clicks = 3 if again and self._clicks == 2 else 1
        self._at = point
        self._pressed_at = point
        self._clicked_when = now
        self._dragged = False
        self._pressed_spot = _spot(hit)
        attention.touch = event.device().type() == QtGui.QInputDevice.DeviceType.TouchScreen
        if hit.inside and hit.layout.row.focusable:
            attention.focus(key, by_keyboard=False)
        if grip := hit.layout.grip_at(hit.point):
            corner = point - hit.point
            self._pressed_spot = None
            self._drag = lambda to: self._slide(grip, to - corner)
            self._drag(point)
        elif attention.touch:
            self._drag = self._pan
        else:
            self._begin_selection(hit, extends=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        canvas.refresh()

    def move(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._drag and event.buttons() & Qt.MouseButton.LeftButton:
            self._dragged = self._dragged or self._has_left(point) or not self._pressed_spot
            if self._dragged:
                self._drag(point)
        else:
            self._drag = None
        self._at = point
        self._hover()

    def release(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._autoscroll.stop()
        panned = self._drag == self._pan and self._dragged
        self._drag = None
        hit = self._canvas.hit(event.position())
        if panned:
            self._scrolling.glide(self._speed * _FLICK)
        elif hit and (spot := _spot(hit)) and spot == self._pressed_spot and not self._dragged:
            target = hit.layout.targets[spot[1]]
            # The second click of a double click would open the same page again.
            if self._clicks == 1 or not target.address:
                target.run(self._host)

    def leave(self) -> None:
        self._at = None
        self._hover()

    def _has_left(self, point: QPointF) -> bool:
        return (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()

    def _hover(self) -> None:
        canvas = self._canvas
        attention = self._canvas.attention
        if self._at is not None and not (self._drag and self._dragged):
            hit = canvas.hit(self._at)
        else:
            hit = None
        hit = hit if hit and hit.inside else None
        key = hit.layout.row.key if hit else None
        spot = _spot(hit) if hit else None
        if hit or not self._drag:
            on_text = hit and any(box.area.contains(hit.point) for box in hit.layout.boxes)
            shapes = Qt.CursorShape
            if spot:
                shape = shapes.PointingHandCursor
            else:
                shape = shapes.IBeamCursor if on_text else shapes.ArrowCursor
            if canvas.viewport().cursor().shape() != shape:
                canvas.viewport().setCursor(shape)
        if (key, spot) != (attention.hovered, attention.hovered_spot):
            attention.hovered = key
            attention.hovered_spot = spot
            self.pointed.emit(hit.layout.targets[spot[1]].address if hit and spot else "")
            canvas.refresh()

    def _slide(self, grip: Callable[[QPointF], None], point: QPointF) -> None:
        grip(point)
        self._canvas.repaint_row(None)

    def _pan(self, point: QPointF) -> None:
        moved = (self._at or point) - point
        hit = self._canvas.hit(point)
        sideways = abs(moved.x()) > abs(moved.y())
        self._speed = 0
        if hit and hit.layout.scroll(hit.point, round(moved.x()) * sideways, round(moved.y()) * (not sideways)):
            self._canvas.repaint_row(None)
        else:
            self._speed = round(moved.y())
            self._scrolling.by(self._speed)

    def _begin_selection(self, hit: PointerHit, *, extends: bool) -> None:
        attention = self._canvas.attention
        if self._pressed_spot:
            self._clicks = min(self._clicks, 2)
        anchor = attention.anchor if extends else None
        self._unit = (anchor, anchor) if anchor else self._unit_at(hit)
        self._drag = self._extend
        self._select_to(hit)

    def _extend(self, point: QPointF) -> None:
        self._at = point
        if not self._autoscroll.isActive():
            self._autoscroll.start()
        if hit := self._canvas.hit(point):
            self._select_to(hit)
            self._canvas.refresh()

    def _select_to(self, hit: PointerHit) -> None:
        assert self._unit
        rows = self._canvas.timeline.rows
        (start, end) = self._unit_at(hit)
        origin = self._unit[0]
        backwards = (rows.index_of(start.key) or 0, start.offset) < (rows.index_of(origin.key) or 0, origin.offset)
        self._canvas.attention.select(*((self._unit[1], start) if backwards else (origin, end)))

    def _unit_at(self, hit: PointerHit) -> tuple[Position, Position]:
        """Return the point, word or line that the number of clicks selects."""
        row = hit.layout.row
        start = hit.layout.offset_at(hit.point)
        end = start
        if self._clicks > 1 and not self._pressed_spot:
            span_around = _word_around if self._clicks == 2 else _line_around
            start, end = span_around(row.text(), start)
        return Position(row.key, start), Position(row.key, end)

    def _scroll_towards(self) -> None:
        point = self._at
        canvas = self._canvas
        if point is None or self._drag is None:
            self._autoscroll.stop()
            return
        beyond = min(0, point.y() - _EDGE) + max(0, point.y() - canvas.viewport().height() + _EDGE)
        aside = min(0, point.x() - canvas.left) + max(0, point.x() - canvas.left - canvas.delegate.frame.width)
        if beyond:
            self._scrolling.by(round(beyond / 2) + (2 if beyond > 0 else -2))
        elif (hit := canvas.hit(point)) and aside and hit.layout.scroll(None, round(aside / 2), 0):
            canvas.repaint_row(None)
        else:
            self._autoscroll.stop()
            return
        self._extend(point)


def _spot(hit: PointerHit) -> Spot | None:
    number = hit.layout.target_at(hit.point) if hit.inside else None
    return None if number is None else (hit.layout.row.key, number)


def _line_around(text: str, offset: int) -> tuple[int, int]:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def _word_around(text: str, offset: int) -> tuple[int, int]:
    # A click on the right half of a word's last letter lands after the word.
    if text[offset - 1 : offset].isalnum() and not text[offset : offset + 1].isalnum():
        offset -= 1
    start = max(0, offset - _CONTEXT)
    # Qt counts UTF-16 units, so each character beyond them stands in as one symbol.
    near = "".join(c if ord(c) <= 0xFFFF else "\u25a0" for c in text[start : offset + _CONTEXT])
    words = QtCore.QTextBoundaryFinder(QtCore.QTextBoundaryFinder.BoundaryType.Word, near)
    words.setPosition(offset - start)
    end = words.toNextBoundary()
    if end >= 0:
        return (start + words.toPreviousBoundary(), start + end)
    return (offset, offset)
