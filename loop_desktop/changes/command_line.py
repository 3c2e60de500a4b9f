"""What `changes`, `undo` and `redo` do once their chat is known."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from loop_desktop.changes.authorship import doubt_of, doubt_words
from loop_desktop.changes.checkpoints import close_cut_off_runs, close_unended_runs
from loop_desktop.changes.comparing import span_of
from loop_desktop.changes.ledger import Checkpoint, Ledger, ledger_of, load_ledger
from loop_desktop.changes.plans import FilePlan, UndoPlan, plan_redo, plan_undo
from loop_desktop.changes.review import SnapshotDiffs
from loop_desktop.changes.store import opened
from loop_desktop.changes.survey import folders_above
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.conversation.changes import ChangedFile
from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.markup.inline import visible
from loop_desktop.timeline.reported_changes import changes_by_file, some_of, summary_of
from loop_desktop.timeline.turns import turn_around

Say = Callable[[str], None]
MOST_LINES = 50
"""Of each kind. The rest are counted by folder."""


class Subject(NamedTuple):
    chat: str
    folder: Path | None
    """None for a chat without checkpoints."""
    conversation: Conversation
    prompts: Sequence[str]
    """The key of each turn's prompt."""

    def require_folder(self) -> Path:
        if self.folder is None:
            raise UserError(
                tr("This chat has no checkpoints. For chats in a terminal, run: loop-desktop hooks install")
            )
        return self.folder

    def is_in_a_terminal_turn(self) -> bool:
        runs = ledger_of(self.chat, self.require_folder()).checkpoints
        return any(run.finished is None and run.hooked and not run.hooked.is_guess for run in runs)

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
    other_agent: str = ""
    """The name of an agent that seems to be working in the folder, in a terminal."""


def subject_of(chat: str, conversation: Conversation, turn: int | None) -> Subject:
    prompts = [message.key for message in conversation.messages if message.role is Role.USER]
    if turn is not None and not 1 <= turn <= len(prompts):
        one = "There is no turn {turn}: this chat has {n} turn."
        raise UserError(plural(len(prompts), one, "There is no turn {turn}: this chat has {n} turns.", turn=turn))
    ledger = load_ledger(chat)
    return Subject(chat, Path(ledger.folder) if ledger and prompts else None, conversation, prompts)


def changed_files(subject: Subject, turn: int | None, warn: Say) -> list[ChangedFile]:
    if subject.folder:
        diffs, others = _diffs(subject, turn, warn)
        found = (file.difference for file in diffs.files())
        files = [ChangedFile(each.path, each.status, each.added, each.removed, each.renamed_from) for each in found]
        return sorted({file.path: file for file in (*others, *files)}.values(), key=lambda file: file.path)
    warn(tr("This chat has no checkpoints, so these are only the changes that its tool calls reported."))
    conversation = subject.conversation
    messages = conversation.messages
    if turn:
        indexes = turn_around(conversation, conversation.index_of(subject.prompts[turn - 1]) or 0)
        messages = messages[indexes.start : indexes.stop]
    return list(starmap(summary_of, changes_by_file(messages, conversation.info.project).items()))


def patch(subject: Subject, turn: int | None, warn: Say) -> bytes:
    diffs, others = _diffs(subject, turn, warn)
    if others:
        paths = tuple(printable(file.path) for file in others)
        warn(tr("Changed, but without a diff, such as ignored or large files: {paths}.", paths=some_of(paths)))
    return diffs.whole_patch()


def _diffs(subject: Subject, turn: int | None, warn: Say) -> tuple[SnapshotDiffs, list[ChangedFile]]:
    """Return the diffs, and the changed files that have none. Without a turn, all that have not been undone."""
    with opened(subject.require_folder()) as store:
        close_cut_off_runs(store)
        ledger = ledger_of(subject.chat, store.folder)
        close_unended_runs(store, ledger)
        if turn:
            runs = subject.runs_of(ledger, turn)
        else:
            runs = [run for run in ledger.checkpoints if run.is_whole]
            covered = {prompt for run in runs for prompt in run.prompts}
            if lacking := [str(n) for n, prompt in enumerate(subject.prompts, 1) if prompt not in covered]:
                warn(tr("Left out because it has no checkpoint: turn {turns}.", turns=", ".join(lacking)))
        if left_out := list(dict.fromkeys(path for run in runs for path in run.left_out)):
            warn(tr("Not covered by checkpoints: {paths}", paths=", ".join(_abridged(left_out))))
        files = (file for run in runs for file in (run.files if turn else ledger.remaining(run)))
        others = [file for file in files if not file.has_diff]
        return SnapshotDiffs(store.folder, span_of(store, runs, None if turn else ledger)), others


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
    if options.other_agent:
        raise UserError(
            tr(
                "{agent} seems to be working in this folder now. Wait for it to finish, or pass --force.",
                agent=options.other_agent,
            )
        )
    with at_rest(subject.chat, subject.require_folder()) as (store, ledger):
        turn = turn or _latest_turn(subject, ledger, everything=options.everything)
        runs = subject.runs_of(ledger, turn)
        if any(run.files for run in runs) and not any(map(ledger.remaining, runs)):
            raise UserError(tr("Turn {turn} has been undone already.", turn=turn))
        plan = plan_undo(store, ledger, runs)
        listed = plan.listed
        wanted = [file for file in listed if options.everything or not file.doubt]
        chosen = _unless_in_conflict(wanted, say, skip=options.skip_conflicts)
        if not options.dry_run and (chosen or len(plan.files) > len(listed)):
            carry_out(store, ledger, plan, {file.path for file in chosen}, subject.prompts[-1])
    _report(plan, chosen, say)
    if left := {file.path: doubt_words(file.doubt) for file in listed if file.doubt and not options.everything}:
        _say_each(tr("left"), left, say)
        say(tr("To undo these changes too, pass --all."))
    if options.dry_run:
        say(tr("This was a dry run, so nothing was changed."))
    elif plan.lost:
        paths = some_of(tuple(map(printable, plan.lost)))
        raise UserError(tr("No checkpoint covers these, so they could not be restored: {paths}", paths=paths))


