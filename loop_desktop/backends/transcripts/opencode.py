"""OpenCode's exports. Its database holds the same messages and parts, and is read by `opencode_store`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.decisions import with_decision
from loop_desktop.backends.transcripts.history import ROOT, History
from loop_desktop.backends.transcripts.opencode_newer import as_older
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import (
    RecordReader,
    count,
    image_at,
    mapping,
    mappings,
    milliseconds,
    string,
)
from loop_desktop.backends.transcripts.tools import envelope_changes, tool_call, with_patch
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
from loop_desktop.host.language import tr

AGENT = "OpenCode"
_TOOLS = {
    "read": (ToolKind.READ, "filePath"),
    "write": (ToolKind.WRITE, "filePath"),
    "edit": (ToolKind.EDIT, "filePath"),
    "multiedit": (ToolKind.EDIT, "filePath"),
    "bash": (ToolKind.COMMAND, "command"),
    "shell": (ToolKind.COMMAND, "command"),
}
_HIDDEN_PARTS = frozenset({"step-start", "step-finish", "snapshot", "patch", "agent", "compaction"})
_HIDDEN_MESSAGES = "synthetic", "system", "skill", "agent-switched", "model-switched", "location-switched"
_UNTITLED = "New session - ", "Child session - "


class OpenCodeReader(RecordReader[dict[str, Any]]):
    decoder = msgspec.json.Decoder(dict[str, Any])
    appendable = False

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return isinstance(records[0].get("info"), dict) and isinstance(records[0].get("messages"), list)

    @staticmethod
    def places() -> list[SaveFolder]:
        folder = home_of("XDG_DATA_HOME", ".local/share") / "opencode"
        places = [SaveFolder(folder, ("opencode.db", "opencode-*.db"))]
        if chosen := os.environ.get("OPENCODE_DB"):
            from glob import escape

            path = folder / Path(chosen).expanduser()
            places.append(SaveFolder(path.parent, (escape(path.name),)))
        return places

    def read(self, export: dict[str, Any]) -> None:
        info = export["info"]
        read_info(self.history, info)
        session = SessionBuilder(self.history, info.get("revert"))
        for message in map(mapping, export["messages"]):
            if "type" in message:
                session.add_newer(message)
            else:
                session.add(mapping(message.get("info")), mappings(message.get("parts")))
        session.end()


class SessionBuilder:
    """Takes a session's messages in order. `/undo` deletes none of them: `revert` names the first it took back."""

    def __init__(self, history: History, revert: object) -> None:
        self._history = history
        self._revert = mapping(revert)
        self._last_standing: int | None = None

    def add(self, info: dict[str, Any], parts: list[dict[str, Any]]) -> None:
        """Add a message of version 1."""
        if self._is_reverted(info):
            cut = next((n for n, part in enumerate(parts) if part.get("id") == self._revert.get("partID", "")), 0)
            if cut:
                _add_message(self._history, {name: info[name] for name in info if name != "tokens"}, parts[:cut])
                parts = parts[cut:]
            self._last_standing = self._history.tip
        _add_message(self._history, info, parts)

    def add_newer(self, message: dict[str, Any]) -> None:
        """Add a message of version 2."""
        history = self._history
        kind = string(message.get("type"))
        time = milliseconds(mapping(message.get("time")).get("created"))
        if self._is_reverted(message):
            self._last_standing = history.tip
        if kind in ("user", "assistant", "compaction"):
            _add_message(history, *as_older(message))
        elif kind == "shell":
            output = string(message.get("output")) or string(mapping(message.get("output")).get("output"))
            history.add_notice(Notice.SHELL, (Text(string(message.get("command"))), Text(output)), time)
        elif kind == "idle":
            self._end_turn(message, time)
        elif kind not in _HIDDEN_MESSAGES:
            history.skipped += 1

    def end(self) -> None:
        if self._last_standing is not None:
            self._history.move_to(self._last_standing)

    def _is_reverted(self, message: dict[str, Any]) -> bool:
        return bool(message.get("id")) and message["id"] == self._revert.get("messageID")

    def _end_turn(self, idle: dict[str, Any], time: int | None) -> None:
        history = self._history
        last = history.last()
        if last is None or last.ending in (Ending.FAILED, Ending.ABORTED):
            return
        if idle.get("outcome") == "failed":
            history.add_failure(string(mapping(idle.get("error")).get("message")), time)
        elif idle.get("outcome") == "interrupted":
            history.add_stop(time)
        elif last.ending is Ending.CONTINUES:
            history.end_turn(time)


def read_info(history: History, info: dict[str, Any]) -> None:
    project = string(info.get("directory") or mapping(info.get("location")).get("directory"))
    describe(history, string(info.get("id")), string(info.get("title")), project, string(info.get("parentID")))
    history.started = milliseconds(mapping(info.get("time")).get("created")) or 0


def describe(history: History, session_id: str, title: str, project: str, parent: str) -> None:
    history.describe(
        agent=AGENT, session_id=session_id, title="" if title.startswith(_UNTITLED) else title, project=project
    )
    history.parent = parent


