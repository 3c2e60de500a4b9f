"""Syntax colours for the lines of diffs, worked out in short slices after the plain text is on screen."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject

from loop_desktop.markup.highlight import Span, highlight
from loop_desktop.markup.patches import FilePatch
from loop_desktop.ui.base.slices import Slices
from loop_desktop.ui.changes.rows import DiffLine

SLICE_SECONDS = 0.003
BLOCK = 1500
"""A long file is lexed from the start of each block of this many lines, so that a jump need not wait for the rest."""
_SHOWN_AFTER = 60
_DELAY_MS = 16
"""A lexer's first use compiles it, which must not add to the frame that shows the text."""

Block = tuple[int, bool]
"""Its number, and whether it is the old file's side."""


class DiffColours(QObject):
    def __init__(self, parent: QObject, ready: Callable[[], None]) -> None:
        super().__init__(parent)
        self.slices = Slices(self, SLICE_SECONDS)
        self._ready = ready
        self._lexed: WeakKeyDictionary[FilePatch, dict[Block, dict[int, list[Span]]]] = WeakKeyDictionary()

    def of(self, line: DiffLine) -> list[Span] | None:
        """Return the line's colours if they are known, and see to them if not."""
        blocks = self._lexed.setdefault(line.patch, {})
        block = (line.place // BLOCK, line.sign == "-")
        if block not in blocks:
            blocks[block] = {}
            name = PurePosixPath(line.key.message.partition(":")[2]).name
            self.slices.add((line.patch, block), self._lex(line.patch, block, name.rpartition(".")[2]), _DELAY_MS)
        return blocks[block].get(line.place)

    def _lex(self, patch: FilePatch, block: Block, language: str) -> Iterator[None]:
        number, is_old = block
        found = self._lexed[patch][block]
        other_side = "+" if is_old else "-"
        places = [n for n in range(number * BLOCK, (number + 1) * BLOCK) if patch.signs[n : n + 1] not in other_side]
        code = "\n".join(patch.lines[place][1:] for place in places)
        # A lexer that fails leaves the rest plain.
        with suppress(Exception):
            for place, spans in zip(places, highlight(code, language), strict=False):
                found[place] = spans
                if len(found) % _SHOWN_AFTER == 0:
                    self._ready()
                yield
        self._ready()
