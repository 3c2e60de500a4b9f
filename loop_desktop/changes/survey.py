"""Finding what has changed in a folder since its last snapshot."""

import contextlib
import os
import re
import stat
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from loop_desktop.changes import coverage
from loop_desktop.changes.git import failure_of, fields, terminated
from loop_desktop.changes.ignore_rules import ignores_project, nested_rules, our_folder_in, outer_rules, rule_for
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.spelling import Spelling, folded
from loop_desktop.changes.store import Store

GENERATED = "generated"
HISTORY = "history"
TOO_LARGE = "large"
UNREADABLE = "unreadable"

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
_MOST_TOUCHED = 1000
_LONGEST_ARGUMENTS = 8000
"""Windows allows a command 32,000 characters."""
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_CLOSED_FOLDER = re.compile(r"could not open directory '(.*)':")


class Survey:
    """Sorts the paths that differ from the index into those to hash, to drop and to leave out.

    A folder's path ends in a slash.
    """

    def __init__(self, store: Store, repository: Repository | None) -> None:
        self.folder = store.folder
        self.to_hash: dict[str, os.stat_result] = {}
        self.to_drop: list[str] = []
        self.large: dict[str, os.stat_result] = {}
        self.ignored: list[str] = []
        self.touched: list[str] = []
        """Files whose times have changed, and perhaps their permissions."""
        self.new_folders: list[str] = []
        """The outermost of those that are not ignored, and of which the index holds nothing."""
        self.left_out: dict[str, str] = {}
        """Each path's reason, then its stamp."""
        self.rules = b""
        self.generated: set[str] = set()
        """The dependencies and build output of a folder that has no repository to ignore them."""
        self.spelling = Spelling(store.folder)
        self._store = store
        self._git = store.git
        self._repository = repository
        self._has_rules = bool(repository and not ignores_project(repository))
        self._root = os.fspath(store.folder) + os.sep
        self._real_folders = {"": True}
        self._tracked: dict[str, list[str]] = {}

    def look(self, repositories: Iterable[str], generated: Iterable[str]) -> None:
        """The arguments are the folders of these kinds that the last snapshot found."""
        rules = outer_rules(self.folder, self._repository if self._has_rules else None)
        self.generated = set(filter(self._is_generated, generated))
        entered: set[str] = set()
        with ThreadPoolExecutor(2) as beside:
            comparing = beside.submit(self._changed)
            beside.submit(self._tracked_by, "")
            # Without any rules, this one walk finds the new, the ignored and the empty alike.
            others = self._listing("ls-files", "-z", "--others", "--directory")
            changed = comparing.result()
        others += [f"{path}/" for path in changed if self._is_real_folder(path)]
        while True:
            inner = (rule for nested in sorted({*repositories, *entered}) for rule in nested_rules(self.folder, nested))
            lines = [*rules, *inner, *map(rule_for, sorted(self.generated)), ""]
            self.rules = "\n".join(lines).encode(errors="surrogateescape")
            (self._store.path / "info" / "exclude").write_bytes(self.rules)
            new, ignored = self._sort_others(others)
            nested = {path for path in new if path.endswith("/")}
            found = self._generated_above(new) - self.generated
            if not found and nested <= entered:
                break
            self.generated |= found
            changed += self._enter([path for path in nested - entered if not is_within(path, self.generated)])
            entered |= nested
        self.left_out |= dict.fromkeys(nested, UNREADABLE)
        self.include(path for path in (*changed, *new) if path not in nested)
        self.ignored = ignored
        if new and self.held:
            self._drop_other_spellings(new)

    @cached_property
    def held(self) -> set[str]:
        """The paths in the index."""
        return set(fields(self._git.run("ls-files", "-z")))

    def include(self, paths: Iterable[str]) -> None:
        for path in paths:
            status = self.status_of(path)
            if status is None:
                self.to_drop.append(path)
            elif not self.is_readable(path, status):
                self.leave_out(path, UNREADABLE, status)
                self.to_drop.append(path)
            elif status.st_size > coverage.LARGEST_FILE:
                self.large[path] = status
                self.to_drop.append(path)
            else:
                self.to_hash[path] = status

    def leave_out(self, path: str, why: str, status: os.stat_result) -> None:
        self.left_out[path] = f"{why} {stamp_of(status)}"

    def status_of(self, path: str) -> os.stat_result | None:
        """Return nothing unless this is a file or a link, spelled so and reached through no link."""
        if not self._is_real_folder(path.rpartition("/")[0]):
            return None
        try:
            status = os.lstat(self._root + path)
        except OSError:
            return None
        if (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)) and self.spelling.of(path) == path:
            return status
        return None

    def is_readable(self, path: str, status: os.stat_result) -> bool:
        return status.st_mode & 0o444 == 0o444 or stat.S_ISLNK(status.st_mode) or os.access(self._root + path, os.R_OK)

    def is_reached(self, folder: str) -> bool:
        """Tell whether this is a folder, spelled so and reached through no link."""
        return self._is_real_folder(folder[:-1]) and self.spelling.of(folder[:-1]) == folder[:-1]

    def is_repository(self, folder: str) -> bool:
        return os.path.lexists(f"{self._root}{folder}.git")

    def tracked_in(self, path: str) -> Iterator[str]:
        """Yield the files at or below a path that the project's repository, or one inside it, tracks."""
        for owner in ("", *folders_above(path)):
            listed = self._tracked_by(owner)
            following = (listed[place] for place in range(bisect_left(listed, path), len(listed)))
            for found in takewhile(lambda each: each.startswith(path), following):
                if found != path and not path.endswith("/"):
                    break
                if self.is_repository(f"{found}/"):
                    yield from self.tracked_in(f"{found}/")
                else:
                    yield found

    def _tracked_by(self, owner: str) -> list[str]:
        if owner not in self._tracked:
            listed = []
            if self.is_repository(owner) or (self._repository and not owner):
                folder = self.folder / owner
                git = Repository(folder, folder / ".git", folder / ".git", "").plain
                listed = fields(git.call("ls-files", "-z").stdout)
            self._tracked[owner] = sorted(owner + path for path in listed)
        return self._tracked[owner]

    def _listing(self, *arguments: str) -> list[str]:
        done = self._git.call(*arguments)
        if done.returncode:
            raise failure_of(done)
        self.left_out |= dict.fromkeys(_CLOSED_FOLDER.findall(os.fsdecode(done.stderr)), UNREADABLE)
        return fields(done.stdout)

    def _changed(self) -> list[str]:
        self.touched = fields(self._git.run("diff-files", "-z", "--name-only"))
        if len(self.touched) <= _MOST_TOUCHED:
            return list(self.touched)
        # Files that were merely touched need no room.
        self._git.call("update-index", "-q", "--refresh")
        return fields(self._git.run("diff-files", "-z", "--name-only"))

    def _sort_others(self, others: list[str]) -> tuple[list[str], list[str]]:
        """Return the new files and the outermost ignored paths. A nested repository counts as one new path."""
        outermost = self._outermost_ignored(others)
        new = [path for path in others if path not in outermost and not path.endswith("/")]
        self.new_folders = [path for path in others if path not in outermost and path.endswith("/")]
        if self.new_folders:
            limits = self.new_folders if fits_in_a_command(self.new_folders) else []
            records = self._listing(*_STATUS, "--", *limits)
            new += [record[3:] for record in records if record[1] == "?"]
            outermost |= self._outermost_ignored([record[3:] for record in records if record[1] == "!"])
        ours = our_folder_in(self.folder)
        ignored = (path for path in outermost.values() if path != ours and not path.endswith(coverage.SCRATCH_NAME))
        return list(dict.fromkeys(new)), sorted(set(ignored))

    def _outermost_ignored(self, paths: list[str]) -> dict[str, str]:
        """Return, for those that are ignored, the outermost ignored folder around each, or else itself."""
        if not paths:
            return {}
        git = self._git.using(GIT_LITERAL_PATHSPECS="0")
        asked = terminated({f"./{each.rstrip('/')}" for path in paths for each in (path, *folders_above(path))})
        found = {
            path[2:] for path in fields(git.run("check-ignore", "--no-index", "-z", "--stdin", feed=asked, ok=(0, 1)))
        }
        ignored = (path for path in paths if path.rstrip("/") in found)
        return {path: next((above for above in folders_above(path) if above[:-1] in found), path) for path in ignored}

    def _enter(self, repositories: Collection[str]) -> list[str]:
        """Git treats a folder as a plain one once the index has an entry in it. Return those entries."""
        paths = [f"{folder}.loop-desktop-placeholder" for folder in repositories]
        entries = (f"100644 {_EMPTY_BLOB}\t{path}" for path in paths)
        self._git.run("update-index", "-z", "--index-info", feed=terminated(entries))
        return paths

    def _generated_above(self, paths: Iterable[str]) -> set[str]:
        if self._has_rules:
            return set()
        return set(filter(self._is_generated, {folder for path in paths for folder in folders_above(path)}))

    def _is_generated(self, folder: str) -> bool:
        return not self._has_rules and coverage.is_generated(self.folder / folder, is_ignored=False)

    def _drop_other_spellings(self, new: Iterable[str]) -> None:
        """After `button.tsx` became `Button.tsx`, a disk that ignores case lets git find both."""
        arrived = set(map(folded, new))
        self.include(path for path in self.held if folded(path) in arrived)

    def _is_real_folder(self, path: str) -> bool:
        if path not in self._real_folders:
            above = self._is_real_folder(path.rpartition("/")[0])
            self._real_folders[path] = above and is_real_folder(self._root + path)
        return self._real_folders[path]


def fits_in_a_command(paths: Collection[str]) -> bool:
    return sum(len(path) + 5 for path in paths) <= _LONGEST_ARGUMENTS


def stamp_of(status: os.stat_result) -> str:
    """Return what changes when a file is written or replaced, but not when it is moved."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"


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
    return path in listed or any(folder in listed for folder in folders_above(path))


def folders_above(path: str) -> Iterator[str]:
    """Yield them outermost first. A folder's own path comes last."""
    return (path[: slash.end()] for slash in re.finditer("/", path))


def delete_tree(path: Path) -> None:
    """Links are not followed, since one may lead to the project. Some tools make their folders read-only."""
    with contextlib.suppress(OSError):
        if is_real_folder(path):
            path.chmod(0o700)
            for inner in path.iterdir():
                delete_tree(inner)
            path.rmdir()
            return
        if os.name == "nt" and not path.is_symlink():
            path.chmod(0o600)
        path.unlink()
