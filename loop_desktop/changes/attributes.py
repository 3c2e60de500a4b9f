"""What git's trees lack: permissions, hard links, empty folders, and where the repositories are."""

import contextlib
import os
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

import msgspec

from loop_desktop.changes.survey import is_real_folder, stamp_of

ROOT = "/"
"""Stands for the project's own folder."""


class Attributes(msgspec.Struct):
    """Those of files. Only permissions that differ from the usual ones are listed."""

    usual: int | None = None
    modes: dict[str, int] = {}
    links: dict[str, int] = {}
    """The inode of each file that has several names."""

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.modes.pop(path, None)
            self.links.pop(path, None)

    def note(self, files: Mapping[str, os.stat_result]) -> None:
        self.forget(files)
        regular = {path: status for path, status in files.items() if stat.S_ISREG(status.st_mode)}
        if regular and self.usual is None:
            self.usual = most_common(status.st_mode & 0o666 for status in regular.values())
        for path, status in regular.items():
            mode = stat.S_IMODE(status.st_mode)
            if mode != usual_mode(self.usual, can_run=os.name != "nt" and bool(mode & stat.S_IXUSR)):
                self.modes[path] = mode
            if status.st_nlink > 1:
                self.links[path] = status.st_ino


def usual_mode(usual: int | None, *, can_run: bool) -> int | None:
    if usual is not None and can_run:
        return usual | (usual & 0o444) >> 2
    return usual


def most_common(modes: Iterable[int]) -> int:
    return Counter(modes).most_common(1)[0][0]


def folder_modes(project: Path, folders: Iterable[str]) -> dict[str, int]:
    modes = {}
    for folder in (ROOT, *folders):
        with contextlib.suppress(OSError):
            mode = os.lstat(f"{project}/{folder[:-1]}").st_mode
            if stat.S_ISDIR(mode):
                modes[folder] = stat.S_IMODE(mode)
    return modes


def bare_folders(project: Path, outermost: Iterable[str], passed_over: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Yield these folders and those in them, each with whether it is empty."""
    for folder in outermost:
        if folder not in passed_over:
            with contextlib.suppress(OSError):
                with os.scandir(f"{project}/{folder}") as listing:
                    entries = list(listing)
                yield folder, not entries
                inner = (
                    entry for entry in entries if entry.is_dir() and entry.name != ".git" and is_real_folder(entry)
                )
                yield from bare_folders(project, [f"{folder}{entry.name}/" for entry in inner], passed_over)


def is_empty_folder(path: Path) -> bool:
    with contextlib.suppress(OSError), os.scandir(path) as entries:
        return is_real_folder(path) and not any(entries)
    return False


def history_of(project: Path, folder: str) -> tuple[str, str]:
    """Return the path of a folder's `.git`, and a stamp that lasts through commits and moves."""
    path = f"{folder}.git"
    status = (project / path).lstat()
    if not stat.S_ISDIR(status.st_mode):
        return path, stamp_of(status)
    # A new repository can get the inode of one that was deleted. Git writes this file only once.
    made = 0
    with contextlib.suppress(OSError):
        made = (project / path / "description").lstat().st_mtime_ns
    return f"{path}/", f"0 {made} {status.st_ino}"
