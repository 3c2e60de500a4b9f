"""The blocks that a Markdown text is flattened to. Each is small enough to lay out within a frame."""

from msgspec import Struct

from loop_desktop.host.language import translatable

References = tuple[tuple[str, str], ...]
"""Link definitions as (label, target)."""

Cells = tuple[str, ...]

QUOTE = "q"
BULLETS = "b"
CHECKED = "☑"
UNCHECKED = "☐"
ALERTS = {
    "note": translatable("Note"),
    "tip": translatable("Tip"),
    "important": translatable("Important"),
    "warning": translatable("Warning"),
    "caution": translatable("Caution"),
}
"""GitHub's kinds of callout, with their titles."""


class Place(Struct, frozen=True, gc=False):
    """Where a block sits among lists and quotes."""

    containers: str = ""
    """One character for each, outermost first: `QUOTE`, `BULLETS`, or the number of digits of a numbered item."""
    markers: tuple[tuple[int, str], ...] = ()
    """The bullets, numbers and check boxes of items that begin with this block, each with its container's index."""
    continued: int = 0
    """How many of the containers were already open at the block before."""
    join: str = "\n\n"
    """What separates this block from the one before in plain text."""
    alert: str = ""
    """The kind of callout that the outermost quote is."""

    @property
    def is_alert_title(self) -> bool:
        return bool(self.alert) and self.continued <= self.containers.index(QUOTE)


class Block(Struct, frozen=True, gc=False, kw_only=True):
    place: Place = Place()
    first: bool = True
    last: bool = True
    """A long paragraph, fence or table comes as several blocks; these mark its ends."""
    references: References = ()


class Prose(Block, frozen=True, kw_only=True):
    source: str
    level: int = 0
    """A heading's level, or 0 for a paragraph."""


class Code(Block, frozen=True, kw_only=True):
    text: str
    """Joining the pieces' texts gives the original code."""
    language: str = ""


class Table(Block, frozen=True, kw_only=True):
    rows: tuple[Cells, ...]
    """The first piece's first row is the header."""
    aligns: tuple[str, ...]
    sizers: tuple[Cells, ...] = ()
    """Rows, header first, that decide the column widths for all pieces of a split table."""
    starts_in: int | None = None
    ends_in: int | None = None
    """A very long row is cut inside a cell. These are the columns in which the first row goes on and the last stops."""


class Rule(Block, frozen=True, kw_only=True):
    pass
