"""Finding the agents' transcripts by their names, without opening any."""

import os
import stat
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.transcripts.formats import readers
from loop_desktop.backends.transcripts.reader import SaveFolder
from loop_desktop.host.folders import data_folder, kept_folder
from loop_desktop.library.sweeping import digest_of

_ANYWHERE = "*.jsonl", "*.jsonl.zst", "meta.json", "ses*.json", "opencode*.db"
_EXTRA_DEPTH = 6
_WATCHED_FOLDERS = 400
_WATCHED_FILES = 60


class Found(NamedTuple):
    stamp: str
    """Differs whenever the file does."""
    modified: int
    born: int
    """When it was made, where the system says; else when it was last written."""


class Discovery:
    def __init__(self, places: Iterable[SaveFolder]) -> None:
        self.files: dict[str, Found] = {}
        self.problem = ""
        """Why the kept copies could not be used."""
        self.has_unchecked = False
        """Whether an update is due once the files that have grown are quiet."""
        self._ours = os.path.realpath(data_folder() / "cache"), str(kept_folder())
        """Every update changes them, so they must never be watched."""
        self._roots: set[str] = set()
        self._folders: dict[str, float] = {}
        self._statuses: dict[str, os.stat_result] = {}
        for place in places:
            # A folder that does not exist yet will be announced by the nearest one that does.
            nearest = next(filter(os.path.isdir, (place.folder, *place.folder.parents)), None)
            self._roots.update([str(nearest)] if nearest else [])
            known = len(self.files)
            self._walk(os.path.realpath(place.folder), [pattern.split("/") for pattern in place.patterns])
            if place.names_file and place.name_of:
                self._stamp_names(place.names_file, place.name_of, list(self.files)[known:])

    def add(self, file: Path) -> None:
        """Take a file of ours that is not to be watched."""
        with suppress(OSError):
            self.files[str(file)] = _found(str(file), file.stat(), "")

    def watched(self) -> list[str]:
        """Return what to watch. A folder tells only of new files, and the system limits watches, so recent ones win."""
        folders = sorted(self._folders, key=lambda folder: -self._folders[folder])[:_WATCHED_FOLDERS]
        files = sorted(self.files.keys() & self._statuses, key=lambda file: -self.files[file].modified)[:_WATCHED_FILES]
        logs = [file + "-wal" for file in self.files if file.endswith(".db")]
        return sorted({*self._roots, *folders, *files, *filter(os.path.exists, logs)})

    def everything(self) -> list[str]:
        return sorted(self._statuses)

    def digest(self) -> int:
        """Return what `sweeping.digest_of` gave for `everything` when that was looked at."""
        return digest_of(self._statuses[path] for path in self.everything())

    def _stamp_names(self, names_file: Path, name_of: Callable[[Path], str], files: list[str]) -> None:
        """A session that is renamed elsewhere must be read again, although its own file has not changed."""
        try:
            self._statuses[str(names_file)] = names_file.stat()
        except OSError:
            return
        self._roots.add(str(names_file))
        for file in files:
            if name := name_of(Path(file)):
                found = self.files[file]
                self.files[file] = found._replace(stamp=f"{found.stamp} {zlib.crc32(name.encode())}")

    def _walk(self, folder: str, patterns: list[list[str]], archive: str = "") -> None:
        try:
            own = Path(folder).stat()
            with os.scandir(folder) as listing:
                items = list(listing)
        except OSError:
            return
        self._folders[folder] = own.st_mtime
        self._statuses[folder] = own
        # Loop lists its archived chats beside them, so each changes when that list does.
        archive = next((_archive_stamp(item) for item in items if item.name == "archive.json"), archive)
        for item in items:
            rests = [pattern[1:] for pattern in patterns if fnmatchcase(item.name, pattern[0])]
            try:
                # On Windows, a folder's listing has an old size for a file that is being written.
                if [] in rests and stat.S_ISREG((status := os.stat(item.path)).st_mode):  # noqa: PTH116
                    self.files[item.path] = _found(item.path, status, archive)
                    self._statuses[item.path] = status
                elif any(rests) and item.is_dir() and item.path not in self._ours:
                    self._walk(item.path, list(filter(None, rests)), archive)
            except OSError:
                continue


def _archive_stamp(item: os.DirEntry[str]) -> str:
    try:
        return f" {item.stat().st_size}:{item.stat().st_mtime_ns}"
    except OSError:
        return ""


def _found(file: str, status: os.stat_result, archive: str) -> Found:
    stamp = _stamp(status)
    modified = status.st_mtime_ns
    if file.endswith(".db") and (logged := _log_status(file)) and logged.st_size:
        stamp += " " + _stamp(logged)
        modified = max(modified, logged.st_mtime_ns)
    born = getattr(status, "st_birthtime", status.st_mtime)
    return Found(stamp + archive, modified // 1_000_000, int(born * 1000))


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_mode}"


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0])


def agents_places(extra_folders: Sequence[str] = ()) -> list[SaveFolder]:
    patterns = tuple("*/" * depth + name for depth in range(_EXTRA_DEPTH) for name in _ANYWHERE)
    usual = [place for reader in readers() for place in reader.places()]
    return usual + [SaveFolder(Path(folder), patterns) for folder in extra_folders]


def _log_status(database: str) -> os.stat_result | None:
    log = Path(database + "-wal")
    return log.stat() if log.exists() else None
