"""The card under a turn that lists the files it changed, and the lines that record an undo."""

from collections.abc import Iterator

from loop_desktop.conversation.changes import ChangedFile, Doubt, Restored, TurnChanges
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.timeline.rows import Key, Row

FILES_LISTED = 8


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
            words.append(tr("changed by a command"))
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


class HookOfferRow(CardRow, frozen=True):
    """The offer to take checkpoints for this agent's turns in a terminal. It is no part of what is copied."""

    alone: bool = False

    def words(self) -> str:
        return tr("Get undo for turns in your terminal, with what their commands change.")

    def text(self) -> str:
        return ""


class UndoRow(Row, frozen=True):
    restored: Restored

    def summary(self) -> str:
        done = self.restored
        count = len(done.paths)
        if done.kind == "undo":
            words = plural(count, "You undid the changes to {n} file", "You undid the changes to {n} files")
        elif done.kind == "redo":
            words = plural(count, "You redid the changes to {n} file", "You redid the changes to {n} files")
        elif done.kind == "revert":
            words = tr("You reverted a change in")
        else:
            words = plural(count, "You discarded the changes to {n} file", "You discarded the changes to {n} files")
        return words if done.complete else tr("{done} (not finished)", done=words)

    def text(self) -> str:
        return f"{self.summary()} {some_of(self.restored.paths)}"


def card_rows(message: str, changes: TurnChanges, *, may_offer: bool = False) -> Iterator[Row]:
    offers = may_offer and changes.offers_hooks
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
        is_last = file is listed[-1] and not notes and not offers
        yield CardFileRow(
            Key(message, "changed", file.path), prompt, is_last, file, changes.can_undo and not file.undone
        )
    for number, note in enumerate(notes, 1):
        is_last = number == len(notes) and not offers
        yield CardNoteRow(Key(message, "changes", number), prompt, is_last, note, alone=not has_card)
    if offers:
        yield HookOfferRow(Key(message, "changes", "offer"), prompt, True, alone=not has_card)


def restored_rows(message: str, changes: TurnChanges) -> list[Row]:
    return [UndoRow(Key(message, "restored", done.id), done) for done in changes.restored if done.paths]


def status_words(status: str, renamed_from: str) -> str:
    if status == "renamed":
        return tr("renamed from {path}", path=renamed_from)
    return {"added": tr("new"), "deleted": tr("deleted")}.get(status, "")
