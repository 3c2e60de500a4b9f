"""An agent's session, across the processes that serve it: started when needed, shut down when idle."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, NamedTuple

from loop_desktop import __version__
from loop_desktop.backends.acp.agents.agent import Agent, McpPlan
from loop_desktop.backends.acp.approvals import CANCELLED, Approvals
from loop_desktop.backends.acp.background import end_processes
from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.backends.acp.link import AgentProcess, AgentRefusal
from loop_desktop.backends.acp.mcp import ChatServers
from loop_desktop.backends.acp.options import request_for, with_choice
from loop_desktop.backends.acp.origin import Inheritance
from loop_desktop.backends.acp.questions import UNANSWERED, OpenQuestions
from loop_desktop.backends.acp.replies import note
from loop_desktop.backends.acp.sign_in import sign_in_at_terminal, sign_ins
from loop_desktop.backends.acp.starting_mode import named_mode, usual_mode
from loop_desktop.backends.acp.trust_gate import TrustGate
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Problem, SignIn
from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import checked_key, without_keys
from loop_desktop.host.language import tr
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


class Patience(NamedTuple):
    """How many seconds to wait for each thing."""

    start: float = 60
    silence: float = 90
    stop: float = 5
    idle: float = 300
    sign_in: float = 900
    quiet: float = 2
    """This much silence ends a turn that an agent began by itself, unless the agent says when it ends."""


class Trouble(UserError):
    """The agent cannot be worked with until something is put right."""

    def __init__(self, text: str, details: str = "", ways: tuple[SignIn, ...] = ()) -> None:
        super().__init__(text)
        self.problem = Problem(text, details, can_retry=True, sign_ins=ways)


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
        self.approvals = Approvals(agent, workspace, self.updates, emit)
        self.questions = OpenQuestions(self.updates, emit)
        self.inheritance = Inheritance(conversation, emit)
        self.preferred: dict[str, str] = {}
        """Choices to make, by option, when the session is first opened."""
        self.named_mode = ""
        """The mode that the command line named, until it has been set."""
        self.steers = agent.steers_by_prompt
        self.process: AgentProcess | None = None
        self.capabilities: Json | None = None
        self.stopping = False
        self._workspace = workspace
        self._agent = agent
        self._conversation = conversation
        self._emit = emit
        self._report = report
        self._waits = waits
        self._trust = TrustGate(agent, workspace.folder, self.approvals.ask_own)
        self._servers = ChatServers(agent, workspace, self._trust, self.updates.notice)
        self._starting: asyncio.Task[AgentProcess] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._chores: set[asyncio.Task[object]] = set()
        self._sign_ins: list[Json] = []
        self._authentication: Json | None = None
        self._unrestored: dict[str, str] | None = None
        """The choices to make again. A start that fails halfway leaves the agent's own defaults in the pickers."""
        self._resume_failed = False
        self._warned = False

    async def connect(self) -> AgentProcess:
        """Return the running agent, started if need be, or raise `Trouble`."""
        self._starting = self._starting or asyncio.create_task(self._start())
        self.touch()
        return await asyncio.shield(self._starting)

    async def connect_for_prompt(self) -> AgentProcess:
        """Do as `connect`, but first look at the folder again: a running agent takes up changed hooks by itself."""
        if self.process:
            try:
                await self._trust.require()
            except UserError as error:
                self.shut_down()
                raise Trouble(str(error)) from error
        process = await self.connect()
        await self._set_named_mode()
        return process

    def shut_down(self) -> None:
        starting = self._starting
        self._starting = None
        process = self.process
        self.process = None
        self._warned = False
        if starting and not starting.done() and starting is not asyncio.current_task():
            starting.cancel()
            self._chore(_ended(starting))
        self.updates.busy = None
        self._agent.shut_down()
        if process:
            process.alive = False
            self._end_jobs(process)
            self._chore(process.end())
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
                raise UserError(tr("This job ends only with its agent. Stop the turn and the other jobs first."))
            self.shut_down()

    async def sign_in(self, method_id: str, key: str) -> bool:
        """Return whether that is done, rather than left to the user in a terminal."""
        method = next((method for method in self._sign_ins if method.get("id") == method_id), {})
        if any(way.in_terminal for way in sign_ins([method])):
            await sign_in_at_terminal(self._agent, method, self._workspace.folder)
            return False
        self.shut_down()
        self._authentication = self._agent.authentication(method_id, checked_key(key))
        await self.connect()
        return True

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
                raise self._signed_out(f"{refusal}\n{process.last_words()}".strip()) from refusal
            raise
        except ConnectionError as error:
            raise self._exit_of(process) from error

    async def choose(self, option_id: str, choice_id: str) -> None:
        method, params = request_for(option_id, choice_id)
        async with asyncio.timeout(self._waits.start):
            answer = await self.request(method, {"sessionId": self.updates.session_id, **params})
        mode = self._conversation.options.mode
        if mode and mode.id == option_id:
            self.updates.true_mode = ""
        self._emit(with_choice(self._conversation.options, option_id, choice_id))
        self.updates.take_options(answer)

    async def watch_for_silence(self, process: AgentProcess) -> None:
        """Report, without ending anything, an agent that says nothing while it has nothing to wait for."""
        limit = self._waits.silence
        since = time.monotonic()
        while True:
            await asyncio.sleep(limit / 6)
            if self.updates.working or self._is_asking():
                since = time.monotonic()
            elif time.monotonic() - max(since, process.heard_at) > limit and not self._warned:
                text = tr("{agent} has gone silent. You can wait, stop it, or retry.", agent=self._agent.label)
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
        elif self._conversation.running or (self._starting and not self._starting.done()):
            text = tr("{agent} wrote something that is not the Agent Client Protocol.", agent=self._agent.label)
            self._warn(Problem(text, self.process.last_words() if self.process else "", can_retry=True))

    async def on_permission(self, params: Json) -> Json:
        if self.stopping:
            return CANCELLED
        return await self._agent.questions_answered(params, self.questions.ask) or await self.approvals.ask(params)

    async def on_question(self, params: Json) -> Json:
        return UNANSWERED if self.stopping else await self.questions.ask(params)

    def on_exit(self, process: AgentProcess) -> None:
        if process is self.process and self._starting and self._starting.done():
            self.shut_down()

    def _is_asking(self) -> bool:
        return bool(self._conversation.approvals or self._conversation.questions)

    def _end_jobs(self, process: AgentProcess) -> None:
        ended = self.updates.background.forget()
        self.updates.abandon([work.call for work in ended if work.call], stopped=True)
        if ended:
            # An orphan is beyond the reach of what ends the agent's own tree.
            self._chore(end_processes(ended, process))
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
            await asyncio.gather(*map(asyncio.shield, self._chores), return_exceptions=True)
            launch = await self._agent.launch()
            await self._trust.require()
            servers = await self._servers.settle()
            launch = await asyncio.to_thread(self._agent.with_servers, launch, servers)
            launch = await asyncio.to_thread(self._agent.asking_first, launch, self._workspace.folder)
            process = await AgentProcess.start(launch, self._workspace, self)
            self.process = process
            async with asyncio.timeout(self._waits.start):
                await self._greet()
            await self._authenticate()
            async with asyncio.timeout(self._waits.start):
                await self._open_session(servers, launch.env)
            self._agent.session_opened()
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
                async with asyncio.timeout(self._waits.sign_in):
                    await self.request("authenticate", params)
            except (AgentRefusal, TimeoutError) as error:
                raise self._signed_out(without_keys(str(error))) from error

    async def _open_session(self, servers: McpPlan, env: Mapping[str, str]) -> None:
        updates = self.updates
        info = self._conversation.info
        if self._unrestored is None:
            self._unrestored = {option.id: option.current for option in self._conversation.options.options}
        place = {"cwd": self._workspace.folder, "mcpServers": self._servers.accepted_with(self.capabilities)}
        place |= self._agent.session_fields(servers)
        answer = await self._resume(info.session_id, place) if info.session_id else await self._fork(place)
        if answer is None:
            updates.session_id = ""
            updates.replaying = False
            answer = await self.request("session/new", place)
            updates.session_id = string(answer, "sessionId")
            if info.session_id:
                updates.notice(tr("The agent could not reopen its session, so it does not remember earlier turns."))
        updates.true_mode = ""
        updates.take_options(answer)
        await self._restore(self._unrestored or self.preferred, env)
        self._unrestored = None

    async def _fork(self, place: Json) -> Json | None:
        """Return None unless this is a branch that waits for the agent's own fork, and that succeeds."""
        origin = self._conversation.info.origin
        if origin is None or origin.fork is None:
            return None
        self.updates.session_id = ""
        self.updates.replaying = True
        try:
            answer = await self._agent.fork(origin.fork, place, self.request)
            if not string(answer, "sessionId"):
                raise UserError(tr("The agent gave no reason."))
        except Trouble:
            raise
        except (AgentRefusal, UserError) as refusal:
            await self.inheritance.fall_back(origin, str(refusal))
            return None
        self.updates.session_id = answer["sessionId"]
        self.inheritance.forked(origin, answer["sessionId"])
        return answer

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

    async def _restore(self, wanted: dict[str, str], env: Mapping[str, str]) -> None:
        """A new process starts with its defaults, but the user expects what the pickers showed."""
        models = [option.id for option in self._conversation.options.options if option.category == "model"]
        for option_id, choice_id in sorted(wanted.items(), key=lambda pair: pair[0] not in models):
            for option in self._conversation.options.options:
                offered = any(choice.id == choice_id for choice in option.choices)
                if option.id == option_id and option.current != choice_id and offered and option.category != "mode":
                    with contextlib.suppress(AgentRefusal):
                        await self.choose(option_id, choice_id)
        mode = self._conversation.options.mode
        if self.named_mode:
            await self._set_named_mode()
        elif mode and any(choice.id == wanted.get(mode.id) for choice in mode.choices):
            await self._set_mode(wanted[mode.id])
        elif mode:
            await self._set_mode(await asyncio.to_thread(usual_mode, self._agent, mode, env))

    async def _set_named_mode(self) -> None:
        """A name that the agent does not know is refused once. Retry goes on in the usual mode."""
        name = self.named_mode
        self.named_mode = ""
        if name:
            await self._set_mode(named_mode(self._agent, self._conversation.options.mode, name))

    async def _set_mode(self, mode_id: str) -> None:
        """A refusal is passed on: the agent must not work in a mode that may be looser than the one meant."""
        mode = self._conversation.options.mode
        if mode and mode.current != mode_id:
            await self.choose(mode.id, mode_id)

    @property
    def can_rest(self) -> bool:
        """Ending the agent's process now would lose neither work nor what it knows."""
        if self._conversation.running or self._is_asking() or self.updates.background.all:
            return False
        return self.process is None or bool(self._resume_method())

    def _rest(self) -> None:
        heard = self.process and time.monotonic() - self.process.heard_at < self._waits.idle / 2
        if self._conversation.running or self._is_asking() or self.updates.background.all or heard:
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

    def _signed_out(self, details: str) -> Trouble:
        text = tr("{agent} needs you to sign in.", agent=self._agent.label)
        return Trouble(text, details, sign_ins(self._sign_ins))

    def _chore(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)


async def _ended(task: asyncio.Task[AgentProcess]) -> None:
    await asyncio.wait([task])
