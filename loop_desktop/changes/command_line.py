"""What `changes`, `undo` and `redo` do once their chat is known."""

import json
from collections.abc import Callable, Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.checkpoints import changed_file, close_cut_off_runs
from loop_desktop.changes.comparing import span_of
from loop_desktop.changes.ledger import Checkpoint, Ledger, ledger_of, load_ledger
from loop_desktop.changes.plans import FilePlan, RestorePlan, plan_redo, plan_undo
from loop_desktop.changes.restoring import at_rest, carry_out
from loop_desktop.changes.review import SnapshotDiffs
from loop_desktop.changes.store import opened
from loop_desktop.conversation.changes import ChangedFile
from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.markup.inline import visible
from loop_desktop.timeline.change_rows import changes_by_file, summary_of
from loop_desktop.timeline.turns import turn_around

Say = Callable[[str], None]


class Subject(NamedTuple):
    chat: str
    folder: Path | None
    """None for a chat without checkpoints."""
    conversation: Conversation
    prompts: Sequence[str]
    """The key of each turn's prompt."""

    def require_folder(self) -> Path:
        if self.folder is None:
            raise UserError(tr("This chat has no checkpoints. They are taken of chats that are driven from here."))
        return self.folder

    def runs_of(self, ledger: Ledger, turn: int) -> list[Checkpoint]:
        runs = ledger.of_prompt(self.prompts[turn - 1])
        if not runs:
            raise UserError(tr("Turn {turn} has no checkpoint.", turn=turn))
        for run in runs:
            if run.finished is None:
                raise UserError(tr("Turn {turn} is still running.", turn=turn))
            if not run.is_whole:
                raise UserError(tr("Turn {turn} has no checkpoint.", turn=turn) + " " + run.missing)
        return runs


class UndoOptions(NamedTuple):
    dry_run: bool
    skip_conflicts: bool
    everything: bool


def subject_of(chat: str, conversation: Conversation, turn: int | None) -> Subject:
    prompts = [message.key for message in conversation.messages if message.role is Role.USER]
    if turn is not None and not 1 <= turn <= len(prompts):
        one = "There is no turn {turn}: this chat has {n} turn."
        raise UserError(plural(len(prompts), one, "There is no turn {turn}: this chat has {n} turns.", turn=turn))
    ledger = load_ledger(chat)
    return Subject(chat, Path(ledger.folder) if ledger and prompts else None, conversation, prompts)


def changed_files(subject: Subject, turn: int | None, warn: Say) -> list[ChangedFile]:
    if subject.folder:
        return [changed_file(file.difference, ()) for file in _diffs(subject, turn, warn).files()]
    warn(tr("This chat has no checkpoints, so these are only the changes that its tool calls reported."))
    conversation = subject.conversation
    messages = conversation.messages
    if turn:
        indexes = turn_around(conversation, conversation.index_of(subject.prompts[turn - 1]) or 0)
        messages = messages[indexes.start : indexes.stop]
    return list(starmap(summary_of, changes_by_file(messages, conversation.info.project).items()))


def patch(subject: Subject, turn: int | None, warn: Say) -> bytes:
    return _diffs(subject, turn, warn).whole_patch()


def _diffs(subject: Subject, turn: int | None, warn: Say) -> SnapshotDiffs:
    """Without a turn, return the whole chat's changes that have not been undone."""
    with opened(subject.require_folder()) as store:
        close_cut_off_runs(store)
        ledger = ledger_of(subject.chat, store.folder)
        if turn:
            runs = subject.runs_of(ledger, turn)
        else:
            runs = [run for run in ledger.checkpoints if run.is_whole]
            covered = {prompt for run in runs for prompt in run.prompts}
            if lacking := [str(n) for n, prompt in enumerate(subject.prompts, 1) if prompt not in covered]:
                warn(tr("Left out, for want of a checkpoint: turn {turns}.", turns=", ".join(lacking)))
        if left_out := sorted({path for run in runs for path in run.left_out}):
            warn(tr("Not covered by checkpoints: {paths}", paths=", ".join(map(printable, left_out))))
        return SnapshotDiffs(store.folder, span_of(store, runs, None if turn else ledger))


