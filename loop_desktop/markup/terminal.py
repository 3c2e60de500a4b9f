"""Command output as a terminal would have left it.

Output is taken a block at a time and only when asked for, and the cursor cannot leave its block. With the limit on
cells that cursor movement may add, that bounds the cost of any screenful. Emulators such as pyte work cell by cell on
a screen of fixed size, which is too slow for megabytes and would wrap or drop lines.
"""

import colorsys
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from loop_desktop.markup.highlight import Span

BLOCK = 48 * 1024
CELL_BUDGET = 100_000
"""How many blank cells and lines cursor movement may add to one block."""

_ESCAPE = r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?"
_CONTROL = re.compile(_ESCAPE + r"|[\r\n\x08\x07\x0e\x0f]")
_COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_MARKS = "\x1b\r\x07\x08\x0e\x0f"
_HUES = "red", "yellow", "green", "cyan", "blue", "magenta"
_NAMES = "", "red", "green", "yellow", "blue", "magenta", "cyan", ""
_STYLES = "", "muted", *(f"terminal_{hue}" for hue in _HUES)
_PLAIN = "\0"


class Screen(NamedTuple):
    text: str
    styles: str
    """One character for each of `text`: an index into the styles."""


def has_controls(text: str) -> bool:
    """Look only at the start: even a scan of a very long output would be felt."""
    return any(text.find(mark, 0, BLOCK) >= 0 for mark in _MARKS)


class Terminal:
    def __init__(self, output: str, *, coloured: bool = True, literal: bool = False) -> None:
        """`literal` text is taken as it is, control characters and all."""
        self._output = output
        self._coloured = coloured
        self._blocks: list[str] = []
        self._starts: list[int] = []
        self._taken = len(output) if literal else 0
        self.text = output[: self._taken]
        """What has been worked out so far: always the start of the whole."""
        self.extend(0)

    @property
    def unread(self) -> int:
        return len(self._output) - self._taken

    def extend(self, length: int) -> None:
        """Work out the text until it is longer than `length`, or complete."""
        texts = [self.text]
        size = len(self.text)
        while self.unread and size <= length:
            limit = self._taken + BLOCK
            if self.unread > BLOCK:
                end = self._output.rfind("\n", self._taken, limit) + 1
            else:
                end = len(self._output)
            if not end:
                escape = self._output.rfind("\x1b", limit - 64, limit)
                end = limit if escape < 0 else escape
            block = self._output[self._taken : end]
            self._blocks.append(block)
            self._starts.append(size)
            texts.append(_plain(block) if has_controls(block) else block)
            self._taken = end
            size = size + len(texts[-1])
        self.text = "".join(texts)

    def whole(self) -> str:
        while self.unread:
            self.extend(2 * len(self.text) + self.unread)
        return self.text

    def spans(self, start: int, end: int) -> list[Span]:
        """Return the colours of a range of `text`, relative to its start."""
        spans = []
        first = max(0, bisect_right(self._starts, start) - 1)
        for block, base in zip(self._blocks[first : first + 2], self._starts[first:], strict=False):
            if self._coloured and base < end and "\x1b" in block:
                at = max(0, base - start)
                for style, run in groupby(_screen(block).styles[max(0, start - base) : end - base]):
                    length = len(list(run))
                    if style != _PLAIN:
                        spans.append((at, at + length, _STYLES[ord(style)]))
                    at += length
        return spans


@lru_cache(maxsize=64)
def _plain(block: str) -> str:
    simple = _COLOUR.sub("", block).replace("\r\n", "\n")
    return _screen(block).text if has_controls(simple) else simple


@lru_cache(maxsize=16)
def _screen(block: str) -> Screen:
    emulator = _Emulator()
    at = 0
    for found in _CONTROL.finditer(block):
        if found.start() > at:
            emulator.write(block[at : found.start()])
        emulator.control(found)
        at = found.end()
    emulator.write(block[at:])
    return Screen("\n".join(emulator.lines), _PLAIN.join(emulator.styles))


class _Emulator:
    def __init__(self) -> None:
        self.lines = [""]
        self.styles = [""]
        self._row = 0
        self._column = 0
        self._top = 0
        self._saved = 0, 0
        self._ink = ""
        self._paper = ""
        self._style = _PLAIN
        self._budget = CELL_BUDGET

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
