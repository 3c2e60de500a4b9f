"""A call's output as it grows, at a cost that follows the growth and not the size.

Its start is ordinary text. What follows is kept in pieces of whole lines, of which only the last is ever copied. They
are UTF-8, since one emoji makes a Python string take four bytes for every character. The cuts depend on the text
alone, not on how it arrived.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from loop_desktop.conversation.messages import ToolResult

START = 320 * 1024
PIECE = 32 * 1024
_LONGEST_ESCAPE = 64


def grown(result: ToolResult, more: str) -> ToolResult:
    text = result.text
    if not result.rest and len(text) <= START:
        text += more
        if len(text) <= START:
            return replace(result, text=text)
        end = text.rfind("\n", START - PIECE, START) + 1 or START
        more = text[end:]
        text = text[:end]
    data = b"".join([*result.rest[-1:], more.encode(errors="surrogatepass")])
    return replace(result, text=text, rest=result.rest[:-1] + tuple(_pieces(data)))


def growth(old: ToolResult, new: ToolResult) -> str | None:
    """Return what has been added to the output, or None if it has changed in another way."""
    if not old.rest:
        text = whole_text(new)
        return text[len(old.text) :] if text.startswith(old.text) else None
    closed = len(old.rest) - 1
    if new.text != old.text or new.rest[:closed] != old.rest[:closed]:
        return None
    data = b"".join(new.rest[closed:])
    return decoded(data[len(old.rest[-1]) :]) if data.startswith(old.rest[-1]) else None


def whole_text(result: ToolResult) -> str:
    if not result.rest:
        return result.text
    return "".join([result.text, *map(decoded, result.rest)])


def end_of(result: ToolResult, length: int) -> str:
    """Return the last characters of the output."""
    texts = []
    size = 0
    for piece in reversed(result.rest):
        texts.append(decoded(piece))
        size += len(texts[-1])
        if size >= length:
            break
    return "".join([result.text[-length:], *reversed(texts)])[-length:]


def decoded(piece: bytes) -> str:
    return piece.decode(errors="surrogatepass")


def _pieces(data: bytes) -> Iterator[bytes]:
    start = 0
    while len(data) - start > PIECE:
        limit = start + PIECE
        end = data.rfind(b"\n", start, limit) + 1 or data.rfind(b"\x1b", limit - _LONGEST_ESCAPE, limit)
        if end <= start:
            end = limit
            while data[end] & 0xC0 == 0x80:
                end -= 1
        yield data[start:end]
        start = end
    yield data[start:]
