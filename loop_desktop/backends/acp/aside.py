"""One question to an agent, in a session of its own that leaves no journal and is allowed nothing."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.failures import Timeouts
from loop_desktop.backends.acp.recorder import Recorder
from loop_desktop.backends.acp.runs import Runs
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.messages import Ending, Role, Text, ToolCall, ToolKind
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Approval, Info, Prompt, Questions
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.workspace.workspace import Workspace

_GO_ON = "That is not allowed here. Give your answer now, from what is attached, in the form that was asked for."
_MOST_REMINDERS = 2


class _NoJournal(Recorder):
    def begin(self) -> None:
        pass

    def add(self, event: Event) -> None:
        pass


class Aside:
    """The agent starts in its mode that asks, whatever the settings say, and whatever it asks for is refused."""

    def __init__(self, agent: Agent, workspace: Workspace, choices: Mapping[str, str]) -> None:
        self.conversation = Conversation()
        self.conversation.apply(Info("", agent.label, workspace.folder))
        self.session_began: Signal[[str]] = Signal()
        self._agent = agent
        self._changed = asyncio.Event()
        self._was_refused = False
        agent.work_in(workspace.folder)
        header = journal.JournalHeader(
            "loop-desktop-journal", journal.VERSION, agent.id, (), agent.label, workspace.folder
        )
        recorder = _NoJournal(Path(), header, self.conversation, self._changed.set)
        self._runs = Runs(agent, workspace, self.conversation, self._take, recorder, self._changed.set, Timeouts())
        self._runs.session.choices.prefer(choices)
        self._runs.session.choices.start_in_mode(next(iter(agent.modes), ""))

    async def ask(self, prompt: Prompt) -> str:
        """Return the reply, or raise `UserError`. Most agents end their turn when they are refused something."""
        reply = await self._turn(prompt)
        for _ in range(_MOST_REMINDERS):
            if not reply and self._was_refused:
                reply = await self._turn(Prompt(_GO_ON))
        if not reply:
            raise UserError(tr("{agent} gave no answer.", agent=self._agent.label))
        return reply

    async def close(self) -> None:
        await self._runs.stop(1)
        await self._runs.session.close()

    async def _turn(self, prompt: Prompt) -> str:
        conversation = self.conversation
        start = len(conversation.messages)
        self._was_refused = False
        self._runs.start(prompt)
        while conversation.running:
            await self._changed.wait()
            self._changed.clear()
            self._refuse_all()
        replies = [message for message in conversation.messages[start:] if message.role is Role.ASSISTANT]
        failure = next((reply.error for reply in replies if reply.ending is Ending.FAILED), "")
        if problem := self._runs.problem.text or failure * (not self._was_refused):
            raise UserError(problem)
        last_words: list[str] = []
        for part in (part for reply in replies for part in reply.parts):
            if isinstance(part, ToolCall) and part.kind is not ToolKind.PLAN:
                last_words = []
            elif isinstance(part, Text):
                last_words.append(part.text)
        return "\n\n".join(last_words).strip()

    def _take(self, event: Event) -> None:
        if isinstance(event, Info) and event.session_id != self.conversation.info.session_id:
            self.session_began.emit(event.session_id)
        self.conversation.apply(event)
        self._changed.set()

    def _refuse_all(self) -> None:
        session = self._runs.session
        waiting: list[Approval | Questions] = [
            *self.conversation.approvals.values(),
            *self.conversation.questions.values(),
        ]
        for asked in waiting:
            self._was_refused = True
            if isinstance(asked, Questions):
                session.questions.cancel()
            elif asked.is_about_trust:
                raise UserError(tr("{agent} cannot work here until you trust this folder.", agent=self._agent.label))
            elif no := next((each for each in asked.answers if not (each.allows or each.lasting)), None):
                session.approvals.answer(asked.id, no.id)
            else:
                session.approvals.cancel()
                return
