"""Rows as one HTML page that needs nothing else, and runs and fetches nothing."""

import re
from html import escape

from loop_desktop.conversation.stored import loaded
from loop_desktop.export.spans import with_speakers
from loop_desktop.markup.blocks import BULLETS, QUOTE, Block, Code, Place, Prose, References, Rule, Table
from loop_desktop.markup.inline import inline, is_web_address, visible
from loop_desktop.timeline import rows
from loop_desktop.timeline.timeline import Timeline

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_STYLE = """
:root { color-scheme: light dark; --page: #fff; --text: #1c1c1e; --muted: #66666c; --card: #f4f4f5; --line: #dedee2;
  --link: #1a5fd0; --error: #b3261e }
@media (prefers-color-scheme: dark) { :root { --page: #1a1a1c; --text: #ececee; --muted: #a2a2a9; --card: #27272a;
  --line: #3c3c41; --link: #86b3ff; --error: #ff9a92 } }
body { max-width: 860px; margin: 0 auto; padding: 24px; background: var(--page); color: var(--text);
  font: 15px/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
header { margin-bottom: 24px; font-size: 22px; font-weight: 600 }
a[href] { color: var(--link) }
code, pre { font: 13px/1.5 ui-monospace, monospace; font-variant-ligatures: none; background: var(--card) }
var { font-style: normal }
code { padding: 1px 4px; border-radius: 4px }
pre { padding: 12px 14px; border-radius: 10px; overflow-x: auto }
pre code { padding: 0 }
blockquote { margin: 12px 0; padding-left: 14px; border-left: 3px solid var(--line) }
ul, ol { padding-left: 2.2em; list-style: none }
li > p { margin: 4px 0 }
.marker { float: left; width: 4em; margin-left: -4.5em; text-align: right; white-space: nowrap }
table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal }
th, td { padding: 5px 12px; border: 1px solid var(--line) }
hr { border: 0; border-top: 1px solid var(--line) }
img { max-width: 100%; border-radius: 10px }
.speaker { margin-top: 28px; color: var(--muted); font-size: 13px; font-weight: 600 }
.prompt { padding: 10px 16px; border-radius: 16px; background: var(--card); white-space: pre-wrap }
.error { color: var(--error); white-space: pre-wrap }
.note { margin: 8px 0; color: var(--muted); white-space: pre-wrap }
.panel { white-space: pre-wrap }
"""
_CLASSES: dict[type[rows.Row], str] = {rows.PromptRow: "prompt", rows.ErrorRow: "error"}
_PICTURES = {"iVBOR": "png", "/9j/": "jpeg", "R0lGO": "gif", "UklGR": "webp"}
"""How each format's signature begins in base64."""
_LINK = re.compile(r'<a href="link:(\d+)"[^>]*>')


def as_html(timeline: Timeline) -> str:
    title = _text(timeline.conversation.title)
    nesting = _Nesting()
    body = []
    for speaker, (row, _, _) in with_speakers(timeline):
        heading = f'<div class="speaker">{_text(speaker)}</div>' if speaker else ""
        closing = nesting.enter(Place()) if speaker or not isinstance(row, rows.BlockRow) else ""
        opening = nesting.enter(row.block.place) if isinstance(row, rows.BlockRow) else ""
        body.append(closing + heading + opening + _row(row))
    return "\n".join(
        [
            '<!doctype html>\n<html><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{_STYLE}</style></head>",
            f'<body><header dir="auto">{title}</header><main>',
            *filter(None, body),
            nesting.enter(Place()) + "</main></body></html>\n",
        ]
    )


class _Nesting:
    """Turns the flat blocks' places back into lists and quotes."""

    def __init__(self) -> None:
        self._closers: list[str] = []

    def enter(self, place: Place) -> str:
        markers = dict(place.markers)
        html = []
        kept = min([place.continued, len(self._closers), *(index + 1 for index in markers)])
        while len(self._closers) > kept:
            html.append(self._closers.pop())
        for index, container in enumerate(place.containers):
            if index >= kept:
                if container == QUOTE:
                    tag = "blockquote"
                else:
                    tag = "ul" if container == BULLETS else "ol"
                html.append(f"<{tag}>" if container == QUOTE else f"<{tag}><li>")
                self._closers.append(f"</{tag}>" if container == QUOTE else f"</li></{tag}>")
            elif index in markers:
                html.append("</li><li>")
            if index in markers:
                html.append(f'<span class="marker">{_text(markers[index])}</span>')
        return "".join(html)


def _row(row: rows.Row) -> str:
    if isinstance(row, rows.BlockRow) and (html := _block(row.block)):
        return html
    if isinstance(row, rows.PanelsRow):
        panels = (
            f'<p class="note">{_text(name)}</p><pre class="panel">\n{_text(text)}</pre>' for name, text in row.panels()
        )
        return "".join(panels)
    if isinstance(row, rows.GalleryRow):
        return "".join(_picture(picture, named=bool(row.text())) for picture in row.pictures)
    text = row.text()
    if not text:
        return ""
    return f'<p class="{_CLASSES.get(type(row), "note")}" dir="auto">{_text(text)}</p>'


def _block(block: Block) -> str:
    if isinstance(block, Prose):
        tag = f"h{block.level}" if block.level else "p"
        return f'<{tag} dir="auto">{_inline(block.source, block.references)}</{tag}>'
    if isinstance(block, Code):
        return f'<pre title="{escape(block.language)}"><code>{_text(block.text)}</code></pre>'
    if isinstance(block, Table):
        lines = []
        for number, cells in enumerate(block.rows):
            tag = "td" if number else "th"
            contents = (_inline(cell, block.references) for cell in cells)
            aligned = zip(block.aligns, contents, strict=True)
            lines.append("".join(f'<{tag} style="text-align: {align}">{html}</{tag}>' for align, html in aligned))
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
    return "<hr>" if isinstance(block, Rule) else ""


def _inline(source: str, references: References) -> str:
    shown = inline(source, references)

    def link(found: re.Match[str]) -> str:
        target = shown.links[int(found[1])].target
        if is_web_address(target):
            return f'<a href="{escape(target)}" rel="noreferrer">'
        return "<a>"

    return _LINK.sub(link, shown.html)


def _picture(picture: rows.Picture, *, named: bool) -> str:
    """Only pictures that are part of the chat itself go into the page."""
    data = loaded(picture.data) or ("" if picture.address() else picture.target.partition(",")[2])
    kind = next((kind for start, kind in _PICTURES.items() if data.startswith(start)), None)
    if not kind or not re.fullmatch(r"[A-Za-z0-9+/=\s]+", data):
        if not named:
            return ""
        return f'<p class="note" dir="auto">{_text(picture.label())}</p>'
    return f'<p><img src="data:image/{kind};base64,{data}" alt="{escape(picture.name)}"></p>'


def _text(text: str) -> str:
    return escape(visible(text.replace("\r\n", "\n")), quote=False)