def _add_message(history: History, info: dict[str, Any], saved: list[dict[str, Any]]) -> None:
    role = string(info.get("role"))
    times = mapping(info.get("time"))
    if role not in ("user", "assistant"):
        history.skipped += 1
        return
    error = mapping(info.get("error"))
    finished = milliseconds(times.get("completed"))
    time = finished or milliseconds(times.get("created"))
    aborted = error.get("name") == "MessageAbortedError"
    parts: list[Part] = []
    notes: list[Part] = []
    for part in saved:
        kind = string(part.get("type"))
        if kind in ("subtask", "retry"):
            notes.append(Text(_note(part)))
        elif kind in ("text", "reasoning", "file", "tool"):
            parts += _parts(part, aborted=aborted)
        elif kind not in _HIDDEN_PARTS:
            history.skipped += 1
    if role == "user" and parts:
        history.add(Message(history.next_key(), Role.USER, tuple(parts), time))
    if notes:
        history.add_notice(Notice.INFO, tuple(notes), time)
    if role == "user":
        if any(part.get("type") == "compaction" for part in saved):
            history.add_notice(Notice.COMPACTION, (), time)
    elif info.get("summary") is True and not error:
        if history.tip == ROOT or history.messages[history.tip].notice is not Notice.COMPACTION:
            history.add_notice(Notice.COMPACTION, (), time)
        history.add_parts(history.tip, [part for part in parts if isinstance(part, Text)])
    else:
        is_being_written = "created" in times and not finished and not info.get("finish")
        ending = Ending.CONTINUES if is_being_written or info.get("finish") == "tool-calls" else Ending.DONE
        if error:
            ending = Ending.ABORTED if aborted else Ending.FAILED
        if ending is not Ending.CONTINUES:
            history.end_turn(finished, stopped=aborted)
        history.add(Message(history.next_key(), Role.ASSISTANT, tuple(parts), time, ending, _reason(error)))
    if role == "assistant" and "tokens" in info:
        history.add_request(_request(info))


def _request(info: dict[str, Any]) -> Request:
    tokens = mapping(info["tokens"])
    cache = mapping(tokens.get("cache"))
    cost = info.get("cost")
    request = Request(
        model=string(info.get("modelID")),
        time=milliseconds(mapping(info.get("time")).get("created")),
        input=count(tokens.get("input")),
        cache_read=count(cache.get("read")),
        cache_write=count(cache.get("write")),
        output=count(tokens.get("output")),
        cost=float(cost) if isinstance(cost, int | float) and 0 < cost < 1e9 else None,
        provider=string(info.get("providerID")),
    )
    # Up to 1.3.15, reasoning was counted in the output already. The total tells which it is.
    if tokens.get("total") == request.input + request.cache_read + request.cache_write + request.output:
        return request
    return replace(request, output=request.output + count(tokens.get("reasoning")))


def _reason(error: dict[str, Any]) -> str:
    return string(mapping(error.get("data")).get("message")) or string(error.get("name"))


def _note(part: dict[str, Any]) -> str:
    if part["type"] == "retry":
        return tr("Tried again after: {reason}", reason=_reason(mapping(part.get("error"))))
    return string(part.get("prompt")) or string(part.get("description"))


def _parts(part: dict[str, Any], *, aborted: bool) -> list[Part]:
    if part["type"] == "tool":
        return [_call(part, aborted=aborted)]
    if part["type"] == "file":
        return [_attachment(part)]
    text = string(part.get("text"))
    if part["type"] == "text":
        return [Text(text)] if text and not part.get("synthetic") else []
    start, end = (milliseconds(mapping(part.get("time")).get(edge)) for edge in ("start", "end"))
    return [Thinking(text, end - start if start and end else None)]


def _attachment(part: dict[str, Any]) -> Image | File:
    name = string(part.get("filename"))
    return image_at(part.get("url"), name) or File(name, "", string(part.get("mime")))


def _call(part: dict[str, Any], *, aborted: bool) -> ToolCall:
    state = mapping(part.get("state"))
    status = state.get("status")
    details = mapping(state.get("metadata"))
    call = tool_call(_TOOLS, string(part.get("callID")), string(part.get("tool")), state.get("input"))
    if changes := envelope_changes(string(mapping(call.arguments).get("patchText"))):
        call = replace(call, kind=ToolKind.EDIT, target=", ".join({c.path: 0 for c in changes}), changes=changes)
    elif call.kind is ToolKind.EDIT:
        call = with_patch(call, details.get("diff"))
    if call.kind is ToolKind.TASK:
        call = replace(call, child_session=string(details.get("sessionId") or details.get("sessionID")))
    text = string(state.get("error") if status == "error" else state.get("output"))
    if status not in ("completed", "error") or (aborted and text == "Tool execution aborted"):
        return replace(call, status=ToolStatus.STOPPED) if aborted else call
    images = tuple(file for file in map(_attachment, mappings(state.get("attachments"))) if isinstance(file, Image))
    code = details["exit"] if type(details.get("exit")) is int else None
    failed = status == "error" or call.name == "invalid"
    start, end = (mapping(state.get("time")).get(name) for name in ("start", "end"))
    took = end - start if type(start) is int and type(end) is int else None
    return with_decision(with_result(call, ToolResult(call.id, call.name, text, failed, images, code, took)))
