"""The formats that need no Qt."""

from collections.abc import Callable

from loop_desktop.export.as_json import as_json
from loop_desktop.export.as_markdown import as_markdown
from loop_desktop.timeline.text import text_between
from loop_desktop.timeline.timeline import Timeline


def as_text(timeline: Timeline) -> str:
    texts = list(text_between(timeline))
    return "".join([*texts, "\n"]) if any(texts) else ""


def as_html(timeline: Timeline) -> str:
    from loop_desktop.export.html import page

    return page.as_html(timeline)


TEXT_FORMATS: dict[str, Callable[[Timeline], str]] = {
    "txt": as_text,
    "md": as_markdown,
    "json": as_json,
    "html": as_html,
}
