"""Runs a find over one chat in short slices, paints its matches, and steps through them."""

import re
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, QRectF, Signal
from PySide6.QtGui import QFontMetricsF, QPainter

from loop_desktop.conversation.messages import Message
from loop_desktop.timeline.calls import TEXT
from loop_desktop.timeline.find import MOST_MATCHES, Match, search, way_to
from loop_desktop.timeline.rows import Key, Row
from loop_desktop.ui.base.slices import Slices
from loop_desktop.ui.timeline.canvas import Canvas
from loop_desktop.ui.timeline.rows.header import HeaderLayout
from loop_desktop.ui.timeline.rows.layout import Layout
from loop_desktop.ui.timeline.text_box import TextBox

SLICE_SECONDS = 0.008
MARGIN = 70
"""A match this near an edge is brought further in; the find bar floats at the top."""


class Finder(QObject):
    changed = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.matches: list[Match] = []
        self.current: Match | None = None
        self._canvas = canvas
        self._pattern: re.Pattern[str] | None = None
        self._searched: dict[str, tuple[Message, list[Match]]] = {}
        self._slices = Slices(self, SLICE_SECONDS)
        self._done = True
        self._owed_step = 0
        self._opened: set[Key] = set()

    @property
    def is_searching(self) -> bool:
        return not self._done

    def find(self, pattern: re.Pattern[str] | None, near: str | None = None) -> None:
        """Search for a new pattern, and go to the first match from the message `near` or from what is in sight."""
        self._reset(pattern)
        placed = self._canvas.port.placed
        self._start(near or (placed[0].row.key.message if placed else ""), goes=True)

    def resume(self, pattern: re.Pattern[str] | None, match: Match, direction: int) -> None:
        """Search for a pattern again, and then step on from one of its matches."""
        self._reset(pattern)
        self.current = match
        self._owed_step = direction
        self._start(match.key.message, goes=False)

    def update(self) -> None:
        """Take in messages that have changed, without moving the view."""
        if self._pattern and self._done:
            self._start("", goes=False)

    def step(self, direction: int) -> None:
        if self.matches:
            if self.current in self.matches:
                here = self.matches.index(self.current)
            else:
                here = -(direction > 0)
            self._go(self.matches[(here + direction) % len(self.matches)])

    def fold_what_it_opened(self) -> None:
        """Close the rows that were opened only to show a match."""
        timeline = self._canvas.timeline
        attention = self._canvas.attention
        opened = self._opened
        self._opened = set()
        with self._canvas.changing() as port:
            in_sight = [placed.row.key for placed in port.placed]
            for key in opened:
                timeline.set_expanded(key, False)
            lost = attention.focused
            if lost and lost not in timeline.rows:
                holders = (key for key in opened if key.message == lost.message and key in timeline.rows)
                holder = next(holders, None)
                attention.focus(holder, by_keyboard=False)
                if holder and not any(key in timeline.rows for key in in_sight):
                    port.to_row(holder, port.height // 3)
            port.settle()

    def _reset(self, pattern: re.Pattern[str] | None) -> None:
        self._pattern = pattern
        self._searched = {}
        self.matches = []
        self.current = None
        self._owed_step = 0
        self._canvas.overlay = self._paint if pattern else None
        self._canvas.repaint_row(None)

    def _start(self, origin: str, *, goes: bool) -> None:
        self._slices.clear()
        self._done = self._pattern is None
        if self._pattern:
            self._slices.add("find", self._run(self._pattern, origin, goes=goes))
        self.changed.emit()

    def _run(self, pattern: re.Pattern[str], origin: str, *, goes: bool) -> Iterator[None]:
        conversation = self._canvas.timeline.conversation
        count = 0
        messages = list(conversation.messages)
        start = conversation.index_of(origin) or 0
        for number, message in enumerate([*messages[start:], *reversed(messages[:start])]):
            known, found = self._searched.get(message.key, (None, []))
            if known is not message:
                found = []
                for match in search(message, pattern):
                    if match is None:
                        yield
                    elif count + len(found) < MOST_MATCHES:
                        found.append(match)
                    else:
                        break
                self._searched[message.key] = message, found
            count += len(found)
            if found and goes:
                goes = False
                self._go(found[0] if number < len(messages) - start else found[-1])
            if count >= MOST_MATCHES:
                break
        self.matches = [match for m in messages if m.key in self._searched for match in self._searched[m.key][1]]
        self._done = True
        direction = self._owed_step
        self._owed_step = 0
        if direction:
            self.step(direction)
        self.changed.emit()

    def _go(self, match: Match) -> None:
        canvas = self._canvas
        timeline = self._canvas.timeline
        if not (message := timeline.conversation.message(match.key.message)):
            return
        self.current = match
        needs_thinking, disclosures = way_to(message, match.key)
        if needs_thinking and not timeline.display.thinking:
            canvas.context.change(show_thinking=True)
        with canvas.changing() as port:
            timeline.display.views[match.key] = TEXT
            timeline.rebuild(message.key)
            for key in disclosures:
                if not timeline.display.is_open(key):
                    self._opened.add(key)
                timeline.set_expanded(key, True)
            port.once_parsed(match.key, partial(self._arrive, match))
        self.changed.emit()

    def _arrive(self, match: Match) -> None:
        canvas = self._canvas
        port = canvas.port
        rows = canvas.timeline.rows
        if match != self.current or (index := rows.index_of(match.key)) is None:
            return
        layout = canvas.delegate.layout(rows[index])
        layout.bring_into_view(match.start)
        areas = (area for box in layout.boxes for area in _areas(box, match.start, match.end))
        depth = round(next(areas, layout.ring()).top())
        port.settle()
        y = next((placed.y + depth for placed in port.placed if placed.row.key == match.key), -1)
        if not MARGIN <= y <= port.height - MARGIN:
            port.to_row(match.key, port.height // 3 - depth)
        canvas.attention.focus(match.key, by_keyboard=False)
        canvas.repaint_row(None)

    def _paint(self, painter: QPainter, layout: Layout[Row]) -> None:
        assert self._pattern
        theme = layout.theme
        current = self.current if self.current and self.current.key == layout.row.key else None
        # Painted over the text, in a way that leaves its letters as strong as they were.
        modes = QPainter.CompositionMode
        painter.setCompositionMode(modes.CompositionMode_Screen if theme.dark else modes.CompositionMode_Multiply)
        for box in layout.boxes:
            for found in self._pattern.finditer(box.text):
                start = box.base + found.start()
                end = box.base + found.end()
                for area in _areas(box, start, end):
                    painter.fillRect(area, theme["current_match" if current and current.start == start else "match"])
        for line, base in layout.lines() if isinstance(layout, HeaderLayout) else ():
            width = QFontMetricsF(line.font).horizontalAdvance
            size = theme.px(20)
            for found in self._pattern.finditer(line.text):
                x = line.area.x() + width(line.text[: found.start()])
                area = QRectF(x, line.area.center().y() - size / 2, width(found[0]), size)
                is_current = current and current.start == base + found.start()
                painter.fillRect(area, theme["current_match" if is_current else "match"])


def _areas(box: TextBox, start: int, end: int) -> list[QRectF]:
    areas = [area.translated(box.origin) for area in box.rects_of(start, end)]
    if box.clip:
        areas = [area & box.clip for area in areas]
    return [area for area in areas if not area.isEmpty()]
