"""Which of some files are opened, by any program. Only Linux tells that to an ordinary user."""

import contextlib
import ctypes
import os
import posixpath
import struct
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

MOST_FOLDERS = 2000
"""The system limits watches, and the user's other programs need theirs."""
_IN_OPEN = 0x20
_EVENT = struct.Struct("iIII")
_COMPILED = "__pycache__"


class Openings:
    """It watches from now until `end`. Both belong in a thread."""

    def __init__(self, top: Path, paths: Collection[str]) -> None:
        self._paths = paths
        self._folders: dict[int, str] = {}
        self._descriptor = -1
        if sys.platform == "linux":
            system = ctypes.CDLL(None)
            self._descriptor = system.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for folder in list(dict.fromkeys(map(posixpath.dirname, paths)))[:MOST_FOLDERS]:
                for place in (folder, posixpath.join(folder, _COMPILED)):
                    watch = system.inotify_add_watch(self._descriptor, os.fsencode(top / place), _IN_OPEN)
                    if watch >= 0:
                        self._folders[watch] = place

    def end(self) -> set[str]:
        """Return those that have been opened. A compiled Python module counts as its source."""
        if self._descriptor < 0:
            return set()
        try:
            return {path for path in self._opened() if path in self._paths}
        finally:
            os.close(self._descriptor)

    def _opened(self) -> Iterator[str]:
        with contextlib.suppress(BlockingIOError):
            # This is more than the system's queue holds, and one read ends however busy the folder is.
            events = os.read(self._descriptor, 1 << 23)
            start = 0
            while start < len(events):
                watch, _, _, length = _EVENT.unpack_from(events, start)
                start += _EVENT.size + length
                name = os.fsdecode(events[start - length : start].rstrip(b"\0"))
                folder = self._folders.get(watch, "")
                if posixpath.basename(folder) == _COMPILED:
                    yield posixpath.join(posixpath.dirname(folder), name.partition(".")[0] + ".py")
                else:
                    yield posixpath.join(folder, name)
