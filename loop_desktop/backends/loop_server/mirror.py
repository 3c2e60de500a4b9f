"""The server's state of one session, as its frames describe it. Indexes are absolute."""

from loop_desktop.backends.loop_server.api import Json
from loop_desktop.backends.transcripts.records import mapping, mappings, string


class OutOfStep(Exception):
    """A frame was missed or damaged, and only a snapshot can repair that."""


def number(value: object, default: int = 0) -> int:
    return value if type(value) is int else default


def messages_in(holder: Json) -> list[Json]:
    """A message that we cannot read still takes up its index."""
    messages = holder.get("messages")
    if isinstance(messages, list):
        return list(map(mapping, messages))
    return []


class Mirror:
    def __init__(self) -> None:
        self.stream = ""
        self.seq: int | None = None
        self.snapshot: Json = {}
        self.state: Json = {}
        self.messages: list[Json] = []
        self.start = 0
        self.user_start = 0
        self.draft: Json | None = None
        self.tools: dict[str, Json] = {}
        """Views of the latest reply's calls, which run ahead of their result messages."""
        self.checkpoints: dict[int, Json] = {}
        """By the count of messages before each. The server names only the latest, but a row once shown stays."""

    @property
    def total(self) -> int:
        return self.start + len(self.messages)

    @property
    def operation(self) -> str:
        return string(self.snapshot.get("operation"))

    @property
    def settled(self) -> bool:
        return self.operation == "idle" and not self.state.get("hasPendingSave")

    @property
    def plans(self) -> list[Json]:
        return mappings(mapping(self.state.get("planning")).get("plans"))

    def round_start(self, index: int) -> int:
        return self._latest("user", index)

    def apply(self, frame: Json) -> int | None:
        """Return the index from which messages may have changed, or None for a frame that is old."""
        kind = frame.get("type")
        stream = string(frame.get("streamId"))
        seq = frame.get("seq")
        if not stream or type(seq) is not int:
            raise OutOfStep
        known = self.seq if stream == self.stream else None
        if kind == "session.snapshot":
            if known is not None and seq < known:
                return None
        elif known is None or seq > known + 1:
            raise OutOfStep
        elif seq <= known:
            return None
        since = self.total
        if kind in ("session.snapshot", "session.state"):
            since = self._replace(stream, mapping(frame.get("snapshot")))
        elif kind == "run.accepted":
            self.snapshot |= {"operation": "prompt", "requestId": frame.get("requestId")}
            self.state |= {"outcome": "idle", "error": None, "contextBudget": None, "activeCompaction": None}
        elif kind == "loop.event":
            since = self._event(mapping(frame.get("event")), number(frame.get("messageIndex"), self.total))
        self.seq = seq
        return min(since, self._note_checkpoint())

    def prepend(self, page: Json) -> bool:
        messages = messages_in(page)
        start = number(page.get("start"))
        fits = page.get("streamId") == self.stream and page.get("end") == self.start == start + len(messages)
        if fits and messages:
            self.messages[:0] = messages
            self.start = start
            self.user_start = number(page.get("userStart"))
        return fits and bool(messages)

    def _replace(self, stream: str, snapshot: Json) -> int:
        state = snapshot.get("state")
        if not isinstance(state, dict):
            raise OutOfStep
        history = mapping(snapshot.get("history"))
        messages = messages_in(state)
        start = number(history.get("start"))
        since = min(start, self.round_start(self.total))
        if stream == self.stream and self.start <= start <= self.total:
            self.messages[start - self.start :] = messages
        else:
            self.messages = messages
            self.start = start
            self.user_start = number(history.get("userStart"))
            since = start
        if stream != self.stream:
            self.checkpoints = {}
        self.stream = stream
        self.snapshot = snapshot
        self.state = state
        self.draft = mapping(state.get("draft")) or None
        # Some providers use a call's id again, and the view may then still hold the earlier call's result.
        stored = [message for message in messages if message.get("role") == "toolResult"]
        views = {name: mapping(view) for name, view in mapping(snapshot.get("tools")).items()}
        by_id: dict[str, list[Json]] = {}
        for result in stored:
            by_id.setdefault(string(result.get("toolCallId")), []).append(result)
        self.tools = {name: view for name, view in views.items() if view.get("result") not in by_id.get(name, ())}
        return max(since, self.start)

    def _event(self, event: Json, index: int) -> int:
        message = mapping(event.get("message"))
        call = string(event.get("toolCallId"))
        state = self.state
        match event.get("type"):
            case "message_start" | "message_update" if message.get("role") == "assistant":
                self.draft = message
            case "message_end":
                return self._store(message, index)
            case "tool_execution_start":
                self.tools[call] = {"status": "running", "displayName": event.get("toolDisplayName")}
                return self._latest("assistant", self.total)
            case "tool_execution_end":
                result = {"isError": event.get("isError")} | mapping(event.get("result"))
                self.tools[call] = self.tools.get(call, {}) | {"result": result}
                return self._latest("assistant", self.total)
            case "prompt_timing":
                timing = mapping(event.get("timing"))
                self._put("promptTimings", "id" if "id" in timing else "userMessageIndex", timing)
            case "skills_loaded":
                self._put("skillLoads", "userTurn", event)
                return self.round_start(self.total)
            case "planning_changed":
                state["planning"] = event.get("planning")
                return self.start
            case "context_budget":
                state["contextBudget"] = event.get("budget")
            case "compaction_start":
                state["activeCompaction"] = event
            case "compaction_end":
                state |= {"activeCompaction": None, "compaction": event.get("checkpoint") or state.get("compaction")}
        return self.total

    def _store(self, message: Json, index: int) -> int:
        if index > self.total:
            raise OutOfStep
        if index < self.start:
            return self.total
        since = self._latest("assistant", index - 1)
        self.messages[index - self.start : index - self.start + 1] = [message]
        if message.get("role") == "assistant":
            self.draft = None
            self.tools = {}
        return since

    def _put(self, name: str, key: str, entry: Json) -> None:
        self.state[name] = [*(old for old in mappings(self.state.get(name)) if old.get(key) != entry.get(key)), entry]

    def _note_checkpoint(self) -> int:
        checkpoint = mapping(self.state.get("compaction"))
        count = number(checkpoint.get("historyMessageCount"))
        if not count or count in self.checkpoints or self.state.get("hasPendingSave"):
            return self.total
        self.checkpoints[count] = checkpoint
        return self.round_start(count - 1)

    def _latest(self, role: str, index: int) -> int:
        """Return the index of the last message with this role up to `index`, or else of the start of its round."""
        for place in range(min(index, self.total - 1), self.start, -1):
            if self.messages[place - self.start].get("role") in (role, "user"):
                return place
        return self.start
