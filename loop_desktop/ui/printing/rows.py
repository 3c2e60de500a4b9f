"""Rows for output that cannot scroll or wait: PNG and PDF."""

from collections.abc import Iterator

from msgspec.structs import replace

from loop_desktop.markup.document import literal
from loop_desktop.markup.highlight import Span, highlight
from loop_desktop.timeline.rows import CodeRow, GalleryRow, Key, PanelsRow, Row
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.delegate import RowDelegate
from loop_desktop.ui.timeline.rows.layout import Frame

THUMBNAILS_ACROSS = 3


def paper_rows(timeline: Timeline) -> Iterator[Row]:
    """Yield every row, with each of a tool's panels as a card of full length."""
    for row in timeline.all_rows():
        if isinstance(row, PanelsRow):
            for title, text in row.panels():
                name = row.key.message, f"{title} {row.key.item}"
                yield from (
                    CodeRow(Key(*name, n), block, False) for n, block in enumerate(literal(text.rstrip(), title))
                )
        elif isinstance(row, GalleryRow):
            for start in range(0, len(row.pictures), THUMBNAILS_ACROSS):
                pictures = tuple(replace(p, on_request=False) for p in row.pictures[start : start + THUMBNAILS_ACROSS])
                yield replace(row, key=row.key._replace(item=f"{row.key.item} {start}"), pictures=pictures)
        else:
            yield row


def paper_delegate(timeline: Timeline, theme: Theme, width: int) -> RowDelegate:
    coloured: dict[Key, list[list[Span]]] = {}

    def colours(row: CodeRow) -> list[list[Span]] | None:
        if row.block.first:
            pieces = [piece for piece in timeline.group(row) if isinstance(piece, CodeRow)]
            lines = list(highlight("".join(piece.code() for piece in pieces), row.lexer()))
            coloured.clear()
            start = 0
            for piece in pieces:
                count = piece.block.text.count("\n")
                coloured[piece.key] = lines[start : start + count + piece.block.last]
                start = start + count
        return coloured.get(row.key)

    return RowDelegate(Frame(theme, width, timeline, colours, on_paper=True))
