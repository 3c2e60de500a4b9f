"""Telling which of a turn's changes may not be the agent's, or are unsafe to take back. Those start unticked."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.comparing import Comparison, change_time
from loop_desktop.changes.differences import Difference, Version
from loop_desktop.changes.ledger import Checkpoint
from loop_desktop.changes.spelling import folded
from loop_desktop.changes.store import Store
from loop_desktop.changes.survey import HISTORY, folders_above, is_within
from loop_desktop.conversation.changes import ChangedFile, Doubt
from loop_desktop.conversation.messages import FileChange
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.markup.diffs import diff_of

SLACK_MS = 2000
"""A fast command writes before we hear of it, and some disks round times to two seconds."""
_PERMISSION_RULES = re.compile(r"(.*/)?\.(claude/settings\.local|(qwen|gemini)/settings)\.json(\.orig)?")


class Evidence(NamedTuple):
    """What is known of a run besides its checkpoint."""

    edits: Mapping[str, Sequence[FileChange]] = {}
    """What its tools said that they did to each file."""
    named_by_others: Collection[str] = ()
    is_late: bool = False
    """The run ended some time before the snapshot."""
    times: Mapping[str, int] | None = None
    """What `change_times` gave right after the snapshot, for a run that is judged later."""
    written_by_others: Collection[str] = ()
    """The files that were seen to change while the agent was using no tool."""


class Authorship:
    """It looks at the files' times, so unless it is given them, it is asked right after the run's last snapshot."""

    def __init__(self, store: Store, run: Checkpoint, comparison: Comparison, evidence: Evidence) -> None:
        self._store = store
        self._run = run
        self._comparison = comparison
        self._evidence = evidence
        self._named = {*run.named, *map(store.spelling.of, run.named)}
        self._edits = {store.spelling.of(path): edits for path, edits in evidence.edits.items()}
        self._by_others = set(map(folded, evidence.named_by_others))
        self._only_copies = set(self._find_only_copies())
        self._submodules = self._moved_submodules()

    def judge(self, difference: Difference) -> ChangedFile:
        is_named = not self._named.isdisjoint(difference.paths)
        if difference.path.endswith("/"):
            # A tool that deletes a file may take its folder with it, or make one for a file.
            is_named = any(path.startswith(difference.path) for path in self._named)
        return ChangedFile(
            difference.path,
            difference.status,
            difference.added,
            difference.removed,
            difference.renamed_from,
            difference.is_binary,
            named=is_named,
            is_ignored=self._comparison.is_ignored(difference.path),
            has_diff=self._comparison.can_show(difference),
            doubt=self._doubt(difference, is_named=is_named),
        )

    def _doubt(self, difference: Difference, *, is_named: bool) -> Doubt | None:
        run = self._run
        path = difference.path
        changed = self._time_of(path)
        if is_within(path, self._only_copies):
            return Doubt.ONLY_COPY
        if any(is_within(each, self._submodules) for each in difference.paths):
            return Doubt.SUBMODULE
        is_reported_deletion = is_named and not difference.new.exists
        if self._evidence.is_late and changed > (run.finished or 0) and not is_reported_deletion:
            return Doubt.LATER
        was_waiting = bool(run.hooked and run.hooked.may_have_waited_for(difference.paths, changed))
        was_idle = any(each in self._evidence.written_by_others for each in difference.paths)
        if is_named:
            return Doubt.SHARED if self._is_shared(difference, was_idle=was_waiting or was_idle) else None
        if difference.new.exists and _PERMISSION_RULES.fullmatch(path):
            return Doubt.PERMISSIONS
        if run.commands == ():
            return Doubt.NO_COMMAND
        if was_waiting:
            return Doubt.OTHER_AGENT if run.overlapped else Doubt.WAITING
        # A deleted file has no time, and one that was moved may have an old one.
        is_dated = changed > run.started and difference.new.exists and not difference.renamed_from
        if is_dated and run.commands and not any(a - SLACK_MS <= changed <= b + SLACK_MS for a, b in run.commands):
            return Doubt.BETWEEN_COMMANDS
        if was_idle:
            return Doubt.SHARED
        if difference.status == "modified" and self._comparison.is_ignored(path):
            return Doubt.IGNORED
        return None

    def _time_of(self, path: str) -> int:
        if self._evidence.times is not None:
            return self._evidence.times.get(path, 0)
        status = self._status(path)
        return change_time(status) if status else 0

    def _status(self, path: str) -> os.stat_result | None:
        with contextlib.suppress(OSError):
            return os.lstat(f"{self._store.folder}/{path}")
        return None

    def _is_shared(self, difference: Difference, *, was_idle: bool) -> bool:
        """Tell whether a file that this run's tools edited also holds changes that they did not report."""
        if self._run.overlapped:
            pieces = _lines
        elif self._run.commands == () or was_idle:
            # Some agents run a formatter after each edit, which changes lines but hardly any word.
            pieces = _words
        else:
            return False
        edits = self._edits.get(difference.path)
        sides = (difference.old, difference.new)
        if not edits or difference.is_binary or any(side.exists and not side.is_stored for side in sides):
            return folded(difference.path) in self._by_others
        try:
            old, new = (pieces(self._text_of(side)) for side in sides)
        except UserError:
            return True
        reported = [line for edit in edits for hunk in diff_of(edit).hunks for line in hunk.text.split("\n")]
        added = pieces("\n".join(line[1:] for line in reported if line.startswith("+")))
        removed = pieces("\n".join(line[1:] for line in reported if line.startswith("-")))
        # A tool that writes a whole file need not say what was there.
        is_rewritten = any(edit.old_text is None and not edit.patch for edit in edits)
        if is_rewritten and old and folded(difference.path) in self._by_others:
            return True
        return not _are_among(new - old, added) or not (is_rewritten or _are_among(old - new, removed))

    def _text_of(self, version: Version) -> str:
        if not version.exists:
            return ""
        return self._store.blobs([version.blob])[0].decode("utf-8-sig", "replace")

    def _find_only_copies(self) -> Iterator[str]:
        """Yield the new files and folders that seem to have been moved out of a place that no snapshot covers."""
        comparison = self._comparison
        earlier = comparison.before.left_out
        moved = {step.renamed_from for step in comparison.steps.values()}
        sources = {path for path, why in earlier.items() if not why.startswith(HISTORY)} - moved
        inodes = {earlier[path].rpartition(" ")[2] for path in sources if path not in comparison.after.left_out}
        if not inodes and not any(path in sources for path in self._run.left_out):
            return
        saved = {step.old.blob for step in comparison.steps.values()}
        folders: set[str] = set()
        for step in comparison.steps.values():
            status = self._status(step.path) if step.new.is_stored and step.new.blob not in saved else None
            if status and status.st_mtime_ns // 1_000_000 < self._run.started:
                folders.update(folders_above(step.path))
                yield step.path
        for folder in folders:
            if (status := self._status(folder)) and str(status.st_ino) in inodes:
                yield folder

    def _moved_submodules(self) -> set[str]:
        """`git mv` also rewrites a submodule's link to its history, which only git can put back."""
        comparison = self._comparison
        moved = {path for step in comparison.steps.values() for path in step.paths}
        earlier, later = (
            {path for path, why in notes.left_out.items() if why.startswith(HISTORY) and path.endswith("/.git")} - moved
            for notes in (comparison.before, comparison.after)
        )
        if earlier - later and later - earlier:
            return {path.removesuffix(".git") for path in earlier ^ later} | {".gitmodules"}
        return set()


