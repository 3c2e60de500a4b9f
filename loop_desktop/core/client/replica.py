"""A client's copy of an open chat, with the draft. Requests about the chat take this as their first argument."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from itertools import islice
from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.comments import with_comments_as_text
from loop_desktop.conversation.events import End, Event, Reset, Resolve
from loop_desktop.conversation.messages import Ending, Message, Role
from loop_desktop.conversation.prompts import command_in, is_blank, is_compact, joined, left_after
from loop_desktop.conversation.records import event_of
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.conversation.state import (
    Ability,
    Activity,
    Alert,
    Background,
    Job,
    Objection,
    Problem,
    Prompt,
    Reply,
    Run,
    prompt_of,
)
from loop_desktop.conversation.withheld import withheld_calls
from loop_desktop.core.client.draft import StoredDraft
from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.messages import Alerted, ChatUpdate, StreamPosition
from loop_desktop.core.requests import chats
from loop_desktop.core.state import ChatState, FolderFacts, QueueState
from loop_desktop.core.table import DeclaredRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet

Confirm = Callable[[Objection], Awaitable[bool]]


class HeldPrompt(Struct, frozen=True):
    """One that waits on this computer until its chat's machine is back."""

    id: str
    prompt: Prompt
    may_have_arrived: bool = False
    """It was on its way when the link dropped, so it cannot be taken back."""


class PromptHolder(Protocol):
    def held_for(self, chat: "ChatReplica") -> list[HeldPrompt]: ...

    async def send(self, chat: "ChatReplica", prompt: Prompt, waived: tuple[str, ...] | None) -> Objection | None: ...

    async def take_back(self, name: str) -> Prompt: ...


