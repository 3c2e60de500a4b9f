"""pi's session files, versions 1 to 3."""

from collections.abc import Sequence
from typing import Any

import msgspec

from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.records import RecordReader, milliseconds, string
from loop_desktop.conversation.messages import (
    Ending,
    Image,
    Message,
    Notice,
    Part,
    Role,
    Text,
    Thinking,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
)

_TOOLS = {
    "read": (ToolKind.READ, "path"),
    "write": (ToolKind.WRITE, "path"),
    "edit": (ToolKind.EDIT, "path"),
    "bash": (ToolKind.COMMAND, "command"),
}
_OTHER_TOOL = ToolKind.OTHER, ""
_ENDINGS = {"toolUse": Ending.CONTINUES, "error": Ending.FAILED, "aborted": Ending.ABORTED}
_DIVIDERS = {"compaction": Notice.COMPACTION, "branch_summary": Notice.BRANCH}
_HIDDEN_ENTRIES = frozenset({"model_change", "thinking_level_change", "custom", "label"})
_HIDDEN_ROLES = frozenset({"artifact", "system"})


class _Block(msgspec.Struct, gc=False, rename="camel"):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    arguments: Any = None
    data: str | None = None
    mime_type: str | None = None
    text_signature: Any = None


class _Message(msgspec.Struct, gc=False, rename="camel"):
    role: str
    content: str | list[_Block] | None = None
    timestamp: Any = None
    stop_reason: str | None = None
    error_message: str | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    is_error: Any = False
    command: str | None = None
    output: str | None = None
    exit_code: Any = None
    display: Any = False


class _Entry(msgspec.Struct, gc=False, rename="camel"):
    type: str
    id: str | None = None
    parent_id: str | None = ""
    """None starts a new root; version 1 has no such field."""
    timestamp: Any = None
    message: _Message | None = None
    content: str | list[_Block] | None = None
    display: Any = False
    summary: Any = None
    name: Any = None
    cwd: Any = None


class PiReader(RecordReader[_Entry]):
    decoder = msgspec.json.Decoder(_Entry)

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return records[0].get("type") == "session" and records[0].keys() >= {"id", "cwd"}

    def read(self, entry: _Entry) -> None:
        history = self.history
        if entry.parent_id:
            history.move_to(history.node_of(entry.parent_id))
        elif entry.parent_id is None:
            history.move_to(ROOT)
        tip = history.tip
        if entry.message is not None:
            self._read_message(entry.message, entry)
        elif entry.type not in _HIDDEN_ENTRIES:
            self._read_other(entry)
        if entry.id:
            history.link(entry.id, history.tip)
        elif history.tip != tip:
            history.ride(history.tip)

    def _read_other(self, entry: _Entry) -> None:
        if entry.type == "session":
            self.history.describe(agent="pi", project=string(entry.cwd), session_id=entry.id or "")
        elif entry.type == "session_info":
            self.history.describe(title=string(entry.name))
        elif entry.type in _DIVIDERS:
            self._add_notice(_DIVIDERS[entry.type], _parts(string(entry.summary)), entry)
        elif entry.type != "custom_message":
            self.history.skipped += 1
        elif entry.display:
            self._add_notice(Notice.INFO, _parts(entry.content), entry)

    def _read_message(self, message: _Message, entry: _Entry) -> None:
        history, role = self.history, message.role
        if role == "assistant":
            self._read_reply(message, entry)
        elif role == "toolResult":
            history.add_result(_result(message))
        elif role == "user":
            time = milliseconds(entry.timestamp) or milliseconds(message.timestamp)
            history.add(Message(history.next_key(), Role.USER, _parts(message.content), time))
        elif role == "bashExecution":
            self._add_notice(Notice.SHELL, (Text(message.command or ""), Text(message.output or "")), entry)
        elif role in ("custom", "hookMessage"):
            if message.display:
                self._add_notice(Notice.INFO, _parts(message.content), entry)
        elif role not in _HIDDEN_ROLES:
            history.skipped += 1

    def _read_reply(self, message: _Message, entry: _Entry) -> None:
        history = self.history
        ending = _ENDINGS.get(message.stop_reason or "", Ending.DONE)
        aborted = ending is Ending.ABORTED
        parts = _parts(message.content, ToolStatus.STOPPED if aborted else ToolStatus.NO_RESULT)
        time = message.timestamp if type(message.timestamp) is int else None
        if ending is not Ending.CONTINUES:
            # The message's own time is when it began; its entry was written when it ended.
            finished = milliseconds(entry.timestamp)
            history.end_turn(finished, stopped=aborted)
            time = finished or milliseconds(time)
        history.add(Message(history.next_key(), Role.ASSISTANT, parts, time, ending, message.error_message or ""))

    def _add_notice(self, notice: Notice, parts: tuple[Part, ...], entry: _Entry) -> None:
        key = self.history.next_key()
        self.history.add(Message(key, Role.NOTICE, parts, milliseconds(entry.timestamp), notice=notice))


def _parts(content: str | list[_Block] | None, status: ToolStatus = ToolStatus.NO_RESULT) -> tuple[Part, ...]:
    if not content:
        return ()
    if isinstance(content, str):
        return (Text(content),)
    parts: list[Part] = []
    for block in content:
        kind = block.type
        if kind == "toolCall":
            name, arguments = block.name or "", block.arguments
            tool, field = _TOOLS.get(name, _OTHER_TOOL)
            target = arguments.get(field) if type(arguments) is dict else None
            parts.append(ToolCall(block.id or "", name, tool, target if type(target) is str else "", arguments, status))
        elif kind == "text":
            signature = block.text_signature
            parts.append(Text(block.text or "", type(signature) is str and '"commentary"' in signature))
        elif kind == "thinking":
            parts.append(Thinking(block.thinking or ""))
        elif kind == "image":
            parts.append(Image(block.mime_type or "", block.data or ""))
    return tuple(parts)


def _result(message: _Message) -> ToolResult:
    content = message.content
    images: tuple[Image, ...] = ()
    if type(content) is list and len(content) == 1 and content[0].type == "text":
        text = content[0].text or ""
    else:
        parts = _parts(content)
        text = "\n".join(part.text for part in parts if isinstance(part, Text))
        images = tuple(part for part in parts if isinstance(part, Image))
    return ToolResult(message.tool_call_id or "", message.tool_name or "", text, bool(message.is_error), images)
