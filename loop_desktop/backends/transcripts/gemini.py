"""Gemini CLI's chats: JSON lines in which a message is written again as it grows, or one older JSON document."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.pictures import saved_image
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import RecordReader, count, mapping, mappings, milliseconds, string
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
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
    with_result,
)

_TOOLS = {
    "read_file": (ToolKind.READ, "file_path"),
    "write_file": (ToolKind.WRITE, "file_path"),
    "replace": (ToolKind.EDIT, "file_path"),
    "run_shell_command": (ToolKind.COMMAND, "command"),
}
_CANCELLED = "Request cancelled."
_INJECTED = "<session_context>", "<hook_context>", "<state_snapshot>"


class GeminiReader(RecordReader[dict[str, Any]]):
    decoder = msgspec.json.Decoder(dict[str, Any])

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._nodes: dict[str, int] = {}
        self._before: dict[str, int] = {}

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return records[0].keys() >= {"sessionId", "projectHash"}

    @staticmethod
    def places() -> list[SaveFolder]:
        patterns = "*/chats/session-*.jsonl", "*/chats/session-*.json", "*/chats/*/*.jsonl"
        return [
            SaveFolder(home_of("GEMINI_CLI_HOME", "") / ".gemini" / "tmp", patterns, companions=("../.project_root",))
        ]

    def read(self, record: dict[str, Any]) -> None:
        if "type" in record:
            self._read_message(record)
        elif "$rewindTo" in record:
            self.history.move_to(self._before.get(record["$rewindTo"], self.history.tip))
        elif "$set" in record or "sessionId" in record:
            self._read_header(record.get("$set", record))
        elif "$patch" not in record:
            # A patch rewrites what the model will be sent, not what was said.
            self.history.skipped += 1

    def _read_header(self, header: dict[str, Any]) -> None:
        history = self.history
        if "projectHash" in header:
            history.describe(agent="Gemini CLI", session_id=string(header.get("sessionId")), project=self._project())
            history.parent = self.path.parent.name if header.get("kind") == "subagent" else ""
            self.appendable = "messages" not in header
        if summary := string(header.get("summary")):
            history.describe(title=summary)
        # A later list of messages is the model's shortened copy of those above.
        if not history.messages:
            for message in mappings(header.get("messages")):
                self._read_message(message)

    def _project(self) -> str:
        """The records hold only a hash of the project's path; a file beside `chats` holds the path."""
        for chats in self.path.parents[:2]:
            with suppress(OSError):
                root = chats.parent / ".project_root"
                if chats.name == "chats" and root.is_file():
                    return root.read_text("utf-8", "replace").strip()
        return ""

    def _read_message(self, record: dict[str, Any]) -> None:
        history = self.history
        kind = record.get("type")
        message_id = string(record.get("id"))
        node = self._nodes.get(message_id)
        key = history.next_key() if node is None else str(node)
        time = milliseconds(record.get("timestamp"))
        parts = parts_of(record.get("displayContent") or record.get("content"))
        self._before.setdefault(message_id, history.tip)
        if kind == "gemini":
            message = _reply(key, time, parts, record)
            if "toolCalls" in record:
                decided = (history.decided(part) if type(part) is ToolCall else part for part in message.parts)
                message = replace(message, parts=tuple(decided))
        elif kind == "user":
            parts = [part for part in parts if not (isinstance(part, Text) and part.text.startswith(_INJECTED))]
            if not parts or any("functionResponse" in block for block in mappings(record.get("content"))):
                return
            message = Message(key, Role.USER, tuple(parts), time)
        elif kind == "error":
            message = Message(key, Role.ASSISTANT, (), time, Ending.FAILED, _text(parts))
        elif kind == "info" and _text(parts) == _CANCELLED and node is None:
            history.add_stop(time)
            return
        elif kind in ("info", "warning"):
            message = Message(key, Role.NOTICE, tuple(parts), time, notice=Notice.INFO)
        else:
            history.skipped += 1
            return
        if node is not None:
            history.update(node, message)
        elif message_id:
            self._nodes[message_id] = history.add(message)
        else:
            history.add(message)


def _reply(key: str, time: int | None, parts: list[Part], record: dict[str, Any]) -> Message:
    thoughts = [
        Thinking("\n\n".join(filter(None, (string(thought.get("subject")), string(thought.get("description"))))))
        for thought in mappings(record.get("thoughts"))
    ]
    calls = [_call(call) for call in mappings(record.get("toolCalls"))]
    ending = Ending.CONTINUES if calls else Ending.DONE
    return Message(key, Role.ASSISTANT, (*thoughts, *parts, *calls), time, ending, requests=_requests(record, time))


def _requests(record: dict[str, Any], time: int | None) -> tuple[Request, ...]:
    tokens = mapping(record.get("tokens"))
    if not tokens and not record.get("model"):
        return ()
    cached = count(tokens.get("cached"))
    request = Request(
        model=string(record.get("model")),
        time=time,
        input=max(0, count(tokens.get("input")) - cached) + count(tokens.get("tool")),
        cache_read=cached,
        output=count(tokens.get("output")) + count(tokens.get("thoughts")),
        provider="google",
        id=string(record.get("id")),
    )
    return (request,)


def _call(saved: dict[str, Any]) -> ToolCall:
    call = tool_call(_TOOLS, string(saved.get("id")), string(saved.get("name")), saved.get("args"))
    call = replace(call, title=string(saved.get("displayName")), child_session=string(saved.get("agentId")))
    status = saved.get("status")
    display = saved.get("resultDisplay")
    blocks = mappings(saved.get("result"))
    if status == "cancelled":
        return replace(call, status=ToolStatus.STOPPED)
    if status not in ("success", "error"):
        return call
    answers = [mapping(block["functionResponse"]) for block in blocks if "functionResponse" in block]
    answer = next((answer for answer in answers if answer.get("id") == call.id), answers[0] if answers else {})
    response = mapping(answer.get("response"))
    text = string(response.get("error") or response.get("output")) or string(display)
    code = None
    if call.kind is ToolKind.COMMAND and status == "success":
        code = number_after("\nExit Code: ", text) or 0
        text = string(display) or text
    call = with_patch(call, mapping(display).get("fileDiff"))
    images = tuple(part for part in parts_of([*blocks, *mappings(answer.get("parts"))]) if isinstance(part, Image))
    return with_result(call, ToolResult(call.id, call.name, text, status == "error", images, code))


def parts_of(content: object) -> list[Part]:
    if isinstance(content, str):
        return [Text(content)] if content else []
    parts: list[Part] = []
    for block in mappings(content):
        if text := string(block.get("text")):
            parts.append(Thinking(text) if block.get("thought") else Text(text))
        elif inline := mapping(block.get("inlineData")):
            mime_type = string(inline.get("mimeType"))
            is_image = mime_type.startswith("image/")
            parts.append(saved_image(mime_type, string(inline.get("data"))) if is_image else File("", "", mime_type))
    return parts


def _text(parts: list[Part]) -> str:
    return "\n".join(part.text for part in parts if isinstance(part, Text))
