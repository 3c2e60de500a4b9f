"""A lock between processes that the system releases, however its holder ends."""

import os
import sys
import time
from pathlib import Path
from typing import Self

_RETRY_SECONDS = 0.02

if sys.platform == "win32":
    import msvcrt

    def lock_at_once(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            # Which error stands for a lock that is held differs between C libraries.
            raise BlockingIOError from error

else:
    import fcntl

    def lock_at_once(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


class FileLock:
    """Two locks on one file exclude each other within a process too. `with` waits for it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.descriptor: int | None = None

    def try_acquire(self) -> bool:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            lock_at_once(descriptor)
        except (BlockingIOError, PermissionError):
            os.close(descriptor)
            return False
        self.descriptor = descriptor
        return True

    def acquire(self) -> None:
        while not self.try_acquire():
            time.sleep(_RETRY_SECONDS)

    def release(self) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
