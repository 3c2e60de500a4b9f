"""GitHub Copilot CLI's sessions: a log of events in file order, with its sub-agents' among them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.copilot_todos import Todos
from loop_desktop.backends.pictures import saved_image
from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import RecordReader, count, mapping, mappings, milliseconds, string
from loop_desktop.backends.transcripts.tools import envelope_changes, tool_call
from loop_desktop.conversation.messages import (
    Ending,
    File,
    FileChange,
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
    source_text,
    with_result,
)
from loop_desktop.host.decoding import parse_json

AGENT = "Copilot CLI"
_TOOLS = {
    "view": (ToolKind.READ, "path"),
    "create": (ToolKind.WRITE, "path"),
    "edit": (ToolKind.EDIT, "path"),
    "bash": (ToolKind.COMMAND, "command"),
    "powershell": (ToolKind.COMMAND, "command"),
}
_SHELL_LINE = re.compile(r"\n?<shellId: [^\n]*>\s*\Z")
_INJECTED = re.compile(r"<(current_datetime|reminder|system[_-]reminder|system_notification)>.*?</\1>", re.S)
_KINDS = "input", "cache_read", "cache_write", "output"
_NAME = re.compile(r"^name: *(.*)((?:\n +.*)*)", re.M)
Data = dict[str, Any]


def without_shell_line(output: str) -> str:
    return output[:-200] + _SHELL_LINE.sub("", output[-200:])


class CopilotReader(RecordReader[Data]):
    decoder = msgspec.json.Decoder(Data)
    mixes_voices = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._time: int | None = None
        self._assets: dict[str, Image] = {}
        self._parent_calls: dict[str, str] = {}
        """By sub-agent, the call that started it."""
        self._summed: dict[str, Request] = {}
        """By model, what has been counted so far."""
        self._records_requests = False
        self._from_replies: Counter[str] = Counter()
        """By model, the output tokens that replies have given since the last totals."""
        self._counted_reply = ROOT
        """The latest reply, if its own figure was counted and a full record of it may still follow."""
        self._model = ""
        self._todos = Todos()

    @staticmethod
    def recognises(records: Sequence[Data]) -> bool:
        return records[0].get("type") == "session.start" and "sessionId" in mapping(records[0].get("data"))

    @staticmethod
    def places() -> list[SaveFolder]:
        folder = home_of("COPILOT_HOME", ".copilot") / "session-state"
        return [SaveFolder(folder, ("*/events.jsonl",), companions=("workspace.yaml",))]

    def finish(self, tail: bytes) -> bool:
        used = super().finish(tail)
        self.history.describe(title=_title_in(self.path.with_name("workspace.yaml")))
        return used

    def read(self, record: Data) -> None:
        kind = record["type"]
        data = mapping(record.get("data"))
        self._time = milliseconds(record.get("timestamp"))
        if kind == "session.usage_record":
            self._count(mapping(data.get("usage")), string(record.get("id")))
        elif child := string(record.get("agentId")):
            self._read_child(child, kind, data)
        elif handle := _HANDLERS.get(kind):
            handle(self, data)

    def _start(self, data: Data) -> None:
        project = string(mapping(data.get("context")).get("cwd"))
        self.history.describe(agent=AGENT, session_id=string(data.get("sessionId")), project=project)
        self.history.started = self._time or 0
        self._model = string(data.get("selectedModel"))

    def _change_model(self, data: Data) -> None:
        self._model = string(data.get("newModel"))

    def _asset(self, data: Data) -> None:
        if string(data.get("mimeType")).startswith("image/"):
            self._assets[string(data.get("assetId"))] = saved_image(data["mimeType"], string(data.get("data")))

    def _prompt(self, data: Data) -> None:
        if data.get("isAutopilotContinuation") or string(data.get("source")).startswith(("skill", "agent", "system")):
            return
        self._counted_reply = ROOT
        text = string(data.get("content"))
        if not text and not data.get("attachments"):
            text = _INJECTED.sub("", string(data.get("transformedContent"))).strip()
        parts: list[Part] = [Text(text)] if text else []
        for attached in mappings(data.get("attachments")):
            name = string(attached.get("displayName")) or string(attached.get("path"))
            parts.append(self._assets.get(string(attached.get("assetId"))) or File(name))
        self.history.add(Message(self.history.next_key(), Role.USER, tuple(parts), self._time))

    def _reply(self, data: Data) -> None:
        history = self.history
        parts: list[Part] = [Thinking(thought)] if (thought := string(data.get("reasoningText"))) else []
        if text := string(data.get("content")):
            parts.append(Text(text))
        calls = [self._with_todos(_call(asked)) for asked in mappings(data.get("toolRequests"))]
        ending = Ending.CONTINUES if calls else Ending.DONE
        history.add(Message(history.next_key(), Role.ASSISTANT, (*parts, *calls), self._time, ending))
        if not calls:
            history.end_turn(self._time)
        self._count_output(data)

    def _count_output(self, reply: Data) -> None:
        """A session that was killed has no totals, and older versions give only this much of each request."""
        output = count(reply.get("outputTokens"))
        if output and not self._records_requests:
            model = string(reply.get("model")) or self._model
            self._from_replies[model] += output
            self.history.add_request(Request(model, self._time, output=output))
            self._counted_reply = self.history.tip

    def _final_answer(self, data: Data) -> None:
        """In autopilot, the model gives its answer as the summary of a call."""
        history = self.history
        summary = string(data.get("summary"))
        last = history.last()
        if summary and data.get("success") is not False:
            if not last or source_text(last).strip() != summary.strip():
                history.add(Message(history.next_key(), Role.ASSISTANT, (Text(summary),), self._time))
            history.end_turn(self._time)

    def _with_todos(self, call: ToolCall) -> ToolCall:
        steps = self._todos.after(string(mapping(call.arguments).get("query"))) if call.name == "sql" else None
        return call if steps is None else replace(call, kind=ToolKind.PLAN, steps=steps)

    def _result(self, data: Data) -> None:
        call = self.history.call(string(data.get("toolCallId")))
        if call is None:
            self.history.add_result(_result_of(ToolCall(string(data.get("toolCallId")), ""), data))
        else:
            self.history.update_call(_finished(call, data))

    def _abort(self, _: Data) -> None:
        history = self.history
        if history.tip == ROOT:
            return
        parts = history.messages[history.tip].parts
        # A rejection ends the turn in the same way.
        if any(type(part) is ToolCall and part.status is ToolStatus.REJECTED for part in parts):
            history.stop_calls()
            history.end_turn(self._time)
        else:
            history.add_stop(self._time)

    def _error(self, data: Data) -> None:
        self.history.add_failure(string(data.get("message")), self._time)

    def _compaction(self, data: Data) -> None:
        if data.get("success") is not False:
            summary = string(data.get("summaryContent"))
            self.history.add_notice(Notice.COMPACTION, (Text(summary),) if summary else (), self._time)

    def _count(self, usage: Data, record_id: str) -> None:
        self._records_requests = True
        if self._counted_reply != ROOT:
            reply = self.history.messages[self._counted_reply]
            self.history.update(self._counted_reply, replace(reply, requests=reply.requests[:-1]))
            self._counted_reply = ROOT
        request = _request(usage, string(usage.get("model")), self._time)
        self.history.add_request(replace(request, id=record_id))

    def _shutdown(self, data: Data) -> None:
        """Older versions have only these totals, which go on from one shutdown to the next unless they have fallen."""
        self._counted_reply = ROOT
        if self._records_requests:
            return
        for model, metrics in mapping(data.get("modelMetrics")).items():
            total = _request(mapping(mapping(metrics).get("usage")), model, self._time)
            before = self._summed.get(model, Request())
            self._summed[model] = total
            added = {kind: getattr(total, kind) - getattr(before, kind) for kind in _KINDS}
            if min(added.values()) < 0:
                added = {kind: getattr(total, kind) for kind in _KINDS}
            counted = self._from_replies.pop(model, 0) + self._from_replies.pop("", 0)
            added["output"] = max(0, added["output"] - counted)
            self.history.add_request(replace(total, is_sum=True, **added))
        self._from_replies.clear()

    def _read_child(self, child: str, kind: str, data: Data) -> None:
        if kind == "subagent.started":
            self._parent_calls[child] = string(data.get("toolCallId"))
        parent = self.history.call(self._parent_calls.get(child, ""))
        if parent is None:
            return
        calls = parent.child_calls
        if kind == "assistant.message":
            calls += tuple(map(_call, mappings(data.get("toolRequests"))))
            self._count_output(data)
        elif kind == "tool.execution_complete":
            calls = tuple(_finished(call, data) if call.id == data.get("toolCallId") else call for call in calls)
        self.history.update_call(replace(parent, child_session=child, child_calls=calls))


_HANDLERS: dict[str, Callable[[CopilotReader, Data], None]] = {
    "session.start": CopilotReader._start,
    "session.binary_asset": CopilotReader._asset,
    "user.message": CopilotReader._prompt,
    "assistant.message": CopilotReader._reply,
    "tool.execution_complete": CopilotReader._result,
    "session.task_complete": CopilotReader._final_answer,
    "session.model_change": CopilotReader._change_model,
    "abort": CopilotReader._abort,
    "session.error": CopilotReader._error,
    "session.compaction_complete": CopilotReader._compaction,
    "session.shutdown": CopilotReader._shutdown,
}


def _request(usage: Data, model: str, time: int | None) -> Request:
    """Its `cost` counts premium requests, and not dollars."""
    read = count(usage.get("cacheReadTokens"))
    written = count(usage.get("cacheWriteTokens"))
    uncached = max(0, count(usage.get("inputTokens")) - read - written)
    return Request(model, time, uncached, read, written, count(usage.get("outputTokens")))


def _call(asked: Data) -> ToolCall:
    call = tool_call(_TOOLS, string(asked.get("toolCallId")), string(asked.get("name")), asked.get("arguments"))
    arguments = mapping(call.arguments)
    if call.name == "create":
        return replace(call, changes=(FileChange(call.target, None, string(arguments.get("file_text"))),))
    if call.name == "edit":
        change = FileChange(call.target, string(arguments.get("old_str")), string(arguments.get("new_str")))
        return replace(call, changes=(change,))
    if call.name == "apply_patch" and (changes := envelope_changes(string(arguments.get("input") or call.arguments))):
        return replace(call, kind=ToolKind.EDIT, target=changes[0].path, changes=changes)
    return call


def _result_of(call: ToolCall, data: Data) -> ToolResult:
    text = string(mapping(data.get("result")).get("content")) or string(mapping(data.get("error")).get("message"))
    code = mapping(data.get("shellExecution")).get("exitCode")
    if call.kind is ToolKind.COMMAND:
        text = without_shell_line(text)
    return ToolResult(call.id, call.name, text, not data.get("success"), (), code if type(code) is int else None)


def _finished(call: ToolCall, data: Data) -> ToolCall:
    patch = string(mapping(data.get("result")).get("detailedContent"))
    if call.name == "edit" and "\n@@" in patch:
        call = replace(call, changes=(FileChange(call.target, patch=patch.rstrip("\n") + "\n"),))
    call = with_result(call, _result_of(call, data))
    if mapping(data.get("error")).get("code") in ("rejected", "denied"):
        return replace(call, status=ToolStatus.REJECTED)
    return call


def _title_in(workspace: Path) -> str:
    """Read the one field of its YAML that is needed: plain, quoted, or a block of lines."""
    with suppress(OSError):
        if workspace.is_file() and (found := _NAME.search(workspace.read_text("utf-8", "replace"))):
            first = "" if re.fullmatch(r"[|>][-+\d]*\s*", found[1]) else found[1]
            name = " ".join((first + found[2]).split())
            if name.startswith("'"):
                return name[1:-1].replace("''", "'")
            return string(parse_json(name.encode())) if name.startswith('"') else name
    return ""
