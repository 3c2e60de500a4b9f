"""Literal text as HTML, plain or in the theme's colours."""

from collections.abc import Iterable
from html import escape
from itertools import zip_longest

from loop_desktop.markup.highlight import Span, highlight
from loop_desktop.markup.inline import visible
from loop_desktop.markup.terminal import Terminal
from loop_desktop.timeline.rows import CodeRow

_SIGNS = {"+": " added", "-": " removed"}


def escaped(text: str) -> str:
    return escape(visible(text.replace("\r\n", "\n")), quote=False)


def paragraph(style: str, text: str) -> str:
    return f'<p class="{style}" dir="auto">{escaped(text)}</p>' if text else ""


def code_html(row: CodeRow) -> str:
    block = row.block
    lines = block.text.split("\n")
    spans = list(highlight(row.code(), row.lexer()))[: len(lines)]
    coloured = [_coloured(line.removesuffix("\r"), own or ()) for line, own in zip_longest(lines, spans)]
    if block.language != "diff":
        return f'<pre title="{escape(block.language)}"><code>' + "\n".join(coloured) + "</code></pre>"
    pairs = zip(lines, coloured, strict=True)
    tinted = (f'<span class="line{_SIGNS.get(line[:1], "")}">{html}\n</span>' for line, html in pairs)
    return f'<pre class="diff"><code>{"".join(tinted)}</code></pre>'


def output_html(content: Terminal) -> str:
    text = content.whole()
    return f'<pre class="panel">\n{_coloured(text, content.spans(0, len(text)))}</pre>'


def _coloured(text: str, spans: Iterable[Span]) -> str:
    pieces = []
    done = 0
    for start, end, colour in spans:
        pieces += [escaped(text[done:start]), f'<span class="c-{colour}">{escaped(text[start:end])}</span>']
        done = end
    return "".join(pieces) + escaped(text[done:])
