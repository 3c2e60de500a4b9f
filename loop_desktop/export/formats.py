"""The formats that need no Qt, each as pieces of UTF-8."""

from collections.abc import Callable, Iterator

from loop_desktop.export.as_json import json_pieces
from loop_desktop.export.as_markdown import as_markdown
from loop_desktop.export.as_text import text_pieces
from loop_desktop.export.controls import with_c1_escaped, without_controls
from loop_desktop.export.long_output import utf8
from loop_desktop.timeline.timeline import Timeline


def encoded(name: str, timeline: Timeline) -> bytes:
    """Return an export that is safe to print on a terminal."""
    made_safe = without_controls
    if name == "json":
        made_safe = with_c1_escaped
    return made_safe(b"".join(TEXT_FORMATS[name](timeline)))


def _markdown_pieces(timeline: Timeline) -> Iterator[bytes]:
    yield utf8(as_markdown(timeline))


def _html_pieces(timeline: Timeline) -> Iterator[bytes]:
    from loop_desktop.export.html import page

    yield utf8(page.as_html(timeline))


TEXT_FORMATS: dict[str, Callable[[Timeline], Iterator[bytes]]] = {
    "txt": text_pieces,
    "md": _markdown_pieces,
    "json": json_pieces,
    "html": _html_pieces,
}
