"""Rows as Markdown: the export, and Copy as Markdown."""

import re
from html import unescape
from itertools import accumulate

from loop_desktop.export.spans import RowSpan, byline, spans, with_speakers
from loop_desktop.markup import tables
from loop_desktop.markup.blocks import BULLETS, CHECKED, QUOTE, UNCHECKED, Code, Prose, Table
from loop_desktop.markup.inline import Inline, inline
from loop_desktop.markup.quoting import SYNTAX, code_span, escaped, fenced
from loop_desktop.timeline.rows import BatchRow, BlockRow, PanelsRow, Piece, ToolRow
from loop_desktop.timeline.summaries import Summary
from loop_desktop.timeline.text import Position
from loop_desktop.timeline.timeline import Timeline

_MARKS = {"b": "**", "i": "*", "s": "~~"}
_RULERS = {"left": "---", "center": ":-:", "right": "--:"}


def as_markdown(timeline: Timeline) -> str:
    writer = _Writer()
    if title := timeline.conversation.title:
        writer.add("# " + escaped(title))
    writer.add(escaped(byline(timeline.conversation)))
    for speaker, span in with_speakers(timeline):
        if speaker:
            writer.add("## " + escaped(speaker))
        writer.write(span)
    return writer.text() + "\n"


def markdown_between(timeline: Timeline, start: Position | None = None, end: Position | None = None) -> str:
    """Return what lies between two positions. None is the chat's very beginning or end."""
    writer = _Writer()
    for span in spans(timeline, start, end):
        writer.write(span)
    return writer.text()


class _Writer:
    def __init__(self) -> None:
        self._chunks: list[str] = []
        self._indents: list[str] = []
        """What continues each list item and quote that is open in the output."""
        self._definitions: dict[str, str] = {}

    def text(self) -> str:
        self._define()
        return "".join(self._chunks)

    def add(self, text: str, join: str = "\n\n") -> None:
        self._define()
        self._indents = []
        self._append(text, join)

    def _append(self, text: str, join: str) -> None:
        if text:
            self._chunks.append(join + text if self._chunks else text)

    def _define(self) -> None:
        self._append("\n".join(f"[{label}]: <{target}>" for label, target in self._definitions.items()), "\n\n")
        self._definitions = {}

    def write(self, span: RowSpan) -> None:
        row = span.row
        if isinstance(row, BlockRow):
            self._write_block(row, span)
        elif isinstance(row, PanelsRow) and (span.start, span.end) == (0, None):
            for title, content in row.panels():
                self.add(f"{escaped(title)}\n\n{fenced(content)}")
        elif isinstance(row, BatchRow) and (span.start, span.end) == (0, None):
            self.add(_summary(row.summary()))
        elif text := row.text()[span.start : span.end]:
            if isinstance(row, Piece | PanelsRow):
                # It is not Markdown. A fence keeps it exact where it could be mistaken for some.
                self.add(fenced(text) if "\n" in text or text[0].isspace() or SYNTAX.search(text) else text)
            else:
                self.add("- " * isinstance(row, ToolRow) + escaped(" ".join(text.split())))

    def _write_block(self, row: BlockRow, span: RowSpan) -> None:
        block = row.block
        skipped = len(row.prefix())
        start = max(0, span.start - skipped)
        if span.end is None or span.end >= len(row.text()):
            end = None
        else:
            end = max(0, span.end - skipped)
        if end is not None and end <= start:
            return
        if isinstance(block, Code):
            if block.text[start:end] or not start:
                body = fenced(block.text[start:end], block.language)
            else:
                body = ""
        elif isinstance(block, Table):
            body = _table(block, start, end)
        elif isinstance(block, Prose):
            whole = (start, end) == (0, None)
            if whole and block.place.is_alert_title:
                body = f"[!{block.place.alert.upper()}]"
            elif whole:
                body = block.source.strip()
            else:
                body = _part_of(inline(block.source, block.references), start, end)
            if block.level and body:
                body = "#" * block.level + " " + " ".join(body.split("\n"))
        else:
            body = row.text()[span.start : span.end] or "***"
        if body or block.place.markers:
            self._place(row, body)
            self._definitions |= block.references

    def _place(self, row: BlockRow, body: str) -> None:
        place = row.block.place
        markers = dict(row.block.place.markers)
        kept = self._indents[: min([place.continued, *markers])]
        leads = kept.copy()
        if markers and self._indents and place.join == "\n":
            join = "\n"
        else:
            join = f"\n{''.join(kept).rstrip()}\n"
        self._indents = kept
        for index, container in enumerate(place.containers[len(kept) :], len(kept)):
            marker = markers.get(index, "")
            box = ""
            if CHECKED in marker or UNCHECKED in marker:
                box = "[x] " if CHECKED in marker else "[ ] "
            number = re.match(r"\d+[.)]", marker) if container != BULLETS else None
            if container == QUOTE:
                lead = "> "
            elif not marker:
                lead = ""
            else:
                lead = f"{number[0]} " if number else "- "
            leads.append(lead + box)
            self._indents.append(lead if container == QUOTE else " " * len(lead))
        indent = "".join(self._indents)
        first, *rest = body.split("\n")
        lines = ["".join(leads) + first, *(indent + line if line else indent.rstrip() for line in rest)]
        self._append("\n".join(lines), join)


def _summary(summary: Summary) -> str:
    words = escaped(" ".join(summary.words.split()))
    return summary._replace(words=words, subject=code_span(summary.subject) if summary.subject else "").text()


def _table(table: Table, start: int, end: int | None) -> str:
    """Every row that the selection touches is given whole, under the header."""
    widths = [sum(len(inline(cell, table.references).text) + 1 for cell in cells) for cells in table.rows]
    rows = [
        cells
        for cells, width, stop in zip(table.rows, widths, accumulate(widths), strict=True)
        if stop - 1 > start and (end is None or stop - width < end)
    ]
    header = table.rows[0] if table.first or not table.sizers else table.sizers[0]
    lines = [header, tuple(_RULERS[align] for align in table.aligns), *(cells for cells in rows if cells is not header)]
    written = ("| " + " | ".join(map(tables.escaped, cells)) + " |" for cells in lines)
    return "\n".join(written) if rows else ""


def _part_of(shown: Inline, start: int, end: int | None) -> str:
    """Return a range of a paragraph's visible text, with the emphasis, code and links that cover it."""
    opened: list[tuple[str, list[str]]] = [("", [])]
    at = 0
    end = len(shown.text) if end is None else end
    for tag, words in re.findall(r"<([^>]*)>|([^<]+)", shown.html):
        if words or tag == "br":
            length = len(unescape(words)) or 1
            text = shown.text[max(at, start) : min(at + length, end)]
            opened[-1][1].append(text if opened[-1][0] in ("code", "var") else escaped(text))
            at += length
        elif tag.startswith("/"):
            opening, inside = opened.pop()
            opened[-1][1].append(_wrapped(opening, "".join(inside), shown))
        else:
            opened.append((tag, []))
    return "".join(opened[0][1]).strip()


def _wrapped(tag: str, text: str, shown: Inline) -> str:
    if not (core := text.strip()) or tag == "var":
        return text
    if tag == "code":
        marked = code_span(core)
    elif number := re.search(r"link:(\d+)", tag):
        link = shown.links[int(number[1])]
        marked = f"{'!' * link.is_image}[{core}]({link.target.replace('(', '%28').replace(')', '%29')})"
    else:
        marked = _MARKS[tag] + core + _MARKS[tag] if tag in _MARKS else f"<{tag}>{core}</{tag}>"
    return text.replace(core, marked, 1)
