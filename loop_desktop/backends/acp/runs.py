"""An agent's runs, from a prompt, a compaction or its own accord, until they end or are stopped."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.acp.agents.agent import Agent, OpenPrompt
from loop_desktop.backends.acp.failures import AgentUnavailable, Timeouts
from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.backends.acp.link import AgentProcess, AgentRefusal
from loop_desktop.backends.acp.prompts import CUT_SHORT, content_blocks, readable
from loop_desktop.backends.acp.recorder import Recorder
from loop_desktop.backends.acp.replies import new_key, note
from loop_desktop.backends.acp.session import AgentSession
from loop_desktop.backends.acp.spending import with_spending
from loop_desktop.backends.acp.turn import Interruption, Turn
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.branches import ForkPoint
from loop_desktop.conversation.events import Event, Put
from loop_desktop.conversation.messages import Ending, Message, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Activity, Problem, Prompt, Run, Timing, prompt_of
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace

CLEAR = "/clear"
_ONLY_IN_A_TURN = {"steering": {"idleBehavior": "promptRequired"}}


class Runs:
    """Starts each `Turn`, carries it to the agent, and ends it."""

    def __init__(
        self,
        agent: Agent,
        workspace: Workspace,
        conversation: Conversation,
        emit: Emit,
        recorder: Recorder,
        problem_changed: Callable[[], None],
        timeouts: Timeouts,
    ) -> None:
        self.session = AgentSession(agent, workspace, conversation, emit, self.report, timeouts)
        self.problem = Problem()
        self.unanswered: Prompt | None = None
        """The prompt that Retry would send again."""
        self._updates = self.session.updates
        self._agent = agent
        self._project = workspace.folder
        self._conversation = conversation
        self._emit = emit
        self._recorder = recorder
        self._problem_changed = problem_changed
        self._timeouts = timeouts
        self._task: asyncio.Task[str] | None = None
        self._timing = Timing("", 0)
        self._updates.unprompted.connect(self._wake)

    def report(self, problem: Problem) -> None:
        self.problem = problem
        self._problem_changed()

    def report_cut_off(self, repairs: Sequence[Event]) -> None:
        """Offer Retry if it was the latest prompt's run that the journal's `repairs` had to end."""
        conversation = self._conversation
        prompts = (message for message in reversed(conversation.messages) if message.role is Role.USER)
        latest = next(prompts, None)
        if latest is None:
            return
        start = conversation.index_of(latest.key) or 0
        cut = (conversation.index_of(event.after) or 0 for event in repairs if isinstance(event, Timing))
        if max(cut, default=-1) >= start:
            self.unanswered = prompt_of(latest)
            self.report(Problem(tr("Loop Desktop was closed in the middle of this turn."), can_retry=True))

    def start(self, prompt: Prompt) -> None:
        self._show(prompt)
        self.attempt(prompt)

    def attempt(self, prompt: Prompt) -> None:
        self.unanswered = prompt
        self._start_clock()
        self._begin(Run(Activity.PROMPT), lambda turn: self._answer(turn, prompt))

    async def compact(self) -> str:
        """Compact the context, and return why that failed, if it did."""
        return await asyncio.shield(self._begin(Run(Activity.COMPACT, now_ms()), self._compact))

    async def steer(self, prompt: Prompt) -> bool:
        """Put a prompt into the running turn, and return whether the agent took it."""
        turn = self._updates.turn
        if turn.joined is None or not turn.takes_steering or prompt.text.strip() == CLEAR:
            return False
        params: Json = {"sessionId": self._updates.session_id, "prompt": self._blocks(prompt)}
        params |= self._agent.prompt_fields(prompt)
        if self._agent.steers_by_prompt:
            turn.joined.append(asyncio.create_task(self.session.request("session/prompt", params)))
        elif not await self._inject(params):
            return False
        if self._timing.finished is None:
            self._stop_clock(stopped=False)
            self._show(prompt)
            if not self._agent.steers_by_prompt:
                self._updates.turn.steering.expect(self._conversation.messages[-1].key)
            self._start_clock()
        else:
            self._show(prompt)
        self._recorder.flush()
        return True

    async def stop(self, seconds: float, cause: Interruption = Interruption.STOP) -> None:
        """End the run. An agent that has not done so after `seconds` is ended itself."""
        session = self.session
        task = self._task
        turn = self._updates.turn
        if task is None or turn.ending:
            return
        turn.interrupt(cause, is_model_answering=not self._updates.working)
        if turn.is_sent and session.process:
            session.process.notify("session/cancel", {"sessionId": self._updates.session_id})
            session.withdraw()
            await asyncio.wait([task], timeout=seconds)
        else:
            # A task that is cancelled before its first step never runs the code that ends the turn.
            await asyncio.sleep(0)
        if not turn.ending:
            if turn.is_sent:
                session.shut_down()
            self.report(Problem())
            task.cancel()
            await asyncio.wait([task])

    async def restart(self) -> bool:
        """End the run and the agent for a retry. Return False if another run has begun meanwhile."""
        prompt = self.unanswered
        await self.stop(0)
        self.session.shut_down()
        self.report(Problem())
        if self._conversation.running:
            return False
        self.unanswered = prompt
        return True

    async def _inject(self, params: Json) -> bool:
        params["_meta"] = params.get("_meta", {}) | _ONLY_IN_A_TURN
        try:
            answer = await self.session.request("_session/steering", params)
        except AgentRefusal:
            return False
        return answer.get("outcome") in ("injected", "startedNewTurn")

    def _show(self, prompt: Prompt) -> None:
        parts = (*([Text(prompt.text)] if prompt.text else []), *prompt.attachments)
        self._updates.flush()
        self._updates.replies.begin_prompt()
        self._emit(Put(Message(new_key(), Role.USER, parts, now_ms(), skills=prompt.skills)))

    def _start_clock(self) -> None:
        self._timing = Timing(self._conversation.messages[-1].key, now_ms())
        self._emit(self._timing)

    def _stop_clock(self, *, stopped: bool, fork: ForkPoint | None = None) -> None:
        self._timing = replace(self._timing, finished=now_ms(), stopped=stopped, fork=fork)
        self._emit(self._timing)

    def _fork_point(self) -> ForkPoint | None:
        replies = self._updates.replies
        point = ForkPoint(self._agent.id, self._conversation.info.session_id, replies.latest_text)
        keeps_all = replies.ends_in_text or self._agent.forks_whole_turns
        if point.message and keeps_all and self._agent.can_fork(point, moves=False):
            return point
        return None

    def _blocks(self, prompt: Prompt) -> list[Json]:
        return content_blocks(prompt, self.session.capabilities, self._agent.label, self._project)

    def _take_unheard(self) -> list[Json]:
        """Return the earlier prompts that Stop kept the model from reading."""
        info = self._conversation.info
        messages = filter(None, map(self._conversation.message, info.unheard))
        prompts = [message for message in messages if message.role is Role.USER]
        blocks = [block for message in prompts for block in self._blocks(prompt_of(message))]
        self._emit(replace(info, unheard=()))
        return blocks

    def _wake(self) -> None:
        """Begin a turn for what the agent says or does unasked."""
        process = self.session.process
        if process and self._updates.turn.may_be_followed_unasked(self._updates.busy, self._timeouts.quiet):
            self._updates.replies.cut()
            self._emit(Put(note(tr("The agent continued automatically"))))
            self._start_clock()
            self._begin(Run(Activity.PROMPT), lambda turn: self._follow(turn, process))
            self._updates.turn.send(self._conversation.info.unheard)

    async def _follow(self, turn: Turn, process: AgentProcess) -> str:
        with contextlib.suppress(asyncio.CancelledError):
            while process.alive and self._is_at_work(turn, process):
                await asyncio.sleep(0.05)
        if turn.is_stopping:
            return await self._conclude(turn, Ending.ABORTED, "")
        if not process.alive:
            return await self._conclude(turn, Ending.FAILED, tr("The turn was interrupted."))
        if turn.error:
            return await self._conclude(turn, Ending.FAILED, turn.error)
        return await self._conclude(turn, Ending.DONE, "")

    def _is_at_work(self, turn: Turn, process: AgentProcess) -> bool:
        if self._updates.busy is not None:
            return self._updates.busy
        is_in_a_tool = self._updates.working and not turn.is_stopping
        return is_in_a_tool or time.monotonic() - process.heard_at < self._timeouts.quiet

    def _begin(self, run: Run, work: Callable[[Turn], Coroutine[Any, Any, str]]) -> asyncio.Task[str]:
        turn = self._updates.begin(run.activity)
        self.report(Problem())
        task = asyncio.create_task(work(turn))
        self._task = task
        self._emit(run)
        self._recorder.begin()
        return task

    async def _answer(self, turn: Turn, prompt: Prompt) -> str:
        ending, error = await self._exchange(turn, prompt)
        has_reply = self._updates.replies.has_content
        is_command = prompt.text.startswith("/")
        if ending is Ending.DONE and not has_reply and not is_command:
            ending = Ending.FAILED
            error = tr("The agent ended its turn without a reply. Its model may have failed.")
        is_forgotten = ending is Ending.ABORTED and self._agent.forgets_stopped_turns
        if has_reply and ending is not Ending.FAILED and not is_forgotten and not is_command:
            self.session.inheritance.delivered()
        return await self._conclude(turn, ending, error)

    async def _conclude(self, turn: Turn, ending: Ending, error: str) -> str:
        if turn.steering.unread and ending is not Ending.DONE:
            self._emit(replace(self._conversation.info, unheard=turn.steering.unread))
        if self._agent.forgets_stopped_turns and ending is Ending.ABORTED and turn.was_model_interrupted:
            self._emit(replace(self._conversation.info, unheard=turn.prompt_keys))
        if ending is Ending.ABORTED and turn.is_declined:
            ending = Ending.DONE
        process = self.session.process
        if turn.commands and process and not self._must_end_agent(turn, ending):
            with contextlib.suppress(asyncio.CancelledError):
                await self._updates.background.look_for(turn.commands, process)
        self._end(turn, ending, error)
        self._stop_clock(stopped=ending is Ending.ABORTED, fork=self._fork_point())
        if not self.problem.text:
            self.unanswered = None
        self._recorder.flush()
        self._emit(Run())
        await self._recorder.sync()
        return error

    async def _compact(self, turn: Turn) -> str:
        self.unanswered = None
        ending, error = await self._exchange(turn, Prompt(self._agent.compact_command))
        error = error or self._agent.compaction_error(self._updates.compaction.summary)
        self._end(turn, Ending.DONE, "")
        failure = ""
        if ending is Ending.ABORTED:
            failure = tr("Compaction was stopped.")
        elif error:
            failure = tr("Compaction failed: {reason}", reason=self.problem.text or error)
        else:
            self._updates.compaction.mark()
        self._recorder.flush()
        self._emit(Run())
        return failure

    def _end(self, turn: Turn, ending: Ending, error: str) -> None:
        session = self.session
        if ending is Ending.DONE:
            # A sub-agent may outlive its parent's turn.
            session.withdraw(self._updates.session_id)
        else:
            session.withdraw()
        if self._must_end_agent(turn, ending):
            session.shut_down()
        self._updates.finish(ending, error)
        turn.end(ending)
        session.touch()

    def _must_end_agent(self, turn: Turn, ending: Ending) -> bool:
        """Tell whether only that stops its command. With background work at stake, the command is listed with it."""
        survives = self._agent.commands_survive_cancel and any(call.unfinished for call in turn.commands)
        return ending is Ending.ABORTED and survives and not self._updates.background.all

    async def _exchange(self, turn: Turn, prompt: Prompt) -> tuple[Ending, str]:
        """Send a prompt and return how its turn ended."""
        try:
            if turn.is_stopping:
                return Ending.ABORTED, ""
            reason, error = await self._send(turn, prompt)
        except asyncio.CancelledError:
            return Ending.ABORTED, ""
        except AgentUnavailable as failure:
            if turn.is_stopping:
                return Ending.ABORTED, ""
            self.report(failure.problem)
            if turn.is_sent:
                return Ending.FAILED, tr("The turn was interrupted.")
            return Ending.FAILED, tr("This prompt was not delivered.")
        except (AgentRefusal, UserError) as refusal:
            reason = ""
            error = str(refusal) or tr("The agent gave no reason.")
        except Exception as fault:
            # A fault of ours must still end the run, or not even Stop could.
            asyncio.get_running_loop().call_exception_handler({"message": "A run failed", "exception": fault})
            self.report(Problem(tr("Unexpected failure: {error}", error=type(fault).__name__), can_retry=True))
            return Ending.FAILED, tr("The turn was interrupted.")
        self.report(Problem())
        # A compaction that completed before Stop reached it has happened, and needs its marker.
        is_compacted = turn.activity is Activity.COMPACT and bool(self._updates.compaction.summary)
        has_finished_anyway = is_compacted and reason == "end_turn" and not error
        if reason == "cancelled" or (turn.is_stopping and not has_finished_anyway):
            return Ending.ABORTED, ""
        if reason in CUT_SHORT:
            error = error or tr(CUT_SHORT[reason])
        if error:
            return Ending.FAILED, readable(error)
        return Ending.DONE, ""

    async def _send(self, turn: Turn, prompt: Prompt) -> tuple[str, str]:
        """Return the agent's reason for ending the turn, and any error."""
        session = self.session
        updates = self._updates
        if prompt.text.strip() == CLEAR:
            return "end_turn", self._clear()
        process = await session.connect_for_prompt()
        notes = filter(None, (await session.inheritance.note(), prompt.note))
        blocks = self._blocks(replace(prompt, note="\n\n".join(notes)))
        prompt_keys = self._conversation.info.unheard
        # An agent knows a slash command only at the very start.
        if not prompt.text.startswith("/"):
            blocks[:0] = self._take_unheard()
            prompt_keys = *prompt_keys, self._timing.after
        sent = OpenPrompt(updates.session_id, self._project, now_ms(), session.on_permission, session.on_question)
        # After a clear, the connection keeps the id of a session that is no longer the one to resume.
        if sent.session_id not in self._conversation.info.earlier_sessions:
            self._emit(replace(self._conversation.info, session_id=sent.session_id))
        self._recorder.flush()
        turn.send(prompt_keys)
        updates.follow(sent.session_id, is_replaying=False)
        self._agent.begin_turn()
        cost_before = self._conversation.usage.cost
        params = {"sessionId": sent.session_id, "prompt": blocks, **self._agent.prompt_fields(prompt)}
        with turn.open_prompt(self._agent.attend(sent), session.watch_for_silence(process)) as joined:
            answer = await session.request("session/prompt", params)
            # One that came too late to join has begun a turn of its own.
            for task in joined:
                answer = await task
        answer = answer | {"usage": self._agent.turn_usage(answer)}
        updates.count_tokens(answer)
        updates.flush()
        if reply := with_spending(self._conversation, answer, cost_before, self._agent.model_of):
            self._emit(Put(reply))
        return string(answer, "stopReason"), turn.error or await self._agent.hidden_error(sent)

    def _clear(self) -> str:
        if self._updates.background.all:
            return tr("Clearing restarts this agent. Stop its background jobs first.")
        self.session.shut_down()
        self._updates.mark_clear("")
        return ""
