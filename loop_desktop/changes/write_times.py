"""When files are written during a turn. A file's own time tells only of its last change, and hides an earlier one."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.authorship import change_times
from loop_desktop.changes.snapshots import known_folders
from loop_desktop.changes.store import Store

MOST_FOLDERS = 2000
"""Linux needs a watch for each folder, and all of the user's programs share a limit on those."""
MOST_FILES = 5000
MOST_WRITES = 200
"""For each file."""
DELAY_SECONDS = 0.5
"""Setting the watches holds the interpreter's lock, which the prompt needs first."""
_STEP_MS = 250


class _Ending(NamedTuple):
    """What the library takes for an event."""

    is_set: Callable[[], bool]


def writes_in(folder: Path, is_over: Callable[[], bool]) -> Iterator[dict[str, int]]:
    """Yield the files that have just changed, with their times. Only folders of the latest snapshot are followed."""
    from watchfiles import watch

    names = sorted({"", *known_folders(Store(folder, None))}, key=lambda name: name.count("/"))
    folders = {folder / name for name in names}
    # Elsewhere, one watch covers a whole tree.
    is_linux = sys.platform == "linux"
    watched = [folder]
    if is_linux:
        watched = [folder / name for name in names[:MOST_FOLDERS] if (folder / name).is_dir()]
    with contextlib.suppress(OSError, RuntimeError):
        for changes in watch(
            *watched,
            watch_filter=lambda _, name: Path(name).parent in folders,
            debounce=_STEP_MS,
            step=_STEP_MS,
            stop_event=_Ending(is_over),
            force_polling=False,
            recursive=not is_linux,
            ignore_permission_denied=True,
        ):
            yield change_times(folder, {Path(name).relative_to(folder).as_posix() for _, name in changes})


class WriteLog:
    """Notes each write in a folder, in a thread of its own, until it is stopped."""

    def __init__(self, folder: Path) -> None:
        self._times: dict[str, tuple[int, ...]] = {}
        self._stopped = threading.Event()
        threading.Thread(target=self._follow, args=(folder,)).start()

    def stop(self) -> dict[str, tuple[int, ...]]:
        """Return when each file was written."""
        self._stopped.set()
        return self._times.copy()

    def _is_over(self) -> bool:
        return self._stopped.is_set() or not threading.main_thread().is_alive()

    def _follow(self, folder: Path) -> None:
        if self._stopped.wait(DELAY_SECONDS):
            return
        for written in writes_in(folder, self._is_over):
            for path, time in written.items():
                if path in self._times or len(self._times) < MOST_FILES:
                    self._times[path] = (*self._times.get(path, ()), time)[:MOST_WRITES]
