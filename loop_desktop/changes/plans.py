"""Working out, without touching anything, what an undo or a redo would do to each file."""

import contextlib
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from loop_desktop.changes import disk
from loop_desktop.changes.authorship import doubt_of
from loop_desktop.changes.comparing import Comparison, comparison_of, version_in
from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import ABSENT, FOLDER, UNSTORED, Difference, Version
from loop_desktop.changes.ledger import Checkpoint, Kind, Ledger
from loop_desktop.changes.snapshots import Notes
from loop_desktop.changes.store import Store
from loop_desktop.changes.survey import is_within, stamp_of
from loop_desktop.conversation.changes import Doubt
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal")


class FilePlan(Struct, gc=False):
    """A plan can have tens of thousands, so neither it nor its parts add to the garbage collector's pauses."""

    path: str
    """A folder's ends in a slash."""
    present: Version
    target: Version
    content: bytes | None = None
    """The target's bytes, where no snapshot holds them."""
    conflict: str = ""
    """Why the file cannot be restored."""
    doubt: Doubt | None = None
    checkpoints: tuple[str, ...] = ()
    permissions: int | None = None
    """Those that it gets, where they differ from its present ones."""
    in_place: bool = False
    """The change reached the file's other names, and so must its undo."""
    moved_from: tuple[str, ...] = ()
    """The later paths of something that no snapshot holds, and that is to be moved back. It is at the first."""
    database: str = ""
    """Files that share this are undone together or not at all."""

    @property
    def changes_anything(self) -> bool:
        return bool(self.conflict) or self.present != self.target or self.permissions is not None

    @property
    def action(self) -> Literal["delete", "create", "merge", "restore", "move"]:
        if self.moved_from:
            return "move"
        if not self.target.exists:
            return "delete"
        if not self.present.exists:
            return "create"
        return "restore" if self.content is None else "merge"


@dataclass
class UndoPlan:
    kind: Kind
    files: dict[str, FilePlan] = field(default_factory=dict)
    takes_back: str = ""
    left_out: list[str] = field(default_factory=list)
    """Changed paths that no checkpoint covers, which stay as they are."""
    lost: list[str] = field(default_factory=list)
    """Those of them that were there before, and are neither dependencies nor build output."""
    head_moved: bool = False
    is_partial: bool = False
    """Some of the turns have no checkpoint."""
    is_one_hunk: bool = False
    other_agent: str = ""
    """The name of an agent that seems to be working in the folder, in a terminal."""
    notes: Notes = field(default_factory=Notes)
    """Those of the state that the plan returns to."""
    holders: dict[str, str] = field(default_factory=dict)
    """The ledgers that are to record it, if that is several, each with its chat's latest prompt."""

    @property
    def listed(self) -> list[FilePlan]:
        return sorted((file for file in self.files.values() if file.changes_anything), key=lambda file: file.path)

    @property
    def conflicts(self) -> list[FilePlan]:
        return [file for file in self.listed if file.conflict]

    def together_with(self, file: FilePlan) -> list[FilePlan]:
        if file.database:
            return [
                other for other in self.files.values() if other.database == file.database and other.changes_anything
            ]
        return [file]


def plan_undo(store: Store, ledger: Ledger, checkpoints: Sequence[Checkpoint], only: Collection[str] = ()) -> UndoPlan:
    """Take back these runs, newest first; or with `only`, their changes to those paths."""
    plan = UndoPlan("undo")
    wanted = set(map(_database_of, only))
    for checkpoint in reversed(checkpoints):
        if not checkpoint.is_whole:
            raise UserError(tr("A turn has no checkpoint, so it cannot be undone. {reason}", reason=checkpoint.missing))
        doubts = {path: doubt_of(checkpoint, file) for file in checkpoint.files for path in file.paths}
        undone = ledger.undone(checkpoint)
        comparison = comparison_of(store, checkpoint)
        for step in comparison.steps.values():
            if step.path not in undone and (not only or _database_of(step.path) in wanted):
                file = _reverse(store, plan, comparison, step)
                file.checkpoints += (checkpoint.id,)
                file.doubt = file.doubt or doubts.get(step.path)
                if file.conflict and file.present.exists and comparison.is_ignored(step.path):
                    _offer_anyway(file, step.old)
        plan.notes = comparison.before
        if not only:
            plan.left_out += checkpoint.left_out
            plan.lost += filter(comparison.is_lost, checkpoint.left_out)
        plan.head_moved |= checkpoint.head_moved
    if checkpoints:
        _join_databases(store, plan, checkpoints[0].before)
    _mark_damaged(store, plan.listed)
    mark_obstructed(store, plan.listed)
    return plan


