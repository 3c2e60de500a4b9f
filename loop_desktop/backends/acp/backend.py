"""A chat with an ACP agent, as a backend."""

import asyncio
from collections.abc import Coroutine, Sequence
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.agents.agent import Agent, Turn
from loop_desktop.backends.acp.agents.presets import saved_agent
from loop_desktop.backends.acp.fields import at, string
from loop_desktop.backends.acp.link import AgentRefusal
from loop_desktop.backends.acp.prompts import CUT_SHORT, content_blocks, readable
from loop_desktop.backends.acp.recorder import Recorder
from loop_desktop.backends.acp.replies import new_key, now
from loop_desktop.backends.acp.session import AgentSession, Patience, Trouble
from loop_desktop.backends.acp.spending import with_spending
from loop_desktop.backends.address import ChatAddress, FileAddress, NewChatAddress
from loop_desktop.backends.interface import Ability, Backend, Emit, Unsupported
from loop_desktop.backends.pictures import DiskShelf, shelving
from loop_desktop.conversation.events import Event, Put, Reset, State
from loop_desktop.conversation.messages import Ending, Image, Message, Role, Text
from loop_desktop.conversation.state import Activity, Commands, Info, Loading, Problem, Prompt, Run, Timing
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

USUAL_PATIENCE = Patience()


