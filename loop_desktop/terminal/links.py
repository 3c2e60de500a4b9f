"""Finding web addresses and places in files, such as `src/app.py:12`, in what a terminal shows."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from loop_desktop.terminal.screen import Cell, ScreenLine

_LINK = re.compile(
    r"""
    (?P<address>https?://[^\s<>"'`│]+)
    | File\ "(?P<quoted>[^"<]+)",\ line\ (?P<quoted_line>\d{1,9})
    | (?<![\w./~@+-])(?P<path>[\w./~@+-]*\.[A-Za-z]\w*|[\w./~@+-]*/[\w.@+-]+|Makefile|Dockerfile)
      [:(](?P<line>\d{1,9})
    """,
    re.VERBOSE,
)


class ScreenLink(NamedTuple):
    target: str
    line: int
    """0 for a web address."""
    cells: list[Cell]

    @property
    def label(self) -> str:
        return f"{self.target}:{self.line}" if self.line else self.target


def links_in(lines: Mapping[int, ScreenLine]) -> Iterator[ScreenLink]:
    """Yield the links from top to bottom. One may go on over wrapped lines."""
    text = ""
    cells: list[Cell] = []
    for row, line in sorted(lines.items()):
        for column, letters in enumerate(line.cells()):
            text += letters
            cells += [(column, row)] * len(letters)
        if not line.wraps:
            text += "\n"
            cells.append((0, row))
    for match in _LINK.finditer(text):
        if match["address"]:
            address = _trimmed(match["address"])
            yield ScreenLink(address, 0, cells[match.start() : match.start() + len(address)])
        else:
            number = max(1, int(match["line"] or match["quoted_line"]))
            yield ScreenLink(match["path"] or match["quoted"], number, cells[match.start() : match.end()])


def _trimmed(address: str) -> str:
    """Leave out the punctuation of the sentence around an address."""
    address = address.rstrip(".,;:!?。，")
    for opening, closing in "()", "[]":
        if address.endswith(closing) and address.count(closing) > address.count(opening):
            return _trimmed(address[:-1])
    return address
