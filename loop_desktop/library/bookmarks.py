"""Where the indexer stopped in each large file, kept in memory while it runs and in the index between runs.

A bookmark is a pickled `Reading`. That is safe in the data folder, whose journals already name commands to run.
"""

import pickle
from collections import OrderedDict
from typing import NamedTuple

import zstandard

from loop_desktop import __version__
from loop_desktop.library.index import Index
from loop_desktop.library.readings import Reading

SMALLEST = 128 * 1024
"""A smaller file is simply read again. Likewise, a bookmark is saved again only after this much was appended."""
_IN_MEMORY = 8
_MARK = __version__.encode() + b" 2\n"


class _Recent(NamedTuple):
    reading: Reading
    stamp: str
    saved_at: int
    """The file's size when its bookmark was saved."""


class Bookmarks:
    def __init__(self) -> None:
        self._recent: OrderedDict[str, _Recent] = OrderedDict()

    def find(self, index: Index, file: str, stamp: str) -> Reading | None:
        """Return a reading that agrees with what the index holds, which has this stamp."""
        recent = self._recent.get(file)
        if recent and recent.stamp == stamp:
            return recent.reading
        data = index.bookmark(file)
        if not data.startswith(_MARK):
            return None
        try:
            reading, saved_at = pickle.loads(zstandard.decompress(data[len(_MARK) :]))
        except Exception:
            return None
        self._recent[file] = _Recent(reading, "", saved_at)
        return self._recent[file].reading

    def drop(self, file: str) -> None:
        self._recent.pop(file, None)

    def keep(self, file: str, reading: Reading, stamp: str, size: int) -> bytes | None:
        """Return the bookmark to save, or None if the saved one will do."""
        recent = self._recent.pop(file, None)
        saved_at = size
        data = None
        if recent and recent.reading is reading and size - recent.saved_at < max(SMALLEST, size // 200):
            saved_at = recent.saved_at
        else:
            pickled = pickle.dumps((reading, size))
            data = _MARK + zstandard.ZstdCompressor(level=1, write_checksum=True).compress(pickled)
        self._recent[file] = _Recent(reading, stamp, saved_at)
        if len(self._recent) > _IN_MEMORY:
            self._recent.popitem(last=False)
        return data
