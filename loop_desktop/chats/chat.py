"""One open chat: a backend, the conversation that it feeds, and whoever is looking."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from enum import Enum, auto

from msgspec.structs import replace

from loop_desktop.backends.interface import Ability, Backend, Unsupported
from loop_desktop.chats.prompts import slash
from loop_desktop.chats.prompts.drafts import DraftFile, Unsent
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.messages import Ending, File, Image, Message, Role, source_text
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.conversation.state import Activity, Approval, Prompt, Questions, Reply, Run
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


class Alert(Enum):
    """Why a chat wants the user."""

    WAITING = auto()
    ASKING = auto()
    FINISHED = auto()
    FAILED = auto()


class Chat:
    """Commands raise `UserError` and then have changed nothing. Every change of state reaches `listeners`."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.conversation = Conversation()
        self.name = ""
        """The title that the user gave it."""
        self.draft = Prompt()
        self.queue: list[Prompt] = []
        self.queue_paused = False
        """After Stop, a failure or a restart, the queue waits for `resume_queue` or the next prompt."""
        self.unread = False
        self.listeners: list[Callable[[Change], None]] = []
        self.alert_listeners: list[Callable[[Alert], None]] = []
        """Told when the chat waits or finishes while it is not `seen`."""
        self._seen = self._sending = self._closed = False
        self._drafts = DraftFile(backend.id, self._changed) if backend.id else None
        self._draining: asyncio.Task[None] | None = None
        self._queue_problem = ""

    async def open(self) -> None:
        """Load the history, or raise `UserError`."""
        if self._drafts:
            unsent = self._drafts.load()
            self.draft, self.queue, self.queue_paused = unsent.draft, list(unsent.queue), bool(unsent.queue)
        try:
            await self.backend.open(self.apply)
        except BaseException:
            await self.backend.close()
            raise

    async def close(self) -> None:
        self._closed = True
        self.listeners.clear()
        self.alert_listeners.clear()
        if self._draining:
            await asyncio.wait([self._draining])
        if self._drafts:
            await self._drafts.flush()
        await self.backend.close()

    def apply(self, event: Event) -> None:
        before = self.conversation.run.activity
        change = self.conversation.apply(event)
        if isinstance(event, Approval | Questions):
            self._alert(Alert.WAITING if isinstance(event, Approval) else Alert.ASKING)
        elif isinstance(event, Run) and event.activity is Activity.IDLE and before is not Activity.IDLE:
            self._run_ended(before)
        for listener in tuple(self.listeners):
            listener(change)

    @property
    def id(self) -> str:
        return self.backend.id

    @property
    def title(self) -> str:
        return self.name or self.conversation.title

    @property
    def waiting(self) -> bool:
        return bool(self.conversation.approvals or self.conversation.questions)

    @property
    def send_obstacle(self) -> str:
        """Why sending is off. The draft can still be edited."""
        return self.conversation.link.offline

    @property
    def can_resume(self) -> bool:
        """`resume_queue` has something to go on with."""
        return self.queue_paused and bool(self.queue)

    @property
    def locked(self) -> bool:
        """Input is locked during a manual compaction."""
        return self.conversation.run.activity is Activity.COMPACT

    @property
    def draft_problem(self) -> str:
        """Why the draft is not saved, or the queue not sent."""
        return self._queue_problem or (self._drafts.problem if self._drafts else "")

    @property
    def context_percent(self) -> int | None:
        return slash.context_percent(self.conversation)

    def rename(self, name: str) -> None:
        if name != self.name:
            self.name = name
            self._changed()

    def set_seen(self, seen: bool) -> None:
        """Say whether the chat is on show in an active window."""
        self._seen = seen
        if seen and self.unread:
            self.unread = False
            self._changed()

    def set_at_end(self, at_end: bool) -> None:
        """Say whether the end of the conversation is in view, which a server's read receipt waits for."""

    def set_draft(self, draft: Prompt) -> None:
        """Keep what the composer holds. Listeners are not told, since it is called for every key."""
        self.draft = draft
        self._save(soon=False)

    def earlier_prompts(self) -> list[Prompt]:
        """Return what Up recalls, newest first."""
        prompts = (prompt_of(m) for m in reversed(self.conversation.messages) if m.role is Role.USER)
        return list(dict.fromkeys(prompts))

    def edit_again(self, message_key: str) -> None:
        """Put a sent prompt back in the composer, after whatever is there."""
        if message := self.conversation.message(message_key):
            self.add_to_draft(prompt_of(message))

    def menu(self, text: str) -> list[slash.MenuItem]:
        return slash.menu_for(text, self.conversation, self.compact_obstacle())

    async def send(self, prompt: Prompt | None = None) -> None:
        """Send or queue the draft. A `prompt` given in its place joins the draft if it cannot be sent."""
        sent = self.draft if prompt is None else prompt
        if is_blank(sent) or (prompt is None and self._sending and not self._draining):
            return
        try:
            if slash.is_compact(sent.text):
                await self.compact()
                return
            if self.locked:
                raise UserError(tr("Wait for compaction to finish, or stop it."))
            if self.conversation.running or self._sending:
                self.queue.append(sent)
            else:
                await self._deliver(sent)
                self.queue_paused = False
        except UserError:
            if prompt is not None:
                self.add_to_draft(prompt)
            raise
        if prompt is None and self.draft == sent:
            self.draft = Prompt()
        self._save()

    async def stop(self) -> None:
        if self.conversation.running:
            self.queue_paused = True
            await self.backend.stop()

    async def approve(self, approval_id: str, answer_id: str) -> None:
        await self.backend.approve(approval_id, answer_id)

    async def answer(self, questions_id: str, replies: Sequence[Reply]) -> None:
        """A question without a reply is skipped."""
        await self.backend.answer(questions_id, replies)

    async def load_earlier(self) -> None:
        if self.conversation.has_earlier:
            await self.backend.load_earlier()

    async def load_all(self) -> None:
        """Fetch whatever history the source still holds. `conversation.loading` tells how far that is."""
        if self.conversation.has_earlier:
            await self.backend.load_all()

    async def choose(self, option_id: str, choice_id: str) -> None:
        await self.backend.choose(option_id, choice_id)

    async def retry(self) -> None:
        await self.backend.retry()

    def edit_queued(self, queued: Prompt, edited: Prompt) -> None:
        """Prompts are named by identity, because places shift whenever a run ends."""
        if slash.is_compact(edited.text):
            raise UserError(tr("Compaction cannot be queued."))
        index = self._place(queued)
        self.queue[index : index + 1] = [] if is_blank(edited) else [edited]
        self._save()

    def remove_queued(self, queued: Prompt) -> None:
        self.edit_queued(queued, Prompt())

    def take_queued(self, queued: Prompt) -> None:
        """Move a queued prompt to the composer, after whatever is there."""
        del self.queue[self._place(queued)]
        self.add_to_draft(queued)

    def can_steer(self, queued: Prompt) -> bool:
        """Whether this prompt can be put into the current run, ahead of its turn."""
        return False

    def steer_queued(self, queued: Prompt) -> None:
        raise Unsupported

    def resume_queue(self) -> None:
        self.queue_paused, self._queue_problem = False, ""
        self._drain()
        self._changed()

    def compact_obstacle(self) -> str:
        """Return why the chat cannot be compacted now, or nothing if it can."""
        if Ability.COMPACT not in self.backend.abilities:
            return tr("This agent cannot compact a chat.")
        if self.waiting:
            return tr("Answer the approval first.") if self.conversation.approvals else tr("Answer the question first.")
        if self.conversation.running or self._sending:
            return tr("Wait for the agent to finish.")
        if self.backend.unsaved:
            return tr("The chat must be saved first.")
        if self.conversation.usage.compactable is False:
            return tr("The agent has nothing to compact yet.")
        if not slash.has_turns_to_compact(self.conversation):
            return tr("There is nothing to compact yet: it takes two turns.")
        return ""

    async def compact(self) -> None:
        """Success clears the command's text if that is still the draft's; attachments and skills always stay."""
        if obstacle := self.compact_obstacle():
            raise UserError(obstacle)
        typed = self.draft.text
        await self.backend.compact()
        if self.draft.text == typed and "/compact".startswith(typed.strip().lower()):
            self.draft = replace(self.draft, text="")
            self._save()

    async def _deliver(self, prompt: Prompt) -> None:
        if Ability.PROMPT not in self.backend.abilities:
            raise Unsupported
        self._sending, self._queue_problem = True, ""
        try:
            await self.backend.prompt(prompt)
        finally:
            self._sending = False

    def _run_ended(self, activity: Activity) -> None:
        if activity is Activity.PROMPT:
            replies = (m for m in reversed(self.conversation.messages) if m.role is not Role.NOTICE)
            ending = next((message.ending for message in replies), Ending.DONE)
            self.queue_paused |= ending in (Ending.FAILED, Ending.ABORTED)
            if ending is Ending.FAILED:
                self._alert(Alert.FAILED)
            elif ending is not Ending.ABORTED and (self.queue_paused or not self.queue):
                self._alert(Alert.FINISHED)
        self.queue_paused &= bool(self.queue)
        self._drain()

    def _drain(self) -> None:
        if self.queue and not self.queue_paused and not self._draining:
            self._draining = asyncio.ensure_future(self._send_next())

    async def _send_next(self) -> None:
        try:
            if self.queue and not (self.conversation.running or self._sending or self.queue_paused or self._closed):
                await self._deliver(prompt := self.queue[0])
                with contextlib.suppress(UserError):
                    del self.queue[self._place(prompt)]
        except UserError as error:
            self.queue_paused, self._queue_problem = True, str(error)
            self._alert(Alert.FAILED)
        finally:
            self._draining = None
        self._save()

    def _place(self, queued: Prompt) -> int:
        for index, prompt in enumerate(self.queue):
            if prompt is queued:
                return index
        raise UserError(tr("That prompt has already been sent."))

    def add_to_draft(self, prompt: Prompt) -> None:
        draft = self.draft
        self.draft = Prompt(
            "\n\n".join(filter(None, (draft.text, prompt.text))),
            tuple(dict.fromkeys(draft.attachments + prompt.attachments)),
            tuple(dict.fromkeys(draft.skills + prompt.skills)),
        )
        self._save()

    def _alert(self, alert: Alert) -> None:
        if not self._seen:
            self.unread = True
            for listener in self.alert_listeners:
                listener(alert)

    def _save(self, *, soon: bool = True) -> None:
        if self._drafts:
            self._drafts.save(Unsent(self.draft, tuple(self.queue)), soon=soon)
        if soon:
            self._changed()

    def _changed(self) -> None:
        for listener in self.listeners:
            listener(Change(state=True))


def is_blank(prompt: Prompt) -> bool:
    return not prompt.text.strip() and not prompt.attachments


def prompt_of(message: Message) -> Prompt:
    attachments = tuple(part for part in message.parts if isinstance(part, Image | File))
    return Prompt(source_text(message), attachments, message.skills)
