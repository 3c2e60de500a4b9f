"""The changed files that can be reviewed: between two snapshots, or in the user's repository."""

import contextlib
import os
import re
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.comparing import Span
from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import (
    ABSENT,
    LINK,
    LISTING,
    PLAIN,
    SUBMODULE,
    Difference,
    Version,
    differences_in,
    uncounted_in,
)
from loop_desktop.changes.git import Git, GitFailure, fields
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.store import opened
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.markup.patches import WHOLE_FILE, FilePatch

Group = Literal["", "staged", "unstaged"]
Conflict = Literal["", "marked", "undecided", "resolved"]
"""The state of a file that a merge stopped at. An undecided one is binary, or was deleted on one side."""

_MOST_READ = 5000
"""Files beyond so many are listed without being read."""
_PATCH = ("--patch", WHOLE_FILE, "--no-ext-diff", "--no-textconv", "--no-color", "-M")
_OWN_FILES = ("--relative", "--ignore-submodules=dirty", "--diff-filter=u")
_MARKERS = re.compile(rb"^<{7,} .*^>{7,} ", re.M | re.S)


class ReviewedFile(NamedTuple):
    difference: Difference
    stamp: str
    """Changes whenever the file's content does."""
    group: Group = ""
    is_untracked: bool = False
    conflict: Conflict = ""

    @property
    def is_unresolved(self) -> bool:
        return self.conflict in ("marked", "undecided")

    @property
    def name(self) -> str:
        """Unique in its list."""
        return f"{self.group}:{self.difference.path}"


class Diffs(ABC):
    @abstractmethod
    def files(self) -> list[ReviewedFile]: ...

    @abstractmethod
    def patch(self, file: ReviewedFile, *, ignores_space: bool = False) -> FilePatch: ...

    @abstractmethod
    def content(self, file: ReviewedFile, version: Version) -> bytes: ...


class SnapshotDiffs(Diffs):
    def __init__(self, folder: Path, span: Span) -> None:
        self._folder = folder
        self._span = span

    def files(self) -> list[ReviewedFile]:
        with opened(self._folder) as store:
            return [ReviewedFile(found, found.new.blob) for found in store.differences(*self._span)]

    def patch(self, file: ReviewedFile, *, ignores_space: bool = False) -> FilePatch:
        with opened(self._folder) as store:
            options = patch_options(ignores_space=ignores_space)
            return FilePatch(store.git.run("diff-tree", "-r", *options, *self._span, "--", *file.difference.paths))

    def content(self, file: ReviewedFile, version: Version) -> bytes:
        with opened(self._folder) as store:
            return store.blobs([version.blob])[0]

    def whole_patch(self) -> bytes:
        """Return a patch that `git apply` takes."""
        with opened(self._folder) as store:
            return store.git.run("diff-tree", "-r", "--patch", "--binary", "-M", *self._span)


