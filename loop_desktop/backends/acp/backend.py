"""A chat with an ACP agent, as a backend."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.presets import saved_agent
from loop_desktop.backends.acp.failures import AgentUnavailable, Timeouts
from loop_desktop.backends.acp.fields import at
from loop_desktop.backends.acp.journal_files import is_own_journal, journal_path
from loop_desktop.backends.acp.link import AgentRefusal
from loop_desktop.backends.acp.recorder import Recorder
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.backends.acp.runs import Runs
from loop_desktop.backends.acp.turn import Interruption
from loop_desktop.backends.address import ChatAddress, FileAddress, NewChatAddress
from loop_desktop.backends.interface import Backend, Driving, Emit, Prompting, Unsupported
from loop_desktop.backends.pictures import DiskShelf, shelving
from loop_desktop.conversation.events import Event, Insert, Put, Reset, State
from loop_desktop.conversation.messages import Ending, Image, Message, Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Ability, Info, Limit, Loading, Problem, Prompt, Reply, SlashCommands, Timing
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.shells import Invocation
from loop_desktop.host.slices import read_in_slices
from loop_desktop.host.task_set import TaskSet

USUAL_TIMEOUTS = Timeouts()


class AcpBackend(Backend, Prompting, Driving):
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
        timeouts: Timeouts = USUAL_TIMEOUTS,
    ) -> None:
        """Begin a chat, or with `session_id` and the `history` read from the agent's own file, continue one."""
        self.agent = agent
        self.project = str(Path(project).absolute())
        agent.work_in(self.project)
        self.id = chat_id or new_key() + new_key()
        self.path = journal_path(self.id)
        self.record = FileAddress(str(self.path))
        self.prompting = self
        self.driving = self
        self.agent_choice = agent.id, *agent.without_permissions()
        self._timeouts = timeouts
        self._saved = False
        conversation = self.conversation
        conversation.apply(Reset(tuple(history), tuple(timings)))
        conversation.apply(Info(title, agent.label, self.project, session_id))
        header = journal.JournalHeader(
            "loop-desktop-journal", journal.VERSION, agent.id, agent.arguments, agent.label, self.project
        )
        self._recorder = Recorder(self.path, header, conversation, self._show_problem)
        self._runs = Runs(agent, self.workspace, conversation, self._emit, self._recorder, self._show_problem, timeouts)
        self._session = self._runs.session
        self._publish: Emit = lambda _: None
        self._preparing = TaskSet()

    @classmethod
    def reopen(cls, path: Path, timeouts: Timeouts = USUAL_TIMEOUTS) -> Self:
        """Return the backend of a journal. Its agent is not started until it is needed."""
        header = journal.read_header(path)
        agent = saved_agent(header.agent, header.arguments)
        backend = cls(agent or Agent([header.label]), header.project, chat_id=path.stem, timeouts=timeouts)
        # A journal names a command, so one that came from elsewhere is never continued.
        if agent is None or not is_own_journal(path):
            backend.id = ""
            backend.prompting = None
            backend.driving = None
        backend.path = path
        backend.record = FileAddress(str(path))
        backend._saved = True
        return backend

    @property
    def is_saved(self) -> bool:
        return not self._recorder.failure

    @property
    def can_reopen(self) -> bool:
        return self.is_saved and self._session.can_rest and self.path.is_file()

    @property
    def address(self) -> ChatAddress:
        if self._saved or self._recorder.has_written:
            return FileAddress(str(self.path))
        return NewChatAddress((self.agent.id, *self.agent.arguments), self.project, str(self.path))

    async def open(self, emit: Emit) -> None:
        conversation = self.conversation
        repairs: list[Event] = []
        if self._saved:
            # The chat's tail may be on show meanwhile.
            saved = Conversation()
            with shelving(DiskShelf()):
                reading = journal.replay(self.path, saved, repairs)
                await read_in_slices(reading, lambda fraction: emit(Loading(fraction)))
            for event in (*journal.snapshot(saved, replacing=True), saved.unshown):
                emit(event)
            for event in repairs:
                self._recorder.add(event)
        elif not conversation.messages:
            self.workspace.require()
        self._publish = emit
        self._update_abilities()
        emit(Loading())
        if repairs and self.driving:
            self._runs.report_cut_off(repairs)
        if not self._saved and not conversation.info.session_id:
            self.prepare()

    def set_shown(self, is_shown: bool) -> None:
        self._runs.session.is_shown = is_shown

    def prepare(self) -> None:
        """A new chat's pickers and commands come from its agent."""
        if self._saved:
            self._recorder.begin()
        self._preparing.start(self._warm_up())
        self._preparing.start(self._write_brief_ahead())

    async def write_brief(self) -> None:
        await self._session.inheritance.brief()

    async def close(self) -> None:
        self._preparing.cancel()
        await self._runs.stop(min(1, self._timeouts.stop))
        await self._session.close()
        await self._recorder.sync()

    async def prompt(self, prompt: Prompt) -> None:
        self._require_idle()
        self._require_acceptable(prompt)
        if self._session.process is None:
            self.workspace.require()
            if not self.agent.installed():
                await self.agent.launch()
                self._require_idle()
        self._runs.start(prompt)

    async def steer(self, prompt: Prompt) -> bool:
        self._require_acceptable(prompt)
        return Ability.STEER in self.abilities and await self._runs.steer(prompt)

    async def reject(self, approval_id: str, answer_id: str) -> None:
        session = self._session
        session.approvals.answer(approval_id, answer_id)
        if self.agent.forgets_stopped_turns and session.process:
            # This overtakes the answer, so the agent never gets back to its model.
            session.process.notify("session/cancel", {"sessionId": session.updates.session_id})

    async def give_way(self) -> None:
        # The answer to the approval goes out first.
        await asyncio.sleep(0)
        await self._runs.stop(self._timeouts.stop, Interruption.REJECTION)

    def show_note(self, message: Message) -> None:
        if message.ending is Ending.OPEN and self.conversation.message(message.key):
            self._publish(Put(message))
            return
        if self._saved:
            self._recorder.begin()
        self._emit(Put(message))

    async def job_output(self, job_id: str) -> str:
        process = self._session.process
        return await self._session.updates.background.output(job_id, process, self.agent.job_log) if process else ""

    async def stop_job(self, job_id: str) -> None:
        await self._session.stop_job(job_id)

    def prefer(self, choices: Mapping[str, str]) -> None:
        self._session.choices.prefer(choices)

    def start_in_mode(self, name: str) -> None:
        self._session.choices.start_in_mode(name)

    async def sign_in(self, method_id: str, key: str) -> bool:
        self._require_idle()
        try:
            if not await self._session.sign_in(method_id, key):
                return False
        except AgentUnavailable as failure:
            self._runs.report(failure.problem)
            raise UserError(tr("Signing in did not succeed.")) from failure
        self._runs.report(Problem())
        return self._runs.unanswered is not None

    async def sign_in_command(self, method_id: str) -> Invocation:
        return await self._session.sign_in_command(method_id)

    def add_turns_since(self, moment: int, theirs: Sequence[Message]) -> None:
        known = max([moment, *(message.time or 0 for message in self.conversation.messages)])
        later = (n for n, message in enumerate(theirs) if message.role is Role.USER and (message.time or 0) > known)
        for message in theirs[next(later, len(theirs)) :]:
            self._emit(Put(replace(message, key=f"elsewhere:{message.key}")))

    def revise(self, start: int, messages: Sequence[Message]) -> None:
        conversation = self.conversation
        for index, message in enumerate(messages, start):
            present = conversation.messages[index : index + 1]
            if present and present[0].key != message.key:
                self._emit(Insert(message, present[0].key))
            elif not present or present[0] is not message:
                self._emit(Put(message))
        self._recorder.flush()

    def note_limit(self, limit: Limit) -> None:
        usage = self.conversation.usage
        others = (old for old in usage.limits if old.name != limit.name)
        self._emit(replace(usage, limits=(*others, limit)))

    async def stop(self) -> None:
        await self._runs.stop(self._timeouts.stop)

    async def compact(self) -> None:
        self._require_idle()
        if Ability.COMPACT not in self.abilities:
            raise Unsupported
        if failure := await self._runs.compact():
            raise UserError(failure)

    async def approve(self, approval_id: str, answer_id: str) -> None:
        self._session.approvals.answer(approval_id, answer_id)

    async def answer(self, questions_id: str, replies: Sequence[Reply]) -> None:
        self._session.questions.answer(questions_id, replies)

    async def choose(self, option_id: str, choice_id: str) -> None:
        try:
            await self._session.connect()
            await self._session.choices.choose(option_id, choice_id)
        except AgentRefusal as refusal:
            raise UserError(tr("The agent refused that choice: {reason}", reason=refusal)) from refusal
        except TimeoutError as error:
            raise UserError(tr("The agent did not answer.")) from error
        if self._saved:
            self._recorder.begin()

    async def retry(self) -> bool:
        if not self.is_saved:
            await self._recorder.sync()
            return False
        if not self._runs.problem.can_retry:
            return False
        self._session.choices.forget_refused_mode()
        if not await self._runs.restart():
            return False
        if self._runs.unanswered:
            return True
        await self._warm_up()
        return False

    async def prompt_again(self) -> None:
        self._require_idle()
        if self._runs.unanswered:
            self._runs.attempt(self._runs.unanswered)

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
        commands = event if isinstance(event, SlashCommands) else self.conversation.commands
        abilities = Ability.CLEAR
        if self.agent.asks_first:
            abilities |= Ability.ASK_FIRST
        if self._session.steers:
            abilities |= Ability.STEER
        if known is None or at(known, "promptCapabilities", "image"):
            abilities |= Ability.IMAGES
        if self.agent.compacts or any(command.id == "compact" for command in commands.commands):
            abilities |= Ability.COMPACT
        self.abilities = abilities
        return self.abilities != before

    def _show_problem(self) -> None:
        failure = self._recorder.failure
        if failure:
            text = tr("This chat could not be saved: {reason}. It is kept until you close it.", reason=failure)
            details = "\n\n".join(filter(None, (self._runs.problem.text, self._runs.problem.details)))
            self._emit(Problem(text, details, can_retry=True))
        else:
            self._emit(self._runs.problem)

    def _require_idle(self) -> None:
        if self.conversation.running:
            raise UserError(tr("The agent is still working."))

    def _require_acceptable(self, prompt: Prompt) -> None:
        if Ability.IMAGES not in self.abilities and any(isinstance(part, Image) for part in prompt.attachments):
            raise UserError(tr("{agent} does not accept images.", agent=self.agent.label))

    async def _write_brief_ahead(self) -> None:
        # The first prompt tries again, and reports a failure.
        with contextlib.suppress(UserError):
            await self.write_brief()

    async def _warm_up(self) -> None:
        try:
            await self._session.connect()
        except AgentUnavailable as failure:
            self._runs.report(failure.problem)
