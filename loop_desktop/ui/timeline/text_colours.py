"""Colouring text that is already laid out."""

from PySide6.QtGui import QTextCharFormat, QTextLayout

from loop_desktop.markup.highlight import Span
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.timeline.text_box import TextBox


def colour_lines(box: TextBox, lines: list[list[Span]], theme: Theme) -> None:
    """Colour each line of a plain document with its own spans."""
    styles: dict[str, QTextCharFormat] = {}
    block = box.document.begin()
    for text, spans in zip(box.text.split("\n"), lines, strict=False):
        ranges = []
        for start, end, colour in spans:
            if colour not in styles:
                styles[colour] = QTextCharFormat()
                styles[colour].setForeground(theme[colour])
            span = QTextLayout.FormatRange()
            span.start = _units(text[:start])
            span.length = _units(text[start:end])
            span.format = styles[colour]
            ranges.append(span)
        block.layout().setFormats(ranges)
        block = block.next()
    box.document.markContentsDirty(0, box.document.characterCount())


def colour_text(box: TextBox, spans: list[Span], theme: Theme) -> None:
    """Colour a plain document with spans that count through all of its text, and lie within one line each."""
    if spans:
        lines: list[list[Span]] = [[] for _ in range(box.text.count("\n") + 1)]
        for start, end, colour in spans:
            line_start = box.text.rfind("\n", 0, start) + 1
            lines[box.text.count("\n", 0, start)].append((start - line_start, end - line_start, colour))
        colour_lines(box, lines, theme)


def _units(text: str) -> int:
    """Return a text's length as Qt counts it."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le")) // 2
