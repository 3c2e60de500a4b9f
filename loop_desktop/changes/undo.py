"""Carrying out a plan. Every byte that it replaces is in a safety snapshot before any file is touched."""

import contextlib
import os
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.changes import attributes, disk
from loop_desktop.changes.checkpoints import close_cut_off_runs, close_unended_runs
from loop_desktop.changes.differences import ABSENT, FOLDER
from loop_desktop.changes.ledger import Ledger, UndoRecord, ledger_of, load_ledger
from loop_desktop.changes.plans import FilePlan, UndoPlan, mark_obstructed
from loop_desktop.changes.runs import require_rest
from loop_desktop.changes.snapshots import VERSION, Notes, commit
from loop_desktop.changes.spelling import folded
from loop_desktop.changes.store import DURABLY, Store, opened
from loop_desktop.changes.survey import folders_above
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

SAFETY = "refs/safety/"


@contextmanager
def at_rest(chat: str, folder: Path) -> Iterator[tuple[Store, Ledger]]:
    """Hold a folder in which no agent works."""
    with opened(folder) as store:
        require_rest(folder)
        close_cut_off_runs(store)
        ledger = ledger_of(chat, folder)
        close_unended_runs(store, ledger)
        yield store, ledger


def carry_out(
    store: Store,
    ledger: Ledger,
    plan: UndoPlan,
    chosen: Collection[str],
    prompt: str,
    progress: Callable[[], object] = lambda: None,
) -> UndoRecord:
    """Restore the chosen paths, and call `progress` after each.

    `prompt` is the chat's latest, after whose turn the timeline shows this.
    """
    files = [file for file in plan.listed if file.path in chosen]
    mark_obstructed(store, files)
    for file in files:
        if file.conflict:
            raise UserError(tr("{path} cannot be restored: {reason}.", path=file.path, reason=file.conflict))
    _sweep_after_kills(store, ledger)
    restoration = _make_safe(store, plan, files)
    restoration.prompt = prompt
    restoration.is_one_hunk = plan.is_one_hunk
    settled = [file for file in plan.files.values() if file.path in chosen or not file.changes_anything]
    for checkpoint in {checkpoint for file in settled for checkpoint in file.checkpoints}:
        own = (file for file in settled if checkpoint in file.checkpoints)
        restoration.undoes[checkpoint] = tuple(path for file in own for path in (file.path, *file.moved_from))
    restoration.holders = plan.holders
    ledger.restorations.append(restoration)
    _record(ledger, restoration)
    _Writer(store.folder, plan, progress).change(files, store)
    restoration.complete = True
    _record(ledger, restoration)
    return restoration


def _record(ledger: Ledger, restoration: UndoRecord) -> None:
    """Each chat whose turns it takes back gets a copy, so that it can be redone from any of them."""
    ledger.save()
    for chat, prompt in restoration.holders.items():
        if chat != ledger.chat and (other := load_ledger(chat)):
            other.restorations = [done for done in other.restorations if done.id != restoration.id]
            other.restorations.append(replace(restoration, prompt=prompt))
            other.save()


def _sweep_after_kills(store: Store, ledger: Ledger) -> None:
    for path in {path for earlier in ledger.restorations if not earlier.complete for path in earlier.paths}:
        disk.sweep(store.folder, path)


def _make_safe(store: Store, plan: UndoPlan, files: Sequence[FilePlan]) -> UndoRecord:
    """No cap or ignore rule applies here."""
    index = store.scratch_file()
    git = store.git.using(DURABLY, GIT_INDEX_FILE=str(index))
    present = [file for file in files if file.present.is_stored]
    saved = store.save_files(index, [file.path for file in present if os.path.lexists(store.folder / file.path)])
    for file in present:
        if saved.get(file.path, ABSENT).blob != file.present.blob:
            raise _changed_meanwhile(file.path)
    for file in files:
        if file.content is not None:
            store.add_blob(file.content)
    earlier, later = _safety_notes(store.folder, files)
    before = commit(git, git.line("write-tree"), earlier)
    after = commit(git, store.tree_of({file.path: file.target for file in files}), later, before)
    paths = tuple(file.path for file in files)
    restoration = UndoRecord(os.urandom(6).hex(), plan.kind, now_ms(), before, after, paths, takes_back=plan.takes_back)
    store.keep(f"{SAFETY}{restoration.time}-{restoration.id}", after)
    return restoration


