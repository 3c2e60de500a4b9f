"""Paints the rows in sight, and repaints only those that have changed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QWidget

from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.host.language import tr
from loop_desktop.host.memory import give_back
from loop_desktop.timeline.rows import Key, Row, ToolRow
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.timeline.viewport import BOTTOM, Viewport
from loop_desktop.ui.base.animation_timer import AnimationTimer
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.timeline.attention import Attention
from loop_desktop.ui.timeline.colouring import Colouring
from loop_desktop.ui.timeline.delegate import RowDelegate, RowOption, column_in
from loop_desktop.ui.timeline.list_view import ViewportListView
from loop_desktop.ui.timeline.model import Index
from loop_desktop.ui.timeline.rows.layout import Frame, Layout, PaintState
from loop_desktop.ui.timeline.text_box import leave_out

FRAME_MS = 16
UNSEEN_FRAME_MS = 250
UNSEEN_BELOW = 300
"""With this much content under the viewport, growth at its end can wait."""


class Drawn(NamedTuple):
    y: int
    height: int
    layout: Layout[Row]
    state: PaintState
    ring: list[QRectF]


class PointerHit(Struct, frozen=True):
    layout: Layout[Row]
    point: QPointF
    """In the layout's own coordinates."""
    inside: bool


class Canvas(ViewportListView):
    refreshed = Signal()
    painted = Signal()
    synced = Signal()
    """The rows have taken in a change to the conversation."""

    def __init__(
        self,
        context: Context,
        timeline: Timeline,
        parent: QWidget | None = None,
        title: Callable[[], str] | None = None,
    ) -> None:
        super().__init__(timeline, parent)
        self.context = context
        self.timeline = timeline
        timeline.holds_turns = True
        self.attention = Attention()
        self.colouring = Colouring(timeline, self.repaint_row, self)
        self.delegate = RowDelegate(Frame(context.theme, 0, timeline, self.colouring.colours), self)
        self.delegate.frame.key_of = lambda command: context.keymap.label(command)
        self.setItemDelegate(self.delegate)
        self.delegate.forgot.connect(self.port.forget_heights)
        self.drawn: dict[Key, Drawn] = {}
        self.left = 0
        self.embedded = False
        """Its rows take its whole width."""
        self.title = title or (lambda: timeline.conversation.title)
        self.background = ""
        """The colour behind the rows, if it is neither the page's nor a card's."""
        self.overlay: Callable[[QPainter, Layout[Row]], None] | None = None
        """Paints over each row, in the row's coordinates."""
        self._first_drawn = 0
        self._ceded: tuple[Key, QRect] | None = None
        self._change: Change | None = None
        self._surroundings: object = None
        self._was_unsettled = False
        self._wanted_place: ReadingPlace | None = None
        self._frame_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame_timer.timeout.connect(self.settle)
        self._stream_timer = AnimationTimer(self, self.settle)
        self._motion_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._motion_timer.timeout.connect(self._move)
        self._moving: list[tuple[Key, QRectF]] = []
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        context.changed.connect(self._restyle)
        context.keys_changed.connect(self.delegate.forget)
        self.destroyed.connect(give_back)

    def notice(self, change: Change) -> None:
        """Take a change to the conversation. All that come within a frame are shown together."""
        self._change = self._change or Change()
        self._change.add(change)
        if not self.isVisible() or self._frame_timer.isActive():
            return
        if self.port.below > UNSEEN_BELOW:
            self._frame_timer.start(UNSEEN_FRAME_MS)
        elif self.timeline.conversation.running and not change.state:
            self._stream_timer.request_tick()
        else:
            self._frame_timer.start(FRAME_MS)

    @contextmanager
    def changing(self) -> Iterator[Viewport]:
        """Bring the rows up to date, let the caller change or scroll them, and show the outcome."""
        if self._change:
            self._sync()
            self.port.settle()
        yield self.port
        self.refresh()

    def settle(self) -> None:
        self._sync()
        place = self._wanted_place
        self._wanted_place = None
        if place and self.timeline.conversation.message(place.message):
            self.port.to_place(place.message, str(place.part), place.offset)
        self.port.settle()
        self.refresh()

    def refresh(self) -> None:
        """Repaint whatever looks different since the last time."""
        if not self._change and self.timeline.release_turns(placed.row.key for placed in self.port.placed):
            self.port.settle()
        before = self.drawn
        self.drawn = self._survey()
        self._first_drawn = self.port.first_index
        viewport = self.viewport()
        shift = next((now.y - before[key].y for key, now in self.drawn.items() if key in before), 0)
        if shift:
            viewport.scroll(0, shift, viewport.rect())
            # What floats over the rows is the viewport's child, since Qt would not move pixels under a sibling.
            for child in viewport.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
                if child.isVisible():
                    viewport.update(child.geometry())
                    viewport.update(child.geometry().translated(0, shift))
            before = {key: then._replace(y=then.y + shift) for key, then in before.items()}
        for key in before.keys() | self.drawn.keys():
            if (then := before.get(key)) != (now := self.drawn.get(key)):
                for drawn in filter(None, (then, now)):
                    viewport.update(0, drawn.y, viewport.width(), drawn.height)
        if self.port.unsettled or self._was_unsettled:
            viewport.update()
        self._was_unsettled = self.port.unsettled
        if self.port.unsettled:
            self._frame_timer.start(0)
        self._plan_motion()
        self.refreshed.emit()

    def repaint_row(self, key: Key | None) -> None:
        """Repaint a row if it is in sight; None is all of them."""
        if key is None:
            self.viewport().update()
        elif drawn := self.drawn.get(key):
            self.viewport().update(0, drawn.y, self.viewport().width(), drawn.height)

    def cede(self, text: tuple[Key, QRect] | None) -> None:
        """Leave the text of a row to the browser that lies over this area of it, in the row's coordinates."""
        self._ceded = text

    def drop_layouts(self) -> None:
        """Free them now. They are Qt's memory, which Python's collector does not weigh and so leaves for long."""
        self.drawn = {}
        self.delegate.forget()

    def hit(self, point: QPointF) -> PointerHit | None:
        """Return the row at a point of the viewport, or the nearest one."""
        rows = list(self.drawn.values())
        if not rows:
            return None
        drawn = next((row for row in rows if point.y() < row.y + row.height), rows[-1])
        return PointerHit(
            drawn.layout, point - QPointF(self.left, drawn.y), drawn.y <= point.y() < drawn.y + drawn.height
        )

    def area_of(self, key: Key, area: QRectF) -> QRect:
        """Return where an area of a row in sight is in the viewport."""
        return area.translated(self.left, self.drawn[key].y).toAlignedRect()

    def show_message(self, message: str) -> None:
        """Bring a message to the top, and give it the focus."""

        def arrive() -> None:
            self.port.to_place(message, "", 0)
            in_sight = (placed.row for placed in self.port.placed if placed.row.focusable)
            keys = (row.key for row in in_sight if row.key.message == message)
            self.attention.focus(next(keys, None), by_keyboard=True)

        if self.isVisible():
            with self.changing() as port:
                port.once_revealed(message, arrive)
        else:
            self.restore(ReadingPlace(message))

    def place(self) -> ReadingPlace | None:
        """Return where the reader is, or None if that is the end."""
        if not self.port.placed or self.port.below <= BOTTOM:
            return None
        (message, section, ordinal) = self.port.placed[0].row.key
        y = self.port.placed[0].y
        return ReadingPlace(message, f"{section}:{ordinal}", self.port.top - y)

    def restore(self, place: ReadingPlace | None) -> None:
        """Go back to a place, or to its message if that row is gone or collapsed. The view need not be shown yet."""
        self._wanted_place = place
        if self.isVisible():
            self.settle()

    def scrollTo(self, index: Index, /, hint: QAbstractItemView.ScrollHint | None = None) -> None:
        if 0 <= index.row() < len(self.timeline.rows):
            key = self.timeline.rows[index.row()].key
            with self.changing() as port:
                port.show(key)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        now = self.context.desktop.now()
        region = event.region()
        width = self.viewport().width()
        with QPainter(self.viewport()) as painter:
            usual = "raised" if self.embedded else "surface"
            painter.fillRect(event.rect(), self.context.theme[self.background or usual])
            for number, drawn in enumerate(self.drawn.values(), self._first_drawn):
                area = QRect(0, drawn.y, width, drawn.height)
                if region.intersects(area):
                    # Glyphs that stick out of a row would be left behind when only that row is repainted.
                    painter.setClipRect(area & event.rect())
                    self._paint_row(painter, number, drawn, now)
            if self.port.unsettled and not any(drawn.layout.height for drawn in self.drawn.values()):
                painter.setClipping(False)
                painter.setPen(self.context.theme["muted"])
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, tr("Loading…"))
        if not self.port.was_painted:
            self.port.was_painted = True
            self._frame_timer.start(0)
        self.painted.emit()

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._fit()

    def showEvent(self, event: QShowEvent, /) -> None:
        super().showEvent(event)
        self._fit()

    def hideEvent(self, event: QHideEvent, /) -> None:
        super().hideEvent(event)
        self._motion_timer.stop()

    def _paint_row(self, painter: QPainter, number: int, drawn: Drawn, now: int) -> None:
        if self._ceded and self._ceded[0] == drawn.layout.row.key:
            ceded = self._ceded[1]
        else:
            ceded = None
        column = QRect(self.left, drawn.y, self.delegate.frame.width, drawn.height)
        option = RowOption(column, drawn.state._replace(now=now, in_browser=ceded), drawn.ring)
        self.delegate.paint(painter, option, self.row_model.index_at(number))
        if self.overlay:
            painter.save()
            painter.translate(column.topLeft())
            if ceded:
                leave_out(painter, ceded)
            self.overlay(painter, drawn.layout)
            painter.restore()

    def _sync(self) -> None:
        change = self._change
        self._change = None
        if change:
            self.timeline.sync(change)
            self.synced.emit()

    def _restyle(self) -> None:
        self.viewport().update()
        if self.isVisible():
            self._fit()

    def _fit(self) -> None:
        if not self.isVisible():
            return
        theme = self.context.theme
        thinking = self.context.settings.current.show_thinking
        self._sync()
        # Only the height changes when something under the timeline grows.
        before = self._surroundings
        self._surroundings = (self.window().size(), self.width(), theme, thinking)
        self.port.resize(self.viewport().height(), gently=before == self._surroundings)
        if self.embedded:
            self.left, width = (0, self.viewport().width())
        else:
            self.left, width = column_in(self.width(), theme)
        self.delegate.set_frame(theme, width)
        if thinking != self.timeline.display.thinking:
            at_start = self.port.placed and self.port.offset == 0 and self.timeline.start == 0
            self.timeline.set_thinking(thinking)
            if at_start:
                self.port.to_start()
        self.drawn = {}
        self.viewport().update()
        self.settle()

    def _survey(self) -> dict[Key, Drawn]:
        attention = self.attention
        selected = attention.selected_range(self.timeline.rows)
        focused = attention.focused if attention.by_keyboard and self._holds_focus() else None
        spot = attention.focused_spot if focused else None
        messages = {key.message for key in (attention.hovered, focused) if key}
        conversation = self.timeline.conversation
        animates = self.context.animates and not (conversation.is_waiting or conversation.is_cut_off)
        plain = PaintState(animates=animates, touch=attention.touch)
        surveyed = {}
        for index, (_, y, height) in enumerate(self.port.placed, self.port.first_index):
            layout = self.delegate.layout(self.timeline.rows[index])
            row = layout.row
            key = row.key
            state = plain
            ring = []
            if key.message in messages:
                target = next((s[1] for s in (attention.hovered_spot, spot) if s and s[0] == key), None)
                state = state._replace(hovered=key == attention.hovered, focused=key == focused, target=target)
                state = state._replace(in_active_message=not row.focusable)
            if spot and spot[0] == key and spot[1] < len(layout.targets):
                ring = layout.targets[spot[1]].rects
            elif key == focused and not spot:
                ring = [layout.ring()]
            if selected and selected[0][0] <= index <= selected[1][0]:
                start = selected[0][1] if index == selected[0][0] else 0
                end = selected[1][1] if index == selected[1][0] else sys.maxsize
                state = state._replace(selection=(start, end) if start < end else None)
            if key == attention.toggled[0]:
                state = state._replace(toggled_at=attention.toggled[1])
            if key in attention.copied:
                state = state._replace(copied=attention.copied[key])
            if isinstance(row, ToolRow):
                state = state._replace(spinning_until=attention.spinning_until.get(row.call.id, 0))
            surveyed[key] = Drawn(y, height, layout, state, ring)
        return surveyed

    def _holds_focus(self) -> bool:
        return self.hasFocus() or self.isAncestorOf(self.window().focusWidget() or self.window())

    def _plan_motion(self) -> None:
        """Set a timer for the next change that the clock makes to a row in sight, if there is one."""
        now = self.context.desktop.now()
        delays = []
        for key, drawn in self.drawn.items():
            for area, delay in drawn.layout.motions(drawn.state, now):
                delays.append(delay)
                if (key, area) not in self._moving:
                    self._moving.append((key, area))
        timer = self._motion_timer
        if delays and self.isVisible() and not (timer.isActive() and timer.remainingTime() <= min(delays)):
            timer.start(min(delays))

    def _move(self) -> None:
        moved = self._moving
        self._moving = []
        for key, area in moved:
            if key in self.drawn:
                self.viewport().update(self.area_of(key, area))
        self._plan_motion()
