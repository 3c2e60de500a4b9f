"""An agent's session, across the processes that serve it: started when needed, shut down when idle."""

import asyncio
import time
from collections.abc import Callable, Mapping
from enum import Enum, auto

from loop_desktop import __version__
from loop_desktop.backends.acp.agents.agent import Agent, McpPlan
from loop_desktop.backends.acp.approvals import CANCELLED, Approvals
from loop_desktop.backends.acp.background import end_processes
from loop_desktop.backends.acp.choices import SessionChoices
from loop_desktop.backends.acp.cursor_requests import ask_question, create_plan
from loop_desktop.backends.acp.failures import AgentUnavailable, Timeouts
from loop_desktop.backends.acp.fields import Json, at, objects
from loop_desktop.backends.acp.link import AgentProcess, AgentRefusal
from loop_desktop.backends.acp.mcp import ChatServers
from loop_desktop.backends.acp.opening import SessionOpener, resume_method
from loop_desktop.backends.acp.origin import Inheritance
from loop_desktop.backends.acp.questions import UNANSWERED, OpenQuestions
from loop_desktop.backends.acp.replies import note
from loop_desktop.backends.acp.sign_in import sign_in_at_terminal, sign_in_invocation, sign_ins
from loop_desktop.backends.acp.trust_gate import TrustGate
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Problem
from loop_desktop.host.errors import UserError
from loop_desktop.host.json_rpc import Method
from loop_desktop.host.keys import checked_key, without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.shells import Invocation
from loop_desktop.host.task_set import TaskSet
from loop_desktop.workspace.workspace import Workspace

_HELLO = {
    "protocolVersion": 1,
    "clientInfo": {"name": "loop-desktop", "version": __version__},
    "clientCapabilities": {
        "session": {"compaction": {}, "notices": {}},
        "subagents": {},
        "plan": {},
        "elicitation": {"form": {}, "url": {}},
        "auth": {"terminal": True},
        "_meta": {"terminal_output": True, "terminal_output_delta": True, "terminal-auth": True},
    },
}


class SessionState(Enum):
    """Whether a process serves the session."""

    DOWN = auto()
    STARTING = auto()
    READY = auto()


