"""An agent's session, across the processes that serve it: started when needed, shut down when idle."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from loop_desktop import __version__
from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.approvals import CANCELLED, Approvals
from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.backends.acp.link import AgentProcess, AgentRefusal
from loop_desktop.backends.acp.options import request_for, with_choice
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Options, Problem
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace

_HELLO = {
    "protocolVersion": 1,
    "clientInfo": {"name": "loop-desktop", "version": __version__},
    "clientCapabilities": {
        "session": {"compaction": {}, "notices": {}},
        "subagents": {},
        "plan": {},
        "_meta": {"terminal_output": True, "terminal_output_delta": True},
    },
}


class Patience(NamedTuple):
    """How many seconds to wait for each thing."""

    start: float = 60
    silence: float = 90
    stop: float = 5
    idle: float = 300


class Trouble(UserError):
    """The agent cannot be worked with until something is put right."""

    def __init__(self, text: str, details: str = "") -> None:
        super().__init__(text)
        self.problem = Problem(text, details, can_retry=True)


class AgentSession:
    def __init__(
        self,
        agent: Agent,
        workspace: Workspace,
        conversation: Conversation,
        emit: Emit,
        report: Callable[[Problem], None],
        waits: Patience,
    ) -> None:
        self.updates = Updates(agent, conversation, emit)
        self.approvals = Approvals(self.updates, emit)
        self.process: AgentProcess | None = None
        self.capabilities: Json | None = None
        self.stopping = False
        self._workspace = workspace
        self._agent = agent
        self._conversation = conversation
        self._emit = emit
        self._report = report
        self._waits = waits
        self._starting: asyncio.Task[AgentProcess] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._chores: set[asyncio.Task[None]] = set()
        self._sign_ins: list[Json] = []
        self._resume_failed = False
        self._warned = False

    async def connect(self) -> AgentProcess:
        """Return the running agent, started if need be, or raise `Trouble`."""
        self._starting = self._starting or asyncio.create_task(self._start())
        self.touch()
        return await asyncio.shield(self._starting)

    def shut_down(self) -> None:
        starting = self._starting
        self._starting = None
        process = self.process
        self.process = None
        self._warned = False
        if starting and not starting.done() and starting is not asyncio.current_task():
            starting.cancel()
            self._chore(_ended(starting))
        if process:
            process.alive = False
            self._chore(process.end())
        if self._idle:
            self._idle.cancel()
        self.approvals.cancel_all()

    async def close(self) -> None:
        self.shut_down()
        await asyncio.gather(*self._chores, return_exceptions=True)

    def touch(self) -> None:
        """Start the wait for idleness again."""
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(self._waits.idle, self._rest)

    async def request(self, method: str, params: Json) -> Json:
        """Return the running agent's answer, or raise `AgentRefusal` or `Trouble`."""
        process = self.process
        if process is None:
            raise Trouble(tr("{agent} is not running.", agent=self._agent.label))
        try:
            return await process.request(method, params)
        except AgentRefusal as refusal:
            if refusal.needs_sign_in:
                # It reads its credentials when it starts.
                self.shut_down()
                raise Trouble(self._sign_in_hint(), f"{refusal}\n{process.last_words()}".strip()) from refusal
            raise
        except ConnectionError as error:
            raise self._exit_of(process) from error

    async def choose(self, option_id: str, choice_id: str) -> None:
        method, params = request_for(option_id, choice_id)
        async with asyncio.timeout(self._waits.start):
            answer = await self.request(method, {"sessionId": self.updates.session_id, **params})
        self._emit(with_choice(self._conversation.options, option_id, choice_id))
        self.updates.take_options(answer)

    async def watch_for_silence(self, process: AgentProcess) -> None:
        """Report, without ending anything, an agent that says nothing while it has nothing to wait for."""
        limit = self._waits.silence
        since = time.monotonic()
        while True:
            await asyncio.sleep(limit / 6)
            if self.updates.working or self._conversation.approvals:
                since = time.monotonic()
            elif time.monotonic() - max(since, process.heard_at) > limit and not self._warned:
                text = tr("{agent} has gone silent. You can wait, stop it, or retry.", agent=self._agent.label)
                self._warn(Problem(text, process.last_words(), can_retry=True))

    def on_update(self, params: Json) -> None:
        if self._warned:
            self._warn(Problem())
        self.updates.take(params)

    def on_pause(self) -> None:
        self.updates.flush()

    def on_noise(self, noisy: bool) -> None:
        if not noisy:
            self._warn(Problem())
        elif self._conversation.running or (self._starting and not self._starting.done()):
            text = tr("{agent} wrote something that is not the Agent Client Protocol.", agent=self._agent.label)
            self._warn(Problem(text, self.process.last_words() if self.process else "", can_retry=True))

    async def on_permission(self, params: Json) -> Json:
        return CANCELLED if self.stopping else await self.approvals.ask(params)

    def on_exit(self, process: AgentProcess) -> None:
        if process is self.process and self._starting and self._starting.done():
            self.shut_down()

    def _warn(self, problem: Problem) -> None:
        if problem.text or self._warned:
            self._warned = bool(problem.text)
            self._report(problem)

    async def _start(self) -> AgentProcess:
        label = self._agent.label
        process = None
        try:
            # Two processes must not hold one session.
            await asyncio.gather(*map(asyncio.shield, self._chores), return_exceptions=True)
            process = await AgentProcess.start(await self._agent.launch(), self._workspace, self)
            self.process = process
            async with asyncio.timeout(self._waits.start):
                await self._open_session()
            return process
        except (UserError, AgentRefusal, TimeoutError) as error:
            self.shut_down()
            if isinstance(error, Trouble):
                raise
            text = str(error)
            if isinstance(error, TimeoutError):
                text = tr("{agent} did not answer when it was started. Does it speak ACP?", agent=label)
            elif isinstance(error, AgentRefusal):
                text = tr("{agent} could not start a session: {reason}", agent=label, reason=error)
            raise Trouble(text, process.last_words() if process else "") from error

    async def _open_session(self) -> None:
        updates = self.updates
        info = self._conversation.info
        wanted = self._conversation.options
        hello = await self.request("initialize", _HELLO)
        if hello.get("protocolVersion") != _HELLO["protocolVersion"]:
            raise UserError(tr("{agent} speaks another version of ACP than version 1.", agent=self._agent.label))
        self.capabilities = hello.get("agentCapabilities") or {}
        self._sign_ins = objects(hello, "authMethods")
        place = {"cwd": self._workspace.folder, "mcpServers": []}
        answer = await self._resume(info.session_id, place) if info.session_id else None
        if answer is None:
            updates.session_id = ""
            updates.replaying = False
            answer = await self.request("session/new", place)
            updates.session_id = string(answer, "sessionId")
            if info.session_id:
                updates.notice(tr("The agent could not reopen its session, so it does not remember earlier turns."))
        updates.take_options(answer)
        await self._restore(wanted)

    async def _resume(self, session_id: str, place: Json) -> Json | None:
        if not (method := self._resume_method()):
            return None
        # Replay can trail the answer, so it is ignored until the next prompt is sent.
        self.updates.session_id = session_id
        self.updates.replaying = True
        try:
            answer = await self.request(method, {"sessionId": session_id, **place})
        except AgentRefusal as refusal:
            if self._resume_failed:
                return None
            self._resume_failed = True
            text = tr(
                "{agent} could not reopen this session: {reason}\nIf Retry cannot either, it starts a new one.",
                agent=self._agent.label,
                reason=refusal,
            )
            raise UserError(text) from refusal
        self._resume_failed = False
        assert self.process
        while method == "session/load" and time.monotonic() - self.process.heard_at < 0.1:
            await asyncio.sleep(0.1)
        return answer

    def _resume_method(self) -> str:
        if at(self.capabilities, "sessionCapabilities", "resume") is not None:
            return "session/resume"
        return "session/load" if at(self.capabilities, "loadSession") else ""

    async def _restore(self, wanted: Options) -> None:
        """A new process starts with its defaults, but the user expects what the pickers showed."""
        for old in sorted(wanted.options, key=lambda option: option.category != "model"):
            for new in self._conversation.options.options:
                if new.id == old.id and new.current != old.current and old.current in (c.id for c in new.choices):
                    with contextlib.suppress(AgentRefusal):
                        await self.choose(old.id, old.current)

    def _rest(self) -> None:
        heard = self.process and time.monotonic() - self.process.heard_at < self._waits.idle / 2
        if self._conversation.running or self._conversation.approvals or heard:
            self.touch()
        elif self._resume_method() or not self._conversation.info.session_id:
            self.shut_down()

    def _exit_of(self, process: AgentProcess) -> Trouble:
        label = self._agent.label
        code = process.exit_code
        if code is None:
            text = tr("{agent} closed its connection.", agent=label)
        elif code < 0:
            text = tr("{agent} was ended by signal {number}.", agent=label, number=-code)
        else:
            text = tr("{agent} exited with status {code}.", agent=label, code=code)
        return Trouble(text, process.last_words())

    def _sign_in_hint(self) -> str:
        agent = self._agent
        if agent.sign_in:
            return tr(
                "{agent} needs you to sign in. Run “{command}” in a terminal, then retry.",
                agent=agent.label,
                command=agent.sign_in,
            )
        ways = [string(way, "description") or string(way, "name") for way in self._sign_ins]
        return "\n".join([tr("{agent} needs you to sign in. Do that, then retry.", agent=agent.label), *ways])

    def _chore(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


async def _ended(task: asyncio.Task[AgentProcess]) -> None:
    await asyncio.wait([task])
