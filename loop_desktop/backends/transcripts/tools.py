"""What a call does, told from its name and arguments."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.tool_kinds import with_shared_kind
from loop_desktop.conversation.messages import FileChange, ToolCall, ToolKind, ToolStatus
from loop_desktop.host.patterns import lazy_pattern

Tools = Mapping[str, tuple[ToolKind, str]]
"""An agent's tool names, each with its kind and the argument that is its target."""

_OTHER = ToolKind.OTHER, ""
_EDIT = ToolKind.EDIT
_WRITE = ToolKind.WRITE
_EDIT_FIELDS = ("oldText", "newText"), ("old_string", "new_string"), ("oldString", "newString")
_PATCHED_FILE = lazy_pattern(r"^\*\*\* (Add|Update|Delete) File: (.+)\n", re.M)
_MOVE = lazy_pattern(r"\*\*\* Move to: (.+)")


def tool_call(
    tools: Tools, call_id: str, name: str, arguments: Any, status: ToolStatus = ToolStatus.NO_RESULT
) -> ToolCall:
    kind, field = tools.get(name, _OTHER)
    if not field or type(arguments) is not dict:
        return with_shared_kind(ToolCall(call_id, name, kind, "", arguments, status))
    target = arguments.get(field) or arguments.get("path")
    if type(target) is not str:
        target = ""
    changes: tuple[FileChange, ...] = ()
    if kind is _EDIT:
        changes = _edits(target, arguments)
    elif kind is _WRITE and type(content := arguments.get("content")) is str:
        changes = (FileChange(target, None, content),)
    return ToolCall(call_id, name, kind, target, arguments, status, None, "", changes)


def _edits(path: str, arguments: dict[str, Any]) -> tuple[FileChange, ...]:
    edits = arguments.get("edits")
    changes = []
    if type(edits) is not list:
        edits = [arguments]
    for edit in edits:
        if type(edit) is dict:
            for old, new in _EDIT_FIELDS:
                if type(edit.get(old)) is str and type(edit.get(new)) is str:
                    changes.append(FileChange(path, edit[old], edit[new]))
                    break
    return tuple(changes)


def envelope_changes(text: str) -> tuple[FileChange, ...]:
    """Read a `*** Begin Patch` text. It has no line numbers, so each hunk is given as old and new text."""
    pieces = _PATCHED_FILE.split(text.partition("\n*** End Patch")[0] + "\n")
    changes = []
    for action, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        own = []
        if action == "Delete":
            own.append(FileChange(path, "", None))
        for hunk in re.split(r"(?m)^@@.*\n", body):
            if lines := [line for line in hunk.split("\n")[:-1] if not line.startswith("*** ")]:
                old = "".join(line[1:] + "\n" for line in lines if not line.startswith("+"))
                new = "".join(line[1:] + "\n" for line in lines if not line.startswith("-"))
                own.append(FileChange(path, None if action == "Add" else old, new))
        if move := _MOVE.match(body):
            own = moved(path, move[1], own)
        changes += own
    return tuple(changes)


def moved(path: str, new_path: str, edits: list[FileChange]) -> list[FileChange]:
    """Return the edits of a file that was also moved: they are the new file's, and the old one is gone."""
    edits = edits or [FileChange(path, "", "")]
    return [*(replace(edit, path=new_path, moved_from=path) for edit in edits), FileChange(path, "", None)]


def with_patch(call: ToolCall, patch: object) -> ToolCall:
    """Return a call with the diff that its agent saved. One without hunks says less than the call's own arguments."""
    if isinstance(patch, str) and (patch.startswith("@@") or "\n@@" in patch):
        return replace(call, changes=(FileChange(call.target, patch=patch),))
    return call


def number_after(words: str, text: str) -> int | None:
    """Return the exit code that follows the last `words` in a text."""
    _, found, rest = text.rpartition(words)
    digits = re.match(r"-?\d{1,10}\b", rest) if found else None
    return int(digits[0]) if digits else None
