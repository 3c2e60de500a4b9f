"""A call as an approval shows it: with paths from the project's folder, and each change among its neighbours."""

import contextlib
import os
from pathlib import PurePath

from msgspec.structs import replace

from loop_desktop.conversation.messages import FileChange, ToolCall, ToolKind
from loop_desktop.host.errors import UserError
from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.workspace.workspace import Workspace

LARGEST_SURROUNDED = 1 << 20
_FIRST_HUNK = lazy_pattern(r"(?m)^@@ -(\d+).*\n")
_PATCH_LINE = lazy_pattern(r"(?m)^[ +-](?=.*\S)")


def previewed(call: ToolCall, workspace: Workspace) -> ToolCall:
    """This reads files."""
    paths = [change.path for change in call.changes]
    everywhere = isinstance(call.arguments, dict) and bool(call.arguments.get("replace_all"))
    changes = [
        _surrounded(change, workspace, everywhere=everywhere) if paths.count(change.path) == 1 else change
        for change in call.changes
    ]
    return with_relative_paths(replace(call, changes=tuple(changes)), workspace.folder)


def with_relative_paths(call: ToolCall, project: str) -> ToolCall:
    """A command is left exactly as it would run."""
    call = replace(call, changes=tuple(replace(each, path=_relative(each.path, project)) for each in call.changes))
    if call.kind is ToolKind.COMMAND:
        return call
    arguments = call.arguments
    if isinstance(arguments, dict):
        arguments = {name: _relative(v, project) if isinstance(v, str) else v for name, v in arguments.items()}
    title = " ".join(_relative(word, project) for word in call.title.split(" "))
    return replace(call, title=title, target=_relative(call.target, project), arguments=arguments)


def _relative(path: str, project: str) -> str:
    if project and path.startswith(project + os.sep) and ".." not in PurePath(path).parts:
        return path[len(project) + 1 :]
    return path


def _surrounded(change: FileChange, workspace: Workspace, *, everywhere: bool) -> FileChange:
    """Some agents send only the text that they replace, and with line feeds whatever the file has."""
    old = change.old_text
    if change.patch:
        with contextlib.suppress(UserError):
            return replace(change, patch=_indented_as_in(workspace.read_text(change.path), change.patch))
    elif old and change.new_text:
        with contextlib.suppress(UserError, OSError):
            if workspace.file(change.path).stat().st_size <= LARGEST_SURROUNDED:
                whole = workspace.read_text(change.path)
                if "\r" not in old:
                    whole = whole.replace("\r\n", "\n")
                if whole.count(old) == 1 or (everywhere and old in whole):
                    return FileChange(change.path, whole, whole.replace(old, change.new_text), whole=True)
    return change


def _indented_as_in(text: str, patch: str) -> str:
    """OpenCode takes off the indentation that all of a patch's lines share, which would misstate the edit."""
    hunk = _FIRST_HUNK.search(patch)
    if not hunk:
        return patch
    body = patch[hunk.end() :].split("\n")
    old_lines = [line[1:] for line in body if line.startswith((" ", "-"))]
    pairs = zip(text.split("\n")[max(0, int(hunk[1]) - 1) :], old_lines, strict=False)
    indentation = next((real.rstrip().removesuffix(shown.rstrip()) for real, shown in pairs if shown.strip()), "")
    if not indentation.isspace():
        return patch
    return patch[: hunk.end()] + _PATCH_LINE.sub(lambda mark: mark[0] + indentation, "\n".join(body))
