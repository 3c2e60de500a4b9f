"""The files in which the built-in agent leaves a command's long output for its model to read."""

import contextlib
import shutil
import time
from pathlib import Path

from loop_desktop.host.folders import data_folder

LARGEST_MIB = 16
ALL_MIB = 128
KEPT_DAYS = 7


def output_folder(session: str = "") -> Path:
    return data_folder() / "agent" / "output" / session


def delete_output(session: str) -> None:
    if session:
        shutil.rmtree(output_folder(session), ignore_errors=True)


def expire_output() -> None:
    """Delete what is old, and the oldest of what is too much."""
    files = []
    for path in output_folder().glob("**/*.txt"):
        with contextlib.suppress(OSError):
            status = path.stat()
            files.append((status.st_mtime, status.st_size, path))
    oldest = time.time() - KEPT_DAYS * 86_400
    total = 0
    for modified, size, path in sorted(files, reverse=True):
        total += size
        if modified < oldest or total > ALL_MIB << 20:
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()
