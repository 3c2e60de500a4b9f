"""Messages between our own processes: each is four bytes of length, then MessagePack.

MessagePack cannot hold half of a surrogate pair, which agents send and file names have. Such a message is JSON.
"""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Protocol

import msgspec

_LENGTH_BYTES = 4


class BadFrame(ConnectionError):
    """The other end has sent something that is no message, or is too large."""


class Reader(Protocol):
    async def readexactly(self, count: int, /) -> bytes: ...


def frame_of(message: object) -> bytes:
    try:
        body = msgspec.msgpack.encode(message, enc_hook=_plain)
    except (UnicodeEncodeError, OverflowError):
        body = json.dumps(msgspec.to_builtins(message, enc_hook=_plain)).encode()
    return len(body).to_bytes(_LENGTH_BYTES) + body


async def read_frame(reader: Reader, kind: Any, largest: int) -> Any:
    """Return the next message as a `kind`, or raise `ConnectionError`."""
    try:
        length = int.from_bytes(await reader.readexactly(_LENGTH_BYTES))
        body = await reader.readexactly(length) if length <= largest else None
    except (EOFError, OSError) as error:
        raise ConnectionError from error
    if body is None:
        raise BadFrame
    return _message_in(body, kind)


def frames_in(stream: BinaryIO, kind: Any) -> Iterator[Any]:
    """Yield each message as a `kind`, waiting for it, until the stream ends."""
    while length := stream.read(_LENGTH_BYTES):
        yield _message_in(stream.read(int.from_bytes(length)), kind)


def copied(message: object, kind: Any) -> Any:
    """Return a message as another process would get it."""
    return message_in_frame(frame_of(message), kind)


def message_in_frame(frame: bytes, kind: Any) -> Any:
    return _message_in(frame[_LENGTH_BYTES:], kind)


def typed(value: object, kind: Any) -> Any:
    """Return a part of a message as a `kind`, where the message itself could not say what it is."""
    try:
        with _collector_paused():
            return msgspec.convert(value, kind, dec_hook=_built)
    except (ValueError, RecursionError) as error:
        raise BadFrame from error


def _message_in(body: bytes, kind: Any) -> Any:
    try:
        with _collector_paused():
            if body.startswith(b"{"):
                return typed(json.loads(body), kind)
            return typed(msgspec.msgpack.decode(body), kind)
    except (ValueError, TypeError, RecursionError) as error:
        raise BadFrame from error


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A large message is many objects and no garbage, yet it would set off a collection of everything."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _plain(value: Any) -> object:
    if isinstance(value, Path):
        # The other end may be on another system, and every system takes these slashes.
        return value.as_posix()
    # A picture that was left on disk.
    return value.whole()


def _built(kind: type, value: object) -> object:
    if kind is Path and isinstance(value, str):
        return Path(value)
    raise TypeError(kind)
