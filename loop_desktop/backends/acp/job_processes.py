"""Telling which of an agent's commands each living process comes from.

A shell quotes a command in its own way, or becomes one part of it, so only the words can be compared. Several commands
may fit, such as `npm run dev` and `npm run dev:api`: a process belongs to the one that fits best, and to no other.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from loop_desktop.backends.acp.calls import LiveCall
from loop_desktop.host.offspring import Process

_CLOCK_ERROR = 1.5
_USUAL_DELAY = 0.03
"""How long after a process has started we may hear of its call."""
_SHORTEST_TAIL = 6
_BETWEEN_COMMANDS = re.compile(r"\d?[<>]|[;&|\n)]")

Fit = tuple[bool, int, bool, float]


def processes_by_call(calls: Iterable[LiveCall], living: list[Process]) -> dict[LiveCall, list[Process]]:
    commands = {call: call.call().target for call in calls}
    by_pid = {process.pid: process for process in living}
    best = {process.pid: _best_call(process, commands) for process in living}
    owned: dict[LiveCall, list[Process]] = {call: [] for call in commands}
    for process in living:
        line = [process.pid]
        while (parent := by_pid[line[0]].parent) in by_pid and parent not in line:
            line.insert(0, parent)
        # What a job starts is the job's, whatever it looks like.
        if owner := next(filter(None, map(best.get, line)), None):
            owned[owner].append(process)
    return owned


def _best_call(process: Process, commands: dict[LiveCall, str]) -> LiveCall | None:
    fits = {call: fit for call, command in commands.items() if (fit := _fit(process, command, call.first_seen))}
    return max(fits, key=fits.__getitem__, default=None)


def _fit(process: Process, command: str, asked: float) -> Fit | None:
    """Rank a whole command above a part, a longer above a shorter, and then the latest before the process."""
    wanted = _words(command)
    if not wanted.strip() or process.started < asked - _CLOCK_ERROR:
        return None
    words = process.command.split()
    # A script shows with its interpreter first, and either may show with its folder.
    tails = [_words(" ".join([Path(words[n]).name, *words[n + 1 :]])) for n in range(min(2, len(words)))]
    tails = [tail for tail in tails if len(tail) >= _SHORTEST_TAIL and tail in wanted]
    parts = [_words(part) for part in _BETWEEN_COMMANDS.split(command)]
    whole = [tail for tail in tails if any(part.endswith(tail) for part in parts)]
    if wanted in _words(process.command):
        whole.append(wanted)
    if not (whole or tails):
        return None
    was_asked_before = asked <= process.started + _USUAL_DELAY
    return bool(whole), max(map(len, whole or tails)), was_asked_before, -abs(process.started - asked)


def _words(command: str) -> str:
    return " " + " ".join(re.findall(r"\w+", command)) + " "
