"""What one chat tells the client, in ACP's words."""

import json
from collections.abc import Callable
from typing import NamedTuple

from loop_desktop.agent.history import Compaction, Part, PromptEntry, ReplyEntry, Result, SessionLog, new_id
from loop_desktop.agent.wire import Wire, meta
from loop_desktop.host.json_rpc import Json, RpcError
from loop_desktop.host.keys import without_keys
from loop_desktop.host.language import tr, translatable

_KINDS = {
    "read": "read",
    "load_skill": "read",
    "write": "edit",
    "edit": "edit",
    "bash": "execute",
    "exit_plan_mode": "switch_mode",
}


class Client(NamedTuple):
    """What the client said that it can show."""

    has_compaction: bool = False
    has_notices: bool = False
    has_forms: bool = False


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def arguments_of(call: Part) -> Json:
    try:
        arguments = json.loads(call.text)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


class UpdateSender:
    def __init__(self, wire: Wire, history: SessionLog, client: Client, options: Callable[[], list[Json]]) -> None:
        self.client = client
        self._wire = wire
        self._history = history
        self._options = options
        self._said_once: set[str] = set()
        self._replaying_at: int | None = None

    def send(self, kind_of_update: str, /, **fields: object) -> None:
        update: Json = {"sessionUpdate": kind_of_update, **fields}
        if self._replaying_at:
            update.setdefault("_meta", {}).setdefault("loopDesktop", {})["at"] = self._replaying_at
        self._wire.notify("session/update", {"sessionId": self._history.session, "update": update})

    def call(self, call: str, /, **fields: object) -> None:
        self.send("tool_call_update", toolCallId=call, **fields)

    def piece(self, reply: ReplyEntry, part: Part, text: str, new: bool) -> None:
        if part.kind != "call":
            kind = "agent_message_chunk" if part.kind == "text" else "agent_thought_chunk"
            if text:
                self.send(kind, messageId=reply.id, content=_text(text))
            return
        if new:
            kind = _KINDS.get(part.name, "other")
            self.send("tool_call", toolCallId=part.id, name=part.name, title=part.name, kind=kind, status="pending")
        if text and not self._replaying_at:
            self.call(part.id, **meta(argumentsDelta=text))

    def described(self, call: Part) -> Json:
        arguments = arguments_of(call)
        own = arguments if call.name in _KINDS else {}
        subject = own.get("command") or own.get("path") or own.get("handle") or ""
        if call.name == "bash" and subject:
            title = str(subject)
        elif call.name.startswith("mcp__"):
            title = call.name.removeprefix("mcp__").replace("__", ": ", 1).replace("_", " ")
        else:
            title = f"{call.name} {subject}".strip()
        fields: Json = {
            "name": call.name,
            "kind": _KINDS.get(call.name, "other"),
            "title": title,
            "rawInput": arguments,
        }
        path = own.get("path")
        if isinstance(path, str):
            fields["locations"] = [{"path": path if path.startswith("~") else str(self._history.project / path)}]
        return fields

    async def ask(self, call: Part, reason: str, diff: Json | None) -> bool:
        shown = {"content": [diff]} if diff else {}
        asked = {"toolCallId": call.id, **self.described(call), **shown}
        return await self._permission(asked, translatable("Allow once"), translatable("Reject"), reason)

    async def ask_to_put_back(self, call: Part, reason: str) -> bool:
        """It is a call of its own, since the command has run whatever the answer is."""
        shown = {
            "toolCallId": f"{call.id}-put-back",
            "title": tr("Restore the files that the command created"),
            "kind": "other",
        }
        self.send("tool_call", **shown, status="pending")
        outcome = "stopped"
        try:
            is_allowed = await self._permission(
                shown, translatable("Restore them"), translatable("Leave them out"), reason
            )
            outcome = "completed" if is_allowed else "rejected"
            return is_allowed
        finally:
            self.result(Result(shown["toolCallId"], "", reason, outcome))

    async def propose(self, call: Part) -> bool:
        shown = {"content": [{"type": "content", "content": _text(arguments_of(call)["plan"])}]}
        asked = {"toolCallId": call.id, **self.described(call), **shown}
        return await self._permission(asked, translatable("Carry it out"), translatable("Keep planning"))

    async def elicit(self, call: Part, form: Json) -> Json:
        """Return what the user filled in: nothing, if they declined."""
        place = {"sessionId": self._history.session, "toolCallId": call.id}
        try:
            answer = await self._wire.request("elicitation/create", place | form)
        except RpcError:
            return {}
        match answer:
            case {"action": "accept", "content": dict(content)}:
                return content
        return {}

    async def _permission(self, call: Json, yes: str, no: str, reason: str = "") -> bool:
        extra = meta(reason=reason) if reason else {}
        request = {
            "sessionId": self._history.session,
            "toolCall": call,
            "options": [
                {"optionId": "allow", "name": yes, "kind": "allow_once"},
                {"optionId": "reject", "name": no, "kind": "reject_once"},
            ],
        }
        try:
            answer = await self._wire.request("session/request_permission", request | extra)
        except RpcError:
            return False
        match answer:
            case {"outcome": {"outcome": "selected", "optionId": "allow"}}:
                return True
        return False

    def output(self, call: str, text: str) -> None:
        self.call(call, _meta={"terminal_output_delta": {"terminal_id": call, "data": text}})

    def record(self, result: Result) -> None:
        """Save a result, and send it as it was saved: without keys."""
        self._history.add(result)
        saved = self._history.entries[-1]
        assert isinstance(saved, Result)
        self.result(saved)

    def result(self, result: Result) -> None:
        if result.outcome in ("completed", "failed"):
            extra = {}
        else:
            extra = meta(outcome=result.outcome)["_meta"]
        if result.exit_code is not None:
            extra["terminal_exit"] = {"terminal_id": result.call, "exit_code": result.exit_code}
        content = [{"type": "content", "content": _text(result.text)}, *([result.diff] if result.diff else [])]
        status = "completed" if result.outcome == "completed" else "failed"
        self.call(result.call, status=status, content=content, _meta=extra)

    def to_do(self, call: Part) -> None:
        entries = [
            {"content": todo["content"], "status": todo.get("status", "pending"), "priority": "medium"}
            for todo in arguments_of(call).get("todos", ())
        ]
        self.send("plan", entries=entries)

    def options_changed(self) -> None:
        self.send("config_option_update", configOptions=self._options())

    def notice(self, title: str, description: str = "") -> None:
        description = without_keys(description)
        if self.client.has_notices:
            self.send("notice", severity="warning", title=title, description=description)
        else:
            text = f"{title} {description}".strip()
            self.send("agent_message_chunk", messageId=new_id(), content=_text(f"\n\n{text}\n\n"))

    def notice_once(self, title: str, description: str = "") -> None:
        if title and title not in self._said_once:
            self._said_once.add(title)
            self.notice(title, description)

    def status(self, text: str, **fields: object) -> None:
        self.send("session_info_update", **meta(status=without_keys(text), **fields))

    def compaction(self, name: str, trigger: str, status: str, text: str = "") -> None:
        if self.client.has_compaction:
            detail: Json = {"completed": {"summary": [_text(text)]}, "failed": {"error": text}}
            fields = detail.get(status, {}) | meta(trigger=trigger)
            self.send("compaction_update", compactionId=name, status=status, **fields)
        elif status == "in_progress":
            self.send("tool_call", toolCallId=name, title=tr("Compact the context"), kind="think", status=status)
        else:
            content = [{"type": "content", "content": _text(text)}]
            self.call(name, status=status.replace("cancelled", "failed"), content=content)

    def replay(self) -> None:
        results = self._history.results()
        for entry in self._history.entries:
            self._replaying_at = entry.at
            if isinstance(entry, PromptEntry):
                images = [{"type": "image", "mimeType": kind, "data": data} for kind, data in entry.images]
                for block in (_text(entry.text), *images):
                    self.send("user_message_chunk", messageId=entry.id, content=block, **meta(skills=[*entry.skills]))
            elif isinstance(entry, ReplyEntry):
                for part in entry.parts:
                    self.piece(entry, part, part.text, True)
                for call in entry.calls:
                    self.call(call.id, **self.described(call))
                    self._replaying_at = results[call.id].at
                    self.result(results[call.id])
            elif isinstance(entry, Compaction):
                self.compaction(entry.id, entry.trigger, "in_progress")
                self.compaction(entry.id, entry.trigger, "completed", entry.summary)
        self._replaying_at = None
        if to_do := self._history.latest_call("todo_write"):
            self.to_do(to_do)
