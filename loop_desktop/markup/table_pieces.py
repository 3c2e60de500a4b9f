"""Cutting a table into pieces that are each quick to lay out, and joining them again."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from loop_desktop.markup.blocks import Cells, Table
from loop_desktop.markup.pieces import CHARACTERS, LINES, prose_pieces

LARGEST = 2 * CHARACTERS
_PART = CHARACTERS // 2
"""A column is narrow, so this much already fills a screen."""


class TablePiece(NamedTuple):
    rows: tuple[Cells, ...]
    starts_in: int | None = None
    ends_in: int | None = None


def table_pieces(rows: Iterable[Cells], *, has_header: bool) -> Iterator[TablePiece]:
    taken: list[Cells] = []
    starts_in = None
    size = 0
    most = LINES + has_header
    for row in rows:
        for (cells,), goes_on_in, ends_in in _parts_of(row):
            length = sum(map(len, cells))
            is_full = len(taken) == most or size + length > LARGEST
            # A header alone would say too little about the columns' widths.
            if is_full and len(taken) > most - LINES:
                yield TablePiece(tuple(taken), starts_in)
                taken = []
                size = 0
                most = LINES
            if not taken:
                starts_in = goes_on_in
            taken.append(cells)
            size += length
            if ends_in is not None:
                yield TablePiece(tuple(taken), starts_in, ends_in)
                taken = []
                size = 0
                most = LINES
    if taken:
        yield TablePiece(tuple(taken), starts_in)


def whole_rows(tables: Iterable[Table]) -> tuple[Cells, ...]:
    rows: list[Cells] = []
    for table in tables:
        own = list(table.rows)
        if rows and table.starts_in is not None:
            own[0] = tuple(map(str.__add__, rows.pop(), own[0]))
        rows += own
    return tuple(rows)


def _parts_of(row: Cells) -> Iterator[TablePiece]:
    if sum(map(len, row)) <= LARGEST:
        yield TablePiece((row,))
        return
    cells = [""] * len(row)
    starts_in = None
    size = 0
    for column, cell in enumerate(row):
        for piece in prose_pieces(cell, _PART):
            if size + len(piece) > _PART + _PART // 2:
                yield TablePiece((tuple(cells),), starts_in, column)
                cells = [""] * len(row)
                starts_in = column
                size = 0
            cells[column] += piece
            size += len(piece)
    yield TablePiece((tuple(cells),), starts_in)
