"""Telling, some time after an append, that nothing before it was edited too.

Reading on from the old end trusts all that lies between a file's first and last bytes. That trust is checked once the
file has been quiet, so that a run of appends costs one pass over it and not one each.
"""

import zlib
from pathlib import Path
from typing import NamedTuple

QUIET_SECONDS = 30.0
_PIECE = 1024 * 1024


class Checksum(NamedTuple):
    """Of a file's first `size` bytes."""

    size: int = 0
    value: int = 0

    def extended(self, path: Path, size: int) -> "Checksum":
        """Take in more of the file, up to `size` bytes of it or as far as it can be read."""
        taken, value = self
        try:
            with path.open("rb", buffering=0) as file:
                file.seek(taken)
                while taken < size and (piece := file.read(min(_PIECE, size - taken))):
                    taken += len(piece)
                    value = zlib.crc32(piece, value)
        except OSError:
            pass
        return Checksum(taken, value)

    def holds_for(self, path: Path) -> bool:
        return Checksum().extended(path, self.size) == self
