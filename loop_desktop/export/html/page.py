"""The page: its head, its title, and each row in turn."""

from collections.abc import Iterator
from contextlib import closing

from loop_desktop.conversation.messages import Message, Role
from loop_desktop.export.html.blocks import Nesting, block_html
from loop_desktop.export.html.calls import Folds, counts_html, panels_html
from loop_desktop.export.html.media import Media
from loop_desktop.export.html.text import escaped, paragraph
from loop_desktop.export.spans import byline, with_speakers
from loop_desktop.host.colours import COLOURS
from loop_desktop.host.folders import bundled
from loop_desktop.markup.blocks import Place
from loop_desktop.timeline import calls, rows
from loop_desktop.timeline.change_rows import CardFileRow
from loop_desktop.timeline.days import iso_minute, local_time
from loop_desktop.timeline.details import ChangedFileRow
from loop_desktop.timeline.labels import spending_label
from loop_desktop.timeline.timeline import Timeline

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_CLASSES: dict[type[rows.Row], str] = {rows.PromptRow: "prompt", rows.ErrorRow: "error", rows.DurationRow: "duration"}


def as_html(timeline: Timeline) -> str:
    conversation = timeline.conversation
    title = escaped(conversation.title)
    with closing(Media(conversation)) as media:
        body = list(filter(None, _body(timeline, media)))
    return "\n".join(
        [
            '<!doctype html>\n<html><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{_style()}</style></head>",
            f'<body><header><h1 dir="auto">{title}</h1>{paragraph("facts", byline(conversation))}</header><main>',
            *body,
            "</main></body></html>\n",
        ]
    )


def _style() -> str:
    # The colours with an opacity are written as Qt reads them, and no page needs them.
    opaque = {name: pair for name, pair in COLOURS.items() if len(pair[0]) == len("#rrggbb")}
    light = "; ".join(f"--{name}: {pair[0]}" for name, pair in opaque.items())
    dark = "; ".join(f"--{name}: {pair[1]}" for name, pair in opaque.items())
    inks = " ".join(f".c-{name} {{ color: var(--{name}) }}" for name in opaque)
    rules = (bundled("resources") / "export.css").read_text("utf-8")
    schemes = (
        f":root {{ color-scheme: light dark; {light} }}\n@media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}"
    )
    return f"\n{schemes}\n{inks}\n{rules}"


def _body(timeline: Timeline, media: Media) -> Iterator[str]:
    nesting = Nesting()
    folds = Folds()
    for speaker, (row, _, _) in with_speakers(timeline):
        if speaker or not isinstance(row, rows.BlockRow):
            yield nesting.enter(Place())
        yield folds.enter(row)
        if speaker and (message := timeline.conversation.message(row.key.message)):
            yield _speaker(speaker, message)
        if isinstance(row, rows.BlockRow):
            yield nesting.enter(row.block.place) + (block_html(row, media) or paragraph("note", row.text()))
        else:
            yield _row(row, folds, media)
    yield nesting.enter(Place()) + folds.close()


def _speaker(name: str, message: Message) -> str:
    if message.role is not Role.USER:
        return f'<div class="speaker"><b>{escaped(name)}</b></div>'
    time = f"{local_time(message.time):%H:%M}" if message.time else ""
    return f'<div class="speaker user"><b>{escaped(name)}</b> {time}</div>'


def _row(row: rows.Row, folds: Folds, media: Media) -> str:
    match row:
        case rows.BatchRow():
            return folds.batch(row)
        case rows.ToolRow():
            return folds.call(row)
        case rows.PanelsRow():
            return panels_html(row)
        case rows.GalleryRow():
            return "".join(media.picture(picture, named=bool(row.text())) for picture in row.pictures)
        case rows.DayRow():
            return paragraph("day", iso_minute(row.time).partition(" ")[0] * (not row.only_day))
        case rows.FooterRow():
            return paragraph("spent", spending_label(row.spent)) if row.spent else ""
        case ChangedFileRow():
            name = escaped(row.changes[0].path)
            return f'<p class="call"><code>{name}</code>{counts_html(*calls.counts(row.changes))}</p>'
        case CardFileRow():
            counts = counts_html(row.file.added, row.file.removed)
            return f'<p class="call"><code>{escaped(row.file.path)}</code>{counts} {escaped(row.remark())}</p>'
    return paragraph(_CLASSES.get(type(row), "note"), row.text())
