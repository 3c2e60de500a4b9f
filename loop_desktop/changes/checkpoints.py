"""The snapshots before and after each of a chat's runs."""

import contextlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.changes.authorship import Authorship, Evidence, change_times
from loop_desktop.changes.comparing import Comparison
from loop_desktop.changes.ledger import (
    Checkpoint,
    DamagedLedger,
    Hooked,
    Ledger,
    TerminalSession,
    all_ledgers,
    ledger_of,
    ledger_path,
    load_ledger,
    reference,
    unsettled_ledgers,
)
from loop_desktop.changes.repair import can_read, repairing
from loop_desktop.changes.runs import RunMark, at_work, claims_near, overlap
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import Store, locked, opened, set_aside
from loop_desktop.conversation.messages import FileChange
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


class Checkpoints:
    """One chat's part of its folder's store. Each method waits for the folder's lock."""

    def __init__(self, chat: str, folder: Path) -> None:
        self.chat = chat
        self.folder = folder

    def ledger(self) -> Ledger:
        """This waits only for an undo that is under way, which would otherwise read as interrupted."""
        ledger = ledger_of(self.chat, self.folder)
        if ledger.restorations and not ledger.restorations[-1].complete:
            with locked(self.folder):
                return ledger_of(self.chat, self.folder)
        return ledger

    def snapshot(self) -> str:
        """Take one for a run that is about to start, or merely to make the next one quick."""
        with opened(self.folder) as store:
            snapshot = take_snapshot(store)
            close_cut_off_runs(store, snapshot)
            return snapshot

    def recover(self) -> None:
        with opened(self.folder) as store:
            close_cut_off_runs(store)
            close_unended_runs(store, ledger_of(self.chat, self.folder))

    def begin(self) -> Checkpoint:
        """Take the snapshot before a run, and record it."""
        with opened(self.folder) as store:
            checkpoint = new_checkpoint()
            checkpoint.before = take_snapshot(store)
            close_cut_off_runs(store, checkpoint.before)
            ledger = self._usable_ledger()
            _close_open_ones(store, ledger, checkpoint.before)
            store.keep(reference(self.chat, checkpoint, "before"), checkpoint.before)
            ledger.checkpoints.append(checkpoint)
            ledger.save()
            offer_stand_ins(store, checkpoint.before, self.chat)
            return checkpoint

    def record(self, checkpoint: Checkpoint) -> None:
        """Save a checkpoint as it is now. One that answered no prompt is dropped."""
        with locked(self.folder):
            ledger = self._usable_ledger()
            ledger.checkpoints = [other for other in ledger.checkpoints if other.id != checkpoint.id]
            if checkpoint.prompts:
                ledger.checkpoints.append(checkpoint)
                ledger.checkpoints.sort(key=lambda each: each.started)
            ledger.save()

    def finish(
        self,
        checkpoint: Checkpoint,
        edits: Mapping[str, Sequence[FileChange]] = {},
        written_by_others: Collection[str] = (),
    ) -> None:
        """Take the snapshot after a run. If that fails, the checkpoint says why, and a later one stands in."""
        try:
            if checkpoint.before and checkpoint.prompts:
                with opened(self.folder) as store:
                    snapshot = take_snapshot(store, checkpoint.named, closing=True)
                    evidence = Evidence(edits, written_by_others=written_by_others)
                    close_run(store, self.chat, checkpoint, snapshot, evidence)
        except UserError as error:
            checkpoint.missing = str(error)
        checkpoint.finished = now_ms()
        self.record(checkpoint)

    def inherit(self, source: str, prompts: Sequence[str]) -> None:
        """Take a share in another chat's checkpoints of its first prompts, and in what was undone of them."""
        theirs = load_ledger(source)
        if theirs is None or theirs.folder != str(self.folder):
            return
        with opened(self.folder) as store:
            theirs = ledger_of(source, self.folder)
            ledger = ledger_of(self.chat, self.folder)
            finished = (run for run in theirs.checkpoints if run.finished is not None)
            ledger.checkpoints = [run for run in finished if all(prompt in prompts for prompt in run.prompts)]
            kept = {run.id for run in ledger.checkpoints}
            for undo in theirs.standing:
                if undo.complete and kept & undo.undoes.keys():
                    # The agent heard of it with the prompt after that turn, which may not be among those kept.
                    is_known = undo.told and undo.prompt in prompts[:-1]
                    # Only the chat in which it was made can take it back.
                    copy = replace(undo, before="", after="", told=is_known)
                    ledger.restorations.append(copy)
            shared = {
                reference(self.chat, run, side): snapshot
                for run in ledger.checkpoints
                for side, snapshot in (("before", run.before), ("after", run.after))
                if snapshot
            }
            lines = "".join(f"update {name} {snapshot}\n" for name, snapshot in shared.items())
            store.git.run("update-ref", "--stdin", feed=lines.encode())
            ledger.save()

    def mark_told(self, restorations: Collection[str]) -> None:
        with locked(self.folder):
            ledger = ledger_of(self.chat, self.folder)
            for restoration in ledger.restorations:
                restoration.told |= restoration.id in restorations
            ledger.save()

    def _usable_ledger(self) -> Ledger:
        try:
            return ledger_of(self.chat, self.folder)
        except DamagedLedger:
            set_aside(self.folder, ledger_path(self.chat))
            return ledger_of(self.chat, self.folder)