def plan_redo(store: Store, ledger: Ledger, restoration_id: str = "") -> UndoPlan:
    """Take back an undo or a discard, by default the latest."""
    standing = [done for done in ledger.standing if restoration_id in ("", done.id)]
    if not standing:
        raise UserError(tr("There is nothing to redo."))
    restoration = standing[-1]
    if not restoration.before:
        raise UserError(tr("That snapshot has expired."))
    plan = UndoPlan("redo", takes_back=restoration.id, holders=restoration.holders)
    comparison = Comparison(store, restoration.before, restoration.after)
    for step in comparison.steps.values():
        _reverse(store, plan, comparison, step)
    plan.notes = comparison.before
    _mark_damaged(store, plan.listed)
    mark_obstructed(store, plan.listed)
    return plan


def mark_obstructed(store: Store, files: Sequence[FilePlan]) -> None:
    """A file can take a folder's place, or the reverse, only if this plan deletes all that is there."""
    deleted = {file.path for file in files if not file.conflict and not file.target.exists}
    for file in files:
        if file.conflict or not (file.target.exists or file.present == FOLDER):
            continue
        path = file.path if file.target.exists else file.path[:-1]
        staying = [other for other in disk.in_the_way(store.folder, path, store.spelling) if other not in deleted]
        if staying and file.target.exists:
            file.conflict = tr("{path} is in the way", path=staying[0])
        elif staying:
            file.target = FOLDER


def take_back(store: Store, plan: UndoPlan, step: Difference) -> FilePlan:
    """Add to the plan what would take a file from the step's new state to its old one."""
    file = _planned(store, plan, step.path)
    if file.conflict or file.target == step.old:
        return file
    if file.target == step.new:
        file.target = step.old
        file.content = None
    elif file.target.is_file and step.old.is_file and step.new.is_file:
        _merge(store, file, step)
    elif not file.target.exists:
        file.conflict = tr("it was deleted since")
    elif not step.new.exists:
        file.conflict = tr("another file has this name now")
    else:
        file.conflict = tr("it was edited since")
    return file


def _planned(store: Store, plan: UndoPlan, path: str) -> FilePlan:
    if path not in plan.files:
        try:
            present = disk.version_on_disk(store.folder, path, store.spelling)
            plan.files[path] = FilePlan(path, present, present)
        except OSError as error:
            plan.files[path] = FilePlan(path, ABSENT, ABSENT, conflict=reason(error))
    return plan.files[path]


def _reverse(store: Store, plan: UndoPlan, comparison: Comparison, step: Difference) -> FilePlan:
    """Take back a step between two snapshots, with what their notes say of it."""
    if step.renamed_from:
        return _move_back(store, plan, step)
    path = step.path
    file = _planned(store, plan, path)
    on_disk = store.folder / path
    present = disk.permissions_of(on_disk) if file.present.exists else None
    is_as_left = (file.permissions or present) in (None, comparison.after.permissions(path, step.new))
    if step.new == UNSTORED and step.old != UNSTORED and file.present.is_file:
        if not comparison.after.left_out[path].endswith(stamp_of(on_disk.lstat())):
            file.doubt = Doubt.LATER
        step = step._replace(new=file.target)
    if step.old != step.new:
        take_back(store, plan, step)
    if is_as_left and file.target.exists and not file.conflict:
        wanted = comparison.before.permissions(path, step.old)
        file.permissions = None if wanted == present else wanted
    if path in comparison.before.links and file.present.is_file and file.target.is_file:
        file.in_place = on_disk.stat().st_ino == comparison.before.links[path] and os.access(on_disk, os.W_OK)
    return file


