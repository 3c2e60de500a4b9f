"""Reading a text file in pieces, as UTF-8 lines, and going on from there when it grows."""

import codecs
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from loop_desktop.backends.pictures import note_lines
from loop_desktop.host.decoding import LONGEST_LINE_MIB, LineSplitter, encoding_of
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.backends.transcripts.unpacking import Unpacker

PIECE = 256 * 1024
_FIRST_PIECE = 32 * 1024
_UNPACKED_PIECE = 64 * 1024
_WITNESS = 1024
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class LineFile:
    """The file is open only while it is being read, so that its owner can rename or delete it on Windows too."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        self.position = 0
        self.excess = ""
        """The limit at which reading has stopped for good."""
        self._splitter = LineSplitter()
        self._decoder: codecs.IncrementalDecoder | None = None
        self._unpacker: Unpacker | None = None
        self._first_bytes = b""
        self._begun = False
        self._stamp = 0, 0
        self._last_bytes = b""

    @property
    def tail(self) -> bytes:
        """What follows the last line feed."""
        return self._splitter.tail

    @property
    def is_compressed(self) -> bool:
        return self._first_bytes.startswith(_ZSTANDARD)

    def drop_tail(self) -> None:
        self._splitter.drop_tail()

    def was_rewritten(self) -> bool:
        """Tell whether what has been read is no longer the start of the file, going by both ends of that."""
        with self._open() as file:
            status = os.fstat(file.fileno())
            inode, modified = self._stamp
            if status.st_ino != inode or (status.st_size == self.position and status.st_mtime_ns != modified):
                return True
            if file.read(len(self._first_bytes)) != self._first_bytes:
                return True
            file.seek(self.position - len(self._last_bytes))
            return file.read(len(self._last_bytes)) != self._last_bytes

    def read(self) -> Iterator[list[bytes]]:
        """Yield the complete lines of each further piece, up to the end or to what sets `excess`."""
        if self.excess:
            return
        for data in self._pieces():
            if data and not self._begun:
                data = self._without_mark(data)
                self._begun = True
            if self._decoder:
                data = self._decoder.decode(data).encode()
            offset = self.position - len(data) - self._splitter.tail_length
            lines = self._splitter.feed(data)
            note_lines(self.path, None if self._unpacker or self._decoder else offset, lines)
            yield lines
            if self._splitter.tail_length > LONGEST_LINE_MIB << 20:
                self._stop(tr("It has a line of more than {n} MiB.", n=LONGEST_LINE_MIB))
                return

    def _stop(self, excess: str) -> None:
        self.excess = excess
        self._unpacker = None
        self.drop_tail()

    def _pieces(self) -> Iterator[bytes]:
        with self._open() as file:
            file.seek(self.position)
            while not self.excess:
                status = os.fstat(file.fileno())
                self.size = status.st_size
                self._stamp = (status.st_ino, status.st_mtime_ns)
                try:
                    piece = file.read(PIECE if self.position else _FIRST_PIECE)
                except OSError as error:
                    raise self._unreadable(error) from error
                if not piece:
                    return
                if self.position == 0:
                    self._first_bytes = piece[:_WITNESS]
                self.position += len(piece)
                self._last_bytes = (self._last_bytes + piece[-_WITNESS:])[-_WITNESS:]
                if self.is_compressed:
                    yield from self._unpacked(piece)
                else:
                    yield piece

    def _unpacked(self, piece: bytes) -> Iterator[bytes]:
        from loop_desktop.backends.transcripts import unpacking

        self._unpacker = self._unpacker or unpacking.Unpacker(_UNPACKED_PIECE)
        try:
            yield from self._unpacker.unpack(piece)
        except unpacking.Damaged as error:
            raise UserError(tr("{path} is compressed, and damaged.", path=self.path)) from error
        except unpacking.Overgrown:
            self._stop(tr("It is compressed, and expands far more than a transcript does."))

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
            return self.path.open("rb", buffering=0)
        except FileNotFoundError as error:
            raise UserError(tr("{path} does not exist.", path=self.path)) from error
        except OSError as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: OSError) -> UserError:
        return UserError(tr("{path} cannot be read: {reason}.", path=self.path, reason=reason(error)))
