"""Keeping the stores within their expiry and quota, and finding the safety snapshots that outlive both."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.git import GitFailure, fields
from loop_desktop.changes.ledger import (
    Checkpoint,
    Ledger,
    all_ledgers,
    ledger_path,
    lists_folder,
    load_ledger,
    reference,
)
from loop_desktop.changes.progress import progress_path
from loop_desktop.changes.runs import RunMark, at_work
from loop_desktop.changes.sharing import shared_parts
from loop_desktop.changes.snapshots import notes_of
from loop_desktop.changes.store import DURABLY, LATEST, Store, checkpoints_folder, opened, remove_tree, stored_folders
from loop_desktop.changes.undo import SAFETY
from loop_desktop.host.clock import now_ms
from loop_desktop.host.language import tr
from loop_desktop.workspace.worktrees import project_of

DAY = 24 * 60 * 60 * 1000
SAFETY_DAYS = 30


class SafetyCopy(NamedTuple):
    folder: Path
    name: str
    time: int
    paths: list[str]


class _Use(NamedTuple):
    """The bytes of a store besides its safety snapshots."""

    latest: int
    """What the latest turn and the next snapshot need."""
    earlier: int


def size_on_disk() -> int:
    """A file that several stores share counts once."""
    sizes = {}
    for folder, _, names in os.walk(checkpoints_folder()):
        for name in names:
            with contextlib.suppress(OSError):
                status = Path(folder, name).lstat()
                sizes[status.st_ino or (folder, name)] = status.st_size
    return sum(sizes.values())


def tidy(days: int, quota: int) -> None:
    """Drop the checkpoints that are older than `days`, then old ones of the largest projects until `quota` is met.

    Safety snapshots do not count, since nothing may free them, and each project keeps its latest turn.
    """
    for folder in stored_folders():
        with contextlib.suppress(GitFailure):
            _expire(folder, now_ms() - days * DAY, now_ms() - max(days, SAFETY_DAYS) * DAY)
    if size_on_disk() <= quota:
        return
    uses = {}
    for folder in stored_folders():
        with contextlib.suppress(GitFailure), opened(folder) as store:
            uses[folder] = _use_of(store)
            _collect(store)
    # A project's checkouts share most of their latest files, so its largest stands for them all.
    by_size = sorted(uses, key=lambda folder: uses[folder].latest)
    latest = {project_of(str(folder)): uses[folder].latest for folder in by_size}
    # One project's huge files must not cost all the others their turns.
    allowance = max(quota - sum(latest.values()), quota // 4)
    while sum(use.earlier for use in uses.values()) > allowance:
        folder = max(uses, key=lambda folder: uses[folder].earlier)
        times = sorted(run.started for run in _turns_in(folder))[:-1]
        del uses[folder]
        if times and _expire(folder, times[len(times) // 4] + 1, 0):
            with opened(folder) as store:
                uses[folder] = _use_of(store)


def forget_chat(chat: str) -> None:
    """Free a deleted chat's share. Its safety snapshots stay."""
    with contextlib.suppress(OSError):
        progress_path(chat).unlink()
    ledger = load_ledger(chat)
    if ledger is None:
        return
    with opened(Path(ledger.folder)) as store:
        store.let_go(store.kept(f"refs/chats/{chat}/"))
        ledger_path(chat).unlink()
        shutil.rmtree(lists_folder(chat), ignore_errors=True)
        RunMark(chat).clear()
        _collect(store)


def safety_copies() -> list[SafetyCopy]:
    """Return the bytes that undos, discards and removed worktrees replaced, newest first."""
    copies = []
    for folder in stored_folders():
        with opened(folder) as store:
            for name in store.kept(SAFETY):
                paths = fields(store.git.run("ls-tree", "-r", "-z", "--name-only", f"{name}^"))
                copies.append(SafetyCopy(folder, name, _time_of(name), paths))
    return sorted((copy for copy in copies if copy.paths), key=lambda copy: copy.time, reverse=True)


def save_copy(copy: SafetyCopy, parent: Path) -> Path:
    """Write a safety snapshot's files into a new folder, and return that."""
    with opened(copy.folder) as store:
        destination = parent / f"{copy.folder.name}-{copy.name.removeprefix(SAFETY)}"
        destination.mkdir(mode=0o700)
        notes = notes_of(store, f"{copy.name}^")
        for path, version in store.versions_in(f"{copy.name}^").items():
            content = store.blobs([version.blob])[0]
            disk.write(destination, path, version.mode, content, notes.permissions(path, version))
    return destination


