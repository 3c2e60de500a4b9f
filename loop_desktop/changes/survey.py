"""Finding what has changed in a folder since its last snapshot."""

import os
import re
import stat
from collections.abc import Collection, Iterable, Iterator

from loop_desktop.changes import coverage
from loop_desktop.changes.git import Git, failure_of, fields, terminated

IGNORED = "ignored"
TOO_LARGE = "large"
UNREADABLE = "unreadable"

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_CLOSED_FOLDER = re.compile(r"could not open directory '(.*)':")


class Survey:
    """Sorts the paths that differ from the index into those to hash, to drop and to leave out."""

    def __init__(self, git: Git) -> None:
        self.to_hash: dict[str, os.stat_result] = {}
        self.to_drop: list[str] = []
        self.left_out: dict[str, str] = {}
        """Each path's reason, then for a file its size and time. A folder's path ends in a slash."""
        self._git = git
        self._root = os.fspath(git.folder) + os.sep
        self._real_folders = {"": True}

    def look(self) -> None:
        ignored: list[str] = []
        entered: set[str] = set()
        nested = self._read_status([], ignored)
        while nested - entered:
            entered |= nested
            self._enter(nested)
            nested = self._read_status(nested, ignored)
        self.left_out |= dict.fromkeys(nested, UNREADABLE)
        self._sort_ignored(ignored)

    def include(self, paths: Iterable[str]) -> None:
        for path in paths:
            status = self.status_of(path)
            if status is None:
                self.to_drop.append(path)
            elif status.st_size > coverage.LARGEST_FILE:
                self._leave_out(path, TOO_LARGE, status)
            elif stat.S_ISREG(status.st_mode) and not self._is_readable(path, status):
                self._leave_out(path, UNREADABLE, status)
            else:
                self.to_hash[path] = status
                self.left_out.pop(path, None)

    def status_of(self, path: str) -> os.stat_result | None:
        """Return nothing unless this is a file or a link, reached through no link."""
        if not self._is_real_folder(path.rpartition("/")[0]):
            return None
        try:
            status = os.lstat(self._root + path)
        except OSError:
            return None
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            return status
        return None

    def is_left_out(self, path: str) -> bool:
        return is_within(path, self.left_out)

    def _read_status(self, folders: Collection[str], ignored: list[str]) -> set[str]:
        """Return the nested repositories, which git lists without entering them."""
        done = self._git.call(*_STATUS, "--", *folders)
        if done.returncode:
            raise failure_of(done)
        self.left_out |= dict.fromkeys(_CLOSED_FOLDER.findall(os.fsdecode(done.stderr)), UNREADABLE)
        nested = set()
        changed = []
        for record in fields(done.stdout):
            path = record[3:]
            if record[1] == "!":
                ignored.append(path)
            elif path.endswith("/"):
                nested.add(path)
            elif record[1] != " ":
                changed.append(path)
        self.include(changed)
        return nested

    def _enter(self, repositories: Collection[str]) -> None:
        """Git treats a folder as a plain one once the index has an entry in it. This one is then found missing."""
        entries = (f"100644 {_EMPTY_BLOB}\t{folder}.loop-desktop-placeholder" for folder in repositories)
        self._git.run("update-index", "-z", "--index-info", feed=terminated(entries))

    def _sort_ignored(self, paths: list[str]) -> None:
        small = []
        for path in self._outermost(paths):
            status = None if path.endswith("/") else self.status_of(path)
            self._leave_out(path, IGNORED, status)
            if status and status.st_size <= coverage.LARGEST_IGNORED_FILE and coverage.is_hand_written(path):
                small.append(path)
        if len(small) > coverage.MOST_IGNORED_FILES:
            small = [path for path in small if path.rpartition("/")[2].startswith(".env")]
        self.include(small)

    def _outermost(self, ignored: list[str]) -> list[str]:
        """Git lists an ignored folder's contents one by one once the index has an entry in it."""
        folders = {folder for path in ignored for folder in _folders_above(path.rstrip("/"))}
        if not folders:
            return ignored
        git = self._git.using(GIT_LITERAL_PATHSPECS="0")
        asked = terminated(f"./{folder[:-1]}" for folder in folders)
        found = git.run("check-ignore", "--no-index", "-z", "--stdin", feed=asked, ok=(0, 1))
        whole = {f"{folder[2:]}/" for folder in fields(found)}
        outermost = (next(filter(whole.__contains__, _folders_above(path)), path) for path in ignored)
        return list(dict.fromkeys(outermost))

    def _leave_out(self, path: str, why: str, status: os.stat_result | None) -> None:
        self.left_out[path] = f"{why} {status.st_size} {status.st_mtime_ns}" if status else why
        if why != IGNORED:
            self.to_drop.append(path)

    def _is_readable(self, path: str, status: os.stat_result) -> bool:
        return status.st_mode & 0o444 == 0o444 or os.access(self._root + path, os.R_OK)

    def _is_real_folder(self, path: str) -> bool:
        if path not in self._real_folders:
            above = self._is_real_folder(path.rpartition("/")[0])
            self._real_folders[path] = above and is_real_folder(self._root + path)
        return self._real_folders[path]


def is_real_folder(path: str | os.PathLike[str]) -> bool:
    """Tell a folder from a link to one, and from a Windows junction."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    is_junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003
    return stat.S_ISDIR(status.st_mode) and not is_junction


def is_within(path: str, listed: Collection[str]) -> bool:
    """Tell whether a path is listed, or lies in a listed folder, whose name ends in a slash."""
    return path in listed or any(folder in listed for folder in _folders_above(path))


def _folders_above(path: str) -> Iterator[str]:
    return (path[: slash.end()] for slash in re.finditer("/", path))
