"""What the window and the figures worker say to each other: MessagePack, each message after its length."""

from typing import Literal

import msgspec

DEADLINE_SECONDS = 15
LONGEST_SOURCE = 50_000
MOST_EDGES = 500
MOST_PIXELS = 12_000_000
LONGEST_SIDE = 16_000
LARGEST_MESSAGE = 1 << 30

FigureKind = Literal["inline", "display", "diagram"]


class FigureRequest(msgspec.Struct, frozen=True):
    kind: FigureKind
    source: str
    dark: bool
    ink: str
    families: tuple[str, ...]
    size: int
    """The size of the surrounding text."""
    scale: float
    """Device pixels to a logical one."""


class Figure(msgspec.Struct, frozen=True):
    """Lengths are logical pixels."""

    png: bytes = b""
    width: float = 0
    height: float = 0
    depth: float = 0
    """How far a formula reaches below the baseline."""
    speech: str = ""
    problem: str = ""
    """`length`, `edges`, `area`, `missing`, `time`, `crash`, or else the library's own words."""


class Undrawable(Exception):
    """Its text is the figure's `problem`."""
