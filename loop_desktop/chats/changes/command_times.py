"""When, during a turn, something was running that can change files without naming them, and when nothing was."""

from collections.abc import Iterable

from loop_desktop.changes.authorship import SLACK_MS
from loop_desktop.changes.from_calls import can_change_anything
from loop_desktop.conversation.messages import UNFINISHED, ToolCall, ToolKind, ToolStatus

_JOBS = "\0jobs"
_FILE_CLOCK_LAG_MS = 50
"""A file that is written just after an approval can be dated just before it."""


class CommandTimes:
    """Times are in milliseconds. Where it cannot tell, it takes a command to have run."""

    def __init__(self, started: int) -> None:
        self._started = started
        self._asked: dict[str, int] = {}
        self._running: dict[str, int] = {}
        self._ended: dict[str, tuple[int, int]] = {}
        self._edits: dict[str, tuple[int, int | None]] = {}
        self._waits: list[tuple[int, int]] = []
        self._waiting_since: int | None = None

    def notice(self, calls: Iterable[ToolCall], now: int) -> None:
        for call in calls:
            if call.kind in (ToolKind.WRITE, ToolKind.EDIT):
                self._notice_edit(call, now)
            if call.status is ToolStatus.REJECTED or not can_change_anything(call):
                # An edit is often announced before its file is known.
                self._running.pop(call.id, None)
            elif call.asking and call.status in UNFINISHED and not call.child_calls:
                # Nothing runs while the user decides, which is when they are likely to edit.
                self._running.pop(call.id, None)
                self._asked[call.id] = now
            elif call.status in UNFINISHED or call.kind in (ToolKind.TASK, ToolKind.MESSAGE):
                # A sub-agent can go on after the call that started it.
                self._running.setdefault(call.id, now)
            elif call.id not in self._ended:
                # Some agents tell of a command only when it is over.
                self._ended[call.id] = (self._running.pop(call.id, self._asked.get(call.id, self._started)), now)

    def notice_jobs(self, now: int, *, has_jobs: bool) -> None:
        if has_jobs:
            self._running.setdefault(_JOBS, now)
        elif _JOBS in self._running:
            self._ended[f"{_JOBS}{now}"] = (self._running.pop(_JOBS), now)

    def notice_wait(self, now: int, *, is_waiting: bool) -> None:
        """Follow the times in which the agent does nothing but wait for the user."""
        if is_waiting and not self._running:
            self._waiting_since = self._waiting_since or now
        elif self._waiting_since:
            self._waits.append((self._waiting_since, now - _FILE_CLOCK_LAG_MS))
            self._waiting_since = None

    def any_idle(self, times: Iterable[int], now: int) -> bool:
        """Tell whether, at one of these times, no tool can have been writing."""
        edits = ((start, end or now) for start, end in self._edits.values())
        busy = [(start - SLACK_MS, end + SLACK_MS) for start, end in (*self.spans(now), *edits)]
        in_turn = (time for time in times if time > self._started)
        return any(_is_within(time, self._waits) or not _is_within(time, busy) for time in in_turn)

    def spans(self, now: int) -> tuple[tuple[int, int], ...]:
        return (*self._ended.values(), *((start, now) for start in self._running.values()))

    def _notice_edit(self, call: ToolCall, now: int) -> None:
        start, end = self._edits.get(call.id, (now, None))
        if call.status not in UNFINISHED:
            end = end or now
        self._edits[call.id] = start, end


def _is_within(time: int, spans: Iterable[tuple[int, int]]) -> bool:
    return any(start < time < end for start, end in spans)
