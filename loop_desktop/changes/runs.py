"""Which chats' agents are at work, in this process or another. A run holds a lock, so a crash leaves no false claim."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.store import checkpoints_folder
from loop_desktop.host.errors import UserError
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.language import tr


class Claim(NamedTuple):
    chat: str
    folder: Path
    is_alive: bool


class RunMark:
    def __init__(self, chat: str) -> None:
        self._lock = FileLock(checkpoints_folder() / "runs" / f"{chat}.lock")
        self._label = self._lock.path.with_suffix(".folder")

    def set(self, folder: Path) -> None:
        if self._lock.descriptor is None:
            self._lock.acquire()
        self._label.write_bytes(os.fsencode(folder))

    def release(self) -> None:
        """Leave the label, so that whoever comes next closes the run's checkpoint."""
        self._lock.release()

    def clear(self) -> None:
        """Remove the label of a run that has been released, unless another has begun."""
        if self._lock.try_acquire():
            self._label.unlink(missing_ok=True)
            self._lock.release()

    def is_held(self) -> bool:
        if not self._lock.try_acquire():
            return True
        self._lock.release()
        return False


def claims_near(folder: Path) -> Iterator[Claim]:
    """Yield the runs in this folder, in one inside it, or in one around it."""
    for label in (checkpoints_folder() / "runs").glob("*.folder"):
        try:
            theirs = Path(os.fsdecode(label.read_bytes()))
        except FileNotFoundError:
            continue
        if overlap(folder, theirs):
            yield Claim(label.stem, theirs, RunMark(label.stem).is_held())


def at_work(folder: Path) -> list[str]:
    """Return the chats whose agents work there now."""
    return [claim.chat for claim in claims_near(folder) if claim.is_alive]


def require_rest(folder: Path) -> None:
    if at_work(folder):
        raise UserError(tr("An agent is working in {path}. Stop it, or wait for it to finish.", path=folder))


def overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