class AcpBackend(Backend):
    def __init__(
        self,
        agent: Agent,
        project: Path | str,
        *,
        chat_id: str = "",
        session_id: str = "",
        history: Sequence[Message] = (),
        timings: Sequence[Timing] = (),
        title: str = "",
        patience: Patience = USUAL_PATIENCE,
    ) -> None:
        """Begin a chat, or with `session_id` and the `history` read from the agent's own file, continue one."""
        self.agent = agent
        self.project = str(Path(project).absolute())
        self.id = chat_id or new_key() + new_key()
        self.path = journal.journal_path(self.id)
        self.record = FileAddress(str(self.path))
        self.asks_first = agent.asks_first
        self.abilities = Ability.PROMPT
        self._patience = patience
        self._saved = False
        self._read_only = False
        conversation = self.conversation
        conversation.apply(Reset(tuple(history), tuple(timings)))
        conversation.apply(Info(title, agent.label, self.project, session_id))
        header = journal.Header(
            "loop-desktop-journal", journal.VERSION, agent.id, agent.arguments, agent.label, self.project
        )
        self._recorder = Recorder(self.path, header, conversation, self._show_problem)
        self._session = AgentSession(agent, self.workspace, conversation, self._emit, self._report, patience)
        self._publish: Emit = lambda _: None
        self._trouble = Problem()
        self._running: asyncio.Task[Any] | None = None
        self._warming: asyncio.Task[None] | None = None
        self._unanswered: Prompt | None = None
        self._sent = False

    @classmethod
    def reopen(cls, path: Path, patience: Patience = USUAL_PATIENCE) -> Self:
        """Return the backend of a journal. Its agent is not started until it is needed."""
        header = journal.read_header(path)
        agent = saved_agent(header.agent, header.arguments)
        backend = cls(agent or Agent([header.label]), header.project, chat_id=path.stem, patience=patience)
        # A journal names a command, so one that came from elsewhere is never continued.
        backend._read_only = agent is None or path.resolve() != backend.path.resolve()
        backend.path = path
        backend.record = FileAddress(str(path))
        backend._saved = True
        if backend._read_only:
            backend.id = ""
            backend.abilities = Ability.NONE
        return backend

    @property
    def address(self) -> ChatAddress:
        if self.path.exists():
            return FileAddress(str(self.path))
        return NewChatAddress((self.agent.id, *self.agent.arguments), self.project, str(self.path))

    async def open(self, emit: Emit) -> None:
        conversation = self.conversation
        if self._saved:
            repairs: list[Event] = []
            with shelving(DiskShelf()):
                for fraction in journal.replay(self.path, conversation, repairs):
                    emit(Loading(fraction))
                    await asyncio.sleep(0)
            for event in repairs:
                self._recorder.add(event)
        elif not conversation.messages:
            self.workspace.require()
        self._publish = emit
        self._update_abilities()
        emit(Loading())
        if not self._saved and not conversation.info.session_id:
            # A new chat's pickers and commands come from its agent.
            self._warming = asyncio.create_task(self._warm_up())

    async def close(self) -> None:
        if self._warming:
            self._warming.cancel()
        await self._stop(min(1, self._patience.stop))
        await self._session.close()
        await self._recorder.sync()

    async def prompt(self, prompt: Prompt) -> None:
        self._require_idle()
        if Ability.IMAGES not in self.abilities and any(isinstance(part, Image) for part in prompt.attachments):
            raise UserError(tr("{agent} does not accept images.", agent=self.agent.label))
        if self._session.process is None:
            self.workspace.require()
            if not self.agent.installed():
                await self.agent.launch()
                self._require_idle()
        parts = (*([Text(prompt.text)] if prompt.text else []), *prompt.attachments)
        self._session.updates.replies.cut()
        self._emit(Put(Message(new_key(), Role.USER, parts, now(), skills=prompt.skills)))
        self._attempt(prompt)

    def add_turns_since(self, moment: int, theirs: Sequence[Message]) -> None:
        known = max([moment, *(message.time or 0 for message in self.conversation.messages)])
        later = (n for n, message in enumerate(theirs) if message.role is Role.USER and (message.time or 0) > known)
        for message in theirs[next(later, len(theirs)) :]:
            self._emit(Put(replace(message, key=f"elsewhere:{message.key}")))

    async def stop(self) -> None:
        await self._stop(self._patience.stop)

    async def compact(self) -> None:
        self._require_idle()
        if Ability.COMPACT not in self.abilities:
            raise Unsupported
        task = self._begin(Run(Activity.COMPACT, now()), self._compact())
        if failure := await asyncio.shield(task):
            raise UserError(failure)

    async def approve(self, approval_id: str, answer_id: str) -> None:
        self._session.approvals.answer(approval_id, answer_id)

    async def choose(self, option_id: str, choice_id: str) -> None:
        if self._read_only:
            raise Unsupported
        try:
            await self._session.connect()
            await self._session.choose(option_id, choice_id)
        except AgentRefusal as refusal:
            raise UserError(tr("The agent refused that choice: {reason}", reason=refusal)) from refusal
        except TimeoutError as error:
            raise UserError(tr("The agent did not answer.")) from error
        if self._saved:
            self._recorder.begin()

    async def retry(self) -> bool:
        if self.unsaved:
            await self._recorder.sync()
            return False
        if not self._trouble.can_retry:
            return False
        prompt = self._unanswered
        await self._stop(0)
        self._session.shut_down()
        self._report(Problem())
        if self.conversation.running:
            return False
        self._unanswered = prompt
        if prompt is None:
            await self._warm_up()
        return prompt is not None

    async def prompt_again(self) -> None:
        self._require_idle()
        if self._unanswered:
            self._attempt(self._unanswered)

    def _emit(self, event: Event) -> None:
        conversation = self.conversation
        if isinstance(event, State):
            repeated = getattr(conversation, str(event.__struct_config__.tag)) == event
            if not self._update_abilities(event) and repeated:
                return
        self._recorder.add(event)
        self._publish(event)

    def _update_abilities(self, event: Event | None = None) -> bool:
        known = self._session.capabilities
        before = self.abilities
        commands = event if isinstance(event, Commands) else self.conversation.commands
        abilities = Ability.PROMPT
        if known is None or at(known, "promptCapabilities", "image"):
            abilities |= Ability.IMAGES
        if self.agent.compacts or any(command.id == "compact" for command in commands.commands):
            abilities |= Ability.COMPACT
        self.abilities = Ability.NONE if self._read_only else abilities
        return self.abilities != before

    def _report(self, problem: Problem) -> None:
        self._trouble = problem
        self._show_problem()

    def _show_problem(self) -> None:
        failure = self._recorder.failure
        self.unsaved = bool(failure)
        if failure:
            text = tr("This chat could not be saved: {reason}. It is kept until you close it.", reason=failure)
            details = "\n\n".join(filter(None, (self._trouble.text, self._trouble.details)))
            self._emit(Problem(text, details, can_retry=True))
        else:
            self._emit(self._trouble)

    def _require_idle(self) -> None:
        if self._read_only:
            raise Unsupported
        if self.conversation.running:
            raise UserError(tr("The agent is still working."))

    async def _warm_up(self) -> None:
        try:
            await self._session.connect()
        except Trouble as trouble:
            self._report(trouble.problem)

    def _attempt(self, prompt: Prompt) -> None:
        timing = Timing(self.conversation.messages[-1].key, now())
        self._unanswered = prompt
        self._emit(timing)
        self._begin(Run(Activity.PROMPT), self._answer(prompt, timing))

    def _begin(self, run: Run, work: Coroutine[Any, Any, str]) -> asyncio.Task[str]:
        self._sent = False
        self._session.stopping = False
        self._session.updates.begin()
        self._report(Problem())
        task = asyncio.create_task(work)
        self._running = task
        self._emit(run)
        self._recorder.begin()
        return task

    async def _answer(self, prompt: Prompt, timing: Timing) -> str:
        updates = self._session.updates
        ending, error = await self._exchange(prompt)
        if ending is Ending.DONE and not updates.replies.has_content and not prompt.text.startswith("/"):
            ending = Ending.FAILED
            error = tr("The agent ended its turn without a reply. Its model may have failed.")
        self._end(ending, error)
        self._emit(replace(timing, finished=now(), stopped=ending is Ending.ABORTED))
        if not self._trouble.text:
            self._unanswered = None
        self._recorder.flush()
        self._emit(Run())
        await self._recorder.sync()
        return error

    async def _compact(self) -> str:
        updates = self._session.updates
        self._unanswered = None
        ending, error = await self._exchange(Prompt("/compact"))
        error = error or self.agent.compaction_error(updates.summary)
        self._end(Ending.DONE, "")
        failure = ""
        if ending is Ending.ABORTED:
            failure = tr("Compaction was stopped.")
        elif error:
            failure = tr("Compaction failed: {reason}", reason=self._trouble.text or error)
        else:
            updates.mark_compaction()
        self._recorder.flush()
        self._emit(Run())
        return failure

    def _end(self, ending: Ending, error: str) -> None:
        session = self._session
        session.approvals.cancel_all()
        if ending is Ending.ABORTED and self.agent.commands_survive_cancel and session.updates.command_open:
            session.shut_down()
        session.updates.finish(ending, error)
        session.stopping = False
        session.touch()

    async def _exchange(self, prompt: Prompt) -> tuple[Ending, str]:
        """Send a prompt and return how its turn ended."""
        session = self._session
        try:
            if session.stopping:
                return Ending.ABORTED, ""
            reason, error = await self._send(prompt)
        except asyncio.CancelledError:
            return Ending.ABORTED, ""
        except Trouble as trouble:
            if session.stopping:
                return Ending.ABORTED, ""
            self._report(trouble.problem)
            return Ending.FAILED, tr("The run broke off.") if self._sent else tr("This prompt was not delivered.")
        except (AgentRefusal, UserError) as refusal:
            reason = ""
            error = str(refusal) or tr("The agent gave no reason.")
        except Exception as fault:
            # A fault of ours must still end the run, or not even Stop could.
            asyncio.get_running_loop().call_exception_handler({"message": "A run failed", "exception": fault})
            self._report(Problem(tr("Unexpected failure: {error}", error=type(fault).__name__), can_retry=True))
            return Ending.FAILED, tr("The run broke off.")
        self._report(Problem())
        if reason == "cancelled" or (
            session.stopping and (error or reason != "end_turn" or not self._finished_anyway())
        ):
            return Ending.ABORTED, ""
        if reason in CUT_SHORT:
            error = error or tr(CUT_SHORT[reason])
        return (Ending.FAILED, readable(error)) if error else (Ending.DONE, "")

    def _finished_anyway(self) -> bool:
        """A compaction that completed before Stop reached it has happened, and needs its marker."""
        return self.conversation.run.activity is Activity.COMPACT and bool(self._session.updates.summary)

    async def _send(self, prompt: Prompt) -> tuple[str, str]:
        session = self._session
        updates = self._session.updates
        process = await session.connect()
        blocks = content_blocks(prompt, session.capabilities, self.agent.label)
        turn = Turn(updates.session_id, self.project, now(), session.on_permission)
        self._emit(replace(self.conversation.info, session_id=turn.session_id))
        self._recorder.flush()
        beside = [asyncio.create_task(self.agent.attend(turn)), asyncio.create_task(session.watch_for_silence(process))]
        self._sent = True
        updates.replaying = False
        cost_before = self.conversation.usage.cost
        try:
            params = {"sessionId": turn.session_id, "prompt": blocks, **self.agent.prompt_fields(prompt)}
            answer = await session.request("session/prompt", params)
        finally:
            for task in beside:
                task.cancel()
        updates.count_tokens(answer)
        updates.flush()
        if reply := with_spending(self.conversation, answer, cost_before):
            self._emit(Put(reply))
        return string(answer, "stopReason"), updates.error or await self.agent.hidden_error(turn)

    async def _stop(self, patience: float) -> None:
        session = self._session
        task = self._running
        if task is None or not self.conversation.running:
            return
        session.stopping = True
        session.updates.cancel()
        if self._sent and session.process:
            session.process.notify("session/cancel", {"sessionId": session.updates.session_id})
            session.approvals.cancel_all()
            await asyncio.wait([task], timeout=patience)
        else:
            # A task that is cancelled before its first step never runs the code that ends the turn.
            await asyncio.sleep(0)
        if task is self._running and self.conversation.running:
            if self._sent:
                session.shut_down()
            self._report(Problem())
            task.cancel()
            await asyncio.wait([task])