class ChatReplica:
    """Commands raise `UserError` and then have changed nothing. Every change of state is told by `changed`."""

    def __init__(
        self,
        link: CoreLink,
        machine: str,
        handle: str,
        reopen: Callable[["ChatReplica"], Awaitable[None]],
        *,
        keeps_draft: bool,
    ) -> None:
        self.link = link
        self.machine = machine
        """The name of the one that it is on, which is empty for this computer."""
        self.outbox: PromptHolder | None = None
        """Only a chat on another machine has one."""
        self.handle = handle
        self.conversation = Conversation()
        self.state = ChatState()
        self.queue = QueueState()
        self.position: StreamPosition | None = None
        self.is_attached = False
        """The core has the chat open, and can be reached. If not, the next request opens it again."""
        self.is_closed = False
        self.name = ""
        """The title that the user gave it."""
        self.replies: dict[str, list[Reply]] = {}
        """What has been filled in on each card of questions, which must outlast a look at another chat."""
        self.changed: Signal[[Change]] = Signal()
        self.alerted: Signal[[Alert]] = Signal()
        """The chat waits or has finished, and nobody is looking at it."""
        self._reopen = reopen
        self._keeps_draft = keeps_draft
        self._draft = StoredDraft(self.announce)
        self._submitting = 0
        self._is_expected = False
        self.is_shown = False
        self._seen = False
        self._at_end = True
        self._taking_returned: asyncio.Task[None] | None = None
        self._notes = TaskSet()
        self._loading = TaskSet()

    @property
    def id(self) -> str:
        return self.state.id

    @property
    def key(self) -> str:
        """Names it among the chats of all machines, in what this computer stores. It is empty if `id` is."""
        return self._qualified(self.id)

    @property
    def is_offline(self) -> bool:
        return bool(self.machine) and not self.link.is_connected

    @property
    def held_prompts(self) -> list[HeldPrompt]:
        return self.outbox.held_for(self) if self.outbox else []

    @property
    def title(self) -> str:
        return self.name or self.state.title

    @property
    def folder(self) -> FolderFacts:
        return self.state.folder

    @property
    def jobs(self) -> tuple[Job, ...]:
        """What closing the chat would end, besides a run."""
        return self.conversation.background.jobs + self.state.shell_jobs

    @property
    def can_steer(self) -> bool:
        return Ability.STEER in self.state.abilities

    @property
    def locked(self) -> bool:
        """Input is locked during a manual compaction."""
        return self.conversation.run.activity is Activity.COMPACT

    @property
    def draft(self) -> Prompt:
        return self._draft.prompt

    @property
    def draft_is_prompt(self) -> bool:
        """The draft is something for the model, rather than blank or a command of ours."""
        text = self.draft.text
        return not (is_blank(self.draft) or is_compact(text) or command_in(text))

    @property
    def has_unsaved_draft(self) -> bool:
        return self._draft.is_unsaved

    @property
    def sending_problem(self) -> str:
        """Why the core does not answer, the queue is not sent, or the draft is not saved."""
        if self.link.problem and not self.outbox:
            return self.link.problem
        return self.queue.problem or self._draft.problem

    async def ask(self, request: DeclaredRequest, arguments: dict[str, object], id: str = "") -> Any:
        if self.is_closed:
            raise UserError(tr("The chat was closed."))
        await self.link.reach()
        if not self.is_attached:
            await self._reopen(self)
        return await self.link.ask(request, arguments, self.handle, id)

    def tell(self, note: Coroutine[Any, Any, object]) -> None:
        """Make a request whose outcome does not matter, and that is not worth starting the core for."""

        async def send() -> None:
            if self.is_attached:
                with contextlib.suppress(UserError):
                    await note

        self._notes.start(send()).add_done_callback(lambda _: note.close())

    def holding(self) -> StreamPosition:
        """Return what it has, for a core that may not know its stream."""
        messages = self.conversation.messages
        first = messages[0].key if messages and self.conversation.has_earlier else ""
        position = self.position or StreamPosition("", -1, first)
        for index in reversed(range(len(messages))):
            if messages[index].role is Role.USER:
                return replace(position, prompt=messages[index].key, before_prompt=index)
        return position

    def take(self, update: ChatUpdate) -> None:
        old = self.state
        was_attached = self.is_attached
        self.is_attached = True
        self.position = update.position
        self.state = update.state or old
        self.queue = update.queue or self.queue
        if update.is_snapshot:
            self._take_snapshot(update)
        else:
            self._take_records(update)
        if self._keeps_draft and self.state.draft_id != old.draft_id:
            self._loading.start(self._load_draft())
        if not was_attached and self.is_shown:
            self.tell_where_user_is()
        self._take_returned()
        if update.state or update.queue:
            self.announce()

    def apply(self, event: Event) -> None:
        if isinstance(event, Resolve):
            self.replies.pop(event.id, None)
        self.changed.emit(self.conversation.apply(event))

    def detach(self, *, is_unexpected: bool) -> None:
        """The core has ended, or has closed the chat. If that cut something short, say so and offer Retry."""
        conversation = self.conversation
        was_in_use = conversation.running or conversation.is_waiting or self.jobs or self.state.continues_at
        self.is_attached = False
        self.position = None
        self._is_expected = False
        self.state = replace(self.state, is_working=False, delay="", shell_jobs=(), continues_at=None)
        if was_in_use and is_unexpected:
            text = tr("Loop Desktop’s background process has ended, and so has this chat’s agent.")
            for waiting in (*conversation.approvals, *conversation.questions):
                self.apply(Resolve(waiting))
            for message in [message for message in conversation.messages if message.ending is Ending.OPEN]:
                self.apply(End(message.key, Ending.FAILED, tr("This reply was cut off.")))
            self.apply(Background())
            self.apply(Run())
            self.apply(Problem(text, can_retry=True))
            if not self._seen:
                self.alerted.emit(Alert.FAILED)

    def announce(self) -> None:
        self.changed.emit(Change(state=True))

    def rename(self, name: str) -> None:
        if name != self.name:
            self.name = name
            self.announce()

    def set_shown(self, is_shown: bool) -> None:
        self.is_shown = is_shown
        self._seen &= is_shown
        self.tell_where_user_is()

    def set_seen(self, seen: bool) -> None:
        """Say whether the chat is on show in an active window."""
        self._seen = seen
        self.tell(chats.set_seen(self, seen, self._at_end))

    def set_at_end(self, at_end: bool) -> None:
        """Say whether the end of the conversation is in view, which a server's read receipt waits for."""
        if at_end != self._at_end:
            self._at_end = at_end
            self.set_seen(self._seen)

    def tell_where_user_is(self) -> None:
        self.tell(chats.set_shown(self, self.is_shown))
        self.set_seen(self._seen)

    async def load_earlier(self) -> None:
        if self.conversation.has_earlier:
            await chats.load_earlier(self, wants_all=False)

    async def load_all(self, until: str = "") -> None:
        """Fetch what the replica lacks: everything, or only the messages back to the one with a key."""
        conversation = self.conversation
        while conversation.has_earlier and conversation.message(until) is None:
            count = len(conversation.messages)
            await chats.load_earlier(self, wants_all=True)
            if len(conversation.messages) == count:
                break
        if not until:
            await self.load_results(conversation.messages)

    async def load_results(self, messages: Sequence[Message]) -> None:
        """Fetch the long output and pictures that these messages came without."""
        await asyncio.gather(*(chats.load_result(self, *call) for call in withheld_calls(messages)))

    async def draft_loaded(self) -> None:
        await self._loading.wait()

    def set_draft(self, draft: Prompt) -> None:
        """Keep what the composer holds. Listeners are not told, since it is called for every key."""
        if draft.text != self.draft.text and self.state.is_driven and not self._is_expected:
            self._is_expected = True
            self.tell(chats.expect_prompt(self))
        self._draft.set(draft)

    def add_to_draft(self, prompt: Prompt) -> None:
        self._change_draft(joined(self.draft, prompt))

    def set_comments(self, comments: Sequence[Comment]) -> None:
        self._change_draft(replace(self.draft, comments=tuple(comments)))

    async def save_draft(self) -> None:
        """Write the draft now. `has_unsaved_draft` then tells whether that failed."""
        await self._loading.wait()
        if self._taking_returned:
            await asyncio.wait([self._taking_returned])
        await self._draft.flush()

    async def send(self, confirm: Confirm | None = None) -> None:
        """Send or queue the draft, or do what it commands. `confirm` puts the core's objections to the user."""
        draft = self.draft
        if is_blank(draft) or self._submitting:
            return
        if is_compact(draft.text):
            await self.compact()
        elif line := command_in(draft.text):
            await chats.run_command(self, line)
            self._clear_command(draft.text)
        else:
            await self._submit(lambda prompt: self.send_prompt(prompt, confirm))

    async def send_prompt(self, prompt: Prompt, confirm: Confirm | None = None) -> bool:
        """Send or queue a prompt that is not the draft. Return False if the user held it back."""
        if is_compact(prompt.text):
            await chats.compact(self)
            return True
        waived: tuple[str, ...] = ()
        send = self.outbox.send if self.outbox else chats.send
        while objection := await send(self, prompt, waived if confirm else None):
            if not (confirm and await confirm(objection)):
                return False
            waived += (objection.cause,)
        return True

    async def send_or_keep(self, prompt: Prompt) -> None:
        """Send a prompt that is not the draft. If that fails, it joins the draft."""
        if is_blank(prompt):
            return
        try:
            await self.send_prompt(prompt)
        except UserError:
            self.add_to_draft(prompt)
            raise

    async def steer(self) -> None:
        """Put the draft into the running turn."""
        await self._submit(lambda prompt: chats.steer(self, prompt))

    async def stop_and_send(self) -> None:
        await self._submit(lambda prompt: chats.stop_and_send(self, prompt))

    async def reject_with_draft(self, approval: str, answer: str) -> None:
        await self._submit(lambda prompt: chats.reject_with(self, prompt, approval, answer))

    async def compact(self) -> None:
        """Success clears the command's text if that is still the draft's; attachments and skills always stay."""
        typed = self.draft.text
        if await chats.compact(self) and "/compact".startswith(typed.strip().lower()):
            self._clear_command(typed)

    async def _submit(self, submit: Callable[[Prompt], Awaitable[bool | None]]) -> None:
        """Hand the draft over. It is cleared once the core has it on disk, and not if `submit` returns False."""
        if not self.draft_is_prompt or self._submitting:
            return
        prompt = self.draft
        self._submitting += 1
        self._draft.set(prompt, soon=True, is_being_sent=True)
        try:
            if await submit(prompt) is not False:
                self._change_draft(left_after(self.draft, prompt))
        finally:
            self._draft.set(self.draft, soon=True)
            self._submitting -= 1
            self._take_returned()

    def _clear_command(self, typed: str) -> None:
        if self.draft.text == typed:
            self._change_draft(replace(self.draft, text=""))

    def _change_draft(self, draft: Prompt) -> None:
        self._draft.set(draft, soon=True)
        self.announce()

    async def _load_draft(self) -> None:
        await self._draft.keep_as(self._qualified(self.state.draft_id), self._has)
        self.announce()

    def _has(self, prompt: Prompt) -> bool:
        """Tell whether a prompt is queued or is the latest to have been sent."""
        sent = (message for message in reversed(self.conversation.messages) if message.role is Role.USER)
        known = [*map(prompt_of, islice(sent, 1)), *(queued.prompt for queued in self.queue.prompts)]
        return with_comments_as_text(prompt) in known or any(held.prompt == prompt for held in self.held_prompts)

    def _qualified(self, name: str) -> str:
        """A host chooses its chats' names, and must not reach another machine's drafts by them."""
        return repr((self.machine, name)) if name and self.machine else name

    def _take_returned(self) -> None:
        """A draft that changed while it was being sent would not be cleared, and could be sent again."""
        is_taking = self._taking_returned and not self._taking_returned.done()
        if self._keeps_draft and not (is_blank(self.queue.returned) or is_taking or self._submitting):
            self._taking_returned = asyncio.ensure_future(self._move_returned_to_draft())

    async def _move_returned_to_draft(self) -> None:
        await self._loading.wait()
        with contextlib.suppress(UserError):
            while not is_blank(returned := self.queue.returned):
                self.add_to_draft(returned)
                await self._draft.flush()
                await chats.drop_returned(self, returned)

    def _take_snapshot(self, update: ChatUpdate) -> None:
        conversation = self.conversation
        change = Change(state=True)
        conversation.approvals.clear()
        conversation.questions.clear()
        for record in update.records:
            if not isinstance(record, Alerted) and (event := event_of(record, conversation)):
                if isinstance(event, Reset) and update.keeps_earlier and event.messages:
                    earlier = conversation.messages[: conversation.index_of(event.messages[0].key) or 0]
                    event = replace(event, messages=(*earlier, *event.messages))
                change.add(conversation.apply(event))
        self.changed.emit(change)

    def _take_records(self, update: ChatUpdate) -> None:
        for record in update.records:
            if isinstance(record, Alerted):
                self.alerted.emit(record.alert)
            elif event := event_of(record, self.conversation):
                self.apply(event)
