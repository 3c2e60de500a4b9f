"""The text that a reader sees: the same for Copy and for export."""

from collections.abc import Iterator
from typing import NamedTuple

from loop_desktop.timeline.rows import Key
from loop_desktop.timeline.timeline import Timeline


class Position(NamedTuple):
    key: Key
    offset: int
    """Counts code points in the row's text."""


def text_between(timeline: Timeline, start: Position | None = None, end: Position | None = None) -> Iterator[str]:
    """Yield, in pieces, the text between two positions. None is the chat's very beginning or end."""
    inside = start is None
    wrote = False
    for row in timeline.all_rows(start.key.message if start else None):
        is_start = start and row.key == start.key
        is_end = end and row.key == end.key
        inside = inside or bool(is_start)
        if inside:
            text = row.text()[start.offset if start and is_start else 0 : end.offset if end and is_end else None]
            if wrote and (text or row.counts_when_blank):
                yield row.join()
            yield text
            wrote = wrote or bool(text)
        if is_end:
            return
