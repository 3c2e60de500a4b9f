"""Sharing objects between the stores of a project's checkouts, as hard links.

Each store has its own name for every file that it needs, so nothing that happens to another store can take one away.
"""

import contextlib
import hashlib
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

from loop_desktop.changes.git import GitFailure
from loop_desktop.changes.repair import is_intact
from loop_desktop.changes.store import LATEST, Store, locked, store_path, stored_folders
from loop_desktop.host.atomic import replace_file
from loop_desktop.workspace.worktrees import project_of

_MOST_LENDERS = 2
_CHECKSUM_BYTES = 20
_READ_TOGETHER = 1024 * 1024


@contextlib.contextmanager
def first_snapshot(store: Store) -> Iterator[bool]:
    """Link what the project's other stores hold of its files, and yield whether there are any such stores.

    If there are none, other first snapshots wait for this one, so that only one copy is made.
    """
    project = Path(project_of(str(store.folder)))
    with locked(project / ".git"):
        lenders = _lenders(store, project)
        if not lenders:
            yield False
            return
    for folder in lenders:
        # Its lock is not held, so it may be tidied meanwhile. What is not linked is stored again.
        with contextlib.suppress(OSError, GitFailure):
            _link_latest(Store(folder, None), store)
    yield True


def shared_parts(store: Store, needed: Collection[str]) -> tuple[set[str], set[str]]:
    """Return the names of the shared packs that are worth keeping, and the objects in those or in shared files."""
    packs = set()
    objects = {file.parent.name + file.name for file in store.path.glob("objects/??/*") if _is_shared(file)}
    for index in store.path.glob("objects/pack/pack-*.idx"):
        if _is_shared(index) and (held := _objects_if_mostly_needed(store, index, needed)):
            packs.add(index.stem)
            objects.update(held)
    return packs, objects


def _lenders(store: Store, project: Path) -> list[Path]:
    """The main checkout comes first, then the worktrees that were used last."""
    used = {}
    for folder in stored_folders():
        if folder != store.folder and Path(project_of(str(folder))) == project:
            with contextlib.suppress(OSError):
                used[folder] = (store_path(folder) / LATEST).stat().st_mtime
    return sorted(used, key=lambda folder: (folder != project, -used[folder]))[:_MOST_LENDERS]


def _link_latest(lender: Store, store: Store) -> None:
    needed = set(lender.objects_in(LATEST))
    for index in lender.path.glob("objects/pack/pack-*.idx"):
        is_new = not (store.path / "objects/pack" / index.name).exists()
        if is_new and _objects_if_mostly_needed(lender, index, needed):
            _link_pack(index, store)
    for file in lender.path.glob("objects/??/*"):
        link = store.path / file.relative_to(lender.path)
        if file.parent.name + file.name in needed and not link.exists() and is_intact(file):
            link.parent.mkdir(exist_ok=True)
            link.hardlink_to(file)


def _link_pack(index: Path, store: Store) -> None:
    links = {file: store.scratch_file() for file in (index.with_suffix(".pack"), index)}
    for file, link in links.items():
        link.hardlink_to(file)
    if all(map(_has_right_checksum, links.values())):
        for file, link in links.items():
            replace_file(link, store.path / "objects/pack" / file.name)


def _objects_if_mostly_needed(store: Store, index: Path, needed: Collection[str]) -> list[str]:
    """Return a pack's objects, or none if over half of its bytes would be kept for nothing."""
    listing = store.git.call("show-index", feed=index.read_bytes()).stdout.decode().splitlines()
    places = sorted((int(offset), name) for offset, name, *_ in map(str.split, listing))
    size = index.with_suffix(".pack").stat().st_size
    useful = sum(end - start for (start, name), (end, _) in pairwise([*places, (size, "")]) if name in needed)
    if 2 * useful < size:
        return []
    return [name for _, name in places]


def _has_right_checksum(file: Path) -> bool:
    """A pack and its index each end in a checksum of the rest."""
    digest = hashlib.sha1(usedforsecurity=False)
    length = file.stat().st_size - _CHECKSUM_BYTES
    with file.open("rb") as opened:
        for start in range(0, length, _READ_TOGETHER):
            digest.update(opened.read(min(_READ_TOGETHER, length - start)))
        return digest.digest() == opened.read()


def _is_shared(file: Path) -> bool:
    return file.stat().st_nlink > 1
