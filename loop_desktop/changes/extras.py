"""Ignored and large files. A snapshot holds them in a tree of their own, from which no patch is ever made."""

import contextlib
import os
import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from loop_desktop.changes import coverage
from loop_desktop.changes.differences import Version
from loop_desktop.changes.git import GitFailure, fields, terminated
from loop_desktop.changes.ignore_rules import our_folder_in
from loop_desktop.changes.store import Store
from loop_desktop.changes.survey import GENERATED, TOO_LARGE, UNREADABLE, Survey, is_real_folder, stamp_of

_COARSEST_TIME = 2


class StoredExtra(NamedTuple):
    """A file that the store has."""

    stamp: str
    mode: str
    blob: str


class IgnoredFiles:
    """Lists what is in the ignored folders, nearest first, passing over dependencies and build output."""

    def __init__(self, survey: Survey) -> None:
        self.files: dict[str, os.stat_result] = {}
        self.folders: list[str] = []
        self.empty_folders: list[str] = []
        self.tracked = {found for path in survey.ignored for found in survey.tracked_in(path)}
        """A repository tracks these, so they are covered like any other file."""
        self._survey = survey
        self._waiting: deque[str] = deque()
        self._ours = our_folder_in(survey.folder)
        self._take(survey.ignored)
        while self._waiting:
            folder = self._waiting.popleft()
            try:
                self._enter(folder)
            except OSError:
                survey.left_out[folder] = UNREADABLE

    def _take(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path.endswith("/"):
                if path != self._ours:
                    self._waiting.append(path)
            elif path not in self.tracked and (status := self._survey.status_of(path)):
                self.files[path] = status

    def _enter(self, folder: str) -> None:
        survey = self._survey
        place = survey.folder / folder
        if survey.is_repository(folder):
            self.tracked.update(survey.tracked_in(folder))
        if coverage.is_generated(place, is_ignored=True):
            survey.leave_out(folder, GENERATED, place.lstat())
            return
        with os.scandir(place) as listing:
            entries = [entry for entry in listing if entry.name != coverage.SCRATCH_NAME]
        if entries and len(entries) + len(self.files) + len(self.folders) > coverage.MOST_IGNORED_FILES:
            survey.leave_out(folder, TOO_LARGE, place.lstat())
            return
        self.folders.append(folder)
        if not entries:
            self.empty_folders.append(folder)
        self._take(folder + _name_of(entry) for entry in entries if entry.name != ".git")


def hold_extras(
    store: Store,
    survey: Survey,
    files: dict[str, os.stat_result],
    known: dict[str, StoredExtra],
    room: int,
    *,
    closing: bool,
) -> dict[str, StoredExtra]:
    """Store the smallest of these files that the budget and `room` bytes allow, and leave out the rest.

    A snapshot that closes a turn keeps whatever is stored already, lest it look changed.
    """
    held = {}
    to_hash = {}
    budget = coverage.EXTRAS_BUDGET
    for path in sorted(files, key=lambda path: (files[path].st_size, path)):
        status = files[path]
        size = status.st_size
        fits = size <= min(budget, coverage.LARGEST_EXTRA)
        if path in known and known[path].stamp == _exact_stamp(status) and (fits or closing):
            held[path] = known[path]
        elif not survey.is_readable(path, status):
            survey.leave_out(path, UNREADABLE, status)
            continue
        elif fits and size <= room:
            to_hash[path] = status
            room -= size
        else:
            survey.leave_out(path, TOO_LARGE, status)
            continue
        budget -= size
    return held | _hash(store, survey, to_hash)


def tree_of_extras(store: Store, held: dict[str, StoredExtra]) -> str:
    return store.tree_of({path: Version(file.mode, file.blob) for path, file in held.items()})


def _hash(store: Store, survey: Survey, files: dict[str, os.stat_result]) -> dict[str, StoredExtra]:
    if not files:
        return {}
    settled = time.time() - _COARSEST_TIME
    git = store.git.using(GIT_INDEX_FILE=str(store.scratch_file()))
    try:
        git.run("update-index", "-z", "--add", "--remove", "--stdin", feed=terminated(files))
    except GitFailure as failure:
        # A running program may be rewriting a file, or on Windows may have locked it.
        calm = {path: status for path, status in files.items() if _is_calm(survey, path, status)}
        if failure.interrupted or len(calm) == len(files):
            raise
        for path in files.keys() - calm.keys():
            survey.leave_out(path, UNREADABLE, files[path])
        return _hash(store, survey, calm)
    held = {}
    for entry in fields(git.run("ls-files", "-z", "--stage")):
        description, _, path = entry.partition("\t")
        status = files[path]
        # A file that was written just now could be written again without its times changing.
        stamp = _exact_stamp(status) * (max(status.st_ctime, status.st_mtime) < settled)
        held[path] = StoredExtra(stamp, *description.split()[:2])
    return held


def _is_calm(survey: Survey, path: str, status: os.stat_result) -> bool:
    file = survey.folder / path
    with contextlib.suppress(OSError):
        if not file.is_symlink():
            with file.open("rb") as opened:
                opened.read(1)
        return _exact_stamp(file.lstat()) == _exact_stamp(status)
    return False


def _exact_stamp(status: os.stat_result) -> str:
    return f"{stamp_of(status)} {status.st_ctime_ns}"


def _name_of(entry: os.DirEntry[str]) -> str:
    if entry.is_dir(follow_symlinks=False) and is_real_folder(entry):
        return entry.name + "/"
    return entry.name
