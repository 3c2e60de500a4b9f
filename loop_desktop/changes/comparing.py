"""What one run changed, and what several did together."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from loop_desktop.changes.differences import Difference, Version
from loop_desktop.changes.ledger import Checkpoint, Ledger
from loop_desktop.changes.snapshots import Notes, notes_of
from loop_desktop.changes.store import Store
from loop_desktop.changes.survey import IGNORED, is_within


class Comparison(NamedTuple):
    differences: list[Difference]
    left_out: list[str]
    """Paths that changed, or may have, and that a snapshot lacks."""
    before: Notes
    after: Notes


class Span(NamedTuple):
    """Two trees that differ by some runs' changes alone."""

    old: str
    new: str


def compare(store: Store, before: str, after: str, named: Collection[str]) -> Comparison:
    earlier = notes_of(store, before)
    later = notes_of(store, after)
    is_covered = _coverage_test(earlier, later)
    differences = []
    left_out = {path for path, _ in earlier.left_out.items() ^ later.left_out.items()}
    for difference in store.differences(before, after):
        halves = difference.by_path()
        covered = list(filter(is_covered, halves))
        differences += [difference] if covered == halves else covered
        left_out.update(half.path for half in halves if half not in covered)
    changed = {path for difference in differences for path in difference.paths}
    left_out.update(path for path in named if is_within(path, later.left_out))
    return Comparison(differences, sorted(left_out - changed), earlier, later)


def steps_of(store: Store, checkpoint: Checkpoint, undone: Collection[str] = ()) -> list[Difference]:
    """Return a run's changes path by path."""
    is_covered = _coverage_test(notes_of(store, checkpoint.before), notes_of(store, checkpoint.after))
    steps = store.steps(checkpoint.before, checkpoint.after)
    return [step for step in steps if is_covered(step) and step.path not in undone]


def _coverage_test(earlier: Notes, later: Notes) -> Callable[[Difference], bool]:
    """A path that one snapshot left out was not thereby created or deleted."""
    # A file that a snapshot holds stays in later ones although it is ignored.
    dropped = {path for path, why in later.left_out.items() if not why.startswith(IGNORED)}

    def is_covered(difference: Difference) -> bool:
        if not difference.old.exists:
            return not is_within(difference.path, earlier.left_out)
        return difference.new.exists or not is_within(difference.path, dropped)

    return is_covered


def span_of(store: Store, checkpoints: Sequence[Checkpoint], less_undone_in: Ledger | None = None) -> Span:
    """Edits that others made between the runs are on both sides, wherever they can be told from the runs' own."""
    old: dict[str, Version] = {}
    new: dict[str, Version] = {}
    for checkpoint in checkpoints:
        if checkpoint.finished and not checkpoint.files:
            continue
        undone = less_undone_in.undone(checkpoint) if less_undone_in else set()
        for step in steps_of(store, checkpoint, undone):
            if step.path in old:
                old[step.path] = _with_others_edits(store, old[step.path], new[step.path], step.old)
            else:
                old[step.path] = step.old
            new[step.path] = step.new
    return Span(store.tree_of(old), store.tree_of(new))


def _with_others_edits(store: Store, first: Version, left: Version, found: Version) -> Version:
    if left == found or not (first.is_file and left.is_file and found.is_file):
        return first
    merged = store.merged(*store.blobs([left.blob, first.blob, found.blob]))
    if merged is None:
        return first
    return Version(first.mode, store.add_blob(merged))
