"""Messages over a link that may be slow. A large request or response goes in pieces, so that others can pass it.

Only as many pieces are on their way as the link carries in a round trip. More would queue where nothing can pass them.
"""

import asyncio
import time
from collections import deque
from typing import Any

from msgspec import Struct

from loop_desktop.core.messages import LARGEST_CALL, Call, Response
from loop_desktop.host.frames import BadFrame, frame_of, message_in_frame, read_frame

BULKY = 64 << 10
PIECE = 32 << 10
_FEWEST_PIECES = 2
_FIRST_PIECES = 4
_MOST_PIECES = 64
_TOLERATED_SHARE = 1.25
_TOLERATED_SECONDS = 0.01
"""A piece has been in a queue if its receipt takes longer than the quickest one by that share and this time."""


class Piece(Struct, tag="piece"):
    data: bytes
    is_last: bool


class PieceTaken(Struct, tag="taken"):
    pass


class Heartbeat(Struct, tag="heartbeat"):
    is_reply: bool = False


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, incoming: Any) -> None:
        self.heard_at = time.monotonic()
        """When the last byte came."""
        self._reader = reader
        self._writer = writer
        self._incoming = incoming
        self._any_frame = incoming | Piece | PieceTaken | Heartbeat
        self._waiting: deque[memoryview] = deque()
        self._sent_at: deque[float] = deque()
        self._window = float(_FIRST_PIECES)
        self._quickest = float("inf")
        self._arriving = bytearray()

    def send(self, message: object) -> None:
        """Updates keep their order. A response may come late, and so still follows its effects."""
        self.send_frame(frame_of(message), may_be_passed=isinstance(message, Call | Response))

    def send_frame(self, frame: bytes, *, may_be_passed: bool) -> None:
        if may_be_passed and len(frame) > BULKY:
            self._waiting.append(memoryview(frame))
            self._send_pieces()
        elif not self._writer.is_closing():
            self._writer.write(frame)

    async def receive(self) -> Any:
        """Return the next message, or raise `ConnectionError`."""
        while True:
            message = await read_frame(self, self._any_frame, LARGEST_CALL)
            if isinstance(message, Piece):
                if whole := self._add(message):
                    return message_in_frame(whole, self._incoming)
            elif isinstance(message, PieceTaken):
                self._note_receipt()
            elif not isinstance(message, Heartbeat):
                return message
            elif not message.is_reply:
                self.send(Heartbeat(is_reply=True))
            if self._writer.transport.get_write_buffer_size() > LARGEST_CALL:
                raise BadFrame
            await asyncio.sleep(0)

    async def readexactly(self, count: int, /) -> bytes:
        """Read for `read_frame`. A long message that is slow to arrive is a sign of life all along."""
        parts = []
        while count:
            part = await self._reader.read(count)
            if not part:
                raise EOFError
            self.heard_at = time.monotonic()
            parts.append(part)
            count -= len(part)
        return b"".join(parts)

    def _add(self, piece: Piece) -> bytes:
        self._arriving += piece.data
        if len(self._arriving) > LARGEST_CALL:
            raise BadFrame
        self.send(PieceTaken())
        if not piece.is_last:
            return b""
        whole = bytes(self._arriving)
        self._arriving.clear()
        return whole

    def _note_receipt(self) -> None:
        if not self._sent_at:
            raise BadFrame
        took = time.monotonic() - self._sent_at.popleft()
        self._quickest = min(self._quickest, took)
        if took > self._quickest * _TOLERATED_SHARE + _TOLERATED_SECONDS:
            self._window = max(_FEWEST_PIECES, self._window - 0.5)
        elif self._waiting:
            self._window = min(_MOST_PIECES, self._window + 0.5)
        self._send_pieces()

    def _send_pieces(self) -> None:
        while self._waiting and len(self._sent_at) < self._window:
            rest = self._waiting.popleft()
            if len(rest) > PIECE:
                self._waiting.appendleft(rest[PIECE:])
            self._sent_at.append(time.monotonic())
            self.send(Piece(bytes(rest[:PIECE]), is_last=len(rest) <= PIECE))
