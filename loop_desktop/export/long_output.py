"""Long output as UTF-8, piece by piece. Joining it into one string first would take longer than reading its chat."""

import json
import re
from collections.abc import Iterator

import msgspec

from loop_desktop.conversation.messages import ToolResult
from loop_desktop.conversation.output import decoded
from loop_desktop.markup.terminal import Terminal

_COLOUR = re.compile(rb"\x1b\[[0-9;:]*+m")
_NOT_PLAIN = b"\x1b\r\x07\x08\x0e\x0f"
_SURROGATE_LEAD = b"\xed"


def utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def shown_piece(piece: bytes, *, literal: bool) -> bytes:
    """Return a piece of `ToolResult.rest` as its panel shows it."""
    plain = piece if literal else b"".join(_COLOUR.split(piece))
    if _SURROGATE_LEAD in plain or any(mark in plain for mark in _NOT_PLAIN):
        return utf8(Terminal("", (piece,), literal=literal).whole())
    return plain


def json_string(result: ToolResult) -> Iterator[bytes]:
    yield utf8(json.dumps(result.text, ensure_ascii=False))[:-1]
    for piece in result.rest:
        text = utf8(decoded(piece)).decode() if _SURROGATE_LEAD in piece else piece.decode()
        yield msgspec.json.encode(text)[1:-1]
    yield b'"'
