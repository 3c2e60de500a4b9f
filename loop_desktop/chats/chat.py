"""One open chat: a backend, the conversation that it feeds, and whoever is looking."""

from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto
from functools import partial

from msgspec.structs import replace

from loop_desktop.backends.interface import Ability, Backend, Cancelled
from loop_desktop.chats.prompts import slash
from loop_desktop.chats.prompts.comments import with_comments_as_text
from loop_desktop.chats.prompts.drafts import DraftFile, Unsent, is_blank, joined, left_after
from loop_desktop.chats.prompts.queue import LocalQueue, PromptQueue
from loop_desktop.chats.prompts.shell import UserShell, as_attachment, command_in
from loop_desktop.conversation.changes import Comment
from loop_desktop.conversation.events import Event, Resolve
from loop_desktop.conversation.messages import Ending, Message, Role
from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import Activity, Approval, Job, Prompt, Questions, Reply, Run, prompt_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.workspace.workspace import Workspace


class Alert(Enum):
    """Why a chat wants the user."""

    WAITING = auto()
    ASKING = auto()
    FINISHED = auto()
    FAILED = auto()


class Chat:
    """Commands raise `UserError` and then have changed nothing. Every change of state is told by `changed`."""

    def __init__(self, backend: Backend, queue: PromptQueue | None = None) -> None:
        self.backend = backend
        self.conversation = backend.conversation
        self.queue = queue or LocalQueue(backend)
        self.name = ""
        """The title that the user gave it."""
        self.draft = Prompt()
        self.shell = UserShell(backend)
        self.replies: dict[str, list[Reply]] = {}
        """What has been filled in on each card of questions, which must outlast a look at another chat."""
        self.changed: Signal[[Change]] = Signal()
        self.alerted: Signal[[Alert]] = Signal()
        """The chat waits or has finished, and nobody is looking at it."""
        self.drafting: Signal[[]] = Signal()
        """The user is writing a prompt."""
        self._unread = False
        self._seen = False
        self._at_end = True
        self._drafts = DraftFile(backend.draft_id, self._announce) if backend.id else None
        self._submitting = 0
        self._returned: list[Prompt] = []
        self.shell.changed.connect(self._announce)
        self.queue.changed.connect(self._save)
        self.queue.turns.changed.connect(self._announce)
        self.queue.returned.connect(self._take_back)
        self.queue.failed.connect(lambda: self._alert(Alert.FAILED))

    async def open(self) -> None:
        """Load the history, or raise `UserError`."""
        if self._drafts:
            unsent = self._drafts.load()
            self.draft = unsent.draft
            self.queue.restore(unsent.queue)
        try:
            await self.backend.open(self.apply)
        except BaseException:
            await self.backend.close()
            raise

    async def close(self) -> None:
        self.changed.disconnect_all()
        self.alerted.disconnect_all()
        self.queue.turns.close()
        await self.queue.close()
        await self.shell.stop_all()
        self.queue.changed.disconnect_all()
        await self.save_draft()
        await self.backend.close()
        await self.queue.turns.ended()

    def apply(self, event: Event) -> None:
        before = self.conversation.run.activity
        change = self.conversation.apply(event)
        if isinstance(event, Approval):
            self._alert(Alert.WAITING)
        elif isinstance(event, Questions):
            self._alert(Alert.ASKING)
        elif isinstance(event, Resolve):
            self.replies.pop(event.id, None)
        elif isinstance(event, Run) and event.activity is Activity.IDLE and before is not Activity.IDLE:
            if before is Activity.PROMPT:
                self._turn_ended()
            self.queue.run_ended()
        self.changed.emit(change)

    @property
    def id(self) -> str:
        return self.backend.id

    @property
    def workspace(self) -> Workspace:
        return self.backend.workspace

    @property
    def unread(self) -> bool:
        sources_mark = self.backend.unread
        return self._unread if sources_mark is None else sources_mark

    @property
    def title(self) -> str:
        return self.name or self.conversation.title

    @property
    def waiting(self) -> bool:
        return bool(self.conversation.approvals or self.conversation.questions)

    @property
    def jobs(self) -> tuple[Job, ...]:
        """What closing the chat would end, besides a run."""
        return self.conversation.background.jobs + self.shell.jobs

    @property
    def can_steer(self) -> bool:
        return Ability.STEER in self.backend.abilities

    @property
    def draft_is_prompt(self) -> bool:
        """The draft is something for the model, rather than blank or a command of ours."""
        text = self.draft.text
        return not (is_blank(self.draft) or slash.is_compact(text) or command_in(text))

    @property
    def send_obstacle(self) -> str:
        """Why sending is off. The draft can still be edited."""
        return self.conversation.link.offline

    @property
    def locked(self) -> bool:
        """Input is locked during a manual compaction."""
        return self.conversation.run.activity is Activity.COMPACT

    @property
    def draft_problem(self) -> str:
        """Why the draft is not saved, or the queue not sent."""
        return self.queue.problem or (self._drafts.problem if self._drafts else "")

    @property
    def has_unsaved_draft(self) -> bool:
        return bool(self._drafts and self._drafts.is_unsaved)

    async def save_draft(self) -> None:
        """Write the draft and the queue now. `has_unsaved_draft` then tells whether that failed."""
        if self._drafts:
            await self._drafts.flush()

    @property
    def context_percent(self) -> int | None:
        return slash.context_percent(self.conversation)

    def rename(self, name: str) -> None:
        if name != self.name:
            self.name = name
            self._announce()

    def set_seen(self, seen: bool) -> None:
        """Say whether the chat is on show in an active window."""
        self._seen = seen
        self.backend.set_reading(seen and self._at_end)
        if seen and self._unread:
            self._unread = False
            self._announce()

    def set_at_end(self, at_end: bool) -> None:
        """Say whether the end of the conversation is in view, which a server's read receipt waits for."""
        if at_end != self._at_end:
            self._at_end = at_end
            self.set_seen(self._seen)

    def add_to_draft(self, prompt: Prompt) -> None:
        self.draft = joined(self.draft, prompt)
        self._save()

    def set_draft(self, draft: Prompt) -> None:
        """Keep what the composer holds. Listeners are not told, since it is called for every key."""
        if draft.text != self.draft.text:
            self.drafting.emit()
        self.draft = draft
        self._save(soon=False)

    def set_comments(self, comments: Sequence[Comment]) -> None:
        self.draft = replace(self.draft, comments=tuple(comments))
        self._save()

    def earlier_prompts(self) -> list[Prompt]:
        """Return what Up recalls, newest first."""
        prompts = (prompt_of(m) for m in reversed(self.conversation.messages) if m.role is Role.USER)
        return list(dict.fromkeys(prompts))

    def edit_again(self, message_key: str) -> None:
        """Put a sent prompt back in the composer, after whatever is there."""
        if message := self.conversation.message(message_key):
            self.add_to_draft(prompt_of(message))

    def menu(self, text: str) -> list[slash.MenuItem]:
        return slash.menu_for(
            text, self.conversation, self.compact_obstacle(), clears=Ability.CLEAR in self.backend.abilities
        )

    async def send(self, prompt: Prompt | None = None) -> None:
        """Send or queue the draft. A `prompt` given in its place joins the draft if it cannot be sent."""
        is_draft = prompt is None
        sent = prompt or self.draft
        if is_blank(sent) or (is_draft and self._submitting):
            return
        try:
            if slash.is_compact(sent.text):
                await self.compact()
            elif is_draft and command_in(sent.text):
                await self.shell.run(command_in(sent.text))
                self._clear_command(sent.text)
            else:
                await self._submit(sent, self.queue.submit, is_draft=is_draft)
        except UserError:
            if not is_draft:
                self.add_to_draft(sent)
            raise

    async def steer(self) -> None:
        """Put the draft into the running turn."""
        await self._submit_draft(self.queue.steer_with)

    async def stop_and_send(self) -> None:
        await self._submit_draft(self.queue.stop_for)

    async def reject_with_draft(self, approval_id: str, answer_id: str) -> None:
        await self._submit_draft(
            partial(self.queue.explain, reject=partial(self.backend.reject, approval_id, answer_id))
        )

    async def stop(self) -> None:
        """Stop the run, or else the user's own commands."""
        if self.conversation.running:
            self.queue.pause()
            await self.backend.stop()
        else:
            await self.shell.stop_all()

    async def stop_job(self, job: Job) -> None:
        await (self.shell.stop(job.id) if job in self.shell.jobs else self.backend.stop_job(job.id))

    async def job_output(self, job: Job) -> str:
        return self.shell.output(job.id) if job in self.shell.jobs else await self.backend.job_output(job.id)

    def attach_output(self, message: Message) -> None:
        """Attach one of the user's own commands, with what it printed, to the draft."""
        self.shell.pass_over()
        self.add_to_draft(Prompt(attachments=(as_attachment(message),)))

    async def sign_in(self, method_id: str, key: str = "") -> None:
        if await self.backend.sign_in(method_id, key):
            await self.queue.turns.start(self.backend.prompt_again)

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
        if await self.backend.retry():
            await self.queue.turns.start(self.backend.prompt_again)

    def compact_obstacle(self) -> str:
        """Return why the chat cannot be compacted now, or nothing if it can."""
        if self.send_obstacle:
            return self.send_obstacle
        if Ability.COMPACT not in self.backend.abilities:
            return tr("This agent cannot compact a chat.")
        if self.waiting:
            if self.conversation.approvals:
                return tr("Answer the approval first.")
            return tr("Answer the question first.")
        if self.conversation.running or self.queue.turns.starting:
            return tr("Wait for the agent to finish.")
        if not self.backend.is_saved:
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
        try:
            await self.backend.compact()
        except Cancelled:
            return
        if "/compact".startswith(typed.strip().lower()):
            self._clear_command(typed)

    def _clear_command(self, typed: str) -> None:
        if self.draft.text == typed:
            self.draft = replace(self.draft, text="")
            self._save()

    async def _submit_draft(self, submit: Callable[[Prompt], Awaitable[None]]) -> None:
        if self.draft_is_prompt and not self._submitting:
            await self._submit(self.draft, submit, is_draft=True)

    async def _submit(self, prompt: Prompt, submit: Callable[[Prompt], Awaitable[None]], *, is_draft: bool) -> None:
        if self.locked:
            raise UserError(tr("Wait for compaction to finish, or stop it."))
        self._submitting += 1
        try:
            await submit(with_comments_as_text(prompt))
            self.shell.latest = None
            if is_draft:
                self.draft = left_after(self.draft, prompt)
        finally:
            self._submitting -= 1
            self._restore_returned()
        await self._follow_draft_id()
        self._save()

    async def _follow_draft_id(self) -> None:
        old = self._drafts
        if old and old.id != self.backend.draft_id:
            self._drafts = DraftFile(self.backend.draft_id, self._announce)
            old.save(Unsent())
            await old.flush()

    def _take_back(self, prompt: Prompt) -> None:
        self._returned.append(prompt)
        self._restore_returned()

    def _restore_returned(self) -> None:
        """A draft that changed while it was being sent would not be cleared, and could be sent again."""
        while self._returned and not self._submitting:
            self.add_to_draft(self._returned.pop(0))

    def _turn_ended(self) -> None:
        self.queue.turns.end()
        replies = (m for m in reversed(self.conversation.messages) if m.role is not Role.NOTICE)
        ending = next((message.ending for message in replies), Ending.DONE)
        if ending in (Ending.FAILED, Ending.ABORTED):
            self.queue.pause()
        # A write of ours that failed is no failure of the agent's.
        has_trouble = self.conversation.problem.text and not self.backend.unsaved
        if ending is Ending.FAILED or has_trouble:
            self._alert(Alert.FAILED)
        elif ending is not Ending.ABORTED and (self.queue.paused or not self.queue.prompts):
            self._alert(Alert.FINISHED)

    def _alert(self, alert: Alert) -> None:
        if not self._seen:
            self._unread = True
            self.alerted.emit(alert)

    def _save(self, *, soon: bool = True) -> None:
        if self._drafts:
            self._drafts.save(Unsent(self.draft, self.queue.stored()), soon=soon)
        if soon:
            self._announce()

    def _announce(self) -> None:
        self.changed.emit(Change(state=True))
