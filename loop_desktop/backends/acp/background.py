"""An agent's work between turns: what it reports, its sub-agents, and commands whose processes live on."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.acp.calls import LiveCall
from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.backends.acp.job_processes import processes_by_call
from loop_desktop.backends.acp.link import AgentProcess
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.output import end_of
from loop_desktop.conversation.state import Background, Job
from loop_desktop.host.offspring import Process, offspring, signal_all, standard_output, with_descendants

LOOK_AGAIN_SECONDS = 3
OUTPUT_BYTES = 64_000


class Work(NamedTuple):
    title: str
    call: LiveCall | None = None
    output_file: str = ""
    session: str = ""
    """The sub-agent that does it."""


class BackgroundWork:
    """What one process of the agent has going on."""

    def __init__(
        self, emit: Emit, call_named: Callable[[str], LiveCall | None], turn_commands: Callable[[], list[LiveCall]]
    ) -> None:
        self._turn_commands = turn_commands
        self._emit = emit
        self._call_named = call_named
        self._reported: dict[str, Work] = {}
        self._sub_agents: dict[str, Work] = {}
        self._found: dict[str, Work] = {}
        self._watching: asyncio.Task[None] | None = None

    @property
    def all(self) -> dict[str, Work]:
        claimed = [work.call for work in self._reported.values()]
        return self._reported | self._sub_agents | {name: w for name, w in self._found.items() if w.call not in claimed}

    def report(self, jobs: list[Json]) -> None:
        self._reported = {}
        for job in jobs:
            call = self._call_named(string(job, "toolCallId"))
            self._reported[string(job, "id")] = Work(string(job, "title"), call, string(job, "outputFile"))
        self._announce()

    def set_sub_agents(self, calls: dict[str, LiveCall]) -> None:
        self._sub_agents = {session: _sub_agent(session, call) for session, call in calls.items()}
        self._announce()

    async def look_for(self, commands: list[LiveCall], process: AgentProcess) -> None:
        """Add those of a turn's commands that are still running."""
        claimed = [work.call for work in self.all.values()]
        owned = await self._processes(process)
        for call in reversed(commands):
            # Windows shows no processes, so there a command counts for as long as the agent says that it runs.
            unseen = os.name == "nt" and call.unfinished and not call.asking
            if process.alive and call not in claimed and (owned.get(call) or unseen):
                self._found[new_key()] = Work(call.call().target, call)
        self._announce()
        if self._found and (self._watching is None or self._watching.done()):
            self._watching = asyncio.create_task(self._watch(process))

    async def output(self, job_id: str, process: AgentProcess, log_named_in: Callable[[str], str]) -> str:
        """Prefer a file that the job writes to, since few agents pass on what it prints after its call has ended."""
        work = self.all.get(job_id)
        if work is None:
            return ""
        result = work.call.call().result if work.call else None
        log = work.output_file or log_named_in(result.text if result else "")
        is_logged = await asyncio.to_thread(os.path.isfile, log)
        if is_logged:
            return await asyncio.to_thread(_tail, Path(log))
        owned = await self._processes(process)
        files = [standard_output(each) for each in owned.get(work.call, ())]
        for file in filter(None, files):
            if text := await asyncio.to_thread(_tail, Path(file)):
                return text
        return end_of(result, OUTPUT_BYTES) if result else ""

    async def end(self, job_id: str, process: AgentProcess) -> bool:
        """End a job's processes, and return whether it had any."""
        work = self.all.get(job_id)
        if work is None:
            return True
        running = (await self._processes(process)).get(work.call)
        if not running:
            return False
        await _end_all(running, process)
        if work.call and work.call.unfinished:
            work.call.cancelled = True
        self._found.pop(job_id, None)
        self._announce()
        return True

    def forget(self) -> list[Work]:
        """The agent is ending. Return what it had going on."""
        ended = list(self.all.values())
        if self._watching:
            self._watching.cancel()
            self._watching = None
        self._reported = {}
        self._sub_agents = {}
        self._found = {}
        self._announce()
        return ended

    async def _watch(self, process: AgentProcess) -> None:
        """Nothing tells us when a process that is not our own child ends."""
        while self._found:
            await asyncio.sleep(LOOK_AGAIN_SECONDS)
            known = dict(self._found)
            owned = await self._processes(process)
            for name, work in known.items():
                unseen = os.name == "nt" and work.call and work.call.unfinished
                if not unseen and not owned.get(work.call):
                    self._found.pop(name, None)
            self._announce()

    async def _processes(self, process: AgentProcess) -> dict[LiveCall | None, list[Process]]:
        living = await _living(process)
        calls = [*_calls_of(self.all.values()), *self._turn_commands()]
        return {None: []} | processes_by_call(calls, living)

    def _announce(self) -> None:
        self._emit(Background(tuple(Job(name, work.title) for name, work in self.all.items())))


async def end_processes(ended: list[Work], process: AgentProcess) -> None:
    """End what is left of the work of an agent that is ending."""
    owned = processes_by_call(_calls_of(ended), await _living(process))
    await _end_all([each for running in owned.values() for each in running], process)


async def _end_all(running: list[Process], process: AgentProcess) -> None:
    signal_all(running, force=False)
    pids = {each.pid for each in running}
    left = running
    for _ in range(10):
        if left:
            await asyncio.sleep(0.1)
            left = with_descendants(await _living(process), lambda each: each.pid in pids)
    signal_all(left, force=True)


def _calls_of(works: Iterable[Work]) -> list[LiveCall]:
    return [work.call for work in works if work.call]


async def _living(process: AgentProcess) -> list[Process]:
    return await asyncio.to_thread(offspring, process.pid, process.mark)


def _sub_agent(session: str, call: LiveCall) -> Work:
    shown = call.call()
    return Work(shown.title or shown.target[:200], call, session=session)


def _tail(path: Path) -> str:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - OUTPUT_BYTES))
                return file.read(OUTPUT_BYTES).decode(errors="replace")
    return ""
