"""pi's session files, versions 1 to 3."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec

from loop_desktop.backends.pictures import saved_image
from loop_desktop.backends.transcripts.history import ROOT, History
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import Count, RecordReader, milliseconds, string
from loop_desktop.backends.transcripts.tools import number_after, tool_call, with_patch
from loop_desktop.conversation.messages import (
    Ending,
    File,
    Image,
    Message,
    Notice,
    Part,
    Request,
    Role,
    Text,
    Thinking,
    ToolKind,
    ToolResult,
    ToolStatus,
)
from loop_desktop.host.patterns import lazy_pattern

_TOOLS = {
    "read": (ToolKind.READ, "path"),
    "write": (ToolKind.WRITE, "path"),
    "edit": (ToolKind.EDIT, "path"),
    "bash": (ToolKind.COMMAND, "command"),
}
ENDINGS = {"toolUse": Ending.CONTINUES, "error": Ending.FAILED, "aborted": Ending.ABORTED}
_DIVIDERS = {"compaction": Notice.COMPACTION, "branch_summary": Notice.BRANCH}
_HIDDEN_ENTRIES = frozenset({"model_change", "thinking_level_change", "custom", "label", "usage"})
_HIDDEN_ROLES = frozenset({"artifact", "system"})
_SKILL = lazy_pattern(r'<skill name="([^"\n]+)" location="[^"\n]*">\n.*?\n</skill>\s*', re.S)
_FILE = lazy_pattern(r'<file name="([^"\n]+)">(.*?)</file>(?:\n|$)', re.S)
# Looking a member up on its enum is slow in Python 3.11, and these are needed for every reply.
_ASSISTANT = Role.ASSISTANT
_NO_RESULT = ToolStatus.NO_RESULT
_INFO = Notice.INFO
_DONE = Ending.DONE
_CONTINUES = Ending.CONTINUES
_ABORTED = Ending.ABORTED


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


class _Details(msgspec.Struct, gc=False):
    patch: Any = None


class _Cost(msgspec.Struct, gc=False):
    total: Annotated[float, msgspec.Meta(ge=0)] | None = None


class _Usage(msgspec.Struct, gc=False, rename="camel"):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = 0
    cost: _Cost | None = None


class PiMessage(msgspec.Struct, gc=False, rename="camel"):
    role: str
    content: str | list[_Block] | None = None
    timestamp: Any = None
    stop_reason: str | None = None
    error_message: str | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    duration_ms: Any = None
    is_error: Any = False
    command: str | None = None
    output: str | None = None
    details: _Details | list[Any] | str | float | bool | None = None
    display: Any = False
    model: Any = None
    provider: Any = None
    usage: _Usage | None = None


class _Entry(msgspec.Struct, gc=False, rename="camel"):
    type: str
    id: str | None = None
    parent_id: str | None = ""
    """None starts a new root; version 1 has no such field."""
    timestamp: Any = None
    message: PiMessage | None = None
    content: str | list[_Block] | None = None
    display: Any = False
    summary: Any = None
    name: Any = None
    cwd: Any = None
    model: Any = None
    provider: Any = None
    usage: _Usage | None = None


class PiReader(RecordReader[_Entry]):
    decoder = msgspec.json.Decoder(_Entry)

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return records[0].get("type") == "session" and records[0].keys() >= {"id", "cwd"}

    @staticmethod
    def places() -> list[SaveFolder]:
        return [SaveFolder(home_of("PI_CODING_AGENT_DIR", ".pi/agent") / "sessions", ("*.jsonl", "*/*.jsonl"))]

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
        if entry.usage:
            add_usage(history, entry.usage, entry.model, entry.provider, milliseconds(entry.timestamp))
        if entry.id:
            history.link(entry.id, history.tip)
        elif history.tip != tip:
            history.ride(history.tip)

    def _read_other(self, entry: _Entry) -> None:
        if entry.type == "session":
            self.history.describe(agent="pi", project=string(entry.cwd), session_id=entry.id or "")
            self.history.started = milliseconds(entry.timestamp) or 0
        elif entry.type == "session_info":
            self.history.describe(title=string(entry.name))
        elif entry.type in _DIVIDERS:
            self._add_notice(_DIVIDERS[entry.type], parts_of(string(entry.summary)), entry)
        elif entry.type != "custom_message":
            self.history.skipped += 1
        elif entry.display:
            self._add_notice(Notice.INFO, parts_of(entry.content), entry)

    def _read_message(self, message: PiMessage, entry: _Entry) -> None:
        history = self.history
        role = message.role
        if role == "assistant":
            self._read_reply(message, entry)
        elif role == "toolResult":
            add_result(history, message)
        elif role == "user":
            time = milliseconds(entry.timestamp) or milliseconds(message.timestamp)
            history.add(Message(history.next_key(), Role.USER, _as_typed(parts_of(message.content)), time))
        elif role == "bashExecution":
            self._add_notice(Notice.SHELL, (Text(message.command or ""), Text(message.output or "")), entry)
        elif role in ("custom", "hookMessage"):
            if message.display:
                self._add_notice(Notice.INFO, parts_of(message.content), entry)
        elif role not in _HIDDEN_ROLES:
            history.skipped += 1

    def _read_reply(self, message: PiMessage, entry: _Entry) -> None:
        history = self.history
        ending = ENDINGS.get(message.stop_reason or "", _DONE)
        aborted = ending is _ABORTED
        parts = parts_of(message.content, ToolStatus.STOPPED if aborted else _NO_RESULT)
        time = message.timestamp if type(message.timestamp) is int else None
        requests = requests_of(message.usage, message.model, message.provider, time)
        if ending is not _CONTINUES:
            # The message's own time is when it began; its entry was written when it ended.
            finished = milliseconds(entry.timestamp)
            history.end_turn(finished, stopped=aborted)
            time = finished or milliseconds(time)
        error = message.error_message or ""
        history.add(Message(history.next_key(), _ASSISTANT, parts, time, ending, error, _INFO, (), requests))

    def _add_notice(self, notice: Notice, parts: tuple[Part, ...], entry: _Entry) -> None:
        self.history.add_notice(notice, parts, milliseconds(entry.timestamp))


def usage_in(value: object) -> _Usage | None:
    """Return the figures in a `usage` object that was not decoded with its message."""
    try:
        return msgspec.convert(value, _Usage)
    except msgspec.ValidationError:
        return None


def requests_of(usage: _Usage | None, model: object, provider: object, time: int | None) -> tuple[Request, ...]:
    if usage is None:
        return ()
    request = Request(
        model if type(model) is str else "",
        time,
        usage.input or 0,
        usage.cache_read or 0,
        usage.cache_write or 0,
        usage.output or 0,
        (usage.cost and usage.cost.total) or None,
        provider if type(provider) is str else "",
        "",
        usage.cache_write_1h or 0,
    )
    return (request,)


def add_usage(history: History, usage: _Usage | None, model: object, provider: object, time: int | None) -> None:
    """Count a request that made no reply of its own: a summary's, or a tool's."""
    for request in requests_of(usage, model, provider, time):
        history.add_request(request)


def _as_typed(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """pi saves a prompt with its skill and its `@` files written out in front."""
    first = parts[0] if parts else None
    if not isinstance(first, Text) or not first.text.startswith("<"):
        return parts
    text = first.text
    if skill := _SKILL.match(text):
        return Text(f"/skill:{skill[1]} {text[skill.end() :]}".rstrip()), *parts[1:]
    files = []
    start = 0
    while file := _FILE.match(text, start):
        files.append(File(re.split(r"[/\\]", file[1])[-1], file[2].removeprefix("\n"), "text/plain"))
        start = file.end()
    return *files, *parts_of(text[start:]), *parts[1:]


def parts_of(content: str | list[_Block] | None, status: ToolStatus = ToolStatus.NO_RESULT) -> tuple[Part, ...]:
    if not content:
        return ()
    if isinstance(content, str):
        return (Text(content),)
    parts: list[Part] = []
    for block in content:
        kind = block.type
        if kind == "toolCall":
            parts.append(tool_call(_TOOLS, block.id or "", block.name or "", block.arguments, status))
        elif kind == "text":
            signature = block.text_signature
            parts.append(Text(block.text or "", type(signature) is str and '"commentary"' in signature))
        elif kind == "thinking":
            parts.append(Thinking(block.thinking or ""))
        elif kind == "image":
            parts.append(saved_image(block.mime_type or "", block.data or ""))
    return tuple(parts)


def add_result(history: History, message: PiMessage) -> None:
    content = message.content
    call_id = message.tool_call_id or ""
    images: tuple[Image, ...] = ()
    if type(content) is list and len(content) == 1 and content[0].type == "text":
        text = content[0].text or ""
    else:
        parts = parts_of(content)
        text = "\n".join(part.text for part in parts if isinstance(part, Text))
        images = tuple(part for part in parts if isinstance(part, Image))
    name = message.tool_name or ""
    failed = bool(message.is_error)
    code = None
    if name == "bash":
        code = number_after("exited with code ", text[-60:]) if failed else 0
    elif type(details := message.details) is _Details and (call := details.patch and history.call(call_id)):
        history.update_call(with_patch(call, details.patch))
    took = message.duration_ms if type(message.duration_ms) is int else None
    history.add_result(ToolResult(call_id, name, text, failed, images, code, took))
    if message.usage:
        add_usage(history, message.usage, message.model, message.provider, milliseconds(message.timestamp))
