"""Claude Code's session files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.transcripts.claude_code_output import MovedOutput
from loop_desktop.backends.transcripts.claude_code_text import INTERRUPTION, classify, without_context
from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.reader import Place, home_of
from loop_desktop.backends.transcripts.records import (
    RecordReader,
    milliseconds,
    string,
)
from loop_desktop.backends.transcripts.tools import number_after, tool_call
from loop_desktop.conversation.messages import (
    Ending,
    File,
    FileChange,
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
    source_text,
    with_result,
)

_TOOLS = {
    "Read": (ToolKind.READ, "file_path"),
    "Write": (ToolKind.WRITE, "file_path"),
    "Edit": (ToolKind.EDIT, "file_path"),
    "MultiEdit": (ToolKind.EDIT, "file_path"),
    "NotebookEdit": (ToolKind.EDIT, "notebook_path"),
    "Bash": (ToolKind.COMMAND, "command"),
    "PowerShell": (ToolKind.COMMAND, "command"),
}
# Looking a member up on its enum is slow enough to show in a large file.
_ASSISTANT = Role.ASSISTANT
_CONTINUES = Ending.CONTINUES
_DONE = Ending.DONE
_DETAILED = frozenset({"Write", "Edit", "MultiEdit", "Task", "Agent"})
_NOTHING = msgspec.Raw(b"null")
_TITLES = ("custom-title", "ai-title", "summary")
_BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting api-request api-request-blob api-request-shape atis-latch attachment
    attribution-snapshot bridge-session content-replacement cost-state file-history-snapshot frame-link last-prompt
    mode permission-mode pr-link progress queue-operation relocated result started system tag tools-used
    worktree-state""".split()  # noqa: SIM905
)


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: "str | list[_Block] | dict[str, Any] | None" = None
    is_error: Any = False
    source: Any = None
    title: Any = None


