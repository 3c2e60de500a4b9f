"""Text of any size in a small scrolling area. Only the chunks in sight are laid out, and nothing is indexed."""

import time
from collections.abc import Callable

from msgspec import Struct
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from loop_desktop.markup.terminal import Terminal
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.text_box import TextBox, plain_document
from loop_desktop.ui.timeline.text_colours import colour_text

CHUNK = 1024
LINE = 19
_KEPT_CHUNKS = 12
_READ_AHEAD = 32
_FOLLOWING_SECONDS = 0.015


class PanePlace(Struct):
    """How far a pane is scrolled: a chunk, and pixels into it."""

    chunk: int = 0
    pixels: int = 0
    at_end: bool = True
    """The reader has not scrolled up, or has come back down."""
    content: Terminal | None = None
    """What it showed last, which a growing output need not work out again."""


class TextPane:
    def __init__(self, content: Terminal, base: int, theme: Theme, width: float, place: PanePlace) -> None:
        self.content = content
        if place.content:
            content.take_over(place.content)
        place.content = content
        content.extend((place.chunk + _READ_AHEAD) * CHUNK)
        self.area = QRectF(0, 0, width, 0)
        self.boxes: list[TextBox] = []
        self.is_behind = False
        self._base = base
        self._theme = theme
        self._place = place
        self._laid_out: dict[int, TextBox | None] = {}

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def _length(self) -> int:
        """The length of the whole text, as far as that can be told yet."""
        return self.content.length + self.content.unread

    @property
    def base(self) -> int:
        """Where its text starts in the row's."""
        return self._base

    @property
    def _last(self) -> int:
        return self.content.length // CHUNK

    def follow(self) -> None:
        """Go to the end, unless the reader has scrolled away from it. If that is far, `is_behind` asks for more."""
        self.is_behind = False
        if self._place.at_end:
            deadline = time.monotonic() + _FOLLOWING_SECONDS
            while self.content.unread and time.monotonic() < deadline:
                self.content.take_block()
                self._laid_out.clear()
            self.is_behind = bool(self.content.unread)
            self._place.chunk = self._last
            self.scroll(self._height(self._last))
            self._place.at_end = True

    def content_height(self, limit: int) -> int:
        """Return the text's height, or `limit` if it is more."""
        height = 0
        for chunk in range(self._last + 1):
            height += self._height(chunk)
            if height >= limit:
                return limit
        return height

    def show_in(self, area: QRectF) -> None:
        self.area = area
        self.scroll(0)

    def scroll(self, distance: int) -> bool:
        place = self._place
        before = place.chunk, place.pixels
        place.chunk = min(place.chunk, self._last)
        if self.content.unread and place.chunk + _READ_AHEAD > self._last:
            # The last chunk was laid out short.
            self._laid_out.clear()
            self.content.extend((place.chunk + 4 * _READ_AHEAD) * CHUNK)
        self._move(distance)
        spare = self._arrange()
        if distance:
            place.at_end = (
                spare >= 0 and self.boxes[-1].base + len(self.boxes[-1].text) + 2 >= self._base + self.content.length
            )
        if spare > 0:
            self._move(-spare)
            self._arrange()
        return (place.chunk, place.pixels) != before

    def bring_into_view(self, offset: int) -> None:
        """Scroll an offset in the row's text to the middle, if it is one of this pane's."""
        self.content.extend(offset - self._base + _READ_AHEAD * CHUNK)
        if 0 <= (own := offset - self._base) < self.content.length:
            self._laid_out.clear()
            chunk = own // CHUNK - (own < self._start(own // CHUNK))
            box = self._box(chunk)
            top = next((area.y() for area in box.rects_of(offset, offset + 1)), 0) if box else 0
            self._place.chunk = chunk
            self._place.pixels = round(top - self.area.height() / 2)
            self.scroll(0)

    def grip_at(self, point: QPointF) -> Callable[[QPointF], None] | None:
        thumb = self._thumb()
        if not thumb or not QRectF(thumb.x() - 3, self.area.y(), 10, self.area.height()).contains(point):
            return None
        if thumb.top() <= point.y() <= thumb.bottom():
            held = point.y() - thumb.y()
        else:
            held = thumb.height() / 2

        def drag(to: QPointF) -> None:
            share = min(max(0, (to.y() - held - self.area.y()) / (self.area.height() - thumb.height())), 1)
            offset = share * (self._length - (0 if share == 1 else self._extent()[1]))
            if self.content.unread:
                self.content.extend(int(offset) + _READ_AHEAD * CHUNK)
                self._laid_out.clear()
            offset = min(offset, self.content.length)
            chunk = int(offset) // CHUNK
            chunk -= chunk > 0 and offset < self._start(chunk)
            depth = (offset - self._start(chunk)) / max(1, self._start(chunk + 1) - self._start(chunk))
            self._place.chunk = chunk
            self._place.pixels = round(depth * self._height(chunk))
            self._place.at_end = share == 1
            self.scroll(0)

        return drag

    def paint_thumb(self, painter: QPainter) -> None:
        if thumb := self._thumb():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._theme["thumb"])
            painter.drawRoundedRect(thumb, 2, 2)

    def _start(self, chunk: int) -> int:
        """A chunk starts after the first line feed in its share of the text, or with that share if there is none."""
        if chunk == 0 or chunk > self._last:
            return self.content.length if chunk else 0
        return chunk * CHUNK + self.content.read(chunk * CHUNK, (chunk + 1) * CHUNK).find("\n") + 1

    def _box(self, chunk: int) -> TextBox | None:
        if chunk not in self._laid_out:
            if len(self._laid_out) >= _KEPT_CHUNKS:
                del self._laid_out[next(iter(self._laid_out))]
            start = self._start(chunk)
            end = self._start(chunk + 1)
            text = self.content.read(start, end).removesuffix("\n").removesuffix("\r")
            document = plain_document(text, self._theme.panel, self._theme.px(LINE), is_left_to_right=True)
            box = TextBox(document, text, self.area.width(), base=self._base + start)
            colour_text(box, self.content.spans(start, start + len(text)), self._theme)
            self._laid_out[chunk] = box if end > start or chunk == 0 else None
        return self._laid_out[chunk]

    def _height(self, chunk: int) -> int:
        box = self._box(chunk)
        return box.height if box else 0

    def _move(self, distance: int) -> None:
        place = self._place
        place.pixels += distance
        while place.pixels < 0 and place.chunk > 0:
            place.chunk -= 1
            place.pixels += self._height(place.chunk)
        while place.chunk < self._last and place.pixels >= self._height(place.chunk):
            place.pixels -= self._height(place.chunk)
            place.chunk += 1
        place.pixels = max(0, place.pixels)

    def _arrange(self) -> int:
        """Place the chunks in sight. Return how much of the area is left under the end of the text."""
        self.boxes = []
        y = self.area.y() - self._place.pixels
        for chunk in range(self._place.chunk, self._last + 1):
            if y >= self.area.bottom():
                break
            if box := self._box(chunk):
                box.move_to(self.area.x(), y)
                box.clip = self.area
                self.boxes.append(box)
                y += box.height
        return round(self.area.bottom() - y)

    def _extent(self) -> tuple[float, float]:
        """Return roughly where the text in sight starts, and how long it is, in characters."""
        first = self.boxes[0]
        last = self.boxes[-1]
        start = first.base + len(first.text) * self._place.pixels / first.height
        end = last.base + len(last.text) * last.area.height() / last.height + (start - first.base) * (first is last)
        return start - self._base, end - start

    def _thumb(self) -> QRectF | None:
        room = self.area.height()
        if not self.boxes or self.content_height(round(room) + 1) <= room:
            return None
        start, length = self._extent()
        height = min(max(24, room * length / self._length), room - 8)
        share = min(1, start / max(1, self._length - length))
        return QRectF(self.area.right() + 4, self.area.y() + share * (room - height), 4, height)
