"""Bytes to text, to lines and to JSON."""

import io
import json
from typing import Any

import msgspec

from loop_desktop.host.patterns import lazy_pattern

LONGEST_LINE_MIB = 256
"""How much of one line is waited for, from a file or an agent."""

_SURROGATE = lazy_pattern("[\ud800-\udfff]")


def encoding_of(start: bytes, *, surely_text: bool = False) -> str:
    """Return which form of Unicode a text that begins with these bytes is in.

    Without a byte order mark, zero bytes tell of a wide encoding only in what cannot be a binary file.
    """
    encoding = json.detect_encoding(start)
    is_unmarked = encoding.endswith(("-le", "-be"))
    return "utf-8" if is_unmarked and not surely_text else encoding


def mended(text: str) -> str:
    """Replace lone surrogates, which no encoding can write."""
    return _SURROGATE.sub("\ufffd", text)


def parse_json(line: bytes, *, keep_surrogates: bool = False) -> Any:
    """Return a line's JSON value, or None. Invalid UTF-8 becomes U+FFFD, and so do lone surrogates unless kept."""
    try:
        return msgspec.json.decode(line)
    except (ValueError, RecursionError):
        pass
    # msgspec refuses what real agents write.
    try:
        text = line.decode("utf-8", "replace").strip("\ufeff\0")
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        if keep_surrogates:
            return value
        return json.loads(mended(json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None


class LineSplitter:
    """Cuts bytes that come in pieces into lines. Only a line feed ends one: U+2028 is text."""

    def __init__(self) -> None:
        self._tail: list[bytes] = []
        self.tail_length = 0

    @property
    def tail(self) -> bytes:
        """What follows the last line feed."""
        return b"".join(self._tail)

    def drop_tail(self) -> None:
        self._tail.clear()
        self.tail_length = 0

    def feed(self, piece: bytes) -> list[bytes]:
        """Return the lines that this piece completes, without their line feeds."""
        # This is three times as quick as `split`, which looks at one byte at a time.
        lines = [line[:-1] for line in io.BytesIO(piece)]
        rest = piece[piece.rfind(b"\n") + 1 :]
        if rest:
            lines.pop()
        if lines:
            lines[0] = b"".join([*self._tail, lines[0]])
            self.drop_tail()
        self._tail.append(rest)
        self.tail_length += len(rest)
        return lines
