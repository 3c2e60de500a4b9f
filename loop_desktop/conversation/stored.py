"""A picture's base64 that stays on disk until it is needed."""

import zlib
from collections.abc import Callable
from typing import Self


class StoredData(str):
    """Stands in `Image.data`. As text it is only a name for the data; `loaded` gives that.

    No decoder makes one, so nothing that a transcript says can have a file read.
    """

    __slots__ = ("read",)
    read: Callable[[], bytes]

    def __new__(cls, name: str, read: Callable[[], bytes] = bytes) -> Self:
        stored = super().__new__(cls, name)
        stored.read = read
        return stored

    @property
    def size(self) -> int:
        return int(self.split(":")[1])

    def whole(self) -> str:
        """Return the data itself, or nothing if its file no longer holds it. This waits for the disk."""
        try:
            found = self.read()
        except OSError:
            return ""
        if self.startswith(name_for(found)):
            return found.decode()
        return ""


def name_for(data: bytes) -> str:
    """Return how the name of this data begins."""
    return f"stored:{len(data)}:{zlib.crc32(data)}:"


def loaded(data: str) -> str:
    """Return an `Image.data` itself, or nothing if its file no longer holds it. This may wait for the disk."""
    if isinstance(data, StoredData):
        return data.whole()
    return data
