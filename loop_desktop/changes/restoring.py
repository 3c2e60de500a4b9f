"""Carrying out a plan. Every byte that it replaces is in a safety snapshot before any file is touched."""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from loop_desktop.changes import disk
from loop_desktop.changes.checkpoints import close_cut_off_runs, now
from loop_desktop.changes.git import fields, terminated
from loop_desktop.changes.ledger import Ledger, Restoration, ledger_of
from loop_desktop.changes.plans import FilePlan, RestorePlan, mark_obstructed
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.snapshots import Notes, commit
from loop_desktop.changes.store import DURABLY, Store, opened
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

SAFETY = "refs/safety/"
_READ_TOGETHER = 32


@contextmanager
def at_rest(chat: str, folder: Path) -> Iterator[tuple[Store, Ledger]]:
    """Hold a folder in which no agent works."""
    with opened(folder) as store:
        require_rest(folder)
        if not folder.is_dir():
            raise UserError(tr("The folder {path} does not exist.", path=folder))
        close_cut_off_runs(store)
        yield store, ledger_of(chat, folder)


def carry_out(store: Store, ledger: Ledger, plan: RestorePlan, chosen: Collection[str], prompt: str) -> Restoration:
    """Restore the chosen paths. `prompt` is the chat's latest, after whose turn the timeline shows this."""
    files = [file for file in plan.listed if file.path in chosen]
    mark_obstructed(store, files)
    for file in files:
        if file.conflict:
            raise UserError(tr("{path} cannot be restored: {reason}.", path=file.path, reason=file.conflict))
    _sweep_after_kills(store, ledger)
    restoration = _make_safe(store, plan, files)
    restoration.prompt = prompt
    settled = [file for file in plan.files.values() if file.path in chosen or not file.changes_anything]
    for checkpoint in {checkpoint for file in settled for checkpoint in file.checkpoints}:
        restoration.undoes[checkpoint] = tuple(file.path for file in settled if checkpoint in file.checkpoints)
    ledger.restorations.append(restoration)
    ledger.save()
    _change_files(store, plan, files)
    restoration.complete = True
    ledger.save()
    return restoration


def _sweep_after_kills(store: Store, ledger: Ledger) -> None:
    for path in {path for earlier in ledger.restorations if not earlier.complete for path in earlier.paths}:
        disk.sweep(store.folder, path)


def _make_safe(store: Store, plan: RestorePlan, files: Sequence[FilePlan]) -> Restoration:
    """No cap or ignore rule applies here."""
    git = store.git.using(DURABLY, GIT_INDEX_FILE=str(store.scratch_file()))
    present = [file for file in files if file.present.exists]
    git.run("update-index", "-z", "--add", "--remove", "--stdin", feed=terminated(file.path for file in present))
    saved = {entry.partition("\t")[2]: entry[7:47] for entry in fields(git.run("ls-files", "-z", "--stage"))}
    for file in present:
        if saved.get(file.path) != file.present.blob:
            raise _changed_meanwhile(file)
    for file in files:
        _require_unchanged(store, file)
        if file.content is not None:
            store.add_blob(file.content)
    modes = {file.path: stat.S_IMODE((store.folder / file.path).lstat().st_mode) for file in present}
    notes = Notes(private={path: mode for path, mode in modes.items() if not mode & 0o077})
    before = commit(git, git.line("write-tree"), notes)
    after = commit(git, store.tree_of({file.path: file.target for file in files}), Notes(), before)
    paths = tuple(file.path for file in files)
    restoration = Restoration(os.urandom(6).hex(), plan.kind, now(), before, after, paths, takes_back=plan.takes_back)
    store.keep(f"{SAFETY}{restoration.time}-{restoration.id}", after)
    return restoration


def _change_files(store: Store, plan: RestorePlan, files: Sequence[FilePlan]) -> None:
    written = [file for file in files if file.target.exists]
    deleted = [file for file in files if not file.target.exists]
    blocking = {path for file in written for path in disk.in_the_way(store.folder, file.path)}
    for file in deleted:
        if file.path in blocking:
            _replace(store, plan, file, b"")
    for start in range(0, len(written), _READ_TOGETHER):
        batch = written[start : start + _READ_TOGETHER]
        for file, content in zip(batch, store.blobs([file.target.blob for file in batch]), strict=True):
            _replace(store, plan, file, content)
    for file in deleted:
        if file.path not in blocking:
            _replace(store, plan, file, b"")
            disk.remove_empty_folders(store.folder, file.path, plan.kept_folders)


def _replace(store: Store, plan: RestorePlan, file: FilePlan, content: bytes) -> None:
    try:
        _require_unchanged(store, file)
        if not file.target.exists:
            disk.delete(store.folder / file.path)
        elif disk.in_the_way(store.folder, file.path):
            raise _changed_meanwhile(file)
        else:
            disk.write(store.folder, file.path, file.target.mode, content, plan.private.get(file.path))
        is_right = disk.version_on_disk(store.folder, file.path).blob == file.target.blob
    except OSError as error:
        text = tr("{path} could not be restored: {reason}. Nothing is lost.", path=file.path, reason=reason(error))
        raise UserError(text) from error
    if not is_right:
        raise _changed_meanwhile(file)


def _require_unchanged(store: Store, file: FilePlan) -> None:
    if disk.version_on_disk(store.folder, file.path) != file.present:
        raise _changed_meanwhile(file)


def _changed_meanwhile(file: FilePlan) -> UserError:
    return UserError(tr("{path} has just changed, so it was left alone. Try again.", path=file.path))
