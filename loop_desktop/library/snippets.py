"""The line of text that shows a match, as a reader would see it."""

import re

_BEFORE = 50
_AFTER = 110
_LONGEST_WORD = 16
_MARGIN = 120
"""Marks come in pairs, so more is cleaned than is shown."""
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)[^`\n]*$", re.M)
_LINE_MARKS = re.compile(r"^[ \t]*(?:[-*_=|: \t]{3,}$|(?:>[ \t]*|#{1,6}[ \t]+|[-+*][ \t]+(?:\[[ xX]\][ \t]+)?)+)", re.M)
_TABLE_ROW = re.compile(r"^[ \t]*\|(.*)\|[ \t]*$", re.M)
_SPAN = re.compile(
    r"(`+)(.+?)\1|!?\[([^\[\]\n]*)\]\([^()\s]*\)|(?<![\w*])(\*{1,3}|_{1,3}|~~)(?=\S)(.+?)(?<=\S)\4(?!\w)"
)
_MATCH = "\0"


def snippet(text: str, offset: int, terms: re.Pattern[str], *, is_markdown: bool) -> str:
    found = terms.match(text, offset)
    length = len(found[0]) if found else 0
    start = max(0, offset - _BEFORE - _MARGIN)
    end = offset + length + _AFTER + _MARGIN
    before = text[start:offset].replace(_MATCH, " ")
    after = text[offset + length : end]
    if is_markdown:
        # The match is held apart, so that it stays as it was typed.
        fenced = (text.count("```", 0, start) + text.count("~~~", 0, start)) % 2
        plain_before, held, plain_after = _without_marks(before + _MATCH + after, fenced).partition(_MATCH)
        if held:
            before = plain_before
            after = plain_after
    lead = "…" if start or len(before) > _BEFORE else ""
    trail = "…" if end < len(text) or len(after) > _AFTER else ""
    shown_before = _cut(before[::-1], _BEFORE)[::-1]
    return lead + " ".join((shown_before + text[offset : offset + length] + _cut(after, _AFTER)).split()) + trail


def _cut(text: str, length: int) -> str:
    """Return at most this much, ending between words if there is a space near."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - _LONGEST_WORD, length + 1)
    return text[: length if space < 0 else space]


def _without_marks(source: str, fenced: int) -> str:
    pieces = _FENCE.split(source)
    for number in range(fenced, len(pieces), 2):
        lines = _LINE_MARKS.sub("", pieces[number])
        if "|" in lines:
            lines = _TABLE_ROW.sub(lambda row: row[1].replace("|", " "), lines)
        pieces[number] = _SPAN.sub(_inner, lines)
    return " ".join(pieces)


def _inner(span: re.Match[str]) -> str:
    return span[2] or _SPAN.sub(_inner, span[3] or span[5] or "")
