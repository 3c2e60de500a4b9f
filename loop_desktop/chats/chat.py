"""One open chat: a backend, the conversation that it feeds, and its queue."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from msgspec.structs import replace

from loop_desktop.backends.interface import Backend, Cancelled, required
from loop_desktop.chats.prompts.limit_wait import LimitWait
from loop_desktop.chats.prompts.queue import LocalQueue, PromptQueue
from loop_desktop.chats.prompts.shell import UserShell
from loop_desktop.chats.prompts.stored_queue import QueueFile
from loop_desktop.chats.prompts.turns import Waived
from loop_desktop.conversation import slash
from loop_desktop.conversation.comments import with_comments_as_text
from loop_desktop.conversation.delivery import DeliveryState
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.limits import limit_resets
from loop_desktop.conversation.messages import Ending, Role
from loop_desktop.conversation.prompts import joined, left_after
from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import Ability, Activity, Alert, Approval, Job, Prompt, Questions, Run
from loop_desktop.conversation.unsent import Unsent
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.workspace.workspace import Workspace


class Chat:
    """Commands raise `UserError` and then have changed nothing. Every change of state is told by `changed`."""

    def __init__(self, backend: Backend, queue: PromptQueue | None = None) -> None:
        self.backend = backend
        self.conversation = backend.conversation
        self.queue = queue or LocalQueue(backend)
        self.shell = UserShell(backend)
        self.limit_wait = LimitWait(self._go_on_after_limit)
        self.returned = Prompt()
        """What has left the queue for the draft. It is kept here until a window has saved it there."""
        self.delivery = DeliveryState()
        self.applying: Signal[[Event]] = Signal()
        """An event is about to change the conversation."""
        self.changed: Signal[[Change]] = Signal()
        self.alerted: Signal[[Alert]] = Signal()
        """The chat waits or has finished, and nobody is looking at it."""
        self._unread = False
        self._seen = False
        self._file: QueueFile | None = None
        self.shell.changed.connect(self._announce)
        self.limit_wait.changed.connect(self._announce)
        self.queue.changed.connect(self._save)
        self.queue.turns.changed.connect(self._announce)
        self.queue.returned.connect(self._keep_returned)
        self.queue.failed.connect(lambda: self._alert(Alert.FAILED))

    async def open(self) -> None:
        """Load the history, or raise `UserError`."""
        if self.backend.prompting:
            file = QueueFile(self.id, self._announce)
            unsent = await asyncio.to_thread(file.load)
            # Only now, or closing the chat meanwhile would save an empty queue over this one.
            self._file = file
            self.returned = unsent.draft
            self.queue.restore(unsent.queue)
        try:
            await self.backend.open(self.apply)
        except BaseException:
            await self.backend.close()
            raise

    async def close(self) -> None:
        self.changed.disconnect_all()
        self.alerted.disconnect_all()
        self.limit_wait.cancel()
        self.queue.turns.close()
        await self.queue.close()
        await self.shell.stop_all()
        self.queue.changed.disconnect_all()
        await self.save_queue()
        await self.backend.close()
        await self.queue.turns.ended()

    def apply(self, event: Event) -> None:
        before = self.conversation.run.activity
        self.applying.emit(event)
        change = self.conversation.apply(event)
        if isinstance(event, Approval):
            self._alert(Alert.WAITING)
        elif isinstance(event, Questions):
            self._alert(Alert.ASKING)
        elif isinstance(event, Run) and event.activity is not Activity.IDLE:
            self.limit_wait.cancel()
        elif isinstance(event, Run) and before is not Activity.IDLE:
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
    def abilities(self) -> Ability:
        if self.backend.prompting:
            return self.backend.prompting.abilities
        return Ability.NONE

    @property
    def unread(self) -> bool:
        if self.backend.server:
            return self.backend.server.unread
        return self._unread

    @property
    def jobs(self) -> tuple[Job, ...]:
        """What closing the chat would end, besides a run."""
        return self.conversation.background.jobs + self.shell.jobs

    @property
    def is_working(self) -> bool:
        """A turn is starting, running or having its checkpoint taken, or the next one is about to start."""
        has_next = bool(self.queue.prompts) and not self.queue.paused
        return self.conversation.running or self.queue.turns.is_busy or has_next

    @property
    def is_in_use(self) -> bool:
        """Closing it now would end something."""
        goes_on = self.jobs or self.limit_wait.until or self.delivery.reviewer
        return self.is_working or self.conversation.is_waiting or bool(goes_on)

    @property
    def is_unsaved(self) -> bool:
        """Part of the conversation or of the queue is only in memory, because a write failed."""
        has_failed = bool(self.backend.driving) and not required(self.backend.prompting).is_saved
        return has_failed or bool(self._file and self._file.problem and self._file.is_unsaved)

    @property
    def queue_problem(self) -> str:
        """Why the queue is not saved, or not sent."""
        if self._file and not self.queue.problem:
            return self._file.problem
        return self.queue.problem

    async def save_queue(self) -> None:
        if self._file:
            self._save()
            await self._file.flush()

    def set_seen(self, seen: bool, *, at_end: bool = True) -> None:
        """Say whether the chat is on show in an active window. A server's read receipt also waits for its end."""
        self._seen = seen
        if self.backend.server:
            self.backend.server.set_reading(seen and at_end)
        if seen and self._unread:
            self._unread = False
            self._announce()

    def show_delivery(self, **fields: object) -> None:
        delivery = replace(self.delivery, **fields)
        if delivery != self.delivery:
            self.delivery = delivery
            self._announce()

    def drop_returned(self, taken: Prompt) -> None:
        left = left_after(self.returned, taken)
        self.returned = replace(left, text=left.text.lstrip("\n"))
        self._save()

    async def send(self, prompt: Prompt, waived: Waived = None) -> None:
        """Start a turn with a prompt, or queue it. Once this returns, the prompt is on disk."""
        await self._submit(prompt, partial(self.queue.submit, waived=waived))

    async def steer(self, prompt: Prompt) -> None:
        await self._submit(prompt, self.queue.steer_with)

    async def stop_and_send(self, prompt: Prompt) -> None:
        await self._submit(prompt, self.queue.stop_for)

    async def reject_with(self, prompt: Prompt, approval_id: str, answer_id: str) -> None:
        reject = partial(required(self.backend.prompting).reject, approval_id, answer_id)
        await self._submit(prompt, partial(self.queue.explain, reject=reject))

    async def stop(self) -> None:
        """Stop the run, or else the user's own commands."""
        self.limit_wait.cancel()
        if self.conversation.running:
            self.queue.pause()
            await required(self.backend.prompting).stop()
        else:
            await self.shell.stop_all()

    async def stop_job(self, job: Job) -> None:
        if job in self.shell.jobs:
            await self.shell.stop(job.id)
        else:
            await required(self.backend.driving).stop_job(job.id)

    async def job_output(self, job: Job) -> str:
        if job in self.shell.jobs:
            return self.shell.output(job.id)
        if self.backend.driving:
            return await self.backend.driving.job_output(job.id)
        return ""

    async def sign_in(self, method_id: str, key: str = "") -> None:
        driving = required(self.backend.driving)
        if await driving.sign_in(method_id, key):
            await self.queue.turns.start(driving.prompt_again)

    async def retry(self) -> None:
        if await required(self.backend.prompting).retry():
            await self.queue.turns.start(required(self.backend.driving).prompt_again)

    def continue_after_limit(self) -> None:
        resets = limit_resets(self.conversation, now_ms())
        if resets is None:
            raise UserError(tr("The limit has already reset. Send a prompt to continue."))
        self.limit_wait.start(resets)

    def compact_obstacle(self) -> str:
        """Return why the chat cannot be compacted now, or nothing if it can."""
        conversation = self.conversation
        if conversation.link.offline:
            return conversation.link.offline
        if Ability.COMPACT not in self.abilities:
            return tr("This agent cannot compact a chat.")
        if conversation.approvals:
            return tr("Answer the approval first.")
        if conversation.questions:
            return tr("Answer the question first.")
        if conversation.running or self.queue.turns.starting:
            return tr("Wait for the agent to finish.")
        if not required(self.backend.prompting).is_saved:
            return tr("The chat must be saved first.")
        if conversation.usage.compactable is False:
            return tr("The agent has nothing to compact yet.")
        if not slash.has_turns_to_compact(conversation):
            return tr("There is nothing to compact yet: it takes two turns.")
        return ""

    async def compact(self) -> bool:
        """Return False if the user stopped it."""
        if obstacle := self.compact_obstacle():
            raise UserError(obstacle)
        try:
            await required(self.backend.prompting).compact()
        except Cancelled:
            return False
        return True

    async def _submit(self, prompt: Prompt, submit: Callable[[Prompt], Awaitable[None]]) -> None:
        if self.conversation.run.activity is Activity.COMPACT:
            raise UserError(tr("Wait for compaction to finish, or stop it."))
        await submit(with_comments_as_text(prompt))
        self.shell.pass_over()
        await self.save_queue()

    async def _go_on_after_limit(self) -> None:
        prompt = Prompt(tr("Continue where you left off."))
        try:
            await self.send(prompt)
        except UserError as error:
            self.queue.report(str(error))

    def _keep_returned(self, prompt: Prompt) -> None:
        self.returned = joined(self.returned, prompt)
        self._save()

    def _turn_ended(self) -> None:
        self.queue.turns.end()
        replies = (m for m in reversed(self.conversation.messages) if m.role is not Role.NOTICE)
        ending = next((message.ending for message in replies), Ending.DONE)
        if ending in (Ending.FAILED, Ending.ABORTED):
            self.queue.pause()
        # A write of ours that failed is no failure of the agent's.
        has_trouble = self.conversation.problem.text and not self.is_unsaved
        if ending is Ending.FAILED or has_trouble:
            self._alert(Alert.FAILED)
        elif ending is not Ending.ABORTED and (self.queue.paused or not self.queue.prompts):
            self._alert(Alert.FINISHED)

    def _alert(self, alert: Alert) -> None:
        if not self._seen:
            self._unread = True
            self.alerted.emit(alert)

    def _save(self) -> None:
        if self._file:
            self._file.save(Unsent(self.returned, self.queue.stored()), soon=True)
        self._announce()

    def _announce(self) -> None:
        self.changed.emit(Change(state=True))
