"""Cutting long text into pieces. A cut depends only on the text before it, so growing text keeps its cuts."""

import re
from collections.abc import Iterator

LINES = 25
CHARACTERS = 4096
LONGEST_ADDRESS = 16_384
"""A web address that is cut leads somewhere else, so up to this length a piece grows to hold it."""

_WHOLE_LINES = re.compile(rf"(?:[^\n]*\n){{1,{LINES}}}")
_REST_OF_WORD = re.compile(rf"\S{{0,{LONGEST_ADDRESS - CHARACTERS}}}+(?:\s|\Z)")
_BREAKS = "\n", ". ", "。", " ", "，"
_TRIES = 12


def line_pieces(text: str) -> Iterator[str]:
    """Yield pieces of a few lines that join to `text`. Only a very long line is cut inside."""
    start = 0
    while len(text) - start > CHARACTERS or text.count("\n", start) >= LINES:
        limit = start + CHARACTERS
        lines = _WHOLE_LINES.match(text, start, limit)
        end = lines.end() if lines else text.rfind(" ", limit - 200, limit) + 1 or limit
        yield text[start:end]
        start = end
    yield text[start:]


def prose_pieces(source: str, size: int = CHARACTERS) -> Iterator[str]:
    """Yield pieces that join to a paragraph's source, cut outside code, emphasis and links where possible."""
    start = 0
    while len(source) - start > size:
        piece = _first_piece(source[start : start + size])
        if _ends_in_address(piece) and (rest := _REST_OF_WORD.match(source, start + len(piece))):
            if rest.end() == len(source):
                break
            piece += rest[0]
        yield piece
        start += len(piece)
    yield source[start:]


def _ends_in_address(piece: str) -> bool:
    return not piece[-1].isspace() and piece[-1].isascii() and "://" in piece.rsplit(maxsplit=1)[-1]


def _first_piece(window: str) -> str:
    fallback = ""
    for mark in _BREAKS:
        end = len(window)
        for _ in range(_TRIES):
            end = window.rfind(mark, len(window) // 2, end)
            if end < 0:
                break
            piece = window[: end + len(mark)]
            if _is_balanced(piece):
                return piece
            fallback = fallback or piece
    return fallback or window


def _is_balanced(source: str) -> bool:
    if source.count("`") % 2:
        return False
    # Taking the pairs away leaves the number of stars as odd or even as it was.
    marks = source.count("**"), source.count("*"), source.count("~~") if "~" in source else 0
    math = source.count("$"), source.count("\\(") + source.count("\\)") if "\\" in source else 0
    return not any(count % 2 for count in (*marks, *math)) and source.rfind("[") <= source.rfind("]")
