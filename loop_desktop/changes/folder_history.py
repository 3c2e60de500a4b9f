"""All chats' checkpoints in one folder as one sequence of steps, with the edits that were made between them."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from loop_desktop.changes.authorship import SLACK_MS
from loop_desktop.changes.comparing import Comparison, span_of
from loop_desktop.changes.differences import LISTING, Difference, differences_in
from loop_desktop.changes.ledger import VERSION, Checkpoint, Ledger, all_ledgers, ledger_of
from loop_desktop.changes.plans import UndoPlan, plan_undo
from loop_desktop.changes.review import SnapshotDiffs
from loop_desktop.changes.store import Store, folder_key, opened, store_path
from loop_desktop.changes.undo import at_rest
from loop_desktop.conversation.changes import ChangedFile, Doubt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


class Step(Struct, frozen=True, omit_defaults=True):
    """The way from one snapshot to a later one."""

    before: str
    after: str
    started: int
    finished: int
    """When `after` was taken."""
    chat: str = ""
    """The ledger of its runs. Edits between turns have none."""
    runs: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.runs[0] if self.runs else f"{self.before[:10]}-{self.after[:10]}"


class FolderLedgers:
    """Reads only the ledgers that a stretch of time needs, which it tells by when their references last changed."""

    def __init__(self, folder: Path) -> None:
        self.ledgers: dict[str, Ledger] = {}
        self._folder = str(folder)
        self._unread: list[tuple[int, str]] = []
        with contextlib.suppress(OSError), os.scandir(store_path(folder) / "refs" / "chats") as chats:
            self._unread = sorted((chat.stat().st_mtime_ns // 1_000_000, chat.name) for chat in chats)

    def reach_back(self, time: int) -> bool:
        """Read all runs since a time, and the last one before it. Return whether there is such a one."""
        earlier = max(self._starts_before(time, self.ledgers.values()), default=0)
        while self._unread and self._unread[-1][0] + SLACK_MS >= earlier:
            for ledger in all_ledgers(chat=self._unread.pop()[1]):
                if ledger.folder == self._folder:
                    self.ledgers[ledger.chat] = ledger
                    earlier = max([earlier, *self._starts_before(time, [ledger])])
        return bool(earlier)

    @staticmethod
    def _starts_before(time: int, ledgers: Iterable[Ledger]) -> Iterator[int]:
        return (run.started for ledger in ledgers for run in ledger.checkpoints if run.started < time and is_shown(run))


def is_shown(run: Checkpoint) -> bool:
    return run.is_whole and bool(run.prompts)


def steps_of(runs: Sequence[tuple[str, Checkpoint]], now: Step | None) -> list[Step]:
    """Return the steps of these chats' runs, oldest first. `now` is the step of no length at the present files.

    A turn's runs that follow one another are one step. Runs that overlap have nothing between them.
    """
    steps: list[Step] = []
    latest: Step | None = None
    prompt = ""
    for chat, run in sorted(runs, key=lambda pair: pair[1].started):
        step = Step(run.before, run.after, run.started, run.after_time, chat, (run.id,))
        if (
            latest
            and latest is steps[-1]
            and (latest.chat, prompt, latest.after) == (chat, run.prompts[-1], run.before)
        ):
            step = Step(latest.before, run.after, latest.started, step.finished, chat, (*latest.runs, run.id))
            steps.pop()
        elif latest:
            steps += _between(latest, step)
        steps.append(step)
        prompt = run.prompts[-1]
        if latest is None or step.finished >= latest.finished:
            latest = step
    return steps + _between(latest, now) if latest and now else steps


def _between(earlier: Step, later: Step) -> list[Step]:
    if earlier.finished > later.started or earlier.after == later.before:
        return []
    return [Step(earlier.after, later.before, earlier.finished, later.started)]


def differences_of(store: Store, steps: Sequence[Step]) -> list[list[Difference]]:
    """Return what each step changed, ignored files apart, from one git command."""
    feed = "".join(f"{step.after} {step.before}\n" for step in steps).encode()
    output = store.git.run("diff-tree", "--stdin", "--always", "-r", "-M", *LISTING, feed=feed)
    found = []
    end = len(output)
    for step in reversed(steps):
        heading = f"{step.after}\0".encode()
        start = output.rfind(heading, 0, end)
        found.append(differences_in(output[start + len(heading) : end]) if start >= 0 else [])
        end = start if start >= 0 else end
    return found[::-1]


def history_ledger(folder: Path) -> str:
    """Return the name of the ledger that records the undos made from a folder's History."""
    return f"history-{folder_key(folder)}"


def diffs_of(folder: Path, steps: Sequence[Step]) -> tuple[SnapshotDiffs, list[Checkpoint]]:
    with opened(folder) as store:
        runs = runs_of(store, steps)
        return SnapshotDiffs(folder, span_of(store, runs)), runs


def plan_undo_of(folder: Path, steps: Sequence[Step]) -> UndoPlan:
    """Plan to take back these steps, whichever chats they are of."""
    with at_rest(history_ledger(folder), folder) as (store, own):
        ledgers = [ledger_of(chat, folder) for chat in {step.chat for step in steps} - {""}]
        undos = [done for ledger in (own, *ledgers) for done in ledger.restorations]
        plan = plan_undo(store, Ledger(VERSION, own.chat, own.folder, [], undos), runs_of(store, steps))
    plan.holders = {own.chat: ""} | {ledger.chat: _latest_prompt(ledger) for ledger in ledgers}
    return plan


def runs_of(store: Store, steps: Sequence[Step]) -> list[Checkpoint]:
    """Return them oldest first. Edits between turns get a run that no ledger has."""
    ledgers = {chat: ledger_of(chat, store.folder) for chat in {step.chat for step in steps} - {""}}
    runs = []
    for step in sorted(steps, key=lambda step: step.finished):
        if not step.chat:
            runs.append(_run_between(store, step))
            continue
        own = [run for run in ledgers[step.chat].checkpoints if run.id in step.runs and run.is_whole]
        if len(own) != len(step.runs):
            raise UserError(tr("That list is out of date. Open it again."))
        runs += own
    return runs


def _run_between(store: Store, step: Step) -> Checkpoint:
    comparison = Comparison(store, step.before, step.after)
    files = tuple(
        ChangedFile(
            found.path,
            renamed_from=found.renamed_from,
            has_diff=comparison.can_show(found),
            doubt=Doubt.IGNORED if comparison.is_ignored(found.path) else None,
        )
        for found in comparison.differences()
    )
    moved = bool(comparison.after.head) and comparison.before.head != comparison.after.head
    run = Checkpoint(step.id, step.started, step.finished, before=step.before, after=step.after, files=files)
    run.head_moved = moved
    return run


def _latest_prompt(ledger: Ledger) -> str:
    return next((run.prompts[-1] for run in reversed(ledger.checkpoints) if run.prompts), "")
