"""Reading a text file in pieces, as UTF-8 lines, and going on from there when it grows."""

import codecs
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from loop_desktop.host.decoding import LineSplitter, encoding_of
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

PIECE = 256 * 1024
_PACKED_PIECE = 32 * 1024
_WITNESS = 256
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class LineFile:
    """The file is open only while it is being read, so that its owner can rename or delete it on Windows too."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        self.position = 0
        self._splitter = LineSplitter()
        self._decoder: codecs.IncrementalDecoder | None = None
        self._unpack: Callable[[bytes], bytes] | None = None
        self._begun = False
        self._stamp = 0, 0
        self._last_bytes = b""

    @property
    def tail(self) -> bytes:
        """What follows the last line feed."""
        return self._splitter.tail

    def drop_tail(self) -> None:
        self._splitter.drop_tail()

    def was_rewritten(self) -> bool:
        """Tell whether what has been read is no longer the start of the file."""
        with self._open() as file:
            status = os.fstat(file.fileno())
            inode, modified = self._stamp
            if status.st_ino != inode or (status.st_size == self.position and status.st_mtime_ns != modified):
                return True
            file.seek(self.position - len(self._last_bytes))
            return file.read(len(self._last_bytes)) != self._last_bytes

    def read(self) -> Iterator[list[bytes]]:
        """Yield the complete lines of each further piece."""
        with self._open() as file:
            file.seek(self.position)
            while True:
                status = os.fstat(file.fileno())
                self.size = status.st_size
                self._stamp = (status.st_ino, status.st_mtime_ns)
                try:
                    piece = file.read(PIECE if self.position and not self._unpack else _PACKED_PIECE)
                except OSError as error:
                    raise self._unreadable(error) from error
                if not piece:
                    return
                if self.position == 0 and piece.startswith(_ZSTANDARD):
                    self._unpack = self._unpacker()
                data = self._unpack(piece) if self._unpack else piece
                if data and not self._begun:
                    data = self._without_mark(data)
                    self._begun = True
                self.position += len(piece)
                self._last_bytes = (self._last_bytes + piece[-_WITNESS:])[-_WITNESS:]
                yield self._splitter.feed(self._decoder.decode(data).encode() if self._decoder else data)

    def _unpacker(self) -> Callable[[bytes], bytes]:
        import zstandard

        stream = zstandard.ZstdDecompressor().decompressobj(read_across_frames=True)

        def unpack(piece: bytes) -> bytes:
            try:
                return stream.decompress(piece)
            except zstandard.ZstdError as error:
                raise UserError(tr("{path} is compressed, and damaged.", path=self.path)) from error

        return unpack

    def _without_mark(self, start: bytes) -> bytes:
        """Choose the decoder. UTF-8 needs none, and goes on as bytes."""
        encoding = encoding_of(start, surely_text=True)
        if encoding.startswith("utf-8"):
            return start.removeprefix(codecs.BOM_UTF8)
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        return start

    def _open(self) -> BinaryIO:
        try:
            mode = self.path.stat().st_mode
            if stat.S_ISDIR(mode):
                raise UserError(tr("{path} is a folder, not a transcript.", path=self.path))
            if not stat.S_ISREG(mode):
                # Opening a pipe would wait for ever.
                raise UserError(tr("{path} is not a regular file.", path=self.path))
            return self.path.open("rb")
        except FileNotFoundError as error:
            raise UserError(tr("{path} does not exist.", path=self.path)) from error
        except OSError as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: OSError) -> UserError:
        return UserError(tr("{path} cannot be read: {reason}.", path=self.path, reason=reason(error)))
