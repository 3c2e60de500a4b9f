"""What a chat's own calls say that they changed, which is all there is to go on without checkpoints."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from loop_desktop.conversation.changes import ChangedFile
from loop_desktop.conversation.messages import FileChange, Message, ToolCall, ToolKind, ToolStatus
from loop_desktop.timeline.calls import counts, inside


def calls_in(messages: Iterable[Message]) -> Iterator[ToolCall]:
    for message in messages:
        for part in message.parts:
            if isinstance(part, ToolCall):
                yield part
                yield from part.child_calls


def names_in(messages: Iterable[Message]) -> set[str]:
    """Return the files that calls set out to change, as the agent wrote them."""
    names: set[str] = set()
    for call in calls_in(messages):
        if call.status is not ToolStatus.REJECTED:
            names.update(change.path for change in call.changes)
            if call.kind in (ToolKind.WRITE, ToolKind.EDIT):
                names.add(call.target)
    return {name for name in names if name and "\0" not in name}


def within(folder: Path, names: Iterable[str]) -> tuple[str, ...]:
    """Return those that lie in the folder, as git names them. This looks at the disk."""
    local = (name for name in names if not name.replace("\\", "/").startswith("//"))
    files = {Path(os.path.realpath(folder / name)) for name in local}
    return tuple(sorted(file.relative_to(folder).as_posix() for file in files if folder in file.parents))


def changes_by_file(messages: Iterable[Message], project: str) -> dict[str, tuple[FileChange, ...]]:
    files: dict[str, tuple[FileChange, ...]] = {}
    for call in calls_in(messages):
        for change in call.changes if call.status is ToolStatus.SUCCESS else ():
            path = inside(project, change.path)
            files[path] = (*files.get(path, ()), change)
    return files


def summary_of(path: str, changes: tuple[FileChange, ...]) -> ChangedFile:
    status = "modified"
    if not changes[0].patch and changes[0].old_text is None:
        status = "added"
    if not changes[-1].patch and changes[-1].new_text is None:
        status = "deleted"
    return ChangedFile(path.replace("\\", "/"), status, *counts(changes))
