"""What one run changed, and what several did together."""

import contextlib
import os
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.differences import ABSENT, EXECUTABLE, FOLDER, PLAIN, UNSTORED, Difference, Version
from loop_desktop.changes.disk import blob_id
from loop_desktop.changes.git import GitFailure
from loop_desktop.changes.ledger import Checkpoint, Ledger
from loop_desktop.changes.snapshots import VERSION, Notes, notes_of
from loop_desktop.changes.store import Store
from loop_desktop.changes.survey import GENERATED, HISTORY, UNREADABLE, folders_above, is_within, stamp_of

SEARCH_SECONDS = 2
"""The next prompt waits while folders that no snapshot covers are searched for a change."""


class Span(NamedTuple):
    """Two trees that differ by some runs' changes alone."""

    old: str
    new: str


class Comparison:
    """What differs between two snapshots. A path that one of them left out was not thereby created or deleted.

    `listed` are the paths that were found changed when the later one was new. Without them, the disk is asked.
    """

    def __init__(self, store: Store, before: str, after: str, listed: Collection[str] | None = None) -> None:
        self.before = notes_of(store, before)
        self.after = notes_of(store, after)
        self.steps: dict[str, Difference] = {}
        """One whose sides are equal changed only its permissions, or if it has `renamed_from`, its place."""
        self.extras: set[str] = set()
        """The steps' paths that either snapshot holds as ignored or large."""
        self.met_damage = False
        self._store = store
        self._snapshots = (before, after)
        self._listed = listed
        for step in self._joined_steps():
            self._sort(step)
        self._moved_into_sight = self._find_moved_into_sight()
        if self.before.version == self.after.version == VERSION:
            self._add_moves()
            self._add_folders()
            self._add_permissions()

    def is_ignored(self, path: str) -> bool:
        if self.before.version < VERSION:
            # Such a snapshot holds small ignored files among the others, and does not say which they are.
            return path.rpartition("/")[2].startswith(".env")
        return path in self.extras and path not in self.before.large and path not in self.after.large

    def can_show(self, step: Difference) -> bool:
        """Tell whether a patch may hold this step."""
        if step.path in self._moved_into_sight:
            return False
        has_contents = all(side.is_stored or not side.exists for side in (step.old, step.new))
        return has_contents and step.path not in self.extras and not self.is_ignored(step.path)

    def differences(self) -> list[Difference]:
        """Return the steps with their lines counted and their renames found, where their contents may be shown."""
        rest = dict(self.steps)
        try:
            counted = self._store.differences(*self._snapshots)
        except GitFailure as failure:
            if failure.interrupted:
                raise
            # A file's earlier contents are damaged, which the undo will say.
            self.met_damage = True
            counted = []
        found = []
        for difference in counted:
            if all(path in rest and self.can_show(rest[path]) for path in difference.paths):
                found.append(difference)
                for path in difference.paths:
                    del rest[path]
        return sorted([*found, *rest.values()], key=lambda difference: difference.path)

    def left_out(self, named: Collection[str], since: int | None) -> list[str]:
        """Return what changed although no snapshot covers it. Folders are searched for anything newer than `since`."""
        earlier = _stamps(self.before)
        later = _stamps(self.after)
        for path in earlier.keys() - later.keys():
            # It may merely have come to be covered.
            with contextlib.suppress(OSError):
                later[path] = stamp_of((self._store.folder / path).lstat())
        paths = {path for path, _ in earlier.items() ^ later.items()}
        paths.update(path for path in named if is_within(path, later))
        paths.difference_update(path for step in self.steps.values() for path in step.paths)
        if since is not None:
            folders = (path for path, why in self.before.left_out.items() if not why.startswith(HISTORY))
            unsure = [path for path in folders if path.endswith("/") and path not in paths]
            paths.update(_changed_since(self._store.folder, unsure, since))
        return sorted(paths, key=lambda path: (not self.is_lost(path), path))

    def is_lost(self, path: str) -> bool:
        """Tell whether a changed path that no snapshot covers held something that no tool can make again."""
        return not self.before.left_out.get(path, GENERATED).startswith(GENERATED)

    def _joined_steps(self) -> Iterator[Difference]:
        """A file that became ignored or large, or ceased to be, has left one tree for the other."""
        steps = {step.path: step for step in self._store.steps(*self._snapshots)}
        if self.before.extras != self.after.extras:
            old = self.before.extras or self._store.tree_of({})
            for step in self._store.steps(old, self.after.extras or self._store.tree_of({})):
                self.extras.add(step.path)
                other = steps.get(step.path, step)
                steps[step.path] = Difference(step.path, max(step.old, other.old), max(step.new, other.new))
        return (step for step in steps.values() if step.old != step.new)

    def _sort(self, step: Difference) -> None:
        path = step.path
        if not step.old.exists and is_within(path, self.before.left_out):
            return
        if step.new.exists or not is_within(path, self.after.left_out):
            self.steps[path] = step
        elif path in self.after.left_out and not self.after.left_out[path].startswith(UNREADABLE):
            self.steps[path] = step._replace(new=UNSTORED)
        elif self._was_deleted(path):
            self.steps[path] = step

    def _find_moved_into_sight(self) -> set[str]:
        """Return the new files that hold what an ignored one did, as after `mv .env env.old`."""
        steps = self.steps.values()
        private = {step.old.blob for step in steps if step.old.is_stored and self.is_ignored(step.path)}
        private.discard(blob_id(b""))
        return {step.path for step in steps if not step.old.exists and step.new.blob in private}

    def _was_deleted(self, path: str) -> bool:
        if self._listed is not None:
            return path in self._listed
        try:
            (self._store.folder / path).lstat()
        except OSError as error:
            return not isinstance(error, PermissionError)
        return False

    def _add_moves(self) -> None:
        """What no snapshot covers, such as a `.git`, can still be moved back."""
        earlier = _stamps(self.before)
        later = _stamps(self.after)
        gone = {stamp: path for path, stamp in earlier.items() if stamp and path not in later}
        for path, stamp in later.items():
            if stamp in gone and path not in earlier and path not in self.steps:
                self.steps[path] = Difference(path, UNSTORED, UNSTORED, renamed_from=gone.pop(stamp))

    def _add_folders(self) -> None:
        empty = {*self.before.empty_folders} ^ {*self.after.empty_folders}
        modes = {path for path, _ in self.before.modes.items() ^ self.after.modes.items() if path.endswith("/")}
        if not empty and not modes:
            return
        earlier = self._folders(self._snapshots[0], self.before)
        later = self._folders(self._snapshots[1], self.after)
        for path in empty:
            if path not in later and not is_within(path, self.after.left_out):
                self.steps[path] = Difference(path, FOLDER, ABSENT)
            elif path not in earlier and not is_within(path, self.before.left_out):
                self.steps[path] = Difference(path, ABSENT, FOLDER)
        for path in modes & earlier & later:
            self._add_if_permissions_differ(path, FOLDER)

    def _folders(self, snapshot: str, notes: Notes) -> set[str]:
        folders = {folder for tree in (snapshot, notes.extras) if tree for folder in self._store.folders_in(tree)}
        return folders.union(*map(folders_above, (*notes.empty_folders, *notes.left_out)))

    def _add_permissions(self) -> None:
        for path in {path for path, _ in self.before.modes.items() ^ self.after.modes.items()}:
            is_covered = not is_within(path, self.before.left_out) and not is_within(path, self.after.left_out)
            if is_covered and path not in self.steps and not path.endswith("/"):
                known = self.before.modes.get(path) or self.after.modes.get(path, 0)
                self._add_if_permissions_differ(path, Version(EXECUTABLE if known & 0o100 else PLAIN))

    def _add_if_permissions_differ(self, path: str, version: Version) -> None:
        both = {self.before.permissions(path, version), self.after.permissions(path, version)}
        if len(both - {None}) == 2:
            self.steps[path] = Difference(path, version, version)


