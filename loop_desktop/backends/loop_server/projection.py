"""The events that bring a conversation's messages and timings up to date with a mirror."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from msgspec.structs import replace

from loop_desktop.backends.loop_server import content
from loop_desktop.backends.loop_server.api import Json
from loop_desktop.backends.loop_server.mirror import Mirror, number
from loop_desktop.backends.transcripts.loop_tools import with_verdict
from loop_desktop.backends.transcripts.records import mapping, mappings, milliseconds, string
from loop_desktop.conversation.events import Event, Prepend, Put, Reset
from loop_desktop.conversation.messages import Ending, Message, Notice, Part, Role, ToolCall, ToolStatus
from loop_desktop.conversation.state import Timing

Placed = tuple[int, Message]
"""A message with the index of the server's message that it stands for or follows."""

_UNANSWERED = {Ending.ABORTED: ToolStatus.STOPPED, Ending.FAILED: ToolStatus.NO_RESULT}


class Projection:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._shown: list[Placed] = []
        self._timings: dict[str, Timing] = {}
        self._origin: tuple[str, int] | None = None
        self._notes: dict[int, dict[str, Message]] = {}
        """The user's own commands, by the message that they follow. The server knows nothing of them."""

    def note(self, message: Message) -> list[Event]:
        known = (index for index, notes in self._notes.items() if message.key in notes)
        index = next(known, self._mirror.total - 1)
        self._notes.setdefault(index, {})[message.key] = message
        return self.update(self._mirror.round_start(index) if index >= 0 else -1)

    def update(self, since: int, *, timings: bool = True) -> list[Event]:
        """Look only at messages from `since` on, so that streaming costs the same in a chat of any length."""
        mirror = self._mirror
        origin = mirror.stream, mirror.start
        anew = origin != self._origin
        self._origin = origin
        cut = 0 if anew else bisect_left(self._shown, since, key=_index)
        old = {message.key: message for _, message in self._shown[cut:]}
        built = self._build(mirror.start if anew else since, mirror.total, whole=anew)
        if mirror.draft:
            built.append((mirror.total, _draft(mirror.total, mirror.draft)))
        tail = [(index, _reusing(old.get(new.key), new)) for index, new in built]
        self._shown[cut:] = tail
        before = self._timings
        if timings or anew:
            self._timings = dict(self._timings_within(mirror.start, mirror.total))
        appended = list(old) == [message.key for _, message in tail[: len(old)]]
        if anew or not appended or (timings and before.keys() - self._timings.keys()):
            return [Reset(tuple(m for _, m in self._shown), tuple(self._timings.values()), mirror.start > 0)]
        events: list[Event] = [Put(message) for _, message in tail if message is not old.get(message.key)]
        return events + self._timings_since(before) if timings else events

    def prepend(self, end: int) -> list[Event]:
        """Show the page that the mirror has just gained, which ends before `end`."""
        mirror = self._mirror
        page = self._build(mirror.start, end)
        self._shown[:0] = page
        self._origin = mirror.stream, mirror.start
        timings = dict(self._timings_within(mirror.start, end))
        self._timings |= timings
        return [Prepend(tuple(message for _, message in page), mirror.start > 0), *timings.values()]

    def _timings_since(self, before: dict[str, Timing]) -> list[Event]:
        return [timing for key, timing in self._timings.items() if before.get(key) != timing]

    def _build(self, start: int, end: int, *, whole: bool = True) -> list[Placed]:
        mirror = self._mirror
        placed: list[Placed] = []
        calls: dict[str, tuple[list[Part], int]] = {}
        replies: dict[int, list[Part]] = {}
        turn: int | None = None
        if start < 0 or (start == 0 and whole):
            placed += [(-1, note) for note in self._notes.get(-1, {}).values()]
        start = max(start, mirror.start)
        for index, raw in enumerate(mirror.messages[start - mirror.start : end - mirror.start], start):
            role = raw.get("role")
            key = str(index)
            time = milliseconds(raw.get("timestamp"))
            if role == "user":
                turn = self._turn_at(index) if turn is None else turn + 1
                calls = {}
                typed = content.user_parts(raw.get("content"))
                placed.append((index, Message(key, Role.USER, typed, time, skills=self._skills(turn))))
            elif role == "assistant":
                ending = content.ending_of(raw)
                error = string(raw.get("errorMessage"))
                status = _UNANSWERED.get(ending, ToolStatus.NO_RESULT)
                parts = list(content.parts_of(raw.get("content"), status))
                replies[len(placed)] = parts
                if ending not in _UNANSWERED and self._is_live(index):
                    parts[:] = map(self._live, parts)
                calls |= {part.id: (parts, at) for at, part in enumerate(parts) if isinstance(part, ToolCall)}
                placed.append(
                    (
                        index,
                        Message(key, Role.ASSISTANT, (), time, ending, error, requests=content.requests_of(raw, time)),
                    )
                )
            elif role == "toolResult":
                parts, at = calls.get(string(raw.get("toolCallId")), ([], 0))
                call = parts[at] if parts else None
                if parts and isinstance(call, ToolCall):
                    parts[at] = content.finished(call, raw)
                else:
                    alone = Message(key, Role.ASSISTANT, (content.result_of(raw),), None, Ending.CONTINUES)
                    placed.append((index, alone))
            if checkpoint := mirror.checkpoints.get(index + 1):
                time = milliseconds(checkpoint.get("timestamp"))
                placed.append((index, Message(f"{key}:compaction", Role.NOTICE, (), time, notice=Notice.COMPACTION)))
            placed += [(index, note) for note in self._notes.get(index, {}).values()]
        plans = mirror.plans
        for place, parts in replies.items():
            index, message = placed[place]
            placed[place] = index, replace(message, parts=tuple(with_verdict(part, plans) for part in parts))
        return placed

    def _is_live(self, index: int) -> bool:
        mirror = self._mirror
        later = (mirror.messages[place].get("role") for place in range(index + 1 - mirror.start, len(mirror.messages)))
        return mirror.operation == "prompt" and not any(role in ("user", "assistant") for role in later)

    def _live(self, part: Part) -> Part:
        if not isinstance(part, ToolCall):
            return part
        view = self._mirror.tools.get(part.id, {})
        status = ToolStatus.RUNNING if view.get("status") == "running" else ToolStatus.WAITING
        call = replace(part, status=status, title=string(view.get("displayName")))
        result = mapping(view.get("result"))
        if result:
            return content.finished(call, {"toolCallId": call.id, "toolName": call.name} | result)
        return call

    def _turn_at(self, index: int) -> int:
        earlier = self._mirror.messages[: index - self._mirror.start]
        return self._mirror.user_start + sum(message.get("role") == "user" for message in earlier)

    def _skills(self, turn: int) -> tuple[str, ...]:
        loads = (load for load in mappings(self._mirror.state.get("skillLoads")) if load.get("userTurn") == turn)
        return tuple(string(skill.get("name")) for load in loads for skill in mappings(load.get("skills")))

    def _timings_within(self, start: int, end: int) -> Iterator[tuple[str, Timing]]:
        timings = mappings(self._mirror.state.get("promptTimings"))
        near = [timing for timing in timings if start <= number(timing.get("userMessageIndex"), -1) < end]
        for timing in sorted(near, key=lambda timing: number(timing.get("startedAt"))):
            after = max(timing["userMessageIndex"], number(timing.get("messageStartIndex")) - 1)
            place = bisect_right(self._shown, after, key=_index)
            started = milliseconds(timing.get("startedAt"))
            if place and started and after < end:
                message = self._shown[place - 1][1]
                # A compaction can come to follow the message later, and the timing must not move to it then.
                while message.role is Role.NOTICE and place > 1:
                    place -= 1
                    message = self._shown[place - 1][1]
                finished = milliseconds(timing.get("finishedAt"))
                yield message.key, Timing(message.key, started, finished, bool(timing.get("stopped")))


def _index(placed: Placed) -> int:
    return placed[0]


def _draft(index: int, raw: Json) -> Message:
    parts = content.parts_of(raw.get("content"))
    return Message(str(index), Role.ASSISTANT, parts, milliseconds(raw.get("timestamp")), Ending.OPEN)


def _reusing(old: Message | None, new: Message) -> Message:
    """What has not changed stays the same object, which is how the timeline knows not to lay it out again."""
    if old is None:
        return new
    kept = [was if was == now else now for was, now in zip(old.parts, new.parts, strict=False)]
    new = replace(new, parts=(*kept, *new.parts[len(kept) :]))
    return old if old == new else new
