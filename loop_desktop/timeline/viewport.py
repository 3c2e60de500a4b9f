"""Which rows are on screen, and where.

The position is not a distance from the top, which would shift whenever a row above changed. It is the place on screen
of the first visible row that still exists, and everything else is laid out from there.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from loop_desktop.timeline.rows import Key, Pending, Row
from loop_desktop.timeline.timeline import Timeline

OVERSCAN = 800
"""How far beyond each edge rows are measured."""
TOP = 6
BOTTOM = 30
NEAR_TOP = 400
PARSING_SECONDS = 0.02
REVEALED_AT_ONCE = 2500


class Placed(NamedTuple):
    row: Row
    y: int
    height: int


class Viewport:
    def __init__(self, timeline: Timeline, measure: Callable[[int], int]) -> None:
        """`measure` gives the true height of the row at an index."""
        self.timeline = timeline
        self.height = 0
        self.placed: list[Placed] = []
        self.was_painted = False
        """Until then nothing out of sight is measured, and a far jump is made in one go, to show no other place."""
        self.unsettled = False
        """Parsing ran out of time; another `settle` goes on with it."""
        self.following = False
        self.paused = False
        """Scrolling is ignored, while earlier history is being fetched."""
        self.wants_earlier = False
        """The reader has come near the top of all that the conversation holds."""
        self.bottom = BOTTOM
        self.covered = 0
        """How much of the top something floats over. A row that is gone to lands below that."""
        self._measure = measure
        self._measured: dict[int, Placed] = {}
        """The rows that were last laid out, by identity. Most of them are there again in the next frame."""
        self._anchors: list[tuple[Key, int]] = []
        self.first_index = 0
        self._seeking_end = True
        self._prompt: Key | None = None
        self._held = False
        self._errand: Callable[[], None] | None = None
        """A jump that ran out of time. The next `settle` goes on with it, unless the reader has gone elsewhere."""
        self._deadline = 0.0
        self._shaved = 0
        self._was_pushed = False
        """A resize moved the rows, and the reader has not since. A page goes through several sizes as it is built."""

    @property
    def top(self) -> int:
        """The blank space above the first row. It grows to let that row come out from under what covers the top."""
        return max(TOP, self.placed[0].y) if self.placed else TOP

    @property
    def offset(self) -> int:
        """The distance scrolled, as far as the estimated heights tell."""
        if not self.placed:
            return 0
        return self.timeline.rows.top(self.first_index) - self.placed[0].y + self.top

    @property
    def below(self) -> int:
        """How far the content goes on under the viewport; negative where there is blank space."""
        return self.top + self.timeline.rows.total + self.bottom - self.offset - self.height

    @property
    def limit(self) -> int:
        """The furthest offset. It never pulls the view back, and it lets the latest prompt reach the top."""
        return max(self.offset + max(0, self.below), self._prompt_offset())

    def resize(self, height: int, *, gently: bool = False) -> None:
        """Take the new height, before rows are measured at a new width.

        At the bottom, the latest content stays in view. `gently` moves nothing if it can: the blank margin under the
        content takes a small loss, and a gain stays blank.
        """
        if self.placed and self.offset > 0 and not self._held:
            below = self.below
            if below == self._shaved or (gently and below < 0):
                shaved = below + self.height - height
                gives_back = self._was_pushed and not self.timeline.conversation.running
                stays = gently and shaved <= self.bottom and self.was_painted and not gives_back
                self._was_pushed = not stays
                self._shaved = max(0, shaved) if stays else 0
                self._seeking_end = not stays
        self.height = height

    def forget_heights(self) -> None:
        """Call this when a row that is unchanged may have another height."""
        self._measured = {}

    def settle(self) -> None:
        """Measure what is near the viewport, and place it."""
        if errand := self._errand:
            errand()
            return
        self._deadline = time.monotonic() + PARSING_SECONDS
        self.unsettled = False
        if self._seeking_end or self.following:
            lowest = TOP
        else:
            lowest = max(self.top, TOP + self.covered)
        self._place()
        while (not self.placed and self.timeline.start) or (self.placed and self.placed[0].y > TOP):
            if self.timeline.start == 0:
                self._anchors = [(self.placed[0].row.key, min(self.placed[0].y, lowest))]
                self._place(at_end=False)
                break
            self.timeline.reveal()
            self._place()
        self._seeking_end = self._seeking_end and (self.unsettled or not self.placed)

    def scroll_by(self, distance: int, *, reveals: bool = True) -> None:
        if self.paused:
            return
        self._release(following=self.following and distance > 0)
        self._shift(distance)
        # Measuring on the way may have moved the end, so it is looked at only now.
        if (back := min(distance, self._overshoot())) > 0:
            self._shift(-back)
        elif distance < 0 and reveals:
            self.reveal_if_near_top()

    def reveal_if_near_top(self) -> None:
        self.wants_earlier = self.offset < NEAR_TOP and not self.timeline.start
        if self.offset < NEAR_TOP and self.timeline.start:
            self.timeline.reveal()
            self.settle()

    def scroll_to(self, offset: int) -> None:
        """Jump, parsing nothing on the way."""
        rows = self.timeline.rows
        if len(rows) and not self.paused:
            self._release(following=False)
            index = rows.index_at(offset - TOP)
            self._go(rows[index].key, rows.top(index) + TOP - offset)
            if self._overshoot() > 0:
                self.to_end()

    def start_at_top(self) -> None:
        """Have the first `settle` show the beginning instead of the end."""
        self._seeking_end = False

    def to_start(self, arrived: Callable[[], None] = lambda: None) -> None:
        """In a huge chat this takes a few more calls of `settle`, unless the reader goes elsewhere first."""

        def arrive() -> None:
            self.scroll_to(-self.covered)
            arrived()

        if messages := self.timeline.conversation.messages:
            self.once_revealed(messages[0].key, arrive)
        else:
            arrived()

    def to_end(self) -> None:
        self._errand = None
        self._held = False
        self._seeking_end = True
        self._shaved = 0
        self._was_pushed = False
        self.settle()

    def to_row(self, key: Key, y: int | None = None) -> None:
        """Put a row at `y`, by default the top, or as near to it as the end of the content allows."""
        self._release(following=False)
        self._go(key, TOP + self.covered if y is None else y)
        if self._overshoot() > 0:
            self.to_end()

    def hold_row(self, key: Key, y: int) -> None:
        """Keep a row at `y` through the next `settle`, rather than the first one in sight."""
        self._anchors.insert(0, (key, y))

    def to_place(self, message: str, row_name: str, depth: int) -> None:
        """Go `depth` pixels into a message's row named `section:ordinal`, else to the start of the message."""
        section, _, item = row_name.partition(":")
        keys = [Key(message, section, item)]
        if item.isdecimal():
            keys.append(Key(message, section, int(item)))

        def arrive() -> None:
            rows = self.timeline.rows
            if key := next(filter(rows.__contains__, keys), None):
                self.to_row(key, TOP - depth)
            elif (first := self.timeline.first_row_of(message)) < len(rows):
                self.to_row(rows[first].key)

        if item.isdecimal():
            self.once_parsed(keys[-1], arrive)
        else:
            self.once_revealed(message, arrive)

    def once_revealed(self, message: str, arrive: Callable[[], None]) -> None:
        """Call `arrive` when a message has its first rows. Far up a huge chat, a later `settle` does that."""
        timeline = self.timeline
        index = timeline.conversation.index_of(message)
        self._errand = None
        if index is None:
            self.settle()
        elif self.was_painted and timeline.start - index > REVEALED_AT_ONCE:
            timeline.reveal(timeline.start - REVEALED_AT_ONCE)
            self._go_on_later(partial(self.once_revealed, message, arrive))
        else:
            timeline.first_row_of(message)
            arrive()

    def once_parsed(self, key: Key, arrive: Callable[[], None]) -> None:
        """Call `arrive` when a row exists or never will. Far into a huge message, a later `settle` does that."""

        def parse() -> None:
            deadline = time.monotonic() + PARSING_SECONDS
            for _ in self.timeline.parsing_to(key):
                if time.monotonic() > deadline:
                    self._go_on_later(partial(self.once_parsed, key, arrive))
                    return
            arrive()
            self.settle()

        self.once_revealed(key.message, parse)

    def show(self, key: Key) -> None:
        """Scroll no more than it takes to bring a row into view, clear of the button that floats at the bottom."""
        index = self.timeline.rows.index_of(key)
        if index is None:
            return
        height = self._measure(index)
        y = next((placed.y for placed in self.placed if placed.row.key == key), None)
        highest = TOP + self.covered
        lowest = max(highest, self.height - 2 * self.bottom - height)
        if y is None:
            self.to_row(key, highest if index < self.first_index else lowest)
        elif y < self.covered or y > lowest:
            self.scroll_by(y - (highest if y < self.covered else lowest))

    def hold_prompt(self, message: str) -> None:
        """Bring a prompt to the top, with blank space under it if need be, until the reader scrolls."""
        self._prompt = self.timeline.rows[self.timeline.first_row_of(message)].key
        self._held = True
        self._errand = None
        self._seeking_end = False
        self._go(self._prompt, TOP)

    def _go_on_later(self, errand: Callable[[], None]) -> None:
        self.settle()
        self.unsettled = True
        self._errand = errand

    def _prompt_offset(self) -> int:
        index = self.timeline.rows.index_of(self._prompt)
        return 0 if index is None else self.timeline.rows.top(index)

    def _overshoot(self) -> int:
        return min(-self.below, self.offset - self._prompt_offset())

    def _release(self, *, following: bool) -> None:
        self._errand = None
        self._held = False
        self._seeking_end = False
        self.following = following
        self._was_pushed = False
        self._shaved = 0

    def _go(self, key: Key, y: int) -> None:
        self._anchors = [(key, y)]
        self.settle()

    def _shift(self, distance: int) -> None:
        self._anchors = [(key, y - distance) for key, y in self._anchors]
        self.settle()

    def _place(self, *, at_end: bool = True) -> None:
        if at_end and self._seeking_end:
            self._lay_out(*self._end())
            return
        self._lay_out(*self._anchor())
        if at_end and self.following and self.below > 0:
            self._lay_out(*self._end())

    def _end(self) -> tuple[int, int]:
        rows = self.timeline.rows
        while len(rows) and self._resolve(len(rows) - 1):
            pass
        if not len(rows):
            return 0, TOP
        last = len(rows) - 1
        return last, self.height - self.bottom - self._height(last, rows[last])

    def _anchor(self) -> tuple[int, int]:
        rows = self.timeline.rows
        survivors = ((index, y) for key, y in self._anchors if (index := rows.index_of(key)) is not None)
        index, y = next(survivors, (self.first_index, TOP))
        if index >= len(rows):
            return self._end()
        while isinstance(rows[index], Pending) and not self.unsettled:
            # Land as far through the message's real rows as the view was through its estimate.
            estimate = rows.height(index)
            total = rows.total
            while index < len(rows) and self._resolve(index):
                pass
            if index >= len(rows):
                return self._end()
            if y < 0:
                depth = rows.top(index) + -y * (estimate + rows.total - total) // estimate
                index = rows.index_at(depth)
                y = rows.top(index) - depth
        return index, y

    def _lay_out(self, index: int, y: int) -> None:
        rows = self.timeline.rows
        placed: list[Placed] = []
        top = y
        while index > 0 and top > -self._reach():
            row = rows[index - 1]
            count = len(rows)
            if isinstance(row, Pending) and self._resolve(index - 1):
                index += len(rows) - count
            else:
                index -= 1
                height = self._height(index, row)
                top -= height
                placed.append(Placed(row, top, height))
        placed.reverse()
        first = index
        index += len(placed)
        while index < len(rows) and (y < self.height + self._reach() or not placed):
            row = rows[index]
            if not (isinstance(row, Pending) and self._resolve(index)):
                height = self._height(index, row)
                placed.append(Placed(row, y, height))
                index += 1
                y += height
        self._measured = {id(each.row): each for each in placed}
        # Even when all is scrolled out of sight, one row stays to hold the position.
        above = min(sum(row.y + row.height <= 0 for row in placed), max(0, len(placed) - 1))
        self.placed = [row for row in placed[above:] if row.y < self.height] or placed[above : above + 1]
        self.first_index = first + above
        anchors = sorted(self.placed, key=lambda row: isinstance(row.row, Pending))
        self._anchors = [(row.row.key, row.y) for row in (*anchors, *reversed(placed[:above]))]

    def _reach(self) -> int:
        """Rows out of sight wait for another time while the end is followed, or when measuring has been slow."""
        if self.following or not self.was_painted:
            return 0
        return OVERSCAN if time.monotonic() < self._deadline + PARSING_SECONDS / 2 else 0

    def _resolve(self, index: int) -> bool:
        """Parse a `Pending` row if there is time. Return whether the rows have changed."""
        if not isinstance(self.timeline.rows[index], Pending):
            return False
        if self.timeline.rows[index].key.item == "rest" and time.monotonic() > self._deadline:
            self.unsettled = True
            return False
        self.timeline.resolve(index)
        return True

    def _height(self, index: int, row: Row) -> int:
        rows = self.timeline.rows
        if isinstance(row, Pending):
            return rows.height(index)
        known = self._measured.get(id(row))
        height = known.height if known else self._measure(index)
        rows.set_height(index, height)
        return height