def redo(subject: Subject, say: Say) -> None:
    with at_rest(subject.chat, subject.require_folder()) as (store, ledger):
        plan = plan_redo(store, ledger)
        chosen = _unless_in_conflict(plan.listed, say, skip=False)
        carry_out(store, ledger, plan, {file.path for file in chosen}, subject.prompts[-1])
        _report(plan, chosen, say)


def printable(path: str) -> str:
    return visible(path).replace("\n", "\\n")


def _latest_turn(subject: Subject, ledger: Ledger, *, everything: bool) -> int:
    """A turn is passed over once an undo has left nothing of it but files that it had doubts about."""
    for turn in range(len(subject.prompts), 0, -1):
        for run in ledger.of_prompt(subject.prompts[turn - 1]):
            remaining = ledger.remaining(run)
            is_untouched = len(remaining) == len(run.files)
            if any(everything or is_untouched or not doubt_of(run, file) for file in remaining):
                return turn
    text = tr("No turn of this chat has changes left to undo.")
    if left_out := tuple(dict.fromkeys(printable(path) for run in ledger.checkpoints for path in run.left_out)):
        text += " " + tr("Not covered by checkpoints: {paths}", paths=some_of(left_out))
    raise UserError(text)


def _unless_in_conflict(files: list[FilePlan], say: Say, *, skip: bool) -> list[FilePlan]:
    conflicts = [file for file in files if file.conflict]
    _say_each(tr("conflict"), {file.path: file.conflict for file in conflicts}, say)
    if conflicts and not skip:
        one = "Nothing was changed, because {paths} is in conflict."
        paths = some_of(tuple(printable(file.path) for file in conflicts))
        raise UserError(
            plural(len(conflicts), one, "Nothing was changed, because {paths} are in conflict.", paths=paths)
        )
    return [file for file in files if not file.conflict]


def _report(plan: UndoPlan, chosen: Sequence[FilePlan], say: Say) -> None:
    words = {"delete": tr("delete"), "create": tr("restore"), "restore": tr("restore"), "merge": tr("merge")}
    words["move"] = tr("move")
    for file in chosen[:MOST_LINES]:
        say(_line(words[file.action], " -> ".join([*file.moved_from[:1], file.path])))
    for word in dict.fromkeys(words.values()):
        _say_count(word, [file.path for file in chosen[MOST_LINES:] if words[file.action] == word], say)
    _say_each(tr("left"), dict.fromkeys(plan.left_out, tr("no checkpoint covers it")), say)
    if not plan.listed:
        say(tr("No file needs changing."))
    if plan.head_moved:
        say(tr("The turn made a commit or switched branch. That is not undone."))


def _say_each(word: str, reasons: dict[str, str], say: Say) -> None:
    paths = list(reasons)
    for path in paths[:MOST_LINES]:
        say(_line(word, path, reasons[path]))
    _say_count(word, paths[MOST_LINES:], say)


def _say_count(word: str, paths: Sequence[str], say: Say) -> None:
    if paths:
        say(_line(word, _counted(paths)))


def _abridged(paths: Sequence[str]) -> list[str]:
    names = list(map(printable, paths[:MOST_LINES]))
    if paths[MOST_LINES:]:
        names.append(_counted(paths[MOST_LINES:]))
    return names


def _counted(paths: Sequence[str]) -> str:
    folders = Counter(printable(next(folders_above(path), "./")) for path in paths)
    largest = tuple(folder for folder, _ in folders.most_common())
    return plural(len(paths), "{n} more file, in {folders}", "{n} more files, in {folders}", folders=some_of(largest))


def _line(word: str, path: str, why: str = "") -> str:
    return f"{word:9}{printable(path)}" + (f": {why}" if why else "")
