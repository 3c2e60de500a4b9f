"""The prompts that wait for a run to end."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Sequence

from msgspec.structs import replace

from loop_desktop.backends.interface import Ability, Backend, Unsupported
from loop_desktop.chats.prompts import slash
from loop_desktop.chats.prompts.drafts import is_blank
from loop_desktop.chats.prompts.turns import Turns
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal


class PromptQueue(ABC):
    """Queued prompts are named by identity, because their places shift whenever a run ends."""

    def __init__(self) -> None:
        self.turns = Turns()
        self.prompts: list[Prompt] = []
        self.paused = False
        """After Stop, a failure or a restart, the queue waits for `resume` or the next prompt."""
        self.problem = ""
        """Why a queued prompt was not sent or changed."""
        self.changed: Signal[[]] = Signal()
        self.returned: Signal[[Prompt]] = Signal()
        """A prompt has left the queue, and belongs in the draft."""
        self.failed: Signal[[]] = Signal()

    @property
    def can_resume(self) -> bool:
        return self.paused and bool(self.prompts)

    @abstractmethod
    async def submit(self, prompt: Prompt) -> None:
        """Start a turn with the prompt, or queue it during one."""

    @abstractmethod
    def take(self, queued: Prompt) -> None:
        """Move a queued prompt to the draft."""

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def _replace(self, queued: Prompt, edited: Prompt) -> None:
        """A blank prompt removes the queued one."""

    def edit(self, queued: Prompt, edited: Prompt) -> None:
        if slash.is_compact(edited.text):
            raise UserError(tr("Compaction cannot be queued."))
        self._replace(queued, edited)

    def remove(self, queued: Prompt) -> None:
        self._replace(queued, Prompt())

    def can_steer(self, queued: Prompt) -> bool:
        """Whether this prompt can be put into the current run, ahead of its turn."""
        return False

    def steer(self, queued: Prompt) -> None:
        raise Unsupported

    # A queue that a server keeps needs none of these.
    def stored(self) -> tuple[Prompt, ...]:
        """Return what must be saved with the draft."""
        return ()

    def restore(self, stored: Sequence[Prompt]) -> None: ...  # noqa: B027
    def pause(self) -> None: ...  # noqa: B027
    def run_ended(self) -> None: ...  # noqa: B027

    def _place(self, queued: Prompt) -> int:
        for index, prompt in enumerate(self.prompts):
            if prompt is queued:
                return index
        raise UserError(tr("That prompt has already been sent."))


class LocalQueue(PromptQueue):
    """A queue that we keep, and send from when a run ends."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._draining: asyncio.Task[None] | None = None
        self._closed = False

    async def submit(self, prompt: Prompt) -> None:
        if self._is_busy():
            self.prompts.append(prompt)
        else:
            await self._deliver(prompt)
            self.paused = False

    def take(self, queued: Prompt) -> None:
        del self.prompts[self._place(queued)]
        self.returned.emit(queued)

    def resume(self) -> None:
        self.paused = False
        self.problem = ""
        self._drain()
        self.changed.emit()

    async def close(self) -> None:
        self._closed = True
        if self._draining:
            await asyncio.wait([self._draining])

    def stored(self) -> tuple[Prompt, ...]:
        return tuple(self.prompts)

    def restore(self, stored: Sequence[Prompt]) -> None:
        self.prompts = list(stored)
        self.paused = bool(stored)

    def pause(self) -> None:
        self.paused = True

    def run_ended(self) -> None:
        if not self.prompts:
            self.paused = False
        self._drain()

    def _replace(self, queued: Prompt, edited: Prompt) -> None:
        if is_blank(edited):
            del self.prompts[self._place(queued)]
        else:
            self.prompts[self._place(queued)] = edited
        self.changed.emit()

    def _is_busy(self) -> bool:
        return self._backend.conversation.running or self.turns.starting

    async def _deliver(self, prompt: Prompt) -> None:
        if Ability.PROMPT not in self._backend.abilities:
            raise Unsupported
        self.problem = ""
        await self.turns.start(lambda: self._backend.prompt(replace(prompt, note=self.turns.note)))

    def _drain(self) -> None:
        if self.prompts and not (self.paused or self._closed or self._draining):
            self._draining = asyncio.ensure_future(self._send_next())

    async def _send_next(self) -> None:
        try:
            if self.prompts and not (self._is_busy() or self.paused or self._closed):
                prompt = self.prompts[0]
                await self._deliver(prompt)
                with contextlib.suppress(UserError):
                    del self.prompts[self._place(prompt)]
        except UserError as error:
            self.paused = True
            self.problem = str(error)
            self.failed.emit()
        finally:
            self._draining = None
        self.changed.emit()
