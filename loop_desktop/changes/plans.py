"""Working out, without touching anything, what an undo or a redo would do to each file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from loop_desktop.changes import disk
from loop_desktop.changes.comparing import steps_of
from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import Difference, Version
from loop_desktop.changes.ledger import Checkpoint, Kind, Ledger
from loop_desktop.changes.snapshots import notes_of
from loop_desktop.changes.store import Store
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr


@dataclass
class FilePlan:
    path: str
    present: Version
    target: Version
    content: bytes | None = None
    """The target's bytes, where no snapshot holds them."""
    conflict: str = ""
    """Why the file cannot be restored."""
    doubted: bool = False
    """The change may be someone else's."""
    checkpoints: list[str] = field(default_factory=list)

    @property
    def changes_anything(self) -> bool:
        return bool(self.conflict) or self.present != self.target

    @property
    def action(self) -> Literal["delete", "create", "merge", "restore"]:
        if not self.target.exists:
            return "delete"
        if not self.present.exists:
            return "create"
        return "restore" if self.content is None else "merge"


@dataclass
class RestorePlan:
    kind: Kind
    files: dict[str, FilePlan] = field(default_factory=dict)
    takes_back: str = ""
    left_out: list[str] = field(default_factory=list)
    """Changed paths that no checkpoint covers, which stay as they are."""
    head_moved: bool = False
    is_partial: bool = False
    """Some of the turns have no checkpoint."""
    private: dict[str, int] = field(default_factory=dict)
    kept_folders: set[str] = field(default_factory=set)

    @property
    def listed(self) -> list[FilePlan]:
        return sorted((file for file in self.files.values() if file.changes_anything), key=lambda file: file.path)

    @property
    def conflicts(self) -> list[FilePlan]:
        return [file for file in self.listed if file.conflict]


def plan_undo(
    store: Store, ledger: Ledger, checkpoints: Sequence[Checkpoint], only: Collection[str] = ()
) -> RestorePlan:
    """Take back these runs, newest first; or with `only`, their changes to those paths."""
    plan = RestorePlan("undo")
    for checkpoint in reversed(checkpoints):
        if not checkpoint.is_whole:
            raise UserError(tr("A turn has no checkpoint, so it cannot be undone. {reason}", reason=checkpoint.missing))
        is_shared = checkpoint.overlapped or checkpoint.uncertain
        unnamed = {path for file in checkpoint.files if not file.named for path in file.paths}
        for step in steps_of(store, checkpoint, ledger.undone(checkpoint)):
            if not only or step.path in only:
                file = take_back(store, plan, step)
                file.checkpoints.append(checkpoint.id)
                file.doubted |= is_shared and step.path in unnamed
        _adopt_notes(plan, store, checkpoint.before)
        plan.left_out += [] if only else checkpoint.left_out
        plan.head_moved |= checkpoint.head_moved
    mark_obstructed(store, plan.listed)
    return plan


def plan_redo(store: Store, ledger: Ledger, restoration_id: str = "") -> RestorePlan:
    """Take back an undo or a discard, by default the latest."""
    standing = [done for done in ledger.standing if restoration_id in ("", done.id)]
    if not standing:
        raise UserError(tr("There is nothing to redo."))
    restoration = standing[-1]
    if not restoration.before:
        raise UserError(tr("That snapshot has expired."))
    plan = RestorePlan("redo", takes_back=restoration.id)
    for step in store.steps(restoration.before, restoration.after):
        take_back(store, plan, step)
    _adopt_notes(plan, store, restoration.before)
    mark_obstructed(store, plan.listed)
    return plan


def mark_obstructed(store: Store, files: Sequence[FilePlan]) -> None:
    """A file can take a folder's place, or the reverse, only if this plan deletes all that is there."""
    deleted = {file.path for file in files if not file.conflict and not file.target.exists}
    for file in files:
        if file.target.exists and not file.conflict:
            staying = [path for path in disk.in_the_way(store.folder, file.path) if path not in deleted]
            if staying:
                file.conflict = tr("{path} is in the way", path=staying[0])


def _adopt_notes(plan: RestorePlan, store: Store, snapshot: str) -> None:
    notes = notes_of(store, snapshot)
    plan.private |= notes.private
    plan.kept_folders = set(notes.empty_folders)


def take_back(store: Store, plan: RestorePlan, step: Difference) -> FilePlan:
    """Add to the plan what would take a file from the step's new state to its old one."""
    if step.path not in plan.files:
        plan.files[step.path] = _as_it_is(store, step.path)
    file = plan.files[step.path]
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


def _as_it_is(store: Store, path: str) -> FilePlan:
    try:
        present = disk.version_on_disk(store.folder, path)
    except OSError as error:
        return FilePlan(path, Version(), Version(), conflict=reason(error))
    return FilePlan(path, present, present)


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
        file.conflict = tr("it has grown too large for a checkpoint")
        return
    if step.old.blob == step.new.blob:
        merged: bytes | None = ours
    else:
        base, theirs = store.blobs([step.new.blob, step.old.blob])
        merged = store.merged(base, ours, theirs)
    if merged is None:
        file.conflict = tr("it was edited since, in the same place")
    else:
        file.target = Version(mode, disk.blob_id(merged))
        file.content = merged