def new_checkpoint() -> Checkpoint:
    return Checkpoint(os.urandom(6).hex(), now_ms())


def close_cut_off_runs(store: Store, snapshot: str = "") -> None:
    """Close the checkpoints of runs whose process has died. A snapshot is taken only if there are some."""
    for claim in list(claims_near(store.folder)):
        if claim.is_alive or claim.folder != store.folder:
            continue
        with contextlib.suppress(DamagedLedger):
            if ledger := load_ledger(claim.chat):
                snapshot = snapshot or take_snapshot(store, closing=True)
                _close_open_ones(store, ledger, snapshot)
                ledger.save()
        RunMark(claim.chat).clear()


def close_unended_runs(store: Store, ledger: Ledger) -> None:
    """Take, late, the snapshot that failed when a run ended."""
    if unended := [run for run in ledger.checkpoints if run.lacks_end]:
        snapshot = take_snapshot(store, closing=True)
        for run in unended:
            _close_late(store, ledger.chat, run, snapshot)
        ledger.save()


def _close_open_ones(store: Store, ledger: Ledger, snapshot: str) -> None:
    for checkpoint in ledger.checkpoints:
        if checkpoint.finished is None:
            checkpoint.uncertain = True
            checkpoint.commands = None
            checkpoint.finished = now_ms()
        if checkpoint.lacks_end:
            _close_late(store, ledger.chat, checkpoint, snapshot)
    ledger.checkpoints = [checkpoint for checkpoint in ledger.checkpoints if checkpoint.prompts]


def _close_late(store: Store, chat: str, checkpoint: Checkpoint, snapshot: str) -> None:
    if can_read(store, checkpoint.before):
        close_run(store, chat, checkpoint, snapshot, Evidence(is_late=True))
        checkpoint.closed = now_ms()
    else:
        checkpoint.before = ""
        checkpoint.missing = tr("It was damaged.")


def offer_stand_ins(store: Store, snapshot: str, starting: str) -> None:
    """A run in a terminal may have been interrupted unannounced. A snapshot before another's turn then ends it best."""
    for ledger in unsettled_ledgers():
        if ledger.folder != str(store.folder) or ledger.chat == starting or not ledger.terminal:
            continue
        for run in ledger.checkpoints:
            if run.finished is None and run.before and run.hooked and _lacks_stand_in(run.hooked, ledger.terminal):
                stand_in = replace(run, id=f"{run.id}-stand-in", finished=now_ms(), hooked=Hooked())
                close_run(store, ledger.chat, stand_in, snapshot, Evidence())
                run.hooked.stand_in = stand_in
                ledger.save()


def _lacks_stand_in(hooked: Hooked, terminal: TerminalSession) -> bool:
    if hooked.stand_in is None:
        return not hooked.is_guess
    with contextlib.suppress(OSError):
        return os.stat(terminal.transcript).st_mtime_ns // 1_000_000 > hooked.stand_in.after_time  # noqa: PTH116
    return False


def close_run(store: Store, chat: str, checkpoint: Checkpoint, snapshot: str, evidence: Evidence) -> None:
    """Make a snapshot the run's last, and list and judge what differs. The ledger is yet to be saved."""
    comparison = Comparison(store, checkpoint.before, snapshot)
    differences = comparison.differences()
    if checkpoint.hooked:
        checkpoint.hooked.times = change_times(store.folder, (difference.path for difference in differences))
    store.keep(reference(chat, checkpoint, "after"), snapshot)
    others = dict(_named_by_others(store.folder, chat, checkpoint.started))
    checkpoint.overlapped |= bool(others) or bool(set(at_work(store.folder)) - {chat})
    # Only a command can change a folder of dependencies unannounced.
    since = None if checkpoint.commands == () else checkpoint.started
    checkpoint.left_out = tuple(comparison.left_out(checkpoint.named, since))
    evidence = evidence._replace(named_by_others=[path for paths in others.values() for path in paths])
    checkpoint.files = tuple(map(Authorship(store, checkpoint, comparison, evidence).judge, differences))
    checkpoint.head_moved = bool(comparison.after.head) and comparison.before.head != comparison.after.head
    checkpoint.after = snapshot
    checkpoint.missing = ""
    if comparison.met_damage:
        with repairing(store):
            take_snapshot(store, closing=True)


def _named_by_others(folder: Path, chat: str, since: int) -> Iterator[tuple[str, list[str]]]:
    """Yield each run of another chat that has worked in or around the folder since then, and the files it named."""
    working = at_work(folder)
    # File times can lag the clock.
    ledgers = [*all_ledgers(since - 2000), *(ledger for other in working for ledger in all_ledgers(0, other))]
    for ledger in ledgers:
        if ledger.chat == chat or not overlap(folder, Path(ledger.folder)):
            continue
        for run in ledger.checkpoints:
            if run.hooked and not run.hooked.is_settled and (run.finished is None or run.hooked.is_late):
                # When it ended is not known yet, but it was at work when it began.
                if run.started > since and not run.hooked.is_guess:
                    yield run.id, []
                continue
            is_running = run.finished is None and ledger.chat in working
            if is_running or ((run.finished or 0) > since and not run.uncertain):
                files = (Path(ledger.folder, path) for path in run.named)
                yield run.id, [file.relative_to(folder).as_posix() for file in files if file.is_relative_to(folder)]