class AgentSession:
    is_shown = True

    def __init__(
        self,
        agent: Agent,
        workspace: Workspace,
        conversation: Conversation,
        emit: Emit,
        report: Callable[[Problem], None],
        timeouts: Timeouts,
    ) -> None:
        self.updates = Updates(agent, conversation, emit)
        self.approvals = Approvals(agent, workspace, self.updates, emit)
        self.questions = OpenQuestions(self.updates, emit)
        self.inheritance = Inheritance(conversation, emit)
        self.choices = SessionChoices(agent, conversation, self.updates, self.request, timeouts.start)
        self.steers = agent.steers_by_prompt
        self.process: AgentProcess | None = None
        self.capabilities: Json | None = None
        self._workspace = workspace
        self._agent = agent
        self._conversation = conversation
        self._emit = emit
        self._report = report
        self._timeouts = timeouts
        self._trust = TrustGate(agent, workspace.folder, self.approvals.ask_own)
        self._servers = ChatServers(agent, workspace, self._trust, self.updates.notice)
        self._opener = SessionOpener(agent, conversation, self.updates, self.inheritance, self.request)
        self._starting: asyncio.Task[AgentProcess] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._chores = TaskSet()
        self._sign_ins: list[Json] = []
        self._authentication: Json | None = None
        self._warned = False

    @property
    def state(self) -> SessionState:
        if self._starting is None:
            return SessionState.DOWN
        if self._starting.done():
            return SessionState.READY
        return SessionState.STARTING

    async def connect(self) -> AgentProcess:
        """Return the running agent, started if need be, or raise `AgentUnavailable`."""
        if self._starting is None:
            self._starting = asyncio.create_task(self._start())
            # After Stop nobody waits for it, and its failure would be logged as a fault of ours.
            self._starting.add_done_callback(lambda start: start.cancelled() or start.exception())
        self.touch()
        return await asyncio.shield(self._starting)

    async def connect_for_prompt(self) -> AgentProcess:
        """Do as `connect`, but first look at the folder again: a running agent takes up changed hooks by itself."""
        if self.state is SessionState.READY:
            try:
                await self._trust.require()
            except UserError as error:
                self.shut_down()
                raise AgentUnavailable(str(error)) from error
        try:
            process = await self.connect()
            await self.choices.set_named_mode()
        finally:
            self.choices.forget_refused_mode()
        return process

    def shut_down(self) -> None:
        starting = self._starting
        self._starting = None
        process = self.process
        self.process = None
        self._warned = False
        if starting and not starting.done() and starting is not asyncio.current_task():
            starting.cancel()
            self._chores.add(starting)
        self.updates.forget_process()
        self._agent.shut_down()
        if process:
            process.alive = False
            self._end_jobs(process)
            self._chores.start(process.end())
        if self._idle:
            self._idle.cancel()
        self.withdraw()

    def withdraw(self, session: str | None = None) -> None:
        """Cancel the approvals and questions of one session, or all."""
        self.approvals.cancel(session)
        self.questions.cancel(session)

    async def stop_job(self, job_id: str) -> None:
        background = self.updates.background
        process = self.process
        work = background.all.get(job_id)
        if not process or not work:
            return
        if work.session:
            process.notify("session/cancel", {"sessionId": work.session})
            self.withdraw(work.session)
        elif not await background.end(job_id, process):
            if self._conversation.running or len(background.all) > 1:
                raise UserError(
                    tr("Stopping this job also restarts the agent. Stop the turn and the other jobs first.")
                )
            self.shut_down()

    async def sign_in(self, method_id: str, key: str) -> bool:
        """Return whether that is done, rather than left to the user in a terminal."""
        method = self._sign_in_method(method_id)
        if any(way.in_terminal for way in sign_ins([method])):
            await sign_in_at_terminal(self._agent, method, self._workspace.folder)
            return False
        self.shut_down()
        self._authentication = self._agent.authentication(method_id, checked_key(key))
        await self.connect()
        return True

    async def sign_in_command(self, method_id: str) -> Invocation:
        return await sign_in_invocation(self._agent, self._sign_in_method(method_id))

    def _sign_in_method(self, method_id: str) -> Json:
        return next((method for method in self._sign_ins if method.get("id") == method_id), {})

    async def close(self) -> None:
        self.shut_down()
        await self._chores.wait()

    def touch(self) -> None:
        """Start the wait for idleness again."""
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(self._timeouts.idle, self._rest)

    async def request(self, method: str, params: Json) -> Json:
        """Return the running agent's answer, or raise `AgentRefusal` or `AgentUnavailable`."""
        process = self.process
        if process is None:
            raise AgentUnavailable(tr("{agent} is not running.", agent=self._agent.label))
        try:
            return await process.request(method, params)
        except AgentRefusal as refusal:
            if refusal.needs_sign_in:
                # It reads its credentials when it starts.
                self.shut_down()
                raise self._signed_out(f"{refusal}\n{process.last_words()}".strip()) from refusal
            raise
        except ConnectionError as error:
            raise self._exit_of(process) from error

    async def watch_for_silence(self, process: AgentProcess) -> None:
        """Report, without ending anything, an agent that says nothing while it has nothing to wait for."""
        limit = self._timeouts.silence
        since = time.monotonic()
        while True:
            await asyncio.sleep(limit / 6)
            if self.updates.working or self._conversation.is_waiting:
                since = time.monotonic()
            elif time.monotonic() - max(since, process.heard_at) > limit and not self._warned:
                text = tr("{agent} has stopped responding. You can wait, stop it, or retry.", agent=self._agent.label)
                self._warn(Problem(text, process.last_words(), can_retry=True))

    def on_update(self, params: Json) -> None:
        if self._warned:
            self._warn(Problem())
        self.updates.take(params)

    def on_extension(self, method: str, params: Json) -> None:
        for update in self._agent.notified(method, params):
            self.updates.take({"sessionId": params.get("sessionId"), "update": update})

    def on_pause(self) -> None:
        self.updates.flush()

    def on_noise(self, noisy: bool) -> None:
        if not noisy:
            self._warn(Problem())
        elif self._conversation.running or self.state is SessionState.STARTING:
            text = tr("{agent} wrote something that is not the Agent Client Protocol.", agent=self._agent.label)
            self._warn(Problem(text, self.process.last_words() if self.process else "", can_retry=True))

    @property
    def methods(self) -> Mapping[str, Method]:
        return {
            "session/request_permission": self.on_permission,
            "elicitation/create": self.on_question,
            "cursor/ask_question": lambda params: ask_question(params, self.updates.session_id, self.on_question),
            "cursor/create_plan": lambda params: create_plan(params, self.updates.session_id, self.on_permission),
        }

    async def on_permission(self, params: Json) -> Json:
        if self.updates.turn.is_stopping:
            return CANCELLED
        return await self._agent.questions_answered(params, self.questions.ask) or await self.approvals.ask(params)

    async def on_question(self, params: Json) -> Json:
        if self.updates.turn.is_stopping:
            return UNANSWERED
        return await self.questions.ask(params)

    def on_exit(self, process: AgentProcess) -> None:
        if process is self.process and self.state is SessionState.READY:
            self.shut_down()

    def _end_jobs(self, process: AgentProcess) -> None:
        ended = self.updates.background.forget()
        self.updates.abandon([work.call for work in ended if work.call], stopped=True)
        if ended:
            # An orphan is beyond the reach of what ends the agent's own tree.
            self._chores.start(end_processes(ended, process))
            titles = ", ".join(work.title for work in ended)
            self.updates.replies.cut()
            self._emit(Put(note(tr("Background work ended with the agent: {titles}", titles=titles))))

    def _warn(self, problem: Problem) -> None:
        if problem.text or self._warned:
            self._warned = bool(problem.text)
            self._report(problem)

    async def _start(self) -> AgentProcess:
        label = self._agent.label
        process = None
        try:
            # Two processes must not hold one session.
            await self._chores.wait()
            launch = await self._agent.launch()
            await self._trust.require()
            servers = await self._servers.settle()
            launch = await asyncio.to_thread(self._agent.with_servers, launch, servers)
            launch = await asyncio.to_thread(self._agent.asking_first, launch, self._workspace.folder)
            process = await AgentProcess.start(launch, self._workspace, self)
            self.process = process
            async with asyncio.timeout(self._timeouts.start):
                await self._greet()
            await self._authenticate()
            async with asyncio.timeout(self._timeouts.start):
                await self._open_session(process, servers, launch.env)
            self._agent.session_opened()
            return process
        except (UserError, AgentRefusal, TimeoutError) as error:
            self.shut_down()
            if isinstance(error, AgentUnavailable):
                raise
            text = str(error)
            if isinstance(error, TimeoutError):
                text = tr("{agent} did not answer when it was started. Does it speak ACP?", agent=label)
            elif isinstance(error, AgentRefusal):
                text = tr("{agent} could not start a session: {reason}", agent=label, reason=error)
            raise AgentUnavailable(text, process.last_words() if process else "") from error

    async def _greet(self) -> None:
        hello = await self.request("initialize", _HELLO)
        if hello.get("protocolVersion") != _HELLO["protocolVersion"]:
            raise UserError(tr("{agent} speaks another version of ACP than version 1.", agent=self._agent.label))
        self.capabilities = hello.get("agentCapabilities") or {}
        self._sign_ins = objects(hello, "authMethods")
        self.steers = self._agent.steers_by_prompt or bool(at(hello, "_meta", "steering", "supported"))

    async def _authenticate(self) -> None:
        params = self._authentication or self._agent.signed_in_with
        self._authentication = None
        if params:
            try:
                async with asyncio.timeout(self._timeouts.sign_in):
                    await self.request("authenticate", params)
            except (AgentRefusal, TimeoutError) as error:
                raise self._signed_out(without_keys(str(error))) from error

    async def _open_session(self, process: AgentProcess, servers: McpPlan, env: Mapping[str, str]) -> None:
        self.choices.note_shown()
        place = {"cwd": self._workspace.folder, "mcpServers": self._servers.accepted_with(self.capabilities)}
        place |= self._agent.session_fields(servers)
        await self._opener.open(process, self.capabilities, place)
        await self.choices.restore(env)

    @property
    def can_rest(self) -> bool:
        """Ending the agent's process now would lose neither work nor what it knows."""
        return not self._is_in_use() and (self.process is None or bool(resume_method(self.capabilities)))

    def _is_in_use(self) -> bool:
        return self._conversation.running or self._conversation.is_waiting or bool(self.updates.background.all)

    def _rest(self) -> None:
        heard = self.process and time.monotonic() - self.process.heard_at < self._timeouts.idle / 2
        if self._is_in_use() or heard:
            self.touch()
        elif resume_method(self.capabilities) or not self._conversation.info.session_id:
            self.shut_down()

    def _exit_of(self, process: AgentProcess) -> AgentUnavailable:
        label = self._agent.label
        code = process.exit_code
        if code is None:
            text = tr("{agent} closed its connection.", agent=label)
        elif code < 0:
            text = tr("{agent} was ended by signal {number}.", agent=label, number=-code)
        else:
            text = tr("{agent} exited with status {code}.", agent=label, code=code)
        return AgentUnavailable(text, process.last_words())

    def _signed_out(self, details: str) -> AgentUnavailable:
        text = tr("{agent} needs you to sign in.", agent=self._agent.label)
        return AgentUnavailable(text, details, sign_ins(self._sign_ins))
