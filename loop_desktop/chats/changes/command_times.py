"""When, during a turn, something was running that can change files without naming them."""

from collections.abc import Iterable

from loop_desktop.changes.from_calls import can_change_anything
from loop_desktop.conversation.messages import UNFINISHED, ToolCall, ToolKind, ToolStatus

_JOBS = "\0jobs"


class CommandTimes:
    """Times are in milliseconds. Where it cannot tell, it takes a command to have run."""

    def __init__(self, started: int) -> None:
        self._started = started
        self._asked: dict[str, int] = {}
        self._running: dict[str, int] = {}
        self._ended: dict[str, tuple[int, int]] = {}

    def notice(self, calls: Iterable[ToolCall], now: int) -> None:
        for call in calls:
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

    def spans(self, now: int) -> tuple[tuple[int, int], ...]:
        return (*self._ended.values(), *((start, now) for start in self._running.values()))
