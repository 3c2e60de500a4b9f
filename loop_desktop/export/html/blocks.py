"""Markdown's blocks as HTML."""

import re
from html import escape

from loop_desktop.export.html.media import Media
from loop_desktop.export.html.text import code_html, escaped
from loop_desktop.markup.blocks import BULLETS, QUOTE, Place, Prose, References, Rule, Table
from loop_desktop.markup.inline import inline, is_web_address
from loop_desktop.timeline import rows

_LINK = re.compile(r'<a href="link:(\d+)"[^>]*>')
_FORMULA = re.compile(r"<var>.*?</var>", re.S)


class Nesting:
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
                is_alert = place.alert and index == place.containers.find(QUOTE)
                quote = f'<blockquote class="alert alert-{place.alert}">' if is_alert else "<blockquote>"
                html.append(quote if container == QUOTE else f"<{tag}><li>")
                self._closers.append(f"</{tag}>" if container == QUOTE else f"</li></{tag}>")
            elif index in markers:
                html.append("</li><li>")
            if index in markers:
                html.append(f'<span class="marker">{escaped(markers[index])}</span>')
        return "".join(html)


def block_html(row: rows.BlockRow, media: Media) -> str:
    block = row.block
    if isinstance(row, rows.DiagramRow) and (image := media.figure("diagram", row.block.text)):
        return f"<figure>{image}</figure>"
    if isinstance(row, rows.FormulaRow) and (image := media.figure("display", row.tex)):
        return f"<figure>{image}</figure>"
    if isinstance(row, rows.CodeRow):
        return code_html(row)
    if isinstance(block, Prose):
        tag = f"h{block.level}" if block.level else "p"
        return f'<{tag} dir="auto">{_inline(block.source, block.references, media)}</{tag}>'
    if isinstance(block, Table):
        return _table(block, media)
    return "<hr>" if isinstance(block, Rule) else ""


def _table(table: Table, media: Media) -> str:
    lines = []
    for number, cells in enumerate(table.rows):
        tag = "td" if number else "th"
        contents = (_inline(cell, table.references, media) for cell in cells)
        aligned = zip(table.aligns, contents, strict=True)
        lines.append("".join(f'<{tag} style="text-align: {align}">{html}</{tag}>' for align, html in aligned))
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _inline(source: str, references: References, media: Media) -> str:
    shown = inline(source, references)
    formulas = (formula for _, formula in shown.formulas)

    def link(found: re.Match[str]) -> str:
        target = shown.links[int(found[1])].target
        if is_web_address(target):
            return f'<a href="{escape(target)}" rel="noreferrer">'
        return "<a>"

    def drawn(found: re.Match[str]) -> str:
        formula = next(formulas, None)
        image = formula and media.figure("display" if formula.display else "inline", formula.tex)
        return image or found[0]

    return _FORMULA.sub(drawn, _LINK.sub(link, shown.html))
