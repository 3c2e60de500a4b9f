"""Leaving a saved chat's pictures on disk while it is read.

Readers make pictures with `saved_image`. Whoever runs a reader chooses, with `shelving`, what becomes of their data.
"""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.conversation.messages import Image, Part, ToolCall, ToolResult
from loop_desktop.conversation.stored import StoredData, name_for
from loop_desktop.host.folders import data_folder

SMALLEST = 2048
_PROBE = 48


class Shelf:
    """Keeps pictures in memory."""

    def note_lines(self, path: Path, offset: int | None, lines: Sequence[bytes]) -> None:
        """These lines are read next. They begin at `offset`, or None if the file holds them in another form."""

    def put(self, data: str) -> str:
        return data


class NoShelf(Shelf):
    """For a reading that shows nothing."""

    def put(self, data: str) -> str:
        return ""


class DiskShelf(Shelf):
    """Points into the chat's own file. What is not there byte for byte is copied to a nameless file of ours."""

    def __init__(self) -> None:
        self._source: tuple[Path, int, Sequence[bytes]] | None = None
        self._copies: _Copies | None = None
        self._found = 0

    def note_lines(self, path: Path, offset: int | None, lines: Sequence[bytes]) -> None:
        self._source = None if offset is None else (path, offset, lines)

    def put(self, data: str) -> str:
        if len(data) < SMALLEST or not data.isascii():
            return data
        raw = data.encode()
        if self._source:
            path, offset, lines = self._source
            for line in lines:
                if len(line) > len(raw) and (start := _find(line, raw, self._found - offset)) >= 0:
                    self._found = offset + start
                    return StoredData(
                        f"{name_for(raw)}{self._found}", partial(_read_range, path, self._found, len(raw))
                    )
                offset += len(line) + 1
        try:
            self._copies = self._copies or _Copies()
            return self._copies.add(raw)
        except OSError:
            return data


class _Copies:
    """The system deletes the file when the last picture in it is dropped, or the program ends."""

    def __init__(self) -> None:
        # The temporary folder is often in memory.
        folder = data_folder()
        self._file = tempfile.TemporaryFile(dir=folder if folder.is_dir() else None)  # noqa: SIM115
        self._lock = threading.Lock()
        self._offsets: dict[str, int] = {}

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def add(self, raw: bytes) -> StoredData:
        name = name_for(raw)
        if name not in self._offsets or self._read(self._offsets[name], len(raw)) != raw:
            with self._lock:
                offset = self._file.seek(0, 2)
                self._file.write(raw)
                self._file.flush()
            self._offsets[name] = offset
        return StoredData(name, partial(self._read, self._offsets[name], len(raw)))

    def _read(self, offset: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(length)


_shelf = ContextVar("shelf", default=Shelf())  # noqa: B039 (it has no state)


@contextmanager
def shelving(shelf: Shelf) -> Iterator[None]:
    """It holds for this task or thread alone."""
    token = _shelf.set(shelf)
    try:
        yield
    finally:
        shelf.note_lines(Path(), None, ())
        _shelf.reset(token)


def note_lines(path: Path, offset: int | None, lines: Sequence[bytes]) -> None:
    _shelf.get().note_lines(path, offset, lines)


def saved_image(mime_type: str, data: str, name: str = "") -> Image:
    return Image(mime_type, _shelf.get().put(data), name)


def shelved(part: Part) -> Part:
    """Return a part whose pictures were not made with `saved_image` as if they had been."""
    if isinstance(part, Image):
        return saved_image(part.mime_type, part.data, part.name)
    if isinstance(part, ToolResult) and part.images:
        return replace(part, images=tuple(map(shelved, part.images)))
    if isinstance(part, ToolCall) and part.result and part.result.images:
        return replace(part, result=shelved(part.result))
    return part


def _find(line: bytes, data: bytes, likely_after: int) -> int:
    """Look first for a little of the data's middle, as a search for megabytes is slow to set up."""
    middle = len(data) // 2
    start = line.find(data[middle : middle + _PROBE], max(0, likely_after)) - middle
    if start >= 0 and line.startswith(data, start):
        return start
    return line.find(data)


def _read_range(path: Path, offset: int, length: int) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(length)
