"""What an attempt has changed, by itself or against another. All of this waits for git."""

from pathlib import Path

from loop_desktop.changes.comparing import Span, sides_of
from loop_desktop.changes.differences import Version
from loop_desktop.changes.ledger import ledger_of
from loop_desktop.changes.review import SnapshotDiffs
from loop_desktop.changes.store import opened
from loop_desktop.workspace.attempts import Attempt

Sides = tuple[dict[str, Version], dict[str, Version]]


def diffs_of(attempt: Attempt) -> SnapshotDiffs:
    folder = Path(attempt.folder)
    sides = _sides(attempt)
    with opened(folder) as store:
        return SnapshotDiffs(folder, Span(*map(store.tree_of, sides)))


def diffs_between(first: Attempt, second: Attempt) -> SnapshotDiffs:
    """Return what would turn the first one's files into the second's. Each has a store of its own."""
    first_old, first_new = _sides(first)
    second_old, second_new = _sides(second)
    blobs = [version.blob for version in (*second_old.values(), *second_new.values()) if version.is_stored]
    with opened(Path(first.folder)) as store:
        present = store.sizes(blobs)
    with opened(Path(second.folder)) as store:
        contents = store.blobs({blob for blob in blobs if blob not in present})
    with opened(Path(first.folder)) as store:
        for content in contents:
            store.add_blob(content)
        return SnapshotDiffs(store.folder, Span(*map(store.tree_of, (second_old | first_new, first_old | second_new))))


def written_files(attempt: Attempt) -> set[str]:
    old, new = _sides(attempt)
    return {path for path, version in new.items() if version.is_stored and version != old[path]}


def _sides(attempt: Attempt) -> Sides:
    folder = Path(attempt.folder)
    with opened(folder) as store:
        ledger = ledger_of(attempt.chat, folder)
        if attempt.is_original:
            return sides_of(store, [run for run in ledger.of_prompt(attempt.turn) if run.is_whole], None)
        return sides_of(store, [run for run in ledger.checkpoints if run.is_whole], ledger)
