"""Qwen Code's sessions: a tree of records like Claude Code's, around messages like Gemini's."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.transcripts.gemini import parts_of
from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import RecordReader, count, mapping, mappings, milliseconds, string
from loop_desktop.backends.transcripts.tools import tool_call, with_patch
from loop_desktop.conversation.messages import (
    Ending,
    Message,
    Notice,
    Part,
    Request,
    Role,
    Text,
    ToolCall,
    ToolKind,
    ToolResult,
    ToolStatus,
    with_result,
)
from loop_desktop.host.decoding import parse_json

AGENT = "Qwen Code"
_TOOLS = {
    "read_file": (ToolKind.READ, "file_path"),
    "write_file": (ToolKind.WRITE, "file_path"),
    "edit": (ToolKind.EDIT, "file_path"),
    "run_shell_command": (ToolKind.COMMAND, "command"),
}
_INJECTED = "<qwen:user-prompt-submit-context>", "<system-reminder>"
_REMINDER = re.compile(r"\s*<system-reminder>.*?</system-reminder>", re.S)
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
Data = dict[str, Any]


class QwenReader(RecordReader[Data]):
    decoder = msgspec.json.Decoder(Data)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._time: int | None = None
        self._seen: set[str] = set()

    @staticmethod
    def recognises(records: Sequence[Data]) -> bool:
        return any("uuid" in record and "parts" in mapping(record.get("message")) for record in records)

    @staticmethod
    def places() -> list[SaveFolder]:
        homes = {home_of(variable, ".qwen") for variable in ("QWEN_RUNTIME_DIR", "QWEN_HOME")}
        patterns = "*/chats/*.jsonl", "*/subagents/*/agent-*.jsonl"
        return [SaveFolder(home / "projects", patterns, companions=("{stem}.meta.json",)) for home in sorted(homes)]

    def read(self, record: Data) -> None:
        history = self.history
        own = string(record.get("uuid"))
        kind = record["type"]
        if own and own in self._seen:
            return
        self._seen.add(own)
        self._time = milliseconds(record.get("timestamp"))
        if not history.info.agent:
            self._identify(record)
        if kind == "user" or record.get("subtype") == "rewind":
            parent = string(record.get("parentUuid"))
            if parent or record.get("subtype") == "rewind":
                history.move_to(history.node_of(parent) if parent else ROOT)
        content = mapping(record.get("message")).get("parts")
        if kind == "user":
            self._read_user(record, parts_of(content))
        elif kind == "assistant":
            self._read_reply(record, mappings(content))
        elif kind == "tool_result":
            for block in mappings(content):
                if "functionResponse" in block:
                    self._read_result(mapping(block["functionResponse"]), mapping(record.get("toolCallResult")))
        elif kind == "system":
            self._read_system(string(record.get("subtype")), mapping(record.get("systemPayload")))
        else:
            history.skipped += 1
        history.link(own, history.tip)

    def _identify(self, record: Data) -> None:
        session = string(record.get("sessionId"))
        if record.get("isSidechain"):
            self.history.parent = session
            session = self.path.name.partition(".json")[0].removeprefix("agent-")
        self.history.describe(agent=AGENT, session_id=session, project=string(record.get("cwd")))

    def _read_user(self, record: Data, sent: list[Part]) -> None:
        history = self.history
        parts = tuple(part for part in sent if not (type(part) is Text and part.text.lstrip().startswith(_INJECTED)))
        subtype = record.get("subtype")
        if typed := string(mapping(record.get("systemPayload")).get("displayText")):
            parts = (Text(typed), *(part for part in parts if type(part) is not Text))
        if not parts:
            return
        if subtype and subtype != "mid_turn_user_message":
            history.add_notice(Notice.INFO, parts, self._time)
        elif type(parts[0]) is Text and len(parts) == 1 and _SLASH_COMMAND.match(parts[0].text):
            history.add_notice(Notice.COMMAND, (Text(parts[0].text.strip()),), self._time)
        else:
            history.add(Message(history.next_key(), Role.USER, parts, self._time))

    def _read_reply(self, record: Data, blocks: list[Data]) -> None:
        history = self.history
        parts: list[Part] = []
        for block in blocks:
            if asked := mapping(block.get("functionCall")):
                parts.append(tool_call(_TOOLS, string(asked.get("id")), string(asked.get("name")), asked.get("args")))
            else:
                parts += parts_of([block])
        ending = Ending.CONTINUES if ToolCall in map(type, parts) else Ending.DONE
        requests = (_request(record, self._time),) if record.get("usageMetadata") else ()
        history.add(Message(history.next_key(), Role.ASSISTANT, tuple(parts), self._time, ending, requests=requests))
        if ending is Ending.DONE:
            history.end_turn(self._time)

    def _read_result(self, answer: Data, outcome: Data) -> None:
        history = self.history
        response = mapping(answer.get("response"))
        display = mapping(outcome.get("resultDisplay"))
        text = _REMINDER.sub("", string(response.get("error") or response.get("output")))
        code = None
        is_cancelled = outcome.get("status") == "cancelled"
        if display.get("type") == "shell_result":
            text = string(display.get("output")) or string(display.get("error"))
            code = display["exitCode"] if type(display.get("exitCode")) is int and not is_cancelled else None
        failed = outcome.get("status") == "error" or ("error" in response and not is_cancelled)
        result = ToolResult(string(answer.get("id")), string(answer.get("name")), text, failed, (), code)
        call = history.call(result.call_id)
        if call is None:
            history.add_result(result)
            return
        call = with_result(call, result)
        if call.kind is ToolKind.EDIT:
            call = with_patch(call, display.get("fileDiff"))
        if call.kind is ToolKind.TASK:
            call = replace(call, child_session=self._child_of(call.id))
        if is_cancelled:
            was_refused = outcome.get("executionStatus") == "not_started"
            call = replace(call, status=ToolStatus.REJECTED if was_refused else ToolStatus.STOPPED)
            history.end_turn(self._time, stopped=not was_refused)
        history.update_call(call)

    def _child_of(self, call_id: str) -> str:
        folder = self.path.parent.parent / "subagents" / self.path.name.partition(".json")[0]
        with suppress(OSError):
            for note in filter(Path.is_file, folder.glob("agent-*.meta.json")):
                if mapping(parse_json(note.read_bytes())).get("toolUseId") == call_id:
                    return note.name.removeprefix("agent-").removesuffix(".meta.json")
        return ""

    def _read_system(self, subtype: str, payload: Data) -> None:
        history = self.history
        event = mapping(payload.get("uiEvent"))
        if event.get("event.name") == "qwen-code.api_error":
            history.add_failure(string(event.get("error_message")), self._time)
        elif subtype == "chat_compression":
            first = next(iter(mappings(payload.get("compressedHistory"))), {})
            history.add_notice(Notice.COMPACTION, tuple(parts_of(first.get("parts"))[:1]), self._time)
        elif subtype == "slash_command":
            self._read_command(payload)
        elif subtype == "custom_title":
            history.describe(title=string(payload.get("customTitle")))

    def _read_command(self, payload: Data) -> None:
        history = self.history
        command = (Text(string(payload.get("rawCommand")).strip()),)
        if payload.get("phase") == "invocation":
            if history.tip == ROOT or history.messages[history.tip].parts != command:
                history.add_notice(Notice.COMMAND, command, self._time)
            return
        items = (item for item in mappings(payload.get("outputHistoryItems")) if "contextCompression" not in item)
        if output := "\n".join(filter(None, (string(item.get("text")) for item in items))):
            history.add_notice(Notice.OUTPUT, (Text(output),), self._time)


def _request(record: Data, time: int | None) -> Request:
    usage = mapping(record["usageMetadata"])
    sent = count(usage.get("promptTokenCount"))
    cached = count(usage.get("cachedContentTokenCount"))
    output = count(usage.get("candidatesTokenCount"))
    # Providers differ on whether the output includes the thoughts. The total tells.
    if usage.get("totalTokenCount") != sent + output:
        output += count(usage.get("thoughtsTokenCount"))
    return Request(string(record.get("model")), time, max(0, sent - cached), cached, 0, output)