def _safety_notes(folder: Path, files: Sequence[FilePlan]) -> tuple[Notes, Notes]:
    """Return what a redo must know of these paths, as they are and as they will be."""
    present = attributes.Attributes(usual=0)
    present.note({file.path: (folder / file.path).lstat() for file in files if file.present.is_file})
    modes = present.modes | attributes.folder_modes(
        folder, {each for file in files for each in folders_above(file.path)}
    )
    moves = {f"moved {number}": file for number, file in enumerate(files) if file.moved_from}
    earlier = Notes(
        VERSION,
        left_out={file.moved_from[0]: stamp for stamp, file in moves.items()},
        modes=modes,
        links=present.links,
        empty_folders=tuple(file.path for file in files if file.present == FOLDER),
    )
    later = Notes(
        VERSION,
        left_out={file.path: stamp for stamp, file in moves.items()},
        modes=modes | {file.path: file.permissions for file in files if file.permissions is not None},
        empty_folders=tuple(file.path for file in files if file.target == FOLDER),
    )
    return earlier, later


class _Writer:
    """Changes the files in an order in which an interruption loses nothing: what can be is deleted last."""

    def __init__(self, folder: Path, plan: UndoPlan, progress: Callable[[], object]) -> None:
        self._folder = folder
        self._plan = plan
        self._progress = progress
        self._kept = {*plan.notes.empty_folders, *plan.notes.modes}
        self._folder_modes: dict[Path, int] = {}

    def change(self, files: Sequence[FilePlan], store: Store) -> None:
        coming = [file for file in files if file.target.exists]
        written = [file for file in coming if file.target.is_stored]
        going = [file for file in reversed(files) if not file.target.exists]
        blocked = {other: file for file in coming for other in disk.in_the_way(self._folder, file.path, store.spelling)}
        for file in going:
            if file.path in blocked:
                with self._changing(file):
                    self._delete(file)
        disk.respell_folders(
            self._folder, [file.path for path, file in blocked.items() if folded(path) == folded(file.path)]
        )
        for file in coming:
            if not file.target.is_stored:
                with self._changing(file):
                    self._place(file)
        for file, content in zip(written, store.each_blob([file.target.blob for file in written]), strict=True):
            with self._changing(file):
                self._write(file, content)
        for file in going:
            if file.path not in blocked:
                with self._changing(file):
                    self._delete(file)
                    disk.remove_empty_folders(self._folder, file.path, self._kept)
        self._link_again(written)
        for place, permissions in reversed(self._folder_modes.items()):
            place.chmod(permissions)

    @contextmanager
    def _changing(self, file: FilePlan) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            text = tr("{path} could not be restored: {reason}. Nothing is lost.", path=file.path, reason=reason(error))
            raise UserError(text) from error
        self._progress()

    def _delete(self, file: FilePlan) -> None:
        if file.present == FOLDER:
            disk.remove_empty_folders(self._folder, file.path + "any", self._kept - {file.path})
        elif disk.version_at(self._folder, file.path) == file.present:
            disk.delete(self._folder / file.path)
        else:
            raise _changed_meanwhile(file.path)

    def _place(self, file: FilePlan) -> None:
        """Make a folder, or move back something that no snapshot holds."""
        place = self._folder / file.path
        if not file.moved_from:
            self._make_folders(file.path)
            self._folder_modes[place] = file.permissions or stat.S_IMODE(place.stat().st_mode)
            return
        source = self._folder / file.moved_from[0]
        if os.path.lexists(place) and not place.samefile(source):
            raise _changed_meanwhile(file.path)
        self._make_folders(file.path.rstrip("/"))
        source.rename(place)
        disk.remove_empty_folders(self._folder, file.moved_from[0], self._kept)

    def _write(self, file: FilePlan, content: bytes) -> None:
        found = disk.version_at(self._folder, file.path)
        # It may have been restored already, under another of its names.
        if found != file.present and not (file.in_place and found == file.target):
            raise _changed_meanwhile(file.path)
        self._make_folders(file.path)
        if file.in_place:
            disk.write_in_place(self._folder / file.path, file.target.mode, content, file.permissions)
        else:
            disk.write(self._folder, file.path, file.target.mode, content, file.permissions)
        if disk.version_at(self._folder, file.path).blob != file.target.blob:
            raise _changed_meanwhile(file.path)

    def _make_folders(self, path: str) -> None:
        if disk.is_blocked(self._folder, path):
            raise _changed_meanwhile(path)
        notes = self._plan.notes
        self._folder_modes |= disk.make_folders(self._folder, path, lambda name: notes.permissions(name, FOLDER))

    def _link_again(self, files: Sequence[FilePlan]) -> None:
        """Join files that were one before, if they are alike again."""
        links = self._plan.notes.links
        names: dict[int, list[str]] = {}
        for path, inode in links.items():
            names.setdefault(inode, []).append(path)
        for file in files:
            for twin in names.get(links.get(file.path, -1), ()):
                with contextlib.suppress(OSError):
                    if twin != file.path and disk.version_at(self._folder, twin) == file.target:
                        disk.link(self._folder / file.path, self._folder / twin)
                        break


def _changed_meanwhile(path: str) -> UserError:
    return UserError(tr("{path} has just changed, so it was left alone. Try again.", path=path))
