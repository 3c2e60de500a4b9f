"""What the reader is pointing at, has in focus and has selected. It all hangs on keys, so it outlives any layout."""

from msgspec import Struct, field

from loop_desktop.timeline.heights import HeightIndex
from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.text import Position

Spot = tuple[Key, int]
"""A row, and the number of a link or button in it."""


class Attention(Struct):
    hovered: Key | None = None
    hovered_spot: Spot | None = None
    focused: Key | None = None
    focused_spot: Spot | None = None
    by_keyboard: bool = False
    """The focus ring is for the keyboard; a click moves the focus without it."""
    touch: bool = False
    toggled: tuple[Key | None, int] = None, 0
    """The row that was last opened or closed, and when."""
    anchor: Position | None = None
    head: Position | None = None
    menu_place: Position | None = None
    """Where the context menu was asked for: under the mouse, or at the end of the selection."""
    everything: bool = False
    copied: dict[Key, bool] = field(default_factory=dict)
    spinning_until: dict[str, int] = field(default_factory=dict)

    def focus(self, key: Key | None, *, by_keyboard: bool) -> None:
        self.focused = key
        self.focused_spot = None
        self.by_keyboard = by_keyboard

    def select(self, anchor: Position | None, head: Position | None) -> None:
        self.anchor = anchor
        self.head = head
        self.everything = False

    def selected_range(self, rows: HeightIndex) -> tuple[tuple[int, int], tuple[int, int]] | None:
        """Return the selection's start and end, each as a row's index and an offset."""
        if self.everything:
            return (-1, 0), (len(rows), 0)
        ends = [(rows.index_of(end.key), end.offset) for end in (self.anchor, self.head) if end]
        found = sorted((index, offset) for index, offset in ends if index is not None)
        if len(found) == 2 and found[0] != found[1]:
            return (found[0], found[1])
        return None