def comparison_of(store: Store, checkpoint: Checkpoint) -> Comparison:
    listed = None
    if checkpoint.finished:
        listed = {path for file in checkpoint.files for path in file.paths}
    return Comparison(store, checkpoint.before, checkpoint.after, listed)


def version_in(store: Store, snapshot: str, notes: Notes, path: str) -> Version:
    trees = filter(None, (snapshot, notes.extras))
    return max(store.versions_in(tree, path).get(path, ABSENT) for tree in trees)


def span_of(store: Store, checkpoints: Sequence[Checkpoint], less_undone_in: Ledger | None = None) -> Span:
    return Span(*map(store.tree_of, sides_of(store, checkpoints, less_undone_in)))


def sides_of(
    store: Store, checkpoints: Sequence[Checkpoint], less_undone_in: Ledger | None
) -> tuple[dict[str, Version], dict[str, Version]]:
    """Return the changed paths as they were before some runs, and as they were after.

    Edits that others made between the runs are on both sides, wherever they can be told from the runs' own.

    Ignored files are on neither side, since they may hold secrets.
    """
    old: dict[str, Version] = {}
    new: dict[str, Version] = {}
    for checkpoint in checkpoints:
        undone = less_undone_in.undone(checkpoint) if less_undone_in else set()
        if checkpoint.finished and all(file.path in undone for file in checkpoint.files):
            continue
        comparison = comparison_of(store, checkpoint)
        for step in filter(comparison.can_show, comparison.steps.values()):
            if step.path in undone:
                continue
            if step.path in old:
                old[step.path] = _with_others_edits(store, old[step.path], new[step.path], step.old)
            else:
                old[step.path] = step.old
            new[step.path] = step.new
    return old, new


def _with_others_edits(store: Store, first: Version, left: Version, found: Version) -> Version:
    if left == found or not (first.is_file and left.is_file and found.is_file):
        return first
    merged = store.merged(*store.blobs([left.blob, first.blob, found.blob]))
    if merged is None:
        return first
    return Version(first.mode, store.add_blob(merged))


def change_time(status: os.stat_result) -> int:
    """Return when a file last changed, in milliseconds. Only on Windows can a program set that time."""
    if os.name == "nt":
        return max(status.st_ctime_ns, status.st_mtime_ns) // 1_000_000
    return status.st_ctime_ns // 1_000_000


def _stamps(notes: Notes) -> dict[str, str]:
    return {path: why.partition(" ")[2] for path, why in notes.left_out.items()}


def _changed_since(project: Path, folders: Sequence[str], since: int) -> set[str]:
    """Return the folders that hold something newer. The search goes level by level, until its time is up."""
    changed = set()
    waiting = deque((folder, os.fspath(project / folder)) for folder in folders)
    deadline = time.monotonic() + SEARCH_SECONDS
    while waiting and time.monotonic() < deadline:
        folder, place = waiting.popleft()
        if folder in changed:
            continue
        with contextlib.suppress(OSError), os.scandir(place) as entries:
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                if change_time(status) > since:
                    changed.add(folder)
                    break
                if entry.is_dir(follow_symlinks=False):
                    waiting.append((folder, entry.path))
    return changed
