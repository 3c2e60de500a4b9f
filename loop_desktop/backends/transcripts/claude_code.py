"""Claude Code's session files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.transcripts.claude_code_output import MovedOutput
from loop_desktop.backends.transcripts.claude_code_queue import TypedAhead
from loop_desktop.backends.transcripts.claude_code_records import (
    ContentBlock,
    Record,
    SavedMessage,
    parts_of,
    result_of,
    with_details,
)
from loop_desktop.backends.transcripts.claude_code_text import INTERRUPTION, classify, rejection_words, without_context
from loop_desktop.backends.transcripts.claude_code_usage import SavedUsage, largest, requests_of
from loop_desktop.backends.transcripts.history import ROOT
from loop_desktop.backends.transcripts.limits import claude_code_limit
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import (
    RecordReader,
    mapping,
    milliseconds,
    string,
)
from loop_desktop.conversation.messages import (
    Ending,
    Message,
    Notice,
    Part,
    Request,
    Role,
    Text,
    ToolCall,
    ToolStatus,
    source_text,
    with_result,
)

# Looking a member up on its enum is slow enough to show in a large file.
_ASSISTANT = Role.ASSISTANT
_CONTINUES = Ending.CONTINUES
_DONE = Ending.DONE
_INFO = Notice.INFO
_DETAILED = frozenset({"Write", "Edit", "MultiEdit", "Task", "Agent"})
_TITLES = ("custom-title", "ai-title")
_BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting api-request api-request-blob api-request-shape atis-latch attachment
    attribution-snapshot bridge-session content-replacement cost-state file-history-delta file-history-snapshot
    fork-context-ref frame-link last-prompt mode permission-mode pr-link progress relocated result started system
    tag tools-used worktree-state""".split()  # noqa: SIM905
)


