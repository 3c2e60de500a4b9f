"""What a chat's own calls say that they changed, which is all there is to go on without checkpoints."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from loop_desktop.changes.differences import ABSENT, PLAIN, Difference, Version
from loop_desktop.changes.disk import blob_id
from loop_desktop.changes.review import Diffs, ReviewedFile
from loop_desktop.conversation.messages import FileChange, Message, ToolCall, ToolKind, ToolStatus
from loop_desktop.markup.diffs import diff_of
from loop_desktop.markup.patches import CallsPatch, FilePatch
from loop_desktop.timeline.reported_changes import summary_of

_ONLY_READING = frozenset({ToolKind.READ, ToolKind.SEARCH, ToolKind.FETCH, ToolKind.PLAN})


class CallDiffs(Diffs):
    def __init__(self, changes: Mapping[str, tuple[FileChange, ...]]) -> None:
        self._changes = changes

    def files(self) -> list[ReviewedFile]:
        listed = []
        for path, changes in self._changes.items():
            summary = summary_of(path, changes)
            new = ABSENT if summary.status == "deleted" else Version(PLAIN)
            difference = Difference(path, Version(PLAIN), new, summary.added, summary.removed)
            listed.append(ReviewedFile(difference, blob_id(ascii(changes).encode())))
        return listed

    def patch(self, file: ReviewedFile, *, ignores_space: bool = False) -> FilePatch:
        return CallsPatch([hunk for change in self._changes[file.difference.path] for hunk in diff_of(change).hunks])

    def content(self, file: ReviewedFile, version: Version) -> bytes:
        """Calls report no binary file."""
        return b""


def calls_in(messages: Iterable[Message]) -> Iterator[ToolCall]:
    for message in messages:
        for part in message.parts:
            if isinstance(part, ToolCall):
                yield part
                yield from part.child_calls


def can_change_anything(call: ToolCall) -> bool:
    """Tell whether a call can change files that it does not name."""
    if call.kind in (ToolKind.WRITE, ToolKind.EDIT):
        return not (call.changes or call.target)
    return not (call.kind in _ONLY_READING or call.questions or call.proposal)


def names_in(messages: Iterable[Message]) -> set[str]:
    """Return the files that calls set out to change, as the agent wrote them."""
    names: set[str] = set()
    for call in calls_in(messages):
        if call.status is not ToolStatus.REJECTED:
            names.update(change.path for change in call.changes)
            if call.kind in (ToolKind.WRITE, ToolKind.EDIT):
                names.add(call.target)
    return {name for name in names if name and "\0" not in name}


def edits_in(messages: Iterable[Message]) -> list[FileChange]:
    return [change for call in calls_in(messages) if call.status is ToolStatus.SUCCESS for change in call.changes]


def by_file(folder: Path, edits: Iterable[FileChange]) -> dict[str, list[FileChange]]:
    """This looks at the disk."""
    files: dict[str, list[FileChange]] = {}
    for edit in edits:
        for path in within(folder, [edit.path.replace("\0", "")]):
            files.setdefault(path, []).append(edit)
    return files


def within(folder: Path, names: Iterable[str]) -> tuple[str, ...]:
    """Return those that lie in the folder, as git names them. This looks at the disk."""
    local = (name for name in names if not name.replace("\\", "/").startswith("//"))
    files = {Path(os.path.realpath(folder / name)) for name in local}
    return tuple(sorted(file.relative_to(folder).as_posix() for file in files if folder in file.parents))