class RepositoryDiffs(Diffs):
    """What is staged and what is not; or with `base`, the files against that commit."""

    def __init__(self, repository: Repository, *, trusted: bool, base: str = "") -> None:
        self.repository = repository
        self.git: Git = repository.reader(trusted=trusted)
        self._commands: dict[Group, tuple[str, ...]]
        if base:
            self._commands = {"": ("diff-index", base)}
            if trusted:
                self.git = repository.fetching(self.git)
        else:
            head = repository.head() or self.git.line("hash-object", "-t", "tree", "--stdin")
            self._commands = {"staged": ("diff-index", "--cached", head), "unstaged": ("diff-files", "--ours")}

    def files(self) -> list[ReviewedFile]:
        """Git counts lines on one processor, so all else is done beside that."""
        listed = []
        with ThreadPoolExecutor(1) as beside:
            others = beside.submit(copy_context().run, self._look_ahead)
            for group, command in self._commands.items():
                files = [ReviewedFile(found, found.new.blob, group) for found in self._differences(command)]
                if group == "unstaged":
                    files = self._with_conflicts(files)
                if group != "staged":
                    files += [ReviewedFile(_untracked(path), "", group, is_untracked=True) for path in others.result()]
                    files[:_MOST_READ] = map(self._measured, files[:_MOST_READ])
                listed += sorted(files, key=lambda file: file.difference.path)
        return listed

    def patch(self, file: ReviewedFile, *, ignores_space: bool = False) -> FilePatch:
        difference = file.difference
        if difference.new.exists and not difference.new.is_stored:
            self._require_small(file)
        if file.is_untracked:
            content = self.content(file, difference.new)
            return FilePatch.of_new_file(b"" if _is_binary(content) else content)
        options = patch_options(ignores_space=ignores_space)
        return FilePatch(self.git.run(*self._commands[file.group], *options, "--", *difference.paths))

    def content(self, file: ReviewedFile, version: Version) -> bytes:
        if version.is_stored:
            return self.git.run("cat-file", "blob", version.blob)
        self._require_small(file)
        try:
            return disk.content_on_disk(self.repository.folder / file.difference.path)
        except OSError as error:
            raise UserError(tr("This file cannot be read: {reason}.", reason=reason(error))) from error

    def _look_ahead(self) -> list[str]:
        """Return the untracked files. Those and the changed ones are measured now, for `_measure` to remember."""
        others = fields(self.git.run("ls-files", "-z", "--others", "--exclude-standard"))
        changed = fields(self.git.run("diff-files", "-z", "--name-only", *_OWN_FILES))
        for path in [*changed, *others][:_MOST_READ]:
            self._measure(path)
        return others

    def _measure(self, path: str) -> tuple[str, int, bool] | None:
        """Return a file's stamp, its number of lines and whether it is binary, if it can be read."""
        file = f"{self.repository.folder}/{path}"
        try:
            status = os.lstat(file)
            return _measure(file, status.st_size, status.st_mtime_ns)
        except OSError:
            return None

    def _differences(self, command: tuple[str, ...]) -> list[Difference]:
        try:
            found = differences_in(self.git.run(*command, *LISTING, *_OWN_FILES, "-M"))
        except GitFailure:
            # A partial clone that cannot fetch can still say which files differ.
            found = uncounted_in(self.git.run(*command, "-z", "--raw", *_OWN_FILES))
        return [difference for difference in found if not self._was_only_touched(difference)]

    def _was_only_touched(self, difference: Difference) -> bool:
        """Git lists a file whose times have changed unless it has compared its lines."""
        old = difference.old
        if difference.added or difference.removed or difference.new != Version(old.mode) or not old.is_file:
            return False
        with contextlib.suppress(OSError):
            status = (self.repository.folder / difference.path).lstat()
            return _blob_of(self.repository.folder, difference.path, status.st_size, status.st_mtime_ns) == old.blob
        return False

    def _with_conflicts(self, files: list[ReviewedFile]) -> list[ReviewedFile]:
        """Each is compared with our side of the merge. Git does not list one that equals it, or has none."""
        sides: dict[str, dict[str, Version]] = {}
        for entry in fields(self.git.run("ls-files", "-z", "--unmerged")):
            description, _, path = entry.partition("\t")
            mode, blob, stage = description.split()
            sides.setdefault(path, {})[stage] = Version(mode, blob)
        listed = {file.difference.path: file for file in files}
        for path, versions in sides.items():
            ours = versions.get("2", ABSENT)
            content = b"\0"
            new = ABSENT
            with contextlib.suppress(OSError):
                content = disk.content_on_disk(self.repository.folder / path)
                new = Version(PLAIN)
            conflict: Conflict = "resolved"
            if _is_binary(content) or not {"2", "3"} <= versions.keys():
                conflict = "undecided"
            elif _MARKERS.search(content):
                conflict = "marked"
            unlisted = ReviewedFile(Difference(path, ours, new), "", "unstaged", new.exists and not ours.exists)
            listed[path] = listed.get(path, unlisted)._replace(conflict=conflict)
        return list(listed.values())

    def _require_small(self, file: ReviewedFile) -> None:
        with contextlib.suppress(OSError):
            if (self.repository.folder / file.difference.path).lstat().st_size > LARGEST_FILE:
                raise UserError(tr("This file is too large to show."))

    def _measured(self, file: ReviewedFile) -> ReviewedFile:
        """Git has not hashed a file that differs from the index, nor counted an untracked one's lines."""
        difference = file.difference
        if difference.new.is_stored or difference.new.mode in (ABSENT.mode, SUBMODULE):
            return file
        measured = self._measure(difference.path)
        if measured is None:
            return file
        stamp, lines, is_binary = measured
        if file.is_untracked:
            new = Version(LINK if (self.repository.folder / difference.path).is_symlink() else PLAIN)
            difference = difference._replace(new=new, added=lines, is_binary=is_binary)
        return file._replace(difference=difference, stamp=stamp)


def patch_options(*, ignores_space: bool) -> tuple[str, ...]:
    if ignores_space:
        return *_PATCH, "--ignore-all-space"
    return _PATCH


def _untracked(path: str) -> Difference:
    """A nested repository is listed as one folder."""
    return Difference(path.removesuffix("/"), ABSENT, Version(SUBMODULE if path.endswith("/") else PLAIN))


@lru_cache(maxsize=2 * _MOST_READ)
def _measure(path: str, size: int, modified: int) -> tuple[str, int, bool]:
    if size > LARGEST_FILE:
        return f"{size} {modified}", 0, False
    content = disk.content_on_disk(Path(path))
    if _is_binary(content):
        return disk.blob_id(content), 0, True
    return disk.blob_id(content), len(content.splitlines()), False


@lru_cache(maxsize=2 * _MOST_READ)
def _blob_of(folder: Path, path: str, size: int, modified: int) -> str:
    return disk.version_at(folder, path).blob


def _is_binary(content: bytes) -> bool:
    """Git's own test."""
    return b"\0" in content[:8000]
