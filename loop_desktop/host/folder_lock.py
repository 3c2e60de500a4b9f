"""One holder for a folder. The system releases the lock however that process ends, and it takes no disk space."""

import contextlib
import os
from pathlib import Path

from loop_desktop.host.file_lock import lock_at_once


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._descriptor: int | None = None

    @property
    def is_held(self) -> bool:
        return self._descriptor is not None

    def is_refused(self) -> bool:
        """Try to take the lock. Return whether another has it, which is not so where nothing can be locked."""
        # Windows and NFS lock only files.
        for path, flags in (self._folder, os.O_RDONLY), (self._folder / "lock", os.O_RDWR | os.O_CREAT):
            with contextlib.suppress(OSError):
                descriptor = os.open(path, flags, 0o600)
                try:
                    lock_at_once(descriptor)
                except OSError as error:
                    os.close(descriptor)
                    if isinstance(error, BlockingIOError | PermissionError):
                        return True
                else:
                    self._descriptor = descriptor
                    break
        return False

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