def _turns_in(folder: Path) -> list[Checkpoint]:
    ledgers = (ledger for ledger in all_ledgers() if Path(ledger.folder) == folder)
    return [run for ledger in ledgers for run in ledger.checkpoints if run.is_whole]


def _use_of(store: Store) -> _Use:
    def size(names: list[str]) -> int:
        feed = "".join(f"{name}\n" for name in names).encode()
        return int(store.git.line("rev-list", "--objects", "--missing=allow-any", "--disk-usage", "--stdin", feed=feed))

    safe = store.kept(SAFETY)
    needed = [*safe, *store.kept("refs/shared/"), *store.kept(LATEST)]
    for run in sorted(_turns_in(store.folder), key=lambda run: run.started)[-1:]:
        needed += [run.before, run.after]
    size_needed = size(needed)
    return _Use(size_needed - size(safe), size([*needed, *store.kept("refs/chats/")]) - size_needed)


def _expire(folder: Path, started_before: int, safety_before: int) -> bool:
    """Return whether anything went."""
    with opened(folder) as store:
        if at_work(folder):
            return False
        names = [name for name in store.kept(SAFETY) if _time_of(name) < safety_before]
        for ledger in all_ledgers():
            if Path(ledger.folder) == folder:
                names += _expire_in(ledger, started_before, safety_before)
        is_unused = not store.kept("refs/chats/") and _last_used(store) < started_before
        if names or is_unused:
            store.let_go(names)
            _collect(store)
    return bool(names)


def _expire_in(ledger: Ledger, started_before: int, safety_before: int) -> list[str]:
    """The ledger still says what changed. Return the references that it no longer needs."""
    runs = [run for run in ledger.checkpoints if run.before and run.finished and run.started < started_before]
    undos = [done for done in ledger.restorations if done.before and done.time < safety_before]
    for run in runs:
        run.before = ""
        run.after = ""
        run.missing = tr("It has expired.")
    for done in undos:
        done.before = ""
        done.after = ""
    if runs or undos:
        ledger.save()
    stand_ins = [run.hooked.stand_in for run in runs if run.hooked and run.hooked.stand_in]
    return [reference(ledger.chat, run, side) for run in (*runs, *stand_ins) for side in ("before", "after")]


def _collect(store: Store) -> None:
    if at_work(store.folder):
        return
    if not store.kept("refs/chats/"):
        if not store.kept(SAFETY) and not store.kept("refs/shared/"):
            # Without its label, a store that was half removed is made anew.
            (store.path / "index").unlink(missing_ok=True)
            (store.path / LATEST).unlink(missing_ok=True)
            (store.path / "store.json").unlink()
            remove_tree(store.path)
            return
        (store.path / "index").unlink(missing_ok=True)
        store.let_go([LATEST])
    _repack(store)


def _repack(store: Store) -> None:
    """`git repack` would refuse a store from which a damaged object was taken, and copy what is shared.

    The latest files, their extras and the rest get a pack each, so that a worktree's store can share just the first.
    """
    needed = store.objects_in("--all", "--indexed-objects")
    groups = [needed]
    if store.kept(LATEST):
        groups = [store.objects_in(f"{LATEST}^{{tree}}"), store.objects_in(LATEST), needed]
    packs = store.path / "objects" / "pack"
    names, placed = shared_parts(store, set(needed))
    for group in groups:
        if feed := "".join(f"{name}\n" for name in group if name not in placed).encode():
            packing = "pack-objects", "--window=0", "--quiet", str(packs / "pack")
            names.add("pack-" + store.git.using(DURABLY).line(*packing, feed=feed))
        placed.update(group)
    for old in sorted(packs.iterdir()):
        if old.stem not in names:
            remove_tree(old)
    store.git.run("prune", "--expire=now")


def _last_used(store: Store) -> int:
    index = store.path / "index"
    return index.stat().st_mtime_ns // 1_000_000 if index.exists() else now_ms()


def _time_of(safety_name: str) -> int:
    return int(safety_name.removeprefix(SAFETY).partition("-")[0])
