"""Command output as a terminal would have left it.

Output is taken a block at a time and only when asked for. A block that redraws lines hands its last screenful on to the
next, and the cursor can go back no further than that. With the limit on cells that cursor movement may add, that bounds
the cost of a block. Emulators such as pyte work cell by cell on a screen of fixed size, which is too slow for megabytes
and would wrap or drop lines.
"""

import colorsys
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from msgspec import Struct

from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup.highlight import Span

BLOCK = 48 * 1024
CELL_BUDGET = 100_000
"""How many blank cells and lines cursor movement may add to one block."""
SCREEN_LINES = 80

_GOING_UP = lazy_pattern(r"\x1b(?:\[[\d;]*[AFHf]|[8M]|\[u)")
_GOING_LEFT = lazy_pattern(r"\r.|\x08|\x1b\[\d*[DG]")
_ESCAPE = r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?"
_CONTROL = lazy_pattern(_ESCAPE + r"|[\r\n\x08\x07\x0e\x0f]")
_COLOUR = lazy_pattern(r"\x1b\[[0-9;:]*m")
_MARKS = "\x1b\r\x07\x08\x0e\x0f"
_HUES = "red", "yellow", "green", "cyan", "blue", "magenta"
_NAMES = "", "red", "green", "yellow", "blue", "magenta", "cyan", ""
_STYLES = "", "muted", *(f"terminal_{hue}" for hue in _HUES)
_PLAIN = "\0"


class Unsettled(Struct, frozen=True):
    """The last lines of a block, which the next may draw again, with the cursor's place and colours among them."""

    lines: tuple[str, ...] = ("",)
    styles: tuple[str, ...] = ("",)
    cursor: tuple[int, int] = 0, 0
    saved: tuple[int, int] = 0, 0
    colours: tuple[str, str, str] = "", "", _PLAIN
    top: int = 0
    """The line at which the screen begins."""


class Screen(Struct, frozen=True):
    text: str
    styles: str
    """One character for each of `text`: an index into the styles."""
    unsettled: Unsettled | None = None


def has_controls(text: str) -> bool:
    """Look only at the start: even a scan of a very long output would be felt."""
    return any(text.find(mark, 0, BLOCK) >= 0 for mark in _MARKS)