def change_times(folder: Path, paths: Iterable[str]) -> dict[str, int]:
    """Return when each file last changed. One that is gone went no later than the last change of its folder."""
    times = {}
    for path in paths:
        for place in (folder / path, *(folder / path).parents):
            with contextlib.suppress(OSError):
                times[path] = change_time(place.lstat())
                break
    return times


def doubt_of(run: Checkpoint, file: ChangedFile) -> Doubt | None:
    if file.doubt or file.named:
        return file.doubt
    if run.overlapped:
        return Doubt.OTHER_AGENT
    if run.uncertain:
        return Doubt.UNCERTAIN
    return None


def doubt_words(doubt: Doubt) -> str:
    return {
        Doubt.NO_COMMAND: tr("the agent ran no command, so this may be your change"),
        Doubt.BETWEEN_COMMANDS: tr("no command was running, so this may be your change"),
        Doubt.WAITING: tr("the agent may still have been waiting for permission, so this may be your change"),
        Doubt.LATER: tr("a change made after the turn would be undone too"),
        Doubt.UNCERTAIN: tr("a checkpoint was taken late, so this may be someone else’s change"),
        Doubt.OTHER_AGENT: tr("another agent was working here, so this may be its change"),
        Doubt.SHARED: tr("someone else’s edit to it may be undone too"),
        Doubt.IGNORED: tr("git ignores it, and a running program may be writing to it"),
        Doubt.PERMISSIONS: tr("it holds your “Always allow” rules"),
        Doubt.ONLY_COPY: tr("it was moved here, and may be the only copy"),
        Doubt.SUBMODULE: tr("git moved this submodule, so move it back with git mv"),
        Doubt.MAIN_CHECKOUTS: tr("it was here before the worktree, which deleted its copy"),
    }[doubt]


def _lines(text: str) -> Counter[str]:
    return Counter(filter(None, map(str.strip, text.split("\n"))))


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def _are_among(lines: Collection[str], reported: Collection[str]) -> bool:
    """A tool may report only the part of a line that it replaced."""
    return all(line in reported or any(part in line for part in reported if len(part) > 3) for line in lines)
