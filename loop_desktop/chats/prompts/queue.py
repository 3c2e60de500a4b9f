"""The prompts that wait for a run to end."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.interface import Backend, Unsupported, required
from loop_desktop.chats.prompts.turns import Turns, Waived
from loop_desktop.conversation.state import Ability, Activity, Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet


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
    async def submit(self, prompt: Prompt, waived: Waived = None) -> None:
        """Start a turn with the prompt, or queue it during one."""

    @abstractmethod
    async def steer_with(self, prompt: Prompt) -> None:
        """Put a new prompt into the current run. If the run does not take it, it is the next to be sent."""

    @abstractmethod
    async def explain(self, prompt: Prompt, reject: Callable[[], Awaitable[None]]) -> None:
        """Reject an approval, so that this prompt is what the model reads next."""

    @abstractmethod
    def take(self, queued: Prompt) -> None:
        """Move a queued prompt to the draft."""

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def remove(self, queued: Prompt) -> None: ...

    def report(self, problem: str) -> None:
        """Pause, because a prompt that nobody was waiting for could not be sent."""
        self.paused = True
        self.problem = problem
        self.failed.emit()

    def can_steer(self, queued: Prompt) -> bool:
        """Whether this prompt can be put into the current run, ahead of its turn."""
        return False

    def steer(self, queued: Prompt) -> None:
        raise Unsupported

    async def stop_for(self, prompt: Prompt) -> None:
        """Stop the run, and send this prompt, which may be a queued one."""
        raise Unsupported

    # A queue that a server keeps needs none of these.
    def stored(self) -> tuple[Prompt, ...]:
        """Return what must be saved."""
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
        self._steering: list[Prompt] = []
        """They stay queued, and so saved, until the agent has said whether it takes them."""
        self._one_at_a_time = asyncio.Lock()
        self._chores = TaskSet()

    async def submit(self, prompt: Prompt, waived: Waived = None) -> None:
        if self.prompts and not self.paused:
            self.prompts.append(prompt)
            self._drain()
        elif not self._is_busy() and await self._deliver(prompt, waived):
            self.paused = False
        else:
            self.prompts.append(prompt)

    async def steer_with(self, prompt: Prompt) -> None:
        self.steer(prompt)

    async def explain(self, prompt: Prompt, reject: Callable[[], Awaitable[None]]) -> None:
        await reject()
        self._send_instead(prompt, required(self._backend.driving).give_way)

    async def stop_for(self, prompt: Prompt) -> None:
        self._send_instead(prompt, required(self._backend.prompting).stop)

    def can_steer(self, queued: Prompt) -> bool:
        is_turn = self._backend.conversation.run.activity is Activity.PROMPT
        prompting = self._backend.prompting
        steers = prompting is not None and Ability.STEER in prompting.abilities
        return is_turn and steers and not self._is_steering(queued)

    def steer(self, queued: Prompt) -> None:
        self._move_up(queued)
        self._steering.append(queued)
        self._start(self._steer(queued))

    def take(self, queued: Prompt) -> None:
        self._require_unsent(queued)
        del self.prompts[self._place(queued)]
        self.returned.emit(queued)

    def resume(self) -> None:
        self.paused = False
        self.problem = ""
        self._drain()
        self.changed.emit()

    async def close(self) -> None:
        self._closed = True
        self._chores.cancel()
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

    def remove(self, queued: Prompt) -> None:
        self._require_unsent(queued)
        del self.prompts[self._place(queued)]
        self.changed.emit()

    def _is_busy(self) -> bool:
        return self._backend.conversation.running or self.turns.starting or bool(self._steering)

    def _is_steering(self, queued: Prompt) -> bool:
        return any(prompt is queued for prompt in self._steering)

    def _require_unsent(self, queued: Prompt) -> None:
        if self._is_steering(queued):
            raise UserError(tr("That prompt has already been sent."))

    def _move_up(self, prompt: Prompt) -> None:
        self.prompts = [other for other in self.prompts if other is not prompt]
        self.prompts.insert(len(self._steering), prompt)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._chores.start(work)
        self.changed.emit()

    async def _steer(self, prompt: Prompt) -> None:
        try:
            async with self._one_at_a_time:
                if await required(self._backend.prompting).steer(prompt):
                    del self.prompts[self._place(prompt)]
        except UserError as error:
            self.paused = True
            self.problem = str(error)
        finally:
            self._steering = [other for other in self._steering if other is not prompt]
        self.run_ended()
        self.changed.emit()

    def _send_instead(self, prompt: Prompt, end_turn: Callable[[], Awaitable[None]]) -> None:
        async def end_and_resume() -> None:
            await end_turn()
            self.resume()

        self._move_up(prompt)
        self._start(end_and_resume())

    async def _deliver(self, prompt: Prompt, waived: Waived = None) -> bool:
        """Return False if the agent has meanwhile begun a turn of its own."""
        prompting = required(self._backend.prompting)
        self.problem = ""
        try:
            await self.turns.start(lambda: prompting.prompt(replace(prompt, note=self.turns.note)), waived)
        except UserError:
            if self._backend.conversation.running:
                return False
            raise
        return True

    def _drain(self) -> None:
        if self.prompts and not (self.paused or self._closed or self._draining):
            self._draining = asyncio.ensure_future(self._send_next())

    async def _send_next(self) -> None:
        try:
            if self.prompts and not (self._is_busy() or self.paused or self._closed):
                prompt = self.prompts[0]
                if await self._deliver(prompt):
                    with contextlib.suppress(UserError):
                        del self.prompts[self._place(prompt)]
        except UserError as error:
            self.report(str(error))
        finally:
            self._draining = None
        self.changed.emit()
