"""Writes that leave either the old file or the new one."""

import os
import time
from pathlib import Path

_PAUSES = (0.005, 0.02, 0.05, 0.1, 0.2, 0.5) if os.name == "nt" else ()


def write_atomically(path: Path, data: bytes, *, private: bool = True) -> None:
    """Replace `path` with `data`. A private file, and the folder made for it, are for this user alone."""
    path = Path(os.path.realpath(path))
    if private:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(6).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with os.fdopen(os.open(scratch, flags, 0o600 if private else 0o666), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not private and path.exists():
            scratch.chmod(path.stat().st_mode & 0o777)
        replace_file(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def replace_file(new: Path, path: Path) -> None:
    """Windows refuses while either file is open elsewhere, as it briefly is in a reader or a virus scanner."""
    for pause in _PAUSES:
        try:
            new.replace(path)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    new.replace(path)
