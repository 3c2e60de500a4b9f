"""Noticing a change to any of thousands of files, which are too many for the system to watch."""

import os
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

SWEEP_SECONDS = 20.0


def digest_of(statuses: Iterable[os.stat_result]) -> int:
    return zlib.crc32(repr([(status.st_size, status.st_mtime_ns) for status in statuses]).encode())


@contextmanager
def sweeping(paths: Sequence[str], digest: int, changed: Callable[[], object], *, at_once: bool) -> Iterator[None]:
    """Look at intervals. A thread does it, so that no timer wakes the window, and calls `changed`."""
    ended = threading.Event()

    def sweep() -> None:
        if not at_once and ended.wait(SWEEP_SECONDS):
            return
        with suppress(OSError):
            while digest_of(map(os.stat, paths)) == digest:
                if ended.wait(SWEEP_SECONDS):
                    return
        if not ended.is_set():
            changed()

    threading.Thread(target=sweep, name="sweep", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
