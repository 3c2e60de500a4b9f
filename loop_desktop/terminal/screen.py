"""What a terminal shows and what is typed into it, as plain data. Importing this does not load the emulator."""

import sys
from enum import IntFlag
from functools import cache
from importlib.util import find_spec
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

Colour = tuple[int, int, int]
Cell = tuple[int, int]
"""A column and a row of the part that is in view."""
MOST_CELLS = 1000
_Count = Annotated[int, Meta(ge=1, le=MOST_CELLS)]


@cache
def has_emulator() -> bool:
    """Tell whether the emulator is installed. It has no wheel for Windows or musl."""
    return sys.platform != "win32" and find_spec("pyghostty") is not None


class Size(Struct, frozen=True):
    columns: _Count = 80
    rows: _Count = 24


class Palette(Struct, frozen=True):
    ink: Colour
    paper: Colour
    numbered: tuple[Colour, ...]
    """The first sixteen."""


class CellStyle(NamedTuple):
    ink: Colour
    paper: Colour
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    struck: bool = False


class CellRun(NamedTuple):
    """Cells that are drawn at once: ASCII of one style, or one other character."""

    column: int
    width: int
    text: str
    style: CellStyle


class ScreenLine(NamedTuple):
    runs: list[CellRun]
    selected: range
    wraps: bool
    """The next line goes on from it."""

    def cells(self) -> list[str]:
        """Return the text of each column. The second of a wide character has none."""
        texts: list[str] = []
        for run in self.runs:
            if run.text.isascii():
                texts += run.text.ljust(run.width)
            else:
                texts += [run.text, ""][: run.width]
        return texts


class Cursor(NamedTuple):
    column: int
    row: int
    shape: Literal["bar", "block", "underline"]
    is_visible: bool


class ScrollPosition(NamedTuple):
    total: int
    first: int
    visible: int


class Modifiers(IntFlag):
    SHIFT = 1
    CONTROL = 2
    ALT = 4


class KeyStroke(NamedTuple):
    name: str
    """The emulator's name for the key, such as `ARROW_UP` or `A`, or nothing."""
    text: str
    """What it types, never a control character."""
    unshifted: str
    modifiers: Modifiers
    action: Literal["PRESS", "REPEAT", "RELEASE"] = "PRESS"


class MouseReport(NamedTuple):
    action: Literal["PRESS", "RELEASE", "MOTION"]
    button: str
    """`LEFT`, `MIDDLE`, `RIGHT`, `FOUR` and `FIVE` for the wheel, or nothing."""
    cell: Cell
    modifiers: Modifiers
