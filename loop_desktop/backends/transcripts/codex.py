"""Codex's rollouts. Most things are written twice, in either order: as the model saw them and as the user did."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.pictures import saved_image
from loop_desktop.backends.tool_kinds import as_mcp_call
from loop_desktop.backends.transcripts import codex_tools as tools
from loop_desktop.backends.transcripts.codex_lineage import Lineage
from loop_desktop.backends.transcripts.codex_names import NAMES_FILE, name_by_path, thread_name
from loop_desktop.backends.transcripts.codex_text import reply_text, typed_text
from loop_desktop.backends.transcripts.codex_usage import TokenCounter
from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.limits import codex_limit
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import RecordReader, image_at, mapping, mappings, milliseconds, string
from loop_desktop.conversation.branches import text_without_note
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
    Verdict,
    source_text,
    with_part,
    with_result,
)
from loop_desktop.host.decoding import parse_json

Payload = dict[str, Any]

_IMPLEMENT = re.compile(r"(please )?implement (the|this) (approved )?plan\b", re.I)
_INJECTED = re.compile(r"\s*(?:# AGENTS\.md|</?image\b[^>]*>\s*$|<([\w-]+)[^>]*>.*</\1>\s*$)", re.S)
_ENDS = {
    "exec_command_end": "exec_command",
    "CommandExecution": "exec_command",
    "patch_apply_end": "apply_patch",
    "FileChange": "apply_patch",
    "mcp_tool_call_end": "",
    "McpToolCall": "",
}
_HOSTED_CALLS = frozenset({"web_search_call", "image_generation_call"})
_CALLS = _HOSTED_CALLS | {"function_call", "custom_tool_call", "local_shell_call", "tool_search_call"}
_OUTPUTS = frozenset({"function_call_output", "custom_tool_call_output", "tool_search_output"})
_HIDDEN = frozenset(
    """world_state retained_context inter_agent_communication_metadata sub_agent_activity ghost_snapshot web_search_end
    image_generation_end entered_review_mode exited_review_mode guardian_assessment view_image_tool_call
    dynamic_tool_call_request dynamic_tool_call_response undo_completed agent_reasoning_raw_content compaction
    item_started Extension WebSearch ImageView ImageGeneration DynamicToolCall SubAgentActivity EnteredReviewMode
    ExitedReviewMode""".split()  # noqa: SIM905
)


class _Record(msgspec.Struct, gc=False):
    type: str
    payload: Payload
    timestamp: Any = None


class CodexReader(RecordReader[_Record]):
    decoder = msgspec.json.Decoder(_Record)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._stamp: object = None
        self._has_events = False
        self._prompted = False
        """This turn has had a prompt event, so the model's other user messages are injected."""
        self._held: list[Part] = []
        """The model's view of a prompt whose event has not come."""
        self._unpaired: list[tuple[bool, str, str]] = []
        self._reply = ROOT
        self._latest_text = ROOT
        self._plan_came_first = False
        """The latest text is a plan, and the words that lead up to it may follow."""
        self._counter = TokenCounter()
        self._goal = ""

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return records[0].get("type") == "session_meta" and "payload" in records[0]

    @staticmethod
    def places() -> list[SaveFolder]:
        home = home_of("CODEX_HOME", ".codex")
        names = ("rollout-*.jsonl", "rollout-*.jsonl.zst")
        return [
            SaveFolder(
                home / "sessions",
                tuple(days + name for name in names for days in ("", "*/*/*/")),
                home / NAMES_FILE,
                name_by_path,
            ),
            SaveFolder(home / "archived_sessions", names, home / NAMES_FILE, name_by_path),
        ]

    def read_earlier(self, lines: Sequence[bytes]) -> Iterator[None]:
        header = mapping(mapping(parse_json(next(filter(bytes.strip, lines), b""))).get("payload"))
        if header.get("id"):
            self._read_header(header)
            yield from Lineage(self, self._go_back).read(header)

    def _go_back(self, node: int) -> None:
        self._release_prompt()
        self.history.move_to(node)
        self._prompted = False
        self._reply = ROOT
        self._latest_text = ROOT

    def finish(self, tail: bytes) -> bool:
        used = super().finish(tail)
        if not self._has_events:
            self._release_prompt()
        if name := thread_name(self.path, self.history.info.session_id):
            self.history.describe(title=name)
        return used

    def read(self, record: _Record) -> None:
        payload = record.payload
        self._stamp = record.timestamp
        if record.type == "response_item":
            self._read_response(payload["type"], payload)
        elif record.type == "event_msg":
            self._has_events = True
            event = payload["item"] if payload["type"] == "item_completed" else payload
            self._read_event(event["type"], event)
        elif record.type == "compacted":
            self._add_divider(string(payload.get("message")))
        elif record.type == "session_meta":
            if not self.history.info.agent:
                self._read_header(payload)
        elif record.type == "turn_context":
            self._counter.take_settings(payload)
        elif record.type == "token_usage_record":
            self._count(self._counter.from_record(payload, self._time()))
        elif record.type not in _HIDDEN:
            self.history.skipped += 1

    def _read_header(self, meta: Payload) -> None:
        self.history.describe(agent="Codex", project=string(meta.get("cwd")), session_id=string(meta.get("id")))
        spawn = mapping(mapping(mapping(meta.get("source")).get("subagent")).get("thread_spawn"))
        self.history.parent = string(spawn.get("parent_thread_id") or meta.get("parent_thread_id"))
        self.history.forked_from = string(meta.get("forked_from_id"))
        self.history.started = milliseconds(meta.get("timestamp")) or 0
        self._counter.provider = string(meta.get("model_provider"))

    def _count(self, request: Request | None) -> None:
        if request:
            self.history.add_request(request)

    def _read_response(self, kind: str, item: Payload) -> None:
        if kind in _CALLS:
            self._read_call(kind, item)
        elif kind in _OUTPUTS:
            self._read_output(tools.result_of(string(item.get("call_id")), item.get("output")))
        elif kind == "reasoning":
            self._add_thoughts(False, item, [string(block.get("text")) for block in mappings(item.get("summary"))])
        elif kind == "message":
            if item.get("role") == "assistant":
                self._add_text(False, item, tools.text_of(mappings(item.get("content"))))
            elif item.get("role") == "user":
                self._hold_prompt(mappings(item.get("content")))
        elif kind == "agent_message":
            self._add_notice(Notice.INFO, tools.text_of(mappings(item.get("content"))))
        elif kind not in _HIDDEN:
            self.history.skipped += 1

    def _read_event(self, kind: str, event: Payload) -> None:
        history = self.history
        if kind in _HIDDEN:
            return
        if kind in _ENDS:
            self._read_end(_ENDS[kind], event)
        elif kind in ("user_message", "UserMessage"):
            self._add_prompt(event)
        elif kind == "token_count":
            self._count(self._counter.from_event(event, self._time()))
            self.history.reached_limit = codex_limit(mapping(event.get("rate_limits")))
        elif kind == "Plan":
            self._add_plan(string(event.get("text")).strip())
        elif kind in ("agent_message", "AgentMessage"):
            words = string(event.get("message") or event.get("text"))
            self._add_text(True, event, words or tools.text_of(mappings(event.get("content"))))
        elif kind in ("agent_reasoning", "Reasoning"):
            self._add_thoughts(True, event, list(map(string, event.get("summary_text") or [event.get("text")])))
        elif kind in ("task_started", "turn_started"):
            self._prompted = False
            self._reply = ROOT
            self._unpaired.clear()
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            self._end_turn(event, stopped=kind == "turn_aborted")
        elif kind in ("context_compacted", "ContextCompaction"):
            self._add_divider("")
        elif kind == "thread_rolled_back":
            history.undo_turns(int(event["num_turns"]))
        elif kind == "thread_name_updated":
            history.describe(title=string(event.get("thread_name")))
        elif kind == "thread_settings_applied":
            self._counter.take_settings({"service_tier": None} | mapping(event.get("thread_settings")))
        elif kind == "thread_goal_updated":
            self._read_goal(event)
        elif kind == "error":
            self._release_prompt()
            history.add_failure(string(event.get("message")), self._time())
        elif not kind.lower().startswith("collab"):
            history.skipped += 1

    def _time(self) -> int | None:
        return milliseconds(self._stamp)

    def _read_goal(self, event: Payload) -> None:
        """A goal that the user sets has no prompt of its own. One that the model sets names its turn."""
        goal = string(mapping(event.get("goal")).get("objective"))
        is_new = goal != self._goal
        self._goal = goal
        if goal and is_new and not (event.get("turnId") or event.get("turn_id")):
            last = self.history.last()
            if not (last and last.role is Role.USER and goal in source_text(last)):
                self.history.add(Message(self.history.next_key(), Role.USER, (Text(goal),), self._time()))

    def _hold_prompt(self, blocks: list[Payload]) -> None:
        text = tools.text_of([block for block in blocks if not _INJECTED.match(string(block.get("text")))])
        images = _images(blocks)
        history = self.history
        last = history.last()
        if self._prompted and last and last.role is Role.USER and last.parts[:1] == _request(text):
            if images:
                history.update(history.tip, replace(last, parts=(*_request(text), *images)))
        elif text or images:
            self._held = [*_request(text), *images]

    def _add_prompt(self, event: Payload) -> None:
        blocks = mappings(event.get("content"))
        blocks += [{"image_url": url} for url in event.get("images") or ()]
        blocks += [{"type": "local_image", "path": path} for path in event.get("local_images") or ()]
        names = [string(block.get("path")) for block in blocks if block.get("type") == "local_image"]
        attached: list[Part] = [part for part in self._held if isinstance(part, Image)]
        attached = attached or [*_images(blocks), *(File(re.split(r"[/\\]", name)[-1]) for name in names)]
        self._held = []
        self._prompted = True
        parts = (*_request(string(event.get("message")) or tools.text_of(blocks)), *attached)
        prompt = Message(self.history.next_key(), Role.USER, parts, self._time())
        self._answer_plan(source_text(prompt))
        self.history.add(prompt)

    def _answer_plan(self, prompt: str) -> None:
        """Approving a plan sends a prompt that says so. Any other prompt goes on planning."""
        if self._latest_text == ROOT:
            return
        message = self.history.messages[self._latest_text]
        verdict = Verdict.APPROVED if _IMPLEMENT.match(prompt) else Verdict.REJECTED
        for index, part in enumerate(message.parts):
            if isinstance(part, Text) and part.verdict is Verdict.NONE:
                self.history.update(self._latest_text, with_part(message, index, replace(part, verdict=verdict)))

    def _release_prompt(self) -> None:
        if self._held and not self._prompted:
            self.history.add(Message(self.history.next_key(), Role.USER, tuple(self._held), self._time()))
        self._held = []

    def _is_twin(self, is_event: bool, item_id: str, text: str) -> bool:
        """Pair a text with one from the other view in this turn. Each pairs once, since people repeat themselves."""
        text = " ".join(text.split())
        for index in reversed(range(max(0, len(self._unpaired) - 32), len(self._unpaired))):
            other_view, other_id, other_text = self._unpaired[index]
            if other_view != is_event and (other_text == text or (item_id and other_id == item_id)):
                del self._unpaired[index]
                return True
        self._unpaired.append((is_event, item_id, text))
        return False

    def _add_text(self, is_event: bool, item: Payload, text: str) -> None:
        reply = reply_text(text)
        parts = [Text(piece, item.get("phase") == "commentary") for piece in reply if piece]
        if reply.plan:
            parts[bool(reply.before)] = Text(reply.plan, verdict=Verdict.NONE)
        prose_is_shown = bool(reply.prose) and self._is_twin(is_event, string(item.get("id")), reply.prose)
        plan_is_shown = bool(reply.plan) and self._is_twin(is_event, "", reply.plan)
        if prose_is_shown or plan_is_shown:
            if reply.plan:
                self._rewrite_text(parts)
        elif is_event and self._plan_came_first and self._latest_text == self.history.tip:
            self._rewrite_text([*parts, *self.history.messages[self._latest_text].parts])
        elif parts:
            self._add_part(parts[0])
            self.history.add_parts(self._reply, [*parts[1:]])
            self._latest_text = self._reply
        self._plan_came_first = False

    def _add_plan(self, plan: str) -> None:
        """The user's view has the plan apart from its reply, and often before it."""
        if not plan or self._is_twin(True, "", plan):
            return
        awaits_twin = any(is_event for is_event, _, _ in self._unpaired[-2:-1])
        if awaits_twin and self._latest_text != ROOT and self._latest_text == self.history.tip:
            self.history.add_parts(self._latest_text, [Text(plan, verdict=Verdict.NONE)])
        else:
            self._add_part(Text(plan, verdict=Verdict.NONE))
            self._latest_text = self._reply
            self._plan_came_first = True

    def _rewrite_text(self, parts: Sequence[Part]) -> None:
        """Give the latest text the order that the model wrote, unless calls have been added to it."""
        if self._latest_text != ROOT:
            message = self.history.messages[self._latest_text]
            if all(isinstance(part, Text) for part in message.parts):
                self.history.update(self._latest_text, replace(message, parts=tuple(parts)))

    def _add_thoughts(self, is_event: bool, item: Payload, texts: list[str]) -> None:
        for number, text in enumerate(texts):
            if text and not self._is_twin(is_event, f"{item['id']}#{number}" if item.get("id") else "", text):
                self._add_part(Thinking(text))

    def _add_part(self, part: Part) -> None:
        """Codex does not group items into replies. Here, each text begins one."""
        self._release_prompt()
        history = self.history
        ending = Ending.CONTINUES if isinstance(part, ToolCall) else Ending.DONE
        if self._reply == ROOT or self._reply != history.tip or isinstance(part, Text):
            self._reply = history.add(Message(history.next_key(), Role.ASSISTANT, (part,), self._time(), ending))
        else:
            kept = history.messages[self._reply].ending
            history.add_parts(self._reply, [part], ending=ending if isinstance(part, ToolCall) else kept)

    def _read_call(self, kind: str, item: Payload) -> None:
        call_id = string(item.get("call_id") or item.get("id")) or f"{kind}:{self._stamp}"
        arguments = next(
            (item[name] for name in ("arguments", "input", "action", "revised_prompt") if name in item), None
        )
        call = tools.call_of(call_id, string(item.get("name")) or kind.removesuffix("_call"), arguments)
        if (namespace := string(item.get("namespace"))).startswith("mcp__"):
            call = as_mcp_call(call, namespace.removeprefix("mcp__").rstrip("_"), call.name)
        if kind in _HOSTED_CALLS and item.get("status") in ("completed", "failed"):
            data = string(item.get("result"))
            images = (saved_image("image/png", data),) if data else ()
            call = with_result(call, ToolResult(call_id, call.name, "", item["status"] == "failed", images))
        if self._is_twin(False, call_id, call_id) and (early := self.history.call(call_id)):
            self.history.update_call(replace(early, name=call.name, arguments=call.arguments))
        else:
            self._add_part(call)

    def _read_output(self, result: ToolResult) -> None:
        call = self.history.call(result.call_id)
        if call is None:
            self.history.add_result(result)
        elif shown := call.result:
            merged = replace(shown, text=shown.text or result.text, images=result.images)
            self.history.update_call(replace(call, result=merged))
        else:
            self.history.update_call(tools.finished(call, result))

    def _read_end(self, name: str, event: Payload) -> None:
        call_id = string(event.get("call_id") or event.get("id"))
        history = self.history
        result = tools.outcome_of(call_id, event)
        changes = tools.changes_of(event)
        if event.get("source") in ("user_shell", "UserShell"):
            command = tools.command_line(event.get("command"))
            history.add_notice(Notice.SHELL, (Text(command), Text(result.text)), self._time())
            return
        invocation = mapping(event.get("invocation")) or event
        if (call := history.call(call_id)) is None:
            arguments = invocation.get("arguments")
            if "command" in event:
                arguments = {"command": event["command"]}
            call = tools.call_of(call_id, name or string(invocation.get("tool")), arguments)
            self._add_part(call)
            self._unpaired.append((True, call_id, call_id))
        if changes:
            call = replace(call, kind=ToolKind.EDIT, target=tools.paths_of(changes), changes=changes)
        if server := string(invocation.get("server")):
            call = as_mcp_call(call, server, string(invocation.get("tool")))
        call = with_result(call, replace(result, images=call.result.images) if call.result else result)
        if event.get("status") == "declined":
            call = replace(call, status=ToolStatus.REJECTED)
        history.update_call(call)

    def _end_turn(self, event: Payload, *, stopped: bool) -> None:
        self._release_prompt()
        history = self.history
        duration = event.get("duration_ms")
        if stopped:
            history.stop_calls()
        elif error := event.get("error"):
            history.add_failure(string(error) or string(mapping(error).get("message")), self._time())
        history.end_turn(self._time(), stopped=stopped, duration=duration if type(duration) is int else None)
        if stopped:
            reason = string(event.get("reason"))
            history.add(Message(history.next_key(), Role.NOTICE, (), self._time(), Ending.ABORTED, reason))
        self._prompted = False

    def _add_divider(self, summary: str) -> None:
        history = self.history
        if history.tip == ROOT or history.messages[history.tip].notice is not Notice.COMPACTION:
            history.add_notice(Notice.COMPACTION, (), self._time())
        if summary:
            history.add_parts(history.tip, [Text(summary)])

    def _add_notice(self, notice: Notice, text: str) -> None:
        if text:
            self.history.add_notice(notice, (Text(text),), self._time())


def _request(text: str) -> tuple[Part, ...]:
    """Return a prompt's text without the context that an editor put before it."""
    text = text_without_note(typed_text(text))
    return (Text(text),) if text else ()


def _images(blocks: list[Payload]) -> list[Image]:
    return [image for block in blocks if (image := image_at(block.get("image_url")))]
