"""The card under a turn that lists the files it changed, and the lines that record an undo."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from loop_desktop.conversation.changes import ChangedFile, Doubt, Restored, TurnChanges
from loop_desktop.conversation.messages import FileChange, Message, ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.calls import counts, inside
from loop_desktop.timeline.rows import Key, Row

FILES_LISTED = 8
PATHS_NAMED = 5


class CardRow(Row, frozen=True):
    prompt: str
    last: bool

    def join(self) -> str:
        return "\n"


class CardTitleRow(CardRow, frozen=True):
    count: int
    added: int
    removed: int
    can_undo: bool

    def title(self) -> str:
        if not self.count:
            return tr("Files may have changed")
        return plural(self.count, "{n} file changed", "{n} files changed")

    def text(self) -> str:
        return f"{self.title()} +{self.added} −{self.removed}"

    def join(self) -> str:
        return "\n\n"


class CardFileRow(CardRow, frozen=True):
    file: ChangedFile
    can_undo: bool

    def remark(self) -> str:
        file = self.file
        words = [status_words(file.status, file.renamed_from)]
        if file.is_ignored:
            words.append(tr("ignored by git"))
        if file.doubt and file.doubt not in (Doubt.ONLY_COPY, Doubt.SUBMODULE):
            words.append(tr("may not be the agent’s change"))
        elif not file.named:
            words.append(tr("by a command"))
        if file.undone:
            words.append(tr("undone"))
        return " · ".join(filter(None, words))

    def text(self) -> str:
        size = ""
        if self.file.is_binary:
            size = tr("binary")
        elif self.file.has_diff:
            size = f"+{self.file.added} −{self.file.removed}"
        return " ".join(filter(None, (self.file.path, size, self.remark())))


class CardNoteRow(CardRow, frozen=True):
    content: str
    alone: bool = False
    """There is no card around it."""

    def text(self) -> str:
        return self.content


class RestoredRow(Row, frozen=True):
    restored: Restored

    def summary(self) -> str:
        done = self.restored
        count = len(done.paths)
        if done.kind == "undo":
            words = plural(count, "You undid the changes to {n} file", "You undid the changes to {n} files")
        elif done.kind == "redo":
            words = plural(
                count, "You brought back the changes to {n} file", "You brought back the changes to {n} files"
            )
        else:
            words = plural(count, "You discarded the changes to {n} file", "You discarded the changes to {n} files")
        return words if done.complete else tr("{done} (not finished)", done=words)

    def text(self) -> str:
        return f"{self.summary()} {some_of(self.restored.paths)}"


def changes_in_turn(conversation: Conversation, messages: list[Message]) -> TurnChanges | None:
    """Return what the turn's checkpoints say, or else what its successful calls do."""
    prompt = messages[0].key
    known = conversation.turn_changes.get(prompt)
    if known and known.recorded:
        return known
    by_file = changes_by_file(messages, conversation.info.project)
    if not by_file:
        return known
    files = tuple(summary_of(path, changes) for path, changes in by_file.items())
    remarks = (*(known.remarks if known else ()), tr("From its tool calls. Commands may have changed more."))
    return replace(known or TurnChanges(prompt), files=files, remarks=remarks)


def changes_by_file(messages: Iterable[Message], project: str) -> dict[str, tuple[FileChange, ...]]:
    files: dict[str, list[FileChange]] = {}
    for call in (part for message in messages for part in message.parts if isinstance(part, ToolCall)):
        for change in call.changes if call.status is ToolStatus.SUCCESS else ():
            files.setdefault(inside(project, change.path), []).append(change)
    return {path: tuple(changes) for path, changes in files.items()}


def summary_of(path: str, changes: tuple[FileChange, ...]) -> ChangedFile:
    """A call that writes a whole file need not say whether it was there before."""
    is_deleted = not changes[-1].patch and changes[-1].new_text is None
    return ChangedFile(path, "deleted" if is_deleted else "modified", *counts(changes))


def card_rows(message: str, changes: TurnChanges) -> Iterator[Row]:
    files = changes.files
    listed = files if len(files) <= FILES_LISTED + 1 else files[:FILES_LISTED]
    notes = list(changes.remarks)
    if changes.left_out:
        notes.insert(0, tr("Also changed, but cannot be undone: {paths}", paths=some_of(changes.left_out)))
    if more := len(files) - len(listed):
        notes.insert(0, plural(more, "And {n} more file", "And {n} more files"))
    prompt = changes.prompt
    has_card = bool(files) or changes.can_undo
    if has_card:
        added = sum(file.added for file in files)
        removed = sum(file.removed for file in files)
        yield CardTitleRow(Key(message, "changes", 0), prompt, False, len(files), added, removed, changes.can_undo)
    for file in listed:
        is_last = file is listed[-1] and not notes
        yield CardFileRow(
            Key(message, "changed", file.path), prompt, is_last, file, changes.can_undo and not file.undone
        )
    for number, note in enumerate(notes, 1):
        yield CardNoteRow(Key(message, "changes", number), prompt, number == len(notes), note, alone=not has_card)


def restored_rows(message: str, changes: TurnChanges) -> list[Row]:
    return [RestoredRow(Key(message, "restored", done.id), done) for done in changes.restored if done.paths]


def status_words(status: str, renamed_from: str) -> str:
    if status == "renamed":
        return tr("renamed from {path}", path=renamed_from)
    return {"added": tr("new"), "deleted": tr("deleted")}.get(status, "")


def some_of(paths: tuple[str, ...]) -> str:
    named = ", ".join(paths[:PATHS_NAMED])
    if len(paths) <= PATHS_NAMED:
        return named
    return tr("{names} and {count} more", names=named, count=len(paths) - PATHS_NAMED)