def as_json(files: Sequence[ChangedFile]) -> str:
    objects = []
    for file in files:
        fields = {"path": file.path, "status": file.status, "added": file.added, "removed": file.removed}
        objects.append(fields | {"from": file.renamed_from} if file.renamed_from else fields)
    return json.dumps(objects, indent=2) + "\n"


def as_lines(files: Sequence[ChangedFile]) -> str:
    names = (" -> ".join(map(printable, file.paths)) for file in files)
    return "".join(f"{f.status:9}{name}  +{f.added} -{f.removed}\n" for f, name in zip(files, names, strict=True))


def undo(subject: Subject, turn: int | None, options: UndoOptions, say: Say) -> None:
    dry_run, skip_conflicts, everything = options
    with at_rest(subject.chat, subject.require_folder()) as (store, ledger):
        turn = turn or _latest_turn(subject, ledger)
        runs = subject.runs_of(ledger, turn)
        if any(run.files for run in runs) and not any(map(ledger.remaining, runs)):
            raise UserError(tr("Turn {turn} has been undone already.", turn=turn))
        plan = plan_undo(store, ledger, runs)
        left = [file for file in plan.listed if file.doubted and not everything]
        wanted = [file for file in plan.listed if everything or not file.doubted]
        chosen = _unless_in_conflict(wanted, say, skip=skip_conflicts)
        if not dry_run and (chosen or len(plan.files) > len(plan.listed)):
            carry_out(store, ledger, plan, {file.path for file in chosen}, subject.prompts[-1])
        _report(plan, chosen, say)
        for file in left:
            say(_line(tr("left"), file.path, tr("this may be someone else's change; --all takes it back too")))
        if dry_run:
            say(tr("This was a dry run, so nothing was changed."))


def redo(subject: Subject, say: Say) -> None:
    with at_rest(subject.chat, subject.require_folder()) as (store, ledger):
        plan = plan_redo(store, ledger)
        chosen = _unless_in_conflict(plan.listed, say, skip=False)
        carry_out(store, ledger, plan, {file.path for file in chosen}, subject.prompts[-1])
        _report(plan, chosen, say)


def printable(path: str) -> str:
    return visible(path).replace("\n", "\\n")


def _latest_turn(subject: Subject, ledger: Ledger) -> int:
    for turn in range(len(subject.prompts), 0, -1):
        if any(map(ledger.remaining, ledger.of_prompt(subject.prompts[turn - 1]))):
            return turn
    raise UserError(tr("No turn of this chat has changes left to undo."))


def _unless_in_conflict(files: list[FilePlan], say: Say, *, skip: bool) -> list[FilePlan]:
    conflicts = [file for file in files if file.conflict]
    for file in conflicts:
        say(_line(tr("conflict"), file.path, file.conflict))
    if conflicts and not skip:
        one = "Nothing was changed, because {paths} is in conflict."
        paths = ", ".join(printable(file.path) for file in conflicts)
        raise UserError(
            plural(len(conflicts), one, "Nothing was changed, because {paths} are in conflict.", paths=paths)
        )
    return [file for file in files if not file.conflict]


def _report(plan: RestorePlan, chosen: Sequence[FilePlan], say: Say) -> None:
    words = {"delete": tr("delete"), "create": tr("restore"), "restore": tr("restore"), "merge": tr("merge")}
    for file in chosen:
        say(_line(words[file.action], file.path))
    for path in plan.left_out:
        say(_line(tr("left"), path, tr("no checkpoint covers it")))
    if not plan.listed:
        say(tr("No file needs changing."))
    if plan.head_moved:
        say(tr("The turn moved git's HEAD, which stays where it is."))


def _line(word: str, path: str, why: str = "") -> str:
    return f"{word:9}{printable(path)}" + (f": {why}" if why else "")
