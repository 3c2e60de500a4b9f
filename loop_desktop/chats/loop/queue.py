"""The queue of a chat on a Loop server, which keeps it and sends from it."""

from collections.abc import Awaitable, Callable

from loop_desktop.backends.loop_server.backend import LoopBackend
from loop_desktop.backends.loop_server.jobs import Jobs
from loop_desktop.backends.loop_server.refusals import Unreachable
from loop_desktop.chats.prompts.queue import PromptQueue
from loop_desktop.chats.prompts.turns import Waived
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_CLOSING_SECONDS = 2


class ServerQueue(PromptQueue):
    """A change shows once the server has made it; if it cannot, `problem` says why."""

    def __init__(self, backend: LoopBackend) -> None:
        super().__init__()
        self._backend = backend
        self._outbox = backend.outbox
        self._jobs = Jobs()
        self._announced: object = None
        backend.state_changed.connect(self._follow_server)
        backend.outbox.lost.connect(self._take_back)

    @property
    def can_resume(self) -> bool:
        return self._backend.resumable or super().can_resume

    async def submit(self, prompt: Prompt, waived: Waived = None) -> None:
        self.problem = ""
        if self._backend.conversation.running:
            await self._backend.prompt(prompt)
        else:
            await self.turns.start(lambda: self._backend.prompt(prompt), waived)

    async def steer_with(self, prompt: Prompt) -> None:
        self.problem = ""
        await self._backend.steer(prompt)

    async def explain(self, prompt: Prompt, reject: Callable[[], Awaitable[None]]) -> None:
        if self._backend.conversation.running:
            # A steering prompt runs as soon as the rejected call's batch is over.
            await self.steer_with(prompt)
            self._ask(reject())
        else:
            # A prompt takes the place of the plan that waits.
            await self.submit(prompt)

    def take(self, queued: Prompt) -> None:
        self._ask(self._outbox.change(self._id_of(queued), "delete"), if_done=queued)

    def resume(self) -> None:
        self._ask(self.turns.start(self._backend.resume))

    async def close(self) -> None:
        await self._jobs.finish(_CLOSING_SECONDS)
        await self._jobs.end()
        if self._backend.conversation.link.offline:
            self._outbox.give_up()

    def can_steer(self, queued: Prompt) -> bool:
        return any(item.prompt is queued and not (item.steering or item.editing) for item in self._outbox.queue)

    def steer(self, queued: Prompt) -> None:
        self._ask(self._outbox.change(self._id_of(queued), "steer"))

    def remove(self, queued: Prompt) -> None:
        self._ask(self._outbox.change(self._id_of(queued), "delete"))

    def _id_of(self, queued: Prompt) -> str:
        return self._outbox.queue[self._place(queued)].id

    def _ask(self, request: Awaitable[None], if_done: Prompt | None = None) -> None:
        """`if_done` is the prompt that then goes to the draft."""

        async def ask() -> None:
            try:
                await request
                self.problem = ""
                kept = if_done
            except UserError as error:
                self.problem = str(error)
                kept = None
                if isinstance(error, Unreachable):
                    # Without a reply the server may have done it all the same.
                    kept = if_done
            if kept:
                self.returned.emit(kept)
            self.changed.emit()

        self._jobs.start(request, ask())

    def _follow_server(self) -> None:
        backend = self._backend
        self.prompts = [item.prompt for item in self._outbox.queue]
        self.paused = backend.idle and bool(self.prompts)
        state = self._outbox.queue, self.paused, backend.unread, backend.resumable, backend.abilities
        if state != self._announced:
            self._announced = state
            self.changed.emit()

    def _take_back(self, prompt: Prompt) -> None:
        self.problem = tr("The Loop server did not keep a prompt. It is back in the composer.")
        self.returned.emit(prompt)