class Terminal:
    """It keeps no copy of the text, only where each block of that begins."""

    def __init__(
        self, output: str, rest: tuple[bytes, ...] = (), *, coloured: bool = True, literal: bool = False
    ) -> None:
        """`rest` is more output, as blocks of UTF-8. `literal` text is taken as it is, control characters and all."""
        self._output = output
        self._rest = rest
        self._coloured = coloured and not literal
        self._literal = literal
        self._size = len(output) + sum(map(len, rest))
        self._cuts = [0]
        """Where each block begins in `output` and `rest`, and where the last ends."""
        self._starts = [0]
        """The same in the text."""
        self._unsettled: list[Unsettled | None] = [None]
        """What each block takes over from the one before."""
        self._own = 0
        """How many of the blocks are of `output`."""
        self.extend(0)

    @property
    def length(self) -> int:
        """How much of the text has been worked out."""
        return self._starts[-1]

    @property
    def unread(self) -> int:
        return self._size - self._cuts[-1]

    @property
    def text(self) -> str:
        """What has been worked out so far: always the start of the whole."""
        return self.read(0, self.length)

    def take_over(self, earlier: "Terminal") -> None:
        """Keep what was worked out for an output that this one goes on from."""
        kept = len(earlier._cuts) - 1 - (not earlier.unread)
        pieces = max(0, kept - earlier._own)
        if kept < len(self._cuts) or self._literal != earlier._literal or self._rest[:pieces] != earlier._rest[:pieces]:
            return
        if kept >= earlier._own:
            goes_on = self._output == earlier._output
        else:
            goes_on = self._output.startswith(earlier._output)
        if goes_on:
            self._cuts = earlier._cuts[: kept + 1]
            self._starts = earlier._starts[: kept + 1]
            self._unsettled = earlier._unsettled[: kept + 1]
            self._own = kept - pieces

    def extend(self, length: int) -> None:
        """Work out the text until it is longer than `length`, or complete."""
        while self.unread and self.length <= length:
            self._take()

    def take_block(self) -> None:
        """Work out one more block, which may add no text."""
        self._take()

    def read(self, start: int, end: int) -> str:
        """Return a range of what has been worked out."""
        return "".join(
            self._shown(number)[max(0, start - base) : end - base] for number, base in self._over(start, end)
        )

    def whole(self) -> str:
        texts = [self.text]
        while self.unread:
            texts.append(self._take())
        return "".join(texts)

    def spans(self, start: int, end: int) -> list[Span]:
        """Return the colours of a range of `text`, relative to its start."""
        spans = []
        for number, base in self._over(start, end):
            if self._coloured and (self._unsettled[number] or "\x1b" in self._block(number)):
                at = max(0, base - start)
                for style, run in groupby(self._screen(number).styles[max(0, start - base) : end - base]):
                    length = len(list(run))
                    if style != _PLAIN:
                        spans.append((at, at + length, _STYLES[ord(style)]))
                    at += length
        return spans

    def _over(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the number and the start of each block that a range of the text touches."""
        number = max(0, bisect_right(self._starts, start) - 1)
        while number < len(self._starts) - 1 and self._starts[number] < end:
            yield number, self._starts[number]
            number += 1

    def _take(self) -> str:
        number = len(self._cuts) - 1
        taken = self._cuts[-1]
        if taken < len(self._output):
            self._own += 1
            self._cuts.append(self._end_of_block(taken))
        else:
            self._cuts.append(taken + len(self._rest[number - self._own]))
        self._unsettled.append(self._screen(number).unsettled if self._redraws(number) else None)
        text = self._shown(number)
        self._starts.append(self.length + len(text))
        return text

    def _end_of_block(self, start: int) -> int:
        limit = start + BLOCK
        if self._literal or limit >= len(self._output):
            return len(self._output)
        if end := self._output.rfind("\n", start, limit) + 1:
            return end
        escape = self._output.rfind("\x1b", limit - 64, limit)
        return limit if escape < 0 else escape

    def _block(self, number: int) -> str:
        if number < self._own:
            return self._output[self._cuts[number] : self._cuts[number + 1]]
        return self._rest[number - self._own].decode(errors="surrogatepass")

    def _shown(self, number: int) -> str:
        block = self._block(number)
        if self._unsettled[number] or self._unsettled[number + 1]:
            return self._screen(number).text
        if self._literal or not has_controls(block):
            return block
        return _plain(block)

    def _screen(self, number: int) -> Screen:
        return _screen(self._block(number), self._unsettled[number], self._redraws(number))

    def _redraws(self, number: int) -> bool:
        """Tell whether a block is followed by more, and has gone back over its lines."""
        if self._literal or self._cuts[number + 1] == self._size:
            return False
        block = self._block(number)
        return bool(_GOING_LEFT.search(block, block.rfind("\n") + 1) or _GOING_UP.search(block))


@lru_cache(maxsize=8)
def _plain(block: str) -> str:
    simple = _COLOUR.sub("", block)
    if "\r" in simple:
        simple = simple.replace("\r\n", "\n")
    return _screen(block).text if has_controls(simple) else simple


@lru_cache(maxsize=16)
def _screen(block: str, unsettled: Unsettled | None = None, hands_on: bool = False) -> Screen:
    emulator = _Emulator(unsettled or Unsettled())
    at = 0
    for found in _CONTROL.finditer(block):
        if found.start() > at:
            emulator.write(block[at : found.start()])
        emulator.control(found)
        at = found.end()
    emulator.write(block[at:])
    later = emulator.take_unsettled() if hands_on else None
    return Screen("\n".join(emulator.lines), _PLAIN.join(emulator.styles), later)


class _Emulator:
    def __init__(self, start: Unsettled) -> None:
        self.lines = list(start.lines)
        self.styles = list(start.styles)
        self._row, self._column = start.cursor
        self._top = start.top
        self._saved = start.saved
        self._ink, self._paper, self._style = start.colours
        self._budget = CELL_BUDGET

    def take_unsettled(self) -> Unsettled | None:
        """Remove the last screenful and return it, unless it is as large as a block."""
        first = max(0, min(self._row, len(self.lines) - SCREEN_LINES))
        lines = tuple(self.lines[first:])
        styles = tuple(self.styles[first:])
        if sum(map(len, lines)) + len(lines) > BLOCK:
            return None
        self.lines[first:] = [""]
        self.styles[first:] = [""]
        saved = self._saved[0] - first, self._saved[1]
        colours = self._ink, self._paper, self._style
        return Unsettled(lines, styles, (self._row - first, self._column), saved, colours, max(0, self._top - first))

    def write(self, text: str) -> None:
        if not text:
            return
        row = self._row
        line = self.lines[self._row]
        gap = self._spend(self._column - len(line))
        start = min(self._column, len(line) + gap)
        end = start + len(text)
        self._column = end
        self.lines[row] = line[:start] + " " * gap + text + line[end:]
        self.styles[row] = self.styles[row][:start] + _PLAIN * gap + self._style * len(text) + self.styles[row][end:]

    def control(self, found: re.Match[str]) -> None:
        code = found[0]
        command = found[2]
        if code == "\n":
            self._budget += self._row + 1 == len(self.lines)
            self._go(self._row + 1, 0)
        elif code in "\r\x08":
            self._column = 0 if code == "\r" else max(0, self._column - 1)
        elif code == "\x1bM":
            self._go(self._row - 1, self._column)
        elif code in ("\x1b7", "\x1b[s"):
            self._saved = self._row, self._column
        elif code in ("\x1b8", "\x1b[u"):
            self._go(*self._saved)
        elif command and not found[1].startswith(("?", "<", "=", ">")):
            numbers = [int(word[:6]) if word.isdigit() else 0 for word in re.split("[;:]", found[1])]
            if command == "m":
                self._set_style(numbers)
            elif command in "JK":
                self._erase(command, numbers[0])
            else:
                self._move(command, numbers[0] or 1, numbers[-1] or 1 if len(numbers) > 1 else 1)

    def _spend(self, cells: int) -> int:
        granted = max(0, min(cells, self._budget))
        self._budget -= granted
        return granted

    def _go(self, row: int, column: int) -> None:
        added = [""] * self._spend(row + 1 - len(self.lines))
        self.lines += added
        self.styles += added
        self._row = min(max(0, row), len(self.lines) - 1)
        self._column = max(0, column)

    def _move(self, command: str, count: int, second: int) -> None:
        row = self._row
        column = self._column
        places = {
            "A": (row - count, column),
            "B": (row + count, column),
            "C": (row, column + count),
            "D": (row, column - count),
            "E": (row + count, 0),
            "F": (row - count, 0),
            "G": (row, count - 1),
            **dict.fromkeys("Hf", (self._top + count - 1, second - 1)),
        }
        self._go(*places.get(command, (row, column)))

    def _erase(self, command: str, mode: int) -> None:
        row = self._row
        column = self._column
        if command == "J" and mode:
            # Clearing the screen keeps what was on it, as a terminal's scrollback does.
            self._top = len(self.lines) - (not self.lines[-1])
            self._go(self._top, 0)
            return
        for cells, blank in (self.lines, " "), (self.styles, _PLAIN):
            line = cells[row]
            cells[row] = (line[:column], blank * len(line[: column + 1]) + line[column + 1 :], "")[min(mode, 2)]
            if command == "J":
                del cells[row + 1 :]

    def _set_style(self, numbers: list[int]) -> None:
        codes = iter(numbers)
        for code in codes:
            if code in (0, 39) or (code == 22 and self._ink == "muted"):
                self._ink = ""
            if code in (0, 49):
                self._paper = ""
            if code == 2:
                self._ink = self._ink or "muted"
            elif code // 10 in (3, 9) and code != 39:
                self._ink = _colour(code, codes)
            elif code // 10 in (4, 10) and code != 49:
                self._paper = _colour(code, codes)
        # A badge on a coloured ground takes the ground's colour, which the theme keeps readable.
        self._style = chr(_STYLES.index(self._paper if self._paper.startswith("terminal") else self._ink))


def _colour(code: int, more: Iterator[int]) -> str:
    """Return the theme colour nearest to what a code asks for."""
    index = code % 10 + 8 * (code >= 90)
    if code % 10 == 8:
        if next(more, 0) == 2:
            return _nearest(*(next(more, 0) / 255 for _ in "rgb"))
        index = next(more, 0)
    if index >= 232:
        return _nearest(*[(index - 232) / 23] * 3)
    if index >= 16:
        return _nearest(*((index - 16) // step % 6 / 5 for step in (36, 6, 1)))
    if index == 8:
        return "muted"
    return _NAMES[index % 8] and f"terminal_{_NAMES[index % 8]}"


def _nearest(red: float, green: float, blue: float) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if saturation < 0.25:
        return "muted" if 0.2 < value < 0.75 else ""
    return f"terminal_{_HUES[round(hue * 6) % 6]}"
