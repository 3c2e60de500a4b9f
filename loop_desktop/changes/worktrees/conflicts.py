"""A file that the main checkout and a worktree have both changed, and what taking either side would leave."""

import re
from itertools import islice
from typing import Literal, NamedTuple

from loop_desktop.changes.coverage import LARGEST_FILE
from loop_desktop.changes.differences import Version
from loop_desktop.changes.store import Store

Side = Literal["main", "worktree"]

MOST_LINES = 2000
_LABELS = ("-L", "main checkout", "-L", "before", "-L", "worktree")
_MARKER = re.compile(rb"^(<{7} main checkout|>{7} worktree)\r?$", re.M)


class Conflict(NamedTuple):
    """The main checkout's store has all three."""

    base: Version
    main: Version
    worktree: Version


class Sides(NamedTuple):
    """How a file would differ between taking one side and taking the other."""

    lines: list[str]
    """Those of a patch, in which `-` is the main checkout's side and `+` the worktree's."""
    is_cut: bool = False
    sizes: tuple[int | None, int | None] = (None, None)
    """Of the main checkout's file and the worktree's. None if it is deleted."""


def taking(store: Store, conflict: Conflict, side: Side) -> Version:
    """Return the file with one side's lines where they collide, and both sides' other edits. Only text is merged."""
    whole = conflict.main if side == "main" else conflict.worktree
    content = _merged(store, conflict, "--ours" if side == "main" else "--theirs")
    if content is None:
        return whole
    return Version(_mode_of(conflict, whole), store.add_blob(content))


def marked(store: Store, conflict: Conflict) -> tuple[str, bytes] | None:
    """Return the mode and content of a file that holds both sides between git's usual markers, if it is text."""
    content = _merged(store, conflict, *_LABELS)
    if content is None:
        return None
    return _mode_of(conflict, conflict.worktree), content


def has_markers(content: bytes) -> bool:
    return bool(_MARKER.search(content))


def sides_of(store: Store, conflict: Conflict) -> Sides:
    outcomes = taking(store, conflict, "main"), taking(store, conflict, "worktree")
    blobs = [outcome.blob if outcome.exists else store.add_blob(b"") for outcome in outcomes]
    patch = store.git.run("diff", "--no-color", "--no-ext-diff", *blobs).decode(errors="replace")
    body = patch.partition("\n@@")[2]
    every = (line.removesuffix("\r") for line in f"@@{body}".split("\n")[:-1] if not line.startswith("\\"))
    lines = list(islice(every, MOST_LINES + 1))
    sizes = store.sizes([conflict.main.blob, conflict.worktree.blob])
    both = sizes.get(conflict.main.blob), sizes.get(conflict.worktree.blob)
    return Sides(lines[:MOST_LINES], len(lines) > MOST_LINES, both)


def _merged(store: Store, conflict: Conflict, *on_collision: str) -> bytes | None:
    sizes = store.sizes([version.blob for version in conflict])
    if not (conflict.main.is_file and conflict.worktree.is_file) or max(sizes.values()) > LARGEST_FILE:
        return None
    base = store.blobs([conflict.base.blob])[0] if conflict.base.is_file else b""
    ours, theirs = store.blobs([conflict.main.blob, conflict.worktree.blob])
    return store.merged(base, ours, theirs, on_collision=on_collision)


def _mode_of(conflict: Conflict, chosen: Version) -> str:
    """A side that changed the mode has its way."""
    changed = {conflict.main.mode, conflict.worktree.mode} - {conflict.base.mode}
    if len(changed) == 1:
        return changed.pop()
    return chosen.mode
