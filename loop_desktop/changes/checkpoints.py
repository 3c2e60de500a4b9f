"""The snapshots before and after each of a chat's runs."""

import os
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.changes.comparing import compare
from loop_desktop.changes.differences import Difference
from loop_desktop.changes.ledger import Checkpoint, Ledger, all_ledgers, ledger_of, load_ledger
from loop_desktop.changes.runs import RunMark, at_work, claims_near, overlap
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import Store, locked, opened
from loop_desktop.conversation.changes import ChangedFile
from loop_desktop.host.errors import UserError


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

    def begin(self) -> Checkpoint:
        """Take the snapshot before a run, and record it."""
        with opened(self.folder) as store:
            checkpoint = new_checkpoint()
            checkpoint.before = take_snapshot(store)
            close_cut_off_runs(store, checkpoint.before)
            ledger = ledger_of(self.chat, self.folder)
            _close_open_ones(store, ledger, checkpoint.before)
            store.keep(reference(self.chat, checkpoint, "before"), checkpoint.before)
            ledger.checkpoints.append(checkpoint)
            ledger.save()
            return checkpoint

    def record(self, checkpoint: Checkpoint) -> None:
        """Save a checkpoint as it is now. One that answered no prompt is dropped."""
        with locked(self.folder):
            ledger = ledger_of(self.chat, self.folder)
            ledger.checkpoints = [other for other in ledger.checkpoints if other.id != checkpoint.id]
            if checkpoint.prompts:
                ledger.checkpoints.append(checkpoint)
                ledger.checkpoints.sort(key=lambda each: each.started)
            ledger.save()

    def finish(self, checkpoint: Checkpoint) -> None:
        """Take the snapshot after a run. If that fails, the checkpoint says why."""
        try:
            if checkpoint.before and checkpoint.prompts:
                with opened(self.folder) as store:
                    _close(store, self.chat, checkpoint, take_snapshot(store, checkpoint.named))
        except UserError as error:
            checkpoint.missing = str(error)
        checkpoint.finished = now()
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


def new_checkpoint() -> Checkpoint:
    return Checkpoint(os.urandom(6).hex(), now())


def reference(chat: str, checkpoint: Checkpoint, side: str) -> str:
    return f"refs/chats/{chat}/{checkpoint.id}-{side}"


def now() -> int:
    return time.time_ns() // 1_000_000


def close_cut_off_runs(store: Store, snapshot: str = "") -> None:
    """Close the checkpoints of runs whose process has died. A snapshot is taken only if there are some."""
    for claim in list(claims_near(store.folder)):
        if claim.is_alive or claim.folder != store.folder:
            continue
        if ledger := load_ledger(claim.chat):
            snapshot = snapshot or take_snapshot(store)
            _close_open_ones(store, ledger, snapshot)
            ledger.save()
        RunMark(claim.chat).clear()


def changed_file(difference: Difference, named: Collection[str]) -> ChangedFile:
    return ChangedFile(
        difference.path,
        difference.status,
        difference.added,
        difference.removed,
        difference.renamed_from,
        difference.is_binary,
        named=any(path in named for path in difference.paths),
    )


def _close_open_ones(store: Store, ledger: Ledger, snapshot: str) -> None:
    for checkpoint in ledger.checkpoints:
        if checkpoint.finished is None:
            checkpoint.uncertain = True
            checkpoint.finished = now()
            if checkpoint.before:
                _close(store, ledger.chat, checkpoint, snapshot)
    ledger.checkpoints = [checkpoint for checkpoint in ledger.checkpoints if checkpoint.prompts]


def _close(store: Store, chat: str, checkpoint: Checkpoint, snapshot: str) -> None:
    named = set(checkpoint.named)
    comparison = compare(store, checkpoint.before, snapshot, named)
    store.keep(reference(chat, checkpoint, "after"), snapshot)
    checkpoint.after = snapshot
    checkpoint.files = tuple(changed_file(difference, named) for difference in comparison.differences)
    checkpoint.left_out = tuple(comparison.left_out)
    checkpoint.head_moved = comparison.before.head != comparison.after.head
    checkpoint.overlapped |= _had_company(store.folder, chat, checkpoint.started)


def _had_company(folder: Path, chat: str, since: int) -> bool:
    if set(at_work(folder)) - {chat}:
        return True
    # File times can lag the clock.
    others = (ledger for ledger in all_ledgers(since - 2000) if ledger.chat != chat)
    near = (ledger for ledger in others if overlap(folder, Path(ledger.folder)))
    return any((run.finished or 0) > since and not run.uncertain for ledger in near for run in ledger.checkpoints)