class _Message(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    content: str | list[_Block] | None = None


class _Attachment(msgspec.Struct, gc=False, rename="camel"):
    type: Any = None
    command_mode: Any = None
    prompt: str | list[_Block] | None = None


class _Hunk(msgspec.Struct, gc=False, rename="camel"):
    old_start: int
    old_lines: int
    new_start: int
    new_lines: int
    lines: list[str]


class _Details(msgspec.Struct, gc=False, rename="camel"):
    structured_patch: tuple[_Hunk, ...] = ()
    agent_id: str = ""


_DETAILS = msgspec.json.Decoder(_Details)


class _Record(msgspec.Struct, gc=False, rename="camel"):
    type: str
    subtype: Any = None
    uuid: str | None = None
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None
    session_id: Any = None
    cwd: Any = None
    timestamp: Any = None
    is_sidechain: Any = False
    is_meta: Any = False
    is_compact_summary: Any = False
    is_api_error_message: Any = False
    message: _Message | str | None = None
    attachment: _Attachment | None = None
    content: Any = None
    duration_ms: Any = None
    custom_title: Any = None
    ai_title: Any = None
    summary: Any = None
    agent_id: Any = None
    tool_use_result: msgspec.Raw = _NOTHING
    """Left undecoded for most tools, whose result it repeats."""


class ClaudeCodeReader(RecordReader[_Record]):
    decoder = msgspec.json.Decoder(_Record)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.history.describe(agent="Claude Code")
        self._titles: dict[str, str] = {}
        self._replies: dict[str, int] = {}
        self._seen: set[str] = set()
        self._in_sidechain: bool | None = None
        self._moved = MovedOutput(path)

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return any(
            record.get("type") in ("user", "assistant") and record.keys() >= {"message", "uuid"} for record in records
        )

    @staticmethod
    def places() -> list[Place]:
        patterns = "*/*.jsonl", "*/*/subagents/agent-*.jsonl", "*/*/subagents/workflows/*/agent-*.jsonl"
        return [Place(home_of("CLAUDE_CONFIG_DIR", ".claude") / "projects", patterns)]

    def read(self, record: _Record) -> None:
        history = self.history
        may_be_foreign = record.is_sidechain or record.type == "user" or self._in_sidechain is None
        if record.uuid in self._seen or (may_be_foreign and self._is_foreign(record)):
            return
        # A record without a parent goes on from the tip: earlier history is never dropped on a guess.
        node = history.node_of(record.parent_uuid or record.logical_parent_uuid or "")
        tip = history.tip
        count = len(history.messages)
        history.tip = node
        if record.type == "assistant" and type(record.message) is _Message:
            node = self._read_reply(record, record.message, node)
        else:
            self._read_record(record)
        if len(history.messages) == count:
            # Results of parallel calls and bookkeeping hang from earlier records without starting a branch.
            history.tip = tip
        elif record.uuid and record.type != "attachment":
            node = history.tip
        else:
            history.ride(history.tip)
        if record.uuid:
            self._seen.add(record.uuid)
            history.link(record.uuid, node)

    def _is_foreign(self, record: _Record) -> bool:
        """Tell whether a record is a sub-agent's in its parent's file. A sub-agent's own file is all sidechain."""
        if self._in_sidechain is None and record.type in ("user", "assistant"):
            self._in_sidechain = bool(record.is_sidechain)
            self._identify(record)
        if record.is_sidechain:
            return self._in_sidechain is False
        if self._in_sidechain and record.type == "user" and not record.parent_uuid:
            # Old versions begin a session's file with a sub-agent's warm-up.
            self._in_sidechain = False
        if record.type == "user" and (self.history.parent or record.session_id != self.history.info.session_id):
            # A fork begins with copies that carry the earlier session's id.
            self._identify(record)
        return False

    def _identify(self, record: _Record) -> None:
        history = self.history
        session = string(record.session_id)
        history.parent = session if self._in_sidechain else ""
        own = string(record.agent_id) if self._in_sidechain else session
        history.describe(project=history.info.project or string(record.cwd), session_id=own or history.info.session_id)

    def _read_record(self, record: _Record) -> None:
        message = record.message
        attachment = record.attachment
        if record.type == "user" and isinstance(message, _Message):
            self._read_user(record, message.content)
        elif attachment and attachment.type == "queued_command" and attachment.command_mode in ("prompt", None):
            self._read_user(record, attachment.prompt)
        elif record.type == "system":
            self._read_system(record)
        elif record.type in _TITLES:
            self._titles[record.type] = string(record.custom_title or record.ai_title or record.summary)
            self.history.describe(title=next(filter(None, map(self._titles.get, _TITLES)), ""))
        elif record.type not in _BOOKKEEPING:
            self.history.skipped += 1

    def _read_system(self, record: _Record) -> None:
        if record.subtype == "compact_boundary":
            self._add_notice(Notice.COMPACTION, (), record)
        elif record.subtype == "turn_duration" and isinstance(record.duration_ms, int | float):
            self.history.end_turn(None, duration=int(record.duration_ms))
        elif record.subtype == "local_command" and (notice := classify(string(record.content))):
            self._add_notice(*notice, record)

    def _read_reply(self, record: _Record, message: _Message, node: int) -> int:
        """Return the node that the record leads to."""
        history = self.history
        parts = _parts(message.content)
        joined = self._replies.get(message.id or "")
        if joined is not None and len(parts) == 1 and type(call := parts[0]) is ToolCall:
            # The commonest line. A reply with a call is never final, so its time need not move.
            if history.call(call.id) is None:
                history.add_parts(joined, parts, ending=_CONTINUES)
            return max(joined, node)
        time = milliseconds(record.timestamp)
        if record.is_api_error_message:
            error = "\n".join(part.text for part in parts if isinstance(part, Text))
            return history.add(Message(history.next_key(), Role.ASSISTANT, (), time, Ending.FAILED, error))
        if message.model == "<synthetic>":
            return node
        if message.stop_reason == "end_turn":
            history.end_turn(time)
        ending = _CONTINUES if message.stop_reason == "tool_use" else _DONE
        if joined is None:
            joined = history.add(Message(history.next_key(), _ASSISTANT, tuple(parts), time, ending))
            if message.id:
                self._replies[message.id] = joined
            return joined
        new = [part for part in parts if not (type(part) is ToolCall and history.call(part.id))]
        history.add_parts(joined, new, time=time, ending=ending)
        return max(joined, node)

    def _read_user(self, record: _Record, content: str | list[_Block] | None) -> None:
        if isinstance(content, list):
            results = [block for block in content if block.type == "tool_result"]
        else:
            results = []
        for block in results:
            if (call := self.history.call(block.tool_use_id or "")) is None:
                self.history.add_result(_result(block, None, self._moved))
                continue
            if call.name in _DETAILED and len(results) == 1:
                call = _with_details(call, record.tool_use_result)
            self.history.update_call(with_result(call, _result(block, call, self._moved)))
        if record.is_meta or (results and len(results) == len(content or "")):
            return
        parts = [kept for part in _parts(content) if (kept := without_context(part))]
        if not parts:
            return
        message = Message(self.history.next_key(), Role.USER, tuple(parts), milliseconds(record.timestamp))
        text = source_text(message)
        if record.is_compact_summary:
            self._add_to_latest(Notice.COMPACTION, message.parts, record)
        elif text.startswith(INTERRUPTION):
            self._interrupt(message)
        elif (notice := classify(text)) and notice[0] is Notice.OUTPUT:
            self._add_to_latest(Notice.SHELL, notice[1], record, otherwise=Notice.OUTPUT)
        elif notice or results:
            self._add_notice(*(notice or (Notice.INFO, message.parts)), record)
        else:
            self.history.add(message)

    def _interrupt(self, marker: Message) -> None:
        history = self.history
        history.stop_calls()
        history.end_turn(marker.time, stopped=True)
        history.add(Message(marker.key, Role.NOTICE, (), marker.time, Ending.ABORTED, source_text(marker)))

    def _add_to_latest(
        self, notice: Notice, parts: tuple[Part, ...], record: _Record, otherwise: Notice | None = None
    ) -> None:
        """Put a summary into its divider, or output under its command."""
        tip = self.history.tip
        if tip != ROOT and self.history.messages[tip].notice is notice:
            self.history.add_parts(tip, list(parts))
        else:
            self._add_notice(otherwise or notice, parts, record)

    def _add_notice(self, notice: Notice, parts: tuple[Part, ...], record: _Record) -> None:
        if parts or notice is Notice.COMPACTION:
            self.history.add_notice(notice, parts, milliseconds(record.timestamp))


def _parts(content: str | list[_Block] | None) -> list[Part]:
    if isinstance(content, str):
        return [Text(content)]
    parts: list[Part] = []
    for block in content or ():
        if block.type == "text":
            parts.append(Text(block.text or ""))
        elif block.type == "tool_use":
            parts.append(tool_call(_TOOLS, block.id or "", block.name or "", block.input))
        elif block.type == "thinking":
            parts.append(Thinking(block.thinking or ""))
        elif block.type in ("image", "document") and isinstance(block.source, dict):
            mime_type = string(block.source.get("media_type"))
            data = string(block.source.get("data"))
            text = data if block.source.get("type") == "text" else ""
            parts.append(
                Image(mime_type, data) if block.type == "image" else File(string(block.title), text, mime_type)
            )
    return parts


def _result(block: _Block, call: ToolCall | None, moved: MovedOutput) -> ToolResult:
    content = block.content
    failed = bool(block.is_error)
    code = None
    images: tuple[Image, ...] = ()
    if isinstance(content, str):
        text = content
    elif isinstance(content, dict):
        text = msgspec.json.encode(content).decode()
    else:
        parts = _parts(content)
        text = "\n".join([part.text for part in parts if type(part) is Text])
        images = tuple([part for part in parts if type(part) is Image])
    if call and call.kind is ToolKind.COMMAND:
        code = number_after("Exit code ", text[:24]) if failed else 0
    return ToolResult(block.tool_use_id or "", "", moved.whole(text), failed, images, code)


def _with_details(call: ToolCall, raw: msgspec.Raw) -> ToolCall:
    try:
        details = _DETAILS.decode(raw)
    except ValueError:
        # A failure leaves a string here. The arguments still tell what was asked for.
        return call
    hunks = [
        "\n".join([f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@", *hunk.lines, ""])
        for hunk in details.structured_patch
    ]
    changes = (FileChange(call.target, patch="".join(hunks)),) if hunks else call.changes
    return replace(call, changes=changes, child_session=details.agent_id)
