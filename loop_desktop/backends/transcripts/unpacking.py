"""Decompressing a transcript a little at a time, and no further than a real one expands."""

from collections.abc import Iterator

import zstandard

FREE_MIB = 256
FREE_LINES = 200_000
RATIO = 100
"""A file may expand to `FREE_MIB` and this many times its size, and to `FREE_LINES` and a line for each byte."""

_SIP = 256
"""Zstandard expands a byte to 32 KiB at most, so this much input gives no more than 8 MiB."""


class Overgrown(Exception):
    pass


class Damaged(Exception):
    pass


class Unpacker:
    def __init__(self, piece: int) -> None:
        self._stream = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)
        self._piece = piece
        self._room = FREE_MIB << 20
        self._lines = FREE_LINES

    def unpack(self, packed: bytes) -> Iterator[bytes]:
        """Yield what more of the file holds, in pieces. Raises `Overgrown` or `Damaged`."""
        self._room += RATIO * len(packed)
        self._lines += len(packed)
        for piece in self._pieces(packed):
            if self._room < 0 or self._lines < 0:
                raise Overgrown
            self._room -= len(piece)
            self._lines -= piece.count(b"\n")
            yield piece

    def _pieces(self, packed: bytes) -> Iterator[bytes]:
        data = bytearray()
        for start in range(0, len(packed), _SIP):
            try:
                data += self._stream.decompress(packed[start : start + _SIP])
            except zstandard.ZstdError as error:
                raise Damaged from error
            while len(data) > self._piece:
                yield bytes(data[: self._piece])
                del data[: self._piece]
        yield bytes(data)
