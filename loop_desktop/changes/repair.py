"""Healing a store that a power cut or a failing disk has damaged. What is damaged is set aside, never deleted."""

import contextlib
import hashlib
import os
import re
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from loop_desktop.changes.store import LATEST, Store, set_aside
from loop_desktop.host.language import tr

_MOST_OPENED = 2000
_CLOCK_DRIFT_SECONDS = 5
_checked: set[Path] = set()


def seems_damaged(store: Store) -> bool:
    """Look, once in the program's life, for the blank files that a power cut leaves.

    Git takes such an object for a good one, and never writes it again.
    """
    if store.path in _checked:
        return False
    _checked.add(store.path)
    newest = sorted(_loose_objects(store), key=lambda entry: entry.stat().st_mtime, reverse=True)
    if any(entry.stat().st_size == 0 for entry in newest) or any(map(_is_blank, newest[:_MOST_OPENED])):
        return True
    return bool(_broken_references(store))


def check_once_a_boot(store: Store) -> None:
    """Spare a short-lived program the look of `seems_damaged` if another has had it since the computer started."""
    stamp = store.path / "checked"
    booted = round(time.time() - time.monotonic())
    with contextlib.suppress(OSError, ValueError):
        if abs(int(stamp.read_bytes()) - booted) < _CLOCK_DRIFT_SECONDS:
            _checked.add(store.path)
            return
    if seems_damaged(store):
        _checked.discard(store.path)
    else:
        stamp.write_text(str(booted))


@contextlib.contextmanager
def repairing(store: Store) -> Iterator[None]:
    """Set aside what is damaged, and afterwards keep the turns that can be read.

    A snapshot in between reads every file again, which brings back much of what was lost.
    """
    for cache in ("index", "memory.json", LATEST):
        (store.path / cache).unlink(missing_ok=True)
    damaged = [Path(entry) for entry in _loose_objects(store) if not is_intact(Path(entry))]
    for file in (*damaged, *_broken_references(store)):
        set_aside(store.folder, file)
    packs = [
        pack for pack in store.path.glob("objects/pack/*.pack") if store.git.call("verify-pack", str(pack)).returncode
    ]
    for pack in packs:
        with contextlib.suppress(FileNotFoundError):
            set_aside(store.folder, pack.with_suffix(".idx"))
        store.git.call("unpack-objects", "-q", "-r", feed=set_aside(store.folder, pack).read_bytes())
    try:
        yield
    finally:
        _drop_unreadable_turns(store)


def _drop_unreadable_turns(store: Store) -> None:
    """A turn that lacks only some files' contents stays, and its undo names them."""
    from loop_desktop.changes.ledger import all_ledgers, reference

    files = [file for file in (store.path / "refs").rglob("*") if file.is_file()]
    targets = {file: file.read_text("ascii").strip() for file in files}
    is_sound = can_read(store, *targets.values())
    for file, target in targets.items():
        if not is_sound and not can_read(store, target):
            set_aside(store.folder, file)
    for ledger in all_ledgers():
        if ledger.folder != str(store.folder):
            continue
        for run in ledger.checkpoints:
            sides = {reference(ledger.chat, run, "before"): run.before, reference(ledger.chat, run, "after"): run.after}
            lacking = {name: target for name, target in sides.items() if target and not (store.path / name).exists()}
            if lacking and can_read(store, *lacking.values()):
                for name, target in lacking.items():
                    store.keep(name, target)
            elif lacking:
                run.before = ""
                run.after = ""
                run.missing = tr("It was damaged.")
                ledger.save()


def can_read(store: Store, *commits: str) -> bool:
    feed = "".join(f"{commit}\n" for commit in commits).encode()
    return not store.git.call("rev-list", "--objects", "--filter=blob:none", "--quiet", "--stdin", feed=feed).returncode


def _broken_references(store: Store) -> list[Path]:
    files = (file for file in (store.path / "refs").rglob("*") if file.is_file())
    return [file for file in files if not re.fullmatch(rb"[0-9a-f]{40}\n", file.read_bytes())]


def _is_blank(entry: os.DirEntry[str]) -> bool:
    with Path(entry).open("rb", buffering=0) as file:
        return file.read(1) == b"\0"


def _loose_objects(store: Store) -> Iterator[os.DirEntry[str]]:
    for folder in store.path.glob("objects/??"):
        with os.scandir(folder) as entries:
            yield from [entry for entry in entries if not entry.name.startswith("tmp_")]


def is_intact(file: Path) -> bool:
    try:
        content = zlib.decompress(file.read_bytes())
    except zlib.error:
        return False
    return hashlib.sha1(content, usedforsecurity=False).hexdigest() == file.parent.name + file.name
