"""An agent's runs, from a prompt, a compaction or its own accord, until they end or are stopped."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.acp.agents.agent import Agent, Turn
from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.backends.acp.link import AgentProcess, AgentRefusal
from loop_desktop.backends.acp.prompts import CUT_SHORT, content_blocks, readable
from loop_desktop.backends.acp.recorder import Recorder
from loop_desktop.backends.acp.replies import new_key, note, now
from loop_desktop.backends.acp.session import AgentSession, Patience, Trouble
from loop_desktop.backends.acp.spending import with_spending
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Ending, Message, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Activity, Problem, Prompt, Run, Timing, prompt_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace

CLEAR = "/clear"
_ONLY_IN_A_TURN = {"steering": {"idleBehavior": "promptRequired"}}


class Runs:
    def __init__(
        self,
        agent: Agent,
        workspace: Workspace,
        conversation: Conversation,
        emit: Emit,
        recorder: Recorder,
        troubled: Callable[[], None],
        patience: Patience,
    ) -> None:
        self.session = AgentSession(agent, workspace, conversation, emit, self.report, patience)
        self.trouble = Problem()
        """`troubled` is called when this changes."""
        self.unanswered: Prompt | None = None
        self._agent = agent
        self._project = workspace.folder
        self._conversation = conversation
        self._emit = emit
        self._recorder = recorder
        self._troubled = troubled
        self._patience = patience
        self._running: asyncio.Task[Any] | None = None
        self._timing = Timing("", 0)
        self._joined: list[asyncio.Task[Json]] | None = None
        """While a prompt is open, the further ones that have joined its turn."""
        self._steered: list[str] = []
        self._told: tuple[str, ...] = ()
        """The keys of the prompts that began this turn."""
        self._stopped_its_model = False
        self._sent = False
        self._giving_way = False
        self._rested_at: float | None = None
        """When the latest turn ended, unless it was stopped."""
        self.session.updates.unprompted.connect(self._wake)

    def report(self, problem: Problem) -> None:
        self.trouble = problem
        self._troubled()

    def start(self, prompt: Prompt) -> None:
        self._show(prompt)
        self.attempt(prompt)

    def attempt(self, prompt: Prompt) -> None:
        self.unanswered = prompt
        self._start_clock()
        self._begin(Run(Activity.PROMPT), self._answer(prompt))

    async def compact(self) -> str:
        """Return why it failed, if it did."""
        return await asyncio.shield(self._begin(Run(Activity.COMPACT, now()), self._compact()))

    async def steer(self, prompt: Prompt) -> bool:
        session = self.session
        is_turn = self._conversation.run.activity is Activity.PROMPT
        if self._joined is None or session.stopping or not is_turn or prompt.text.strip() == CLEAR:
            return False
        params: Json = {"sessionId": session.updates.session_id, "prompt": self._blocks(prompt)}
        params |= self._agent.prompt_fields(prompt)
        if self._agent.steers_by_prompt:
            self._joined.append(asyncio.create_task(session.request("session/prompt", params)))
        else:
            params["_meta"] = params.get("_meta", {}) | _ONLY_IN_A_TURN
            try:
                answer = await session.request("_session/steering", params)
            except AgentRefusal:
                return False
            if answer.get("outcome") not in ("injected", "startedNewTurn"):
                return False
        running = self._timing.finished is None
        if running:
            self._stop_clock(stopped=False)
        self._show(prompt)
        if running and not self._agent.steers_by_prompt:
            receipt = session.updates.steering
            self._steered = [*(self._steered if receipt.pending else ()), self._conversation.messages[-1].key]
            receipt.expect()
        if running:
            self._start_clock()
        self._recorder.flush()
        return True

    async def give_way(self) -> None:
        """End the turn as a rejection does in the agent's own terminal, which is no Stop."""
        self._giving_way = True
        await self.stop(self._patience.stop)

    def _show(self, prompt: Prompt) -> None:
        parts = (*([Text(prompt.text)] if prompt.text else []), *prompt.attachments)
        self.session.updates.flush()
        self.session.updates.replies.cut()
        self.session.updates.replies.latest_text = ""
        self._emit(Put(Message(new_key(), Role.USER, parts, now(), skills=prompt.skills)))

    def _start_clock(self) -> None:
        self._timing = Timing(self._conversation.messages[-1].key, now())
        self._emit(self._timing)

    def _stop_clock(self, *, stopped: bool, fork: ForkPoint | None = None) -> None:
        self._timing = replace(self._timing, finished=now(), stopped=stopped, fork=fork)
        self._emit(self._timing)

    def _fork_point(self) -> ForkPoint | None:
        replies = self.session.updates.replies
        point = ForkPoint(self._agent.id, self._conversation.info.session_id, replies.latest_text)
        keeps_all = replies.ends_in_text or self._agent.forks_whole_turns
        return point if point.message and keeps_all and self._agent.can_fork(point, moves=False) else None

    def _blocks(self, prompt: Prompt) -> list[Json]:
        return content_blocks(prompt, self.session.capabilities, self._agent.label, self._project)

    def _take_unheard(self) -> list[Json]:
        info = self._conversation.info
        messages = filter(None, map(self._conversation.message, info.unheard))
        prompts = [message for message in messages if message.role is Role.USER]
        blocks = [block for message in prompts for block in self._blocks(prompt_of(message))]
        self._told = *info.unheard, self._timing.after
        self._emit(replace(info, unheard=()))
        return blocks

    def _wake(self) -> None:
        """What trails a turn, above all a stopped one, is no new turn."""
        updates = self.session.updates
        process = self.session.process
        rested = self._rested_at is not None and time.monotonic() - self._rested_at > self._patience.quiet / 2
        if process and self._sent and (rested if updates.busy is None else updates.busy and self._may_wake()):
            updates.replies.cut()
            self._emit(Put(note(tr("The agent went on by itself"))))
            self._start_clock()
            self._begin(Run(Activity.PROMPT), self._follow(process))
            self._sent = True

    def _may_wake(self) -> bool:
        return not self._timing.stopped or now() - (self._timing.finished or 0) > 1000 * self._patience.quiet

    async def _follow(self, process: AgentProcess) -> str:
        try:
            while process.alive and self._is_at_work(process):
                await asyncio.sleep(0.05)
        except asyncio.CancelledError:
            pass
        if self.session.stopping:
            return await self._conclude(Ending.ABORTED, "")
        error = self.session.updates.error if process.alive else tr("The run broke off.")
        return await self._conclude(Ending.FAILED if error else Ending.DONE, error)

    def _is_at_work(self, process: AgentProcess) -> bool:
        updates = self.session.updates
        if updates.busy is not None:
            return updates.busy
        waiting = updates.working and not self.session.stopping
        return waiting or time.monotonic() - process.heard_at < self._patience.quiet

    def _begin(self, run: Run, work: Coroutine[Any, Any, str]) -> asyncio.Task[str]:
        self._sent = False
        self._giving_way = False
        self._stopped_its_model = False
        self._told = self._conversation.info.unheard
        self.session.stopping = False
        self.session.approvals.rejected = False
        self.session.updates.begin()
        self.report(Problem())
        task = asyncio.create_task(work)
        self._running = task
        self._emit(run)
        self._recorder.begin()
        return task

    async def _answer(self, prompt: Prompt) -> str:
        updates = self.session.updates
        ending, error = await self._exchange(prompt)
        if ending is Ending.DONE and not updates.replies.has_content and not prompt.text.startswith("/"):
            ending = Ending.FAILED
            error = tr("The agent ended its turn without a reply. Its model may have failed.")
        is_forgotten = ending is Ending.ABORTED and self._agent.forgets_stopped_turns
        was_heard = updates.replies.has_content and ending is not Ending.FAILED and not is_forgotten
        if was_heard and not prompt.text.startswith("/"):
            self.session.inheritance.delivered()
        return await self._conclude(ending, error)

    async def _conclude(self, ending: Ending, error: str) -> str:
        session = self.session
        if session.updates.steering.pending and ending is not Ending.DONE:
            self._emit(replace(self._conversation.info, unheard=tuple(self._steered)))
        if self._agent.forgets_stopped_turns and ending is Ending.ABORTED and self._stopped_its_model:
            self._emit(replace(self._conversation.info, unheard=self._told))
        session.updates.steering.pending = False
        declined = self._giving_way or (session.approvals.rejected and not session.stopping)
        if ending is Ending.ABORTED and declined:
            ending = Ending.DONE
        commands = session.updates.commands
        if commands and session.process and not self._must_end_agent(ending):
            with contextlib.suppress(asyncio.CancelledError):
                await session.updates.background.look_for(commands, session.process)
        self._end(ending, error)
        self._stop_clock(stopped=ending is Ending.ABORTED, fork=self._fork_point())
        self._rested_at = time.monotonic() if ending is Ending.DONE else None
        if not self.trouble.text:
            self.unanswered = None
        self._recorder.flush()
        self._emit(Run())
        await self._recorder.sync()
        return error

    async def _compact(self) -> str:
        updates = self.session.updates
        self.unanswered = None
        ending, error = await self._exchange(Prompt(self._agent.compact_command))
        error = error or self._agent.compaction_error(updates.summary)
        self._end(Ending.DONE, "")
        failure = ""
        if ending is Ending.ABORTED:
            failure = tr("Compaction was stopped.")
        elif error:
            failure = tr("Compaction failed: {reason}", reason=self.trouble.text or error)
        else:
            updates.mark_compaction()
        self._recorder.flush()
        self._emit(Run())
        return failure

    def _end(self, ending: Ending, error: str) -> None:
        session = self.session
        # A sub-agent may outlive its parent's turn.
        session.withdraw(session.updates.session_id if ending is Ending.DONE else None)
        if self._must_end_agent(ending):
            session.shut_down()
        session.updates.finish(ending, error)
        session.stopping = False
        session.touch()

    def _must_end_agent(self, ending: Ending) -> bool:
        """With background work at stake, a command that outlives Stop is listed with it instead."""
        updates = self.session.updates
        survives = self._agent.commands_survive_cancel and updates.command_open
        return ending is Ending.ABORTED and survives and not updates.background.all

    async def _exchange(self, prompt: Prompt) -> tuple[Ending, str]:
        """Send a prompt and return how its turn ended."""
        session = self.session
        try:
            if session.stopping:
                return Ending.ABORTED, ""
            reason, error = await self._send(prompt)
        except asyncio.CancelledError:
            return Ending.ABORTED, ""
        except Trouble as trouble:
            if session.stopping:
                return Ending.ABORTED, ""
            self.report(trouble.problem)
            return Ending.FAILED, tr("The run broke off.") if self._sent else tr("This prompt was not delivered.")
        except (AgentRefusal, UserError) as refusal:
            reason = ""
            error = str(refusal) or tr("The agent gave no reason.")
        except Exception as fault:
            # A fault of ours must still end the run, or not even Stop could.
            asyncio.get_running_loop().call_exception_handler({"message": "A run failed", "exception": fault})
            self.report(Problem(tr("Unexpected failure: {error}", error=type(fault).__name__), can_retry=True))
            return Ending.FAILED, tr("The run broke off.")
        self.report(Problem())
        if reason == "cancelled" or (
            session.stopping and (error or reason != "end_turn" or not self._finished_anyway())
        ):
            return Ending.ABORTED, ""
        if reason in CUT_SHORT:
            error = error or tr(CUT_SHORT[reason])
        return (Ending.FAILED, readable(error)) if error else (Ending.DONE, "")

    def _finished_anyway(self) -> bool:
        """A compaction that completed before Stop reached it has happened, and needs its marker."""
        return self._conversation.run.activity is Activity.COMPACT and bool(self.session.updates.summary)

    async def _send(self, prompt: Prompt) -> tuple[str, str]:
        session = self.session
        updates = self.session.updates
        if prompt.text.strip() == CLEAR:
            return "end_turn", self._clear()
        process = await session.connect_for_prompt()
        notes = filter(None, (await session.inheritance.note(), prompt.note))
        blocks = self._blocks(replace(prompt, note="\n\n".join(notes)))
        # An agent knows a slash command only at the very start.
        if not prompt.text.startswith("/"):
            blocks[:0] = self._take_unheard()
        turn = Turn(updates.session_id, self._project, now(), session.on_permission, session.on_question)
        # After a clear, the connection keeps the id of a session that is no longer the one to resume.
        if turn.session_id not in self._conversation.info.earlier_sessions:
            self._emit(replace(self._conversation.info, session_id=turn.session_id))
        self._recorder.flush()
        beside = [
            asyncio.create_task(self._agent.attend(turn)),
            asyncio.create_task(session.watch_for_silence(process)),
        ]
        self._sent = True
        updates.replaying = False
        self._agent.begin_turn()
        cost_before = self._conversation.usage.cost
        joined: list[asyncio.Task[Json]] = []
        self._joined = joined
        try:
            params = {"sessionId": turn.session_id, "prompt": blocks, **self._agent.prompt_fields(prompt)}
            answer = await session.request("session/prompt", params)
            # One that came too late to join has begun a turn of its own.
            for task in joined:
                answer = await task
        finally:
            self._joined = None
            for unfinished in (*beside, *joined):
                unfinished.cancel()
        answer = answer | {"usage": self._agent.turn_usage(answer)}
        updates.count_tokens(answer)
        updates.flush()
        if reply := with_spending(self._conversation, answer, cost_before, self._agent.model_of):
            self._emit(Put(reply))
        return string(answer, "stopReason"), updates.error or await self._agent.hidden_error(turn)

    def _clear(self) -> str:
        if self.session.updates.background.all:
            return tr("Clearing restarts this agent. Stop its background jobs first.")
        self.session.shut_down()
        self.session.updates.mark_clear("")
        return ""

    async def stop(self, patience: float) -> None:
        session = self.session
        task = self._running
        if task is None or not self._conversation.running:
            return
        if not session.stopping:
            self._stopped_its_model = self._sent and not self._giving_way and not session.updates.working
        session.stopping = True
        session.updates.cancel()
        if self._sent and session.process:
            session.process.notify("session/cancel", {"sessionId": session.updates.session_id})
            session.withdraw()
            await asyncio.wait([task], timeout=patience)
        else:
            # A task that is cancelled before its first step never runs the code that ends the turn.
            await asyncio.sleep(0)
        if task is self._running and self._conversation.running:
            if self._sent:
                session.shut_down()
            self.report(Problem())
            task.cancel()
            await asyncio.wait([task])
