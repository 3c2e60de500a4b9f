"""What some runs changed, mostly from what their checkpoints say, since trees of many files are slow to write."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from loop_desktop.changes.comparing import sides_of
from loop_desktop.changes.differences import ABSENT, Difference, Version
from loop_desktop.changes.ledger import Checkpoint, Ledger
from loop_desktop.changes.review import Diffs, ReviewedFile, patch_options
from loop_desktop.changes.store import Store, opened
from loop_desktop.markup.patches import FilePatch

Sides = dict[str, Version]


class RunDiffs(Diffs):
    def __init__(self, folder: Path, differences: list[Difference]) -> None:
        self._folder = folder
        self._differences = differences

    def files(self) -> list[ReviewedFile]:
        return [ReviewedFile(found, found.new.blob) for found in self._differences]

    def patch(self, file: ReviewedFile, *, ignores_space: bool = False) -> FilePatch:
        old = file.difference.old
        new = file.difference.new
        with opened(self._folder) as store:
            if not old.exists:
                return FilePatch.of_new_file(store.blobs([new.blob])[0])
            later = new.blob if new.exists else store.add_blob(b"")
            return FilePatch(store.git.run("diff", *patch_options(ignores_space=ignores_space), old.blob, later))

    def content(self, file: ReviewedFile, version: Version) -> bytes:
        with opened(self._folder) as store:
            return store.blobs([version.blob])[0]


def diffs_of(store: Store, ledger: Ledger, runs: Sequence[Checkpoint], *, less_undone: bool) -> RunDiffs:
    """Git compares only the files that several runs changed, that a running one did, or that lost a hunk since."""
    old, new = sides_of(store, runs, ledger if less_undone else None)
    reverted = _take_out_reverted(store, ledger, runs, new)
    is_unlisted = any(run.finished is None or (run.hooked and not run.hooked.is_settled) for run in runs)
    changes = Counter(path for run in runs for file in run.files for path in file.paths)
    known = []
    if not is_unlisted:
        for file in (file for run in runs for file in run.files if file.has_diff):
            if all(changes[path] == 1 and path in old and path not in reverted for path in file.paths):
                sides = old[file.paths[0]], new[file.path]
                known.append(Difference(file.path, *sides, file.added, file.removed, file.is_binary, file.renamed_from))
    for path in (path for difference in known for path in difference.paths):
        del old[path], new[path]
    if old:
        known += store.differences(store.tree_of(old), store.tree_of(new))
    return RunDiffs(store.folder, sorted(known, key=lambda difference: difference.path))


def _take_out_reverted(store: Store, ledger: Ledger, runs: Sequence[Checkpoint], new: Sides) -> set[str]:
    """Make each revert of a hunk in the runs' own result too. Return the paths that this changes."""
    reverted = set()
    for done in ledger.standing:
        if not (done.is_one_hunk and done.complete and done.before):
            continue
        for path in done.paths:
            is_latest = all(run.started < done.time for run in runs if any(file.path == path for file in run.files))
            if is_latest and new.get(path, ABSENT).is_file:
                before, after = (store.versions_in(side, path)[path].blob for side in (done.before, done.after))
                merged = store.merged(*store.blobs([before, new[path].blob, after]))
                if merged is not None:
                    new[path] = Version(new[path].mode, store.add_blob(merged))
                    reverted.add(path)
    return reverted
