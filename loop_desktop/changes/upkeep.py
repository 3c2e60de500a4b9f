"""Keeping the stores within their expiry and quota, and finding the safety snapshots that outlive both."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes import disk
from loop_desktop.changes.checkpoints import now, reference
from loop_desktop.changes.git import fields
from loop_desktop.changes.ledger import Ledger, all_ledgers, ledger_path, load_ledger
from loop_desktop.changes.progress import progress_path
from loop_desktop.changes.restoring import SAFETY
from loop_desktop.changes.runs import RunMark, at_work
from loop_desktop.changes.store import LATEST, Store, checkpoints_folder, opened, remove_tree, stored_folders
from loop_desktop.host.language import tr

DAY = 24 * 60 * 60 * 1000
SAFETY_DAYS = 30


class SafetyCopy(NamedTuple):
    folder: Path
    name: str
    time: int
    paths: list[str]


def size_on_disk() -> int:
    size = 0
    for folder, _, names in os.walk(checkpoints_folder()):
        for name in names:
            with contextlib.suppress(OSError):
                size += Path(folder, name).lstat().st_size
    return size


def tidy(days: int, quota: int) -> None:
    """Drop the checkpoints that are older than `days`, then the oldest until `quota` bytes hold the rest."""
    _expire(now() - days * DAY, now() - max(days, SAFETY_DAYS) * DAY)
    while size_on_disk() > quota:
        idle = (ledger for ledger in all_ledgers() if not at_work(Path(ledger.folder)))
        times = sorted(run.started for ledger in idle for run in ledger.checkpoints if run.is_whole)
        # The latest turn can always be undone.
        if len(times) < 2 or not _expire(times[(len(times) - 1) // 4] + 1, 0):
            return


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
        for entry in fields(store.git.run("ls-tree", "-r", "-z", f"{copy.name}^")):
            description, _, path = entry.partition("\t")
            mode, _, blob = description.split()
            disk.write(destination, path, mode, store.blobs([blob])[0], None)
    return destination


def _expire(started_before: int, safety_before: int) -> bool:
    """Return whether anything went."""
    chats: dict[Path, list[str]] = {}
    for ledger in all_ledgers():
        chats.setdefault(Path(ledger.folder), []).append(ledger.chat)
    freed = False
    for folder in stored_folders():
        with opened(folder) as store:
            if at_work(folder):
                continue
            names = [name for name in store.kept(SAFETY) if _time_of(name) < safety_before]
            for ledger in filter(None, map(load_ledger, chats.get(folder, []))):
                names += _expire_in(ledger, started_before, safety_before)
            is_unused = not store.kept("refs/chats/") and _last_used(store) < started_before
            if names or is_unused:
                store.let_go(names)
                _collect(store)
            freed |= bool(names)
    return freed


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
    return [reference(ledger.chat, run, side) for run in runs for side in ("before", "after")]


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
    store.git.run("repack", "-a", "-d", "-q", "--window=0", "--no-write-bitmap-index")
    store.git.run("prune", "--expire=now")


def _last_used(store: Store) -> int:
    index = store.path / "index"
    return index.stat().st_mtime_ns // 1_000_000 if index.exists() else now()


def _time_of(safety_name: str) -> int:
    return int(safety_name.removeprefix(SAFETY).partition("-")[0])
