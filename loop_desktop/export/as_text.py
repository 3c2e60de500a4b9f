"""The text export: what Select All and Copy give."""

from collections.abc import Iterator

from msgspec.structs import replace

from loop_desktop.export.long_output import shown_piece, utf8
from loop_desktop.timeline import calls
from loop_desktop.timeline.rows import PanelsRow, Row
from loop_desktop.timeline.timeline import Timeline


def text_pieces(timeline: Timeline) -> Iterator[bytes]:
    wrote = False
    for row in timeline.all_rows():
        text, rest = _start_and_rest(row)
        if wrote and (text or row.counts_when_blank):
            yield utf8(row.join())
        yield utf8(text)
        yield from rest
        wrote = wrote or bool(text)
    if wrote:
        yield b"\n"


def _start_and_rest(row: Row) -> tuple[str, Iterator[bytes]]:
    if not isinstance(row, PanelsRow) or not row.call.result or row.view != calls.TEXT or row.shows == "parameters":
        return row.text(), iter(())
    result = row.call.result
    start = replace(row, call=replace(row.call, result=replace(result, rest=())))
    literal = calls.is_literal(row.call, row.view)
    return start.text(), (shown_piece(piece, literal=literal) for piece in result.rest)
