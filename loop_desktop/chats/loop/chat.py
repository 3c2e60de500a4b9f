"""A chat whose queue and unread mark belong to a Loop server. It offers the same commands as any other chat."""

from collections.abc import Awaitable

from loop_desktop.backends.loop_server.backend import LoopBackend
from loop_desktop.backends.loop_server.jobs import Jobs
from loop_desktop.backends.loop_server.outbox import Queued
from loop_desktop.backends.loop_server.refusals import Unreachable
from loop_desktop.chats.chat import Alert, Chat, is_blank
from loop_desktop.chats.prompts import slash
from loop_desktop.chats.prompts.drafts import DraftFile, Unsent
from loop_desktop.conversation.state import Activity, Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_CLOSING_SECONDS = 2


class ServerChat(Chat):
    """A change to the queue shows once the server has made it; if it cannot, `draft_problem` says why."""

    def __init__(self, backend: LoopBackend, origin: str = "", server: str = "") -> None:
        super().__init__(backend)
        self.server = server
        self.origin = origin
        """Names the draft until the first prompt is sent, since the server does not list or save a chat before that."""
        if origin:
            self._drafts = DraftFile(origin, self._changed)
        self._server, self._jobs, self._at_end = backend, Jobs(), True
        self._standing: object = None
        self._travelling: list[Prompt] = []
        self._returned: list[Prompt] = []
        backend.on_state, backend.outbox.hand_back = self._follow_server, self._take_back

    async def close(self) -> None:
        await self._jobs.finish(_CLOSING_SECONDS)
        await self._jobs.end()
        if self.send_obstacle:
            self._server.outbox.give_up()
        await super().close()

    @property
    def can_resume(self) -> bool:
        return self._server.resumable or super().can_resume

    def set_seen(self, seen: bool) -> None:
        self._seen = seen
        self._server.set_reading(seen and self._at_end)

    def set_at_end(self, at_end: bool) -> None:
        if at_end != self._at_end:
            self._at_end = at_end
            self.set_seen(self._seen)

    async def send(self, prompt: Prompt | None = None) -> None:
        sent = self.draft if prompt is None else prompt
        if is_blank(sent) or (prompt is None and self._travelling):
            return
        self._travelling.append(sent)
        try:
            if slash.is_compact(sent.text):
                await self.compact()
                return
            if self.locked:
                raise UserError(tr("Wait for compaction to finish, or stop it."))
            self._queue_problem = ""
            await self.backend.prompt(sent)
            if prompt is None and self.draft == sent:
                self.draft = Prompt()
        except UserError:
            if prompt is not None:
                self.add_to_draft(prompt)
            raise
        finally:
            self._travelling.remove(sent)
            self._restore()
        if self.origin and (first := self._drafts):
            self.origin, self._drafts = "", DraftFile(self.id, self._changed)
            first.save(Unsent())
            await first.flush()
        self._save()

    async def stop(self) -> None:
        if self.conversation.running:
            await self.backend.stop()

    def edit_queued(self, queued: Prompt, edited: Prompt) -> None:
        if slash.is_compact(edited.text):
            raise UserError(tr("Compaction cannot be queued."))
        outbox, item = self._server.outbox, self._item(queued)
        if is_blank(edited):
            self._ask(outbox.change(item.id, "delete"))
        else:
            self._ask(outbox.change(item.id, "edit", **outbox.fields(edited)), if_refused=edited)

    def take_queued(self, queued: Prompt) -> None:
        self._ask(self._server.outbox.change(self._item(queued).id, "delete"), if_done=queued)

    def can_steer(self, queued: Prompt) -> bool:
        return any(item.prompt is queued and not item.steering for item in self._server.outbox.queue)

    def steer_queued(self, queued: Prompt) -> None:
        self._ask(self._server.outbox.change(self._item(queued).id, "steer"))

    def resume_queue(self) -> None:
        self._ask(self._server.resume())

    def compact_obstacle(self) -> str:
        unsaved = tr("The chat must be saved first.") if self._server.unsaved_on_server else ""
        return self.send_obstacle or unsaved or super().compact_obstacle()

    def _item(self, queued: Prompt) -> Queued:
        return self._server.outbox.queue[self._place(queued)]

    def _ask(self, request: Awaitable[None], if_done: Prompt | None = None, if_refused: Prompt | None = None) -> None:
        """The prompts are what goes to the composer in each case."""

        async def ask() -> None:
            try:
                await request
                self._queue_problem, kept = "", if_done
            except UserError as error:
                # Without a reply the server may have done it all the same.
                unsure = isinstance(error, Unreachable)
                self._queue_problem, kept = str(error), if_refused or (if_done if unsure else None)
            if kept:
                self.add_to_draft(kept)
            self._changed()

        self._jobs.start(request, ask())

    def _follow_server(self) -> None:
        server = self._server
        self.queue = [item.prompt for item in server.outbox.queue]
        self.queue_paused, self.unread = server.idle and bool(self.queue), server.unread
        standing = server.outbox.queue, self.queue_paused, self.unread, server.resumable, server.abilities
        if standing != self._standing:
            self._standing = standing
            self._changed()

    def _take_back(self, prompt: Prompt) -> None:
        self._queue_problem = tr("The Loop server did not keep a prompt. It is back in the composer.")
        self._returned.append(prompt)
        self._restore()

    def _restore(self) -> None:
        """A draft that changed while it was being sent would not be cleared, and could be sent again."""
        while self._returned and not self._travelling:
            self.add_to_draft(self._returned.pop(0))

    def _run_ended(self, activity: Activity) -> None:
        if activity is Activity.PROMPT and self.conversation.problem.text:
            self._alert(Alert.FAILED)
        else:
            super()._run_ended(activity)
        self._follow_server()

    def _drain(self) -> None:
        """The server sends its own queue."""

    def _save(self, *, soon: bool = True) -> None:
        if self._drafts:
            self._drafts.save(Unsent(self.draft), soon=soon)
        if soon:
            self._changed()
