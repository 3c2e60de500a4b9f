"""Codex's tool calls, and the several ways in which it records their outcome."""

import posixpath
import re
import shlex
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.tool_kinds import with_shared_kind
from loop_desktop.backends.transcripts.records import image_at, mapping, mappings, string
from loop_desktop.backends.transcripts.tools import envelope_changes, moved
from loop_desktop.conversation.messages import FileChange, ToolCall, ToolKind, ToolResult, ToolStatus, with_result
from loop_desktop.host.decoding import parse_json

_SHELLS = frozenset({"shell", "shell_command", "exec_command", "local_shell", "container.exec"})
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process |Original token count|Total output lines).*\n)+Output:\n?"
)
_PATCH_COMMAND = re.compile(r"""\s*(?:cd\s+(?:"([^"]+)"|'([^']+)'|([^\s&;]+))\s*&&\s*)?apply_?patch\b""")
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d{1,10})")
# Codex saves no status with these, only what it told the model.
_FAILURE = re.compile(
    r"failed to parse function arguments|unsupported (?:custom tool )?call:|apply_patch verification failed"
    r"|(?:exec_command|write_stdin) failed|execution error:|failed in sandbox"
)
_REJECTION = re.compile(r"(?:exec command |patch )?rejected by user|user rejected MCP tool call")
_ABORT = re.compile(r"(?:Wall time: [\d.]+ seconds\n)?aborted by user\b")


def call_of(call_id: str, name: str, arguments: Any) -> ToolCall:
    if isinstance(arguments, str) and arguments.startswith("{"):
        parsed = parse_json(arguments.encode())
        arguments = arguments if parsed is None else parsed
    fields = mapping(arguments)
    kind = ToolKind.OTHER
    target = ""
    changes: tuple[FileChange, ...] = ()
    if name in _SHELLS:
        kind = ToolKind.COMMAND
        target = command_line(fields.get("cmd") or fields.get("command"))
    elif name == "view_image":
        kind = ToolKind.READ
        target = string(fields.get("path"))
    patching = _PATCH_COMMAND.match(target)
    if name == "apply_patch" or patching:
        changes = envelope_changes(target or string(fields.get("input") or arguments))
        if patching:
            folder = posixpath.join(string(fields.get("workdir")), "".join(patching.groups("")))
            changes = tuple(_in_folder(folder, change) for change in changes)
        kind = ToolKind.EDIT
        target = paths_of(changes)
    return with_shared_kind(ToolCall(call_id, name, kind, target, arguments, ToolStatus.NO_RESULT, changes=changes))


def _in_folder(folder: str, change: FileChange) -> FileChange:
    def full(path: str) -> str:
        return path if not path or path[1:2] == ":" else posixpath.join(folder, path)

    return replace(change, path=full(change.path), moved_from=full(change.moved_from))


def paths_of(changes: tuple[FileChange, ...]) -> str:
    return ", ".join(dict.fromkeys(change.path for change in changes))


def command_line(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = list(map(string, command))
    if len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
        return words[2]
    return shlex.join(words)


def result_of(call_id: str, output: object) -> ToolResult:
    """Read what the model was sent, without the header or wrapper that gives the exit code."""
    blocks = mappings(output)
    code = None
    text = string(output) or string(mapping(output).get("content")) or text_of(blocks)
    if text.startswith('{"output"') and "metadata" in (wrapper := mapping(parse_json(text.encode()))):
        text = string(wrapper["output"])
        code = mapping(wrapper["metadata"]).get("exit_code")
    elif header := _HEADER.match(text):
        found = _EXIT.search(header[0])
        text = text[header.end() :]
        code = int(found[1]) if found else None
    images = tuple(filter(None, (image_at(block.get("image_url")) for block in blocks)))
    failed = code is None and bool(_FAILURE.match(text))
    return ToolResult(call_id, "", text, failed, images, code if type(code) is int else None)


def finished(call: ToolCall, result: ToolResult) -> ToolCall:
    """Return a call as ended by what the model was sent."""
    if result.exit_code is None and _REJECTION.match(result.text):
        return replace(call, status=ToolStatus.REJECTED, result=result)
    if result.exit_code is None and _ABORT.match(result.text):
        return replace(call, status=ToolStatus.STOPPED, result=result)
    if call.name == "spawn_agent":
        # A refusal is a sentence; a sub-agent that started is described in JSON.
        started = mapping(parse_json(result.text.encode()))
        call = replace(call, child_session=string(started.get("agent_id")))
        result = replace(result, is_error=not started)
    return with_result(call, result)


def outcome_of(call_id: str, event: dict[str, Any]) -> ToolResult:
    """Read what the user was shown when a command, a patch or an MCP call ended."""
    answer = mapping(event.get("result"))
    content = mapping(answer.get("Ok")) or answer
    text = (
        string(event.get("aggregated_output"))
        or string(event.get("stdout")) + string(event.get("stderr"))
        or text_of(mappings(content.get("content")))
        or string(answer.get("Err"))
    )
    failed = event.get("status") in ("failed", "declined") or event.get("success") is False
    code = event["exit_code"] if type(event.get("exit_code")) is int else None
    seconds, nanos = (mapping(event.get("duration")).get(unit) for unit in ("secs", "nanos"))
    if type(seconds) is int and type(nanos) is int:
        took = seconds * 1000 + nanos // 10**6
    else:
        took = None
    return ToolResult(call_id, "", text, failed or "Err" in answer or bool(content.get("isError")), (), code, took)


def changes_of(event: dict[str, Any]) -> tuple[FileChange, ...]:
    changes = []
    for path, change in mapping(event.get("changes")).items():
        kind = change.get("type")
        content = string(change.get("content"))
        if kind in ("add", "delete"):
            changes.append(FileChange(path, None, content) if kind == "add" else FileChange(path, content, None))
            continue
        new_path = string(change.get("move_path"))
        patch = string(change.get("unified_diff")).removesuffix(f"\n\nMoved to: {new_path}")
        edits = [FileChange(path, patch=patch)] if patch else []
        changes += moved(path, new_path, edits) if new_path else edits
    return tuple(changes)


def text_of(blocks: list[dict[str, Any]]) -> str:
    return "\n".join(text for block in blocks if (text := string(block.get("text"))))