class ClaudeCodeReader(RecordReader[Record]):
    decoder = msgspec.json.Decoder(Record)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.history.describe(agent="Claude Code")
        self._titles: dict[str, str] = {}
        self._summaries: list[tuple[str, str]] = []
        self._replies: dict[str, int] = {}
        self._seen: set[str] = set()
        self._in_sidechain: bool | None = None
        self._moved = MovedOutput(path)
        self._queue = TypedAhead()
        self._from_queue: dict[str, int] = {}
        """The prompts that were shown from the queue since the last reply, which another record may repeat."""
        self._untimed = ROOT
        """The latest reply, while no record has said how long its turn took."""
        self._latest_usage: SavedUsage | None = None
        self._side_requests: dict[str, tuple[Request, ...]] = {}
        self._early_results: dict[str, tuple[int, Record, ContentBlock]] = {}
        """By call id, the results that are shown alone because their call has not come, each after its node."""

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return any(
            record.get("type") in ("user", "assistant") and record.keys() >= {"message", "uuid"} for record in records
        )

    @staticmethod
    def places() -> list[SaveFolder]:
        patterns = "*/*.jsonl", "*/*/subagents/agent-*.jsonl", "*/*/subagents/workflows/*/agent-*.jsonl"
        return [
            SaveFolder(
                home_of("CLAUDE_CONFIG_DIR", ".claude") / "projects", patterns, companions=("{stem}/tool-results/*",)
            )
        ]

    def finish(self, tail: bytes) -> bool:
        used = super().finish(tail)
        self._time_turn()
        # A summary is written to whichever file is open, and names the last record of the session that it describes.
        summaries = [summary for leaf, summary in reversed(self._summaries) if not leaf or leaf in self._seen]
        titles = [*map(self._titles.get, _TITLES), *summaries]
        self.history.describe(title=next(filter(None, titles), ""))
        return used

    def read(self, record: Record) -> None:
        history = self.history
        may_be_foreign = record.is_sidechain or record.type == "user" or self._in_sidechain is None
        if record.uuid in self._seen or (may_be_foreign and self._is_foreign(record)):
            return
        # A record without a parent goes on from the tip: earlier history is never dropped on a guess.
        node = history.node_of(record.parent_uuid or record.logical_parent_uuid or "")
        tip = history.tip
        count = len(history.messages)
        if node != tip and not self._may_go_back(record, node):
            node = tip
        history.tip = node
        if record.type == "assistant" and type(record.message) is SavedMessage:
            node = self._read_reply(record, record.message, node)
            if self._early_results:
                self._join_early_results(node)
        else:
            self._read_record(record)
        if len(history.messages) == count:
            # Results of parallel calls and bookkeeping hang from earlier records without starting a branch.
            history.tip = tip
        elif record.uuid and record.type != "attachment" and not (record.type == "user" and _has_results(record)):
            node = history.tip
        else:
            history.ride(history.tip)
        if record.uuid:
            self._seen.add(record.uuid)
            history.link(record.uuid, node)

    def _may_go_back(self, record: Record, node: int) -> bool:
        """Tell a rewind from a record that only hangs from a stale parent, as commands and compactions can.

        A rewind goes back to just before something that the user typed.
        """
        if record.is_meta or _has_results(record):
            return True
        if record.type not in ("user", "assistant") and record.subtype not in ("local_command", "compact_boundary"):
            return True
        dropped = self.history.dropped_by(node)
        if not dropped:
            return True
        first = dropped[0]
        crosses_compaction = any(message.notice is Notice.COMPACTION for message in dropped)
        if record.type == "assistant":
            return not crosses_compaction
        if _is_prompt(record):
            return not crosses_compaction or first.role is Role.USER
        return first.role is Role.USER and node != ROOT

    def _join_early_results(self, node: int) -> None:
        """A result can be written before its call. What follows the result then follows the call's node."""
        history = self.history
        for call_id in list(filter(history.call, self._early_results)):
            alone, record, block = self._early_results.pop(call_id)
            history.update(alone, replace(history.messages[alone], parts=()))
            self._read_result(record, block, alone=True)
            history.link(record.uuid or call_id, node)

    def _is_foreign(self, record: Record) -> bool:
        """Tell whether a record is a sub-agent's in its parent's file. A sub-agent's own file is all sidechain."""
        if self._in_sidechain is None and record.type in ("user", "assistant"):
            self._in_sidechain = bool(record.is_sidechain)
            self._identify(record)
        if record.is_sidechain:
            if self._in_sidechain is False:
                self._count_side_reply(record)
            return self._in_sidechain is False
        if self._in_sidechain and record.type == "user" and not record.parent_uuid:
            # Old versions begin a session's file with a sub-agent's warm-up.
            self._in_sidechain = False
        if record.type == "user" and (self.history.parent or record.session_id != self.history.info.session_id):
            # A fork begins with copies that carry the earlier session's id.
            self._identify(record)
        return False

    def _count_side_reply(self, record: Record) -> None:
        message = record.message
        if isinstance(message, SavedMessage) and message.id and message.model != "<synthetic>":
            requests = requests_of(message.usage, message.model or "", message.id, milliseconds(record.timestamp))
            self._side_requests[message.id] = largest(self._side_requests.get(message.id, ()), requests)
            for request in self._side_requests[message.id]:
                self.history.put_loose_request(request)

    def _time_turn(self) -> None:
        """Many versions never say that a reply was the last, so a turn ends with a reply that calls nothing."""
        if self._untimed == ROOT:
            return
        reply = self.history.messages[self._untimed]
        if reply.ending is _CONTINUES or ToolCall in map(type, reply.parts):
            self.history.reopen_turn(self._untimed)
        else:
            self.history.end_turn(reply.time, last=self._untimed)

    def _end_turn(self) -> None:
        self._time_turn()
        self._untimed = ROOT

    def _identify(self, record: Record) -> None:
        history = self.history
        session = string(record.session_id)
        history.parent = session if self._in_sidechain else ""
        own = string(record.agent_id) if self._in_sidechain else session
        history.describe(project=history.info.project or string(record.cwd), session_id=own or history.info.session_id)

    def _read_record(self, record: Record) -> None:
        message = record.message
        attachment = record.attachment
        if record.type == "user" and isinstance(message, SavedMessage):
            self._read_user(record, message.content)
        elif attachment and attachment.type == "queued_command" and attachment.command_mode in ("prompt", None):
            self._read_user(record, attachment.prompt)
        elif record.type == "system":
            self._read_system(record)
        elif record.type in _TITLES:
            self._titles[record.type] = string(record.custom_title or record.ai_title)
        elif record.type == "summary":
            self._summaries.append((string(record.leaf_uuid), string(record.summary)))
        elif record.type == "queue-operation":
            self._read_queue(record)
        elif record.type not in _BOOKKEEPING:
            self.history.skipped += 1

    def _read_queue(self, record: Record) -> None:
        content = msgspec.convert(record.content, str | list[ContentBlock] | None)
        if parts := self._queue.apply(record.operation, parts_of(content)):
            message = Message(self.history.next_key(), Role.USER, tuple(parts), milliseconds(record.timestamp))
            self._end_turn()
            self._from_queue[source_text(message).strip()] = self.history.add(message)

    def _read_system(self, record: Record) -> None:
        if record.subtype == "compact_boundary":
            self._add_notice(Notice.COMPACTION, (), record)
        elif record.subtype == "turn_duration" and isinstance(record.duration_ms, int | float):
            self.history.end_turn(None, duration=int(record.duration_ms))
            self._untimed = ROOT
        elif record.subtype == "local_command" and (notice := classify(string(record.content))):
            self._add_notice(*notice, record)

    def _read_reply(self, record: Record, message: SavedMessage, node: int) -> int:
        """Return the node that the record leads to."""
        history = self.history
        parts = parts_of(message.content)
        if type(message.content) is list and len(parts) < len(message.content):
            return self._read_mixed_reply(record, message, message.content, node)
        joined = self._replies.get(message.id or "")
        if joined is not None and message.usage != self._latest_usage:
            self._count_again(joined, message)
        self._latest_usage = message.usage
        if joined is not None and len(parts) == 1 and type(call := parts[0]) is ToolCall:
            # The commonest line. A reply with a call is never final, so its time need not move.
            if history.call(call.id) is None:
                history.add_parts(joined, parts, ending=_CONTINUES)
            return max(joined, node)
        time = milliseconds(record.timestamp)
        if record.is_api_error_message:
            error = "\n".join(part.text for part in parts if isinstance(part, Text))
            self._untimed = ROOT
            history.add_failure(error, time)
            history.reached_limit = claude_code_limit(mapping(record.quota_limits))
            return history.tip
        if message.model == "<synthetic>":
            return node
        ending = _CONTINUES if message.stop_reason == "tool_use" else _DONE
        if joined is None:
            requests = requests_of(message.usage, message.model or "", message.id or "", time)
            joined = history.add(
                Message(history.next_key(), _ASSISTANT, tuple(parts), time, ending, "", _INFO, (), requests)
            )
            self._untimed = joined
            self._from_queue.clear()
            if message.id:
                self._replies[message.id] = joined
            return joined
        new = [part for part in parts if not (type(part) is ToolCall and history.call(part.id))]
        history.add_parts(joined, new, time=time, ending=ending)
        return max(joined, node)

    def _read_mixed_reply(self, record: Record, message: SavedMessage, blocks: list[ContentBlock], node: int) -> int:
        """Read a reply that also holds the results of tools which ran on the provider's server."""
        known = [block for block in blocks if parts_of([block])]
        node = self._read_reply(record, replace(message, content=known), node)
        for block in blocks:
            if block.type.endswith("_tool_result"):
                self._read_result(record, block, alone=False)
            elif block not in known and block.type not in ("redacted_thinking", "fallback"):
                self.history.skipped += 1
        return node

    def _count_again(self, node: int, line: SavedMessage) -> None:
        reply = self.history.messages[node]
        requests = requests_of(line.usage, line.model or "", line.id or "", reply.time)
        self.history.update(node, replace(reply, requests=largest(reply.requests, requests)))

    def _read_result(self, record: Record, block: ContentBlock, *, alone: bool) -> None:
        history = self.history
        call = history.call(block.tool_use_id or "")
        result = result_of(block, call, self._moved)
        words = rejection_words(result.text) if result.is_error else None
        if call is None:
            history.add_result(result)
            self._early_results[result.call_id] = history.tip, record, block
            return
        if words is not None:
            history.update_call(replace(call, status=ToolStatus.REJECTED, result=result))
        elif alone and call.name in _DETAILED:
            history.update_call(with_result(with_details(call, record.tool_use_result), result))
        else:
            history.update_call(with_result(call, result))
        if words:
            self._add_prompt(Message(history.next_key(), Role.USER, (Text(words),), milliseconds(record.timestamp)))
            history.ride(history.tip)

    def _add_prompt(self, message: Message) -> None:
        text = source_text(message).strip()
        shown = self._from_queue.pop(text, None)
        if shown is None:
            self._end_turn()
            self.history.add(message)
        else:
            self.history.update(shown, replace(self.history.messages[shown], parts=message.parts))

    def _read_user(self, record: Record, content: str | list[ContentBlock] | None) -> None:
        if isinstance(content, list):
            results = [block for block in content if block.type == "tool_result"]
        else:
            results = []
        for block in results:
            self._read_result(record, block, alone=len(results) == 1)
        if results and len(results) == len(content or ""):
            return
        if record.is_meta and mapping(record.origin).get("kind") not in ("channel", "peer"):
            return
        parts = [kept for part in parts_of(content) if (kept := without_context(part))]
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
        elif results or (notice and record.type == "attachment"):
            self._add_notice(*(notice or (Notice.INFO, message.parts)), record)
        elif notice:
            self._end_turn()
            self._add_notice(*notice, record)
            if notice[1]:
                self.history.resume_turn()
        else:
            if record.type == "attachment" and text.strip() not in self._from_queue:
                self._queue.forget(text)
            self._add_prompt(message)

    def _interrupt(self, marker: Message) -> None:
        history = self.history
        history.stop_calls()
        self._untimed = ROOT
        history.end_turn(marker.time, stopped=True)
        history.add(Message(marker.key, Role.NOTICE, (), marker.time, Ending.ABORTED, source_text(marker)))

    def _add_to_latest(
        self, notice: Notice, parts: tuple[Part, ...], record: Record, otherwise: Notice | None = None
    ) -> None:
        """Put a summary into its divider, or output under its command."""
        tip = self.history.tip
        if tip != ROOT and self.history.messages[tip].notice is notice:
            self.history.add_parts(tip, list(parts))
        else:
            self._add_notice(otherwise or notice, parts, record)

    def _add_notice(self, notice: Notice, parts: tuple[Part, ...], record: Record) -> None:
        if parts or notice is Notice.COMPACTION:
            self.history.add_notice(notice, parts, milliseconds(record.timestamp))


def _is_prompt(record: Record) -> bool:
    if record.type != "user" or record.is_compact_summary or not isinstance(record.message, SavedMessage):
        return False
    parts = map(without_context, parts_of(record.message.content))
    return classify("\n".join(part.text for part in parts if isinstance(part, Text))) is None


def _has_results(record: Record) -> bool:
    content = record.message.content if isinstance(record.message, SavedMessage) else None
    return isinstance(content, list) and any(block.type == "tool_result" for block in content)
