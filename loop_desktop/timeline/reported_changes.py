"""Which files a chat's calls say that they changed."""

from collections.abc import Iterable

from msgspec.structs import replace

from loop_desktop.conversation.changes import ChangedFile, TurnChanges
from loop_desktop.conversation.messages import FileChange, Message, ToolCall, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import counts, inside

PATHS_NAMED = 5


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
    remarks = (
        *(known.remarks if known else ()),
        tr("These are the edits that the agent reported. Its commands may have changed more."),
    )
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


def some_of(paths: tuple[str, ...]) -> str:
    named = ", ".join(paths[:PATHS_NAMED])
    if len(paths) <= PATHS_NAMED:
        return named
    return tr("{names} and {count} more", names=named, count=len(paths) - PATHS_NAMED)