def _move_back(store: Store, plan: UndoPlan, step: Difference) -> FilePlan:
    file = FilePlan(step.renamed_from, ABSENT, UNSTORED, moved_from=(step.path,))
    later = plan.files.get(step.path)
    if later and later.moved_from:
        del plan.files[step.path]
        file.moved_from = (*later.moved_from, step.path)
        file.checkpoints = later.checkpoints
    is_there = os.path.lexists(store.folder / file.moved_from[0])
    is_back = os.path.lexists(store.folder / file.path) and store.spelling.is_right(file.path)
    if is_back and (not is_there or file.moved_from[0] == file.path):
        file.present = UNSTORED
    elif is_back:
        file.conflict = tr("another file has this name now")
    elif not is_there:
        file.conflict = tr("it was deleted since")
    plan.files[file.path] = file
    return file


def _offer_anyway(file: FilePlan, target: Version) -> None:
    """A program that goes on writing to a file must neither block the undo nor put the old bytes out of reach."""
    file.target = target
    file.content = None
    file.conflict = ""
    file.doubt = Doubt.LATER


def _database_of(path: str) -> str:
    return next((path.removesuffix(ending) for ending in _BESIDE_A_DATABASE if path.endswith(ending)), path)


def _join_databases(store: Store, plan: UndoPlan, snapshot: str) -> None:
    """SQLite keeps its latest writes beside the database. A log from another moment would spoil it."""
    for database in {_database_of(file.path) for file in plan.listed if not file.moved_from}:
        beside = [database + ending for ending in _BESIDE_A_DATABASE]
        if not any(path in plan.files or os.path.lexists(f"{store.folder}/{path}") for path in beside):
            continue
        files = [_planned(store, plan, path) for path in (database, *beside)]
        main = files[0]
        if not (main.present.exists or main.target.exists):
            continue
        for file in files:
            file.database = database
            if is_within(file.path, plan.notes.left_out):
                file.conflict = tr("part of this database has no checkpoint")
            elif not main.present.exists:
                # What is left of a deleted database is of no use.
                file.target = version_in(store, snapshot, plan.notes, file.path)
                file.conflict = ""
            elif file.target != version_in(store, snapshot, plan.notes, file.path):
                _offer_anyway(file, version_in(store, snapshot, plan.notes, file.path))
        doubt = main.doubt
        if any(file.doubt is Doubt.LATER for file in files):
            doubt = Doubt.LATER
        elif not main.checkpoints:
            doubt = Doubt.IGNORED
        conflict = next((file.conflict for file in files if file.conflict), "")
        for file in plan.together_with(main):
            file.doubt = doubt
            file.conflict = conflict


def _mark_damaged(store: Store, files: Sequence[FilePlan]) -> None:
    needed = [file for file in files if file.target.is_stored and file.content is None and file.target != file.present]
    stored = store.sizes({file.target.blob for file in needed})
    for file in needed:
        if file.target.blob not in stored:
            file.conflict = tr("its saved copy is damaged")


def _merge(store: Store, file: FilePlan, step: Difference) -> None:
    mode = file.target.mode if step.old.mode == step.new.mode else step.old.mode
    if file.target.blob in (step.new.blob, step.old.blob):
        file.target = Version(mode, step.old.blob)
        file.content = None
        return
    on_disk = store.folder / file.path
    if file.content is not None:
        ours = file.content
    elif file.target.blob != file.present.blob:
        ours = store.blobs([file.target.blob])[0]
    elif on_disk.stat().st_size <= LARGEST_FILE:
        ours = on_disk.read_bytes()
    else:
        file.conflict = tr("it was edited since, and is too large to merge")
        return
    if step.old.blob == step.new.blob:
        merged: bytes | None = ours
    else:
        merged = None
        # A damaged copy cannot be merged.
        with contextlib.suppress(UserError):
            base, theirs = store.blobs([step.new.blob, step.old.blob])
            merged = store.merged(base, ours, theirs)
    if merged is None:
        file.conflict = tr("it was edited since, in the same place")
    else:
        file.target = Version(mode, disk.blob_id(merged))
        file.content = merged
