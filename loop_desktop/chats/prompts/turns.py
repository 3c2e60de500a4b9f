"""The one path by which a turn starts, and the work that is awaited around it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from loop_desktop.conversation.state import Objection
from loop_desktop.host.clock import UNNOTICED_SECONDS
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal

Waived = tuple[str, ...] | None
"""The causes of the objections to a prompt that the user has overruled. None if nobody is there to ask."""


class TurnHook(Protocol):
    async def before_turn(self) -> None:
        """The agent gets the prompt only after this. A `UserError` refuses the prompt."""

    async def after_turn(self) -> None:
        """A run has finished, failed, been stopped or not begun. The next turn waits for this."""


class Held(UserError):
    """A hook has a question for the user before the prompt goes."""

    def __init__(self, objection: Objection) -> None:
        super().__init__(objection.text)
        self.objection = objection


class Turns:
    def __init__(self) -> None:
        self.hooks: list[TurnHook] = []
        self.starting = False
        self.note = ""
        """What hooks want the agent to know with the prompt that is starting."""
        self.waived: Waived = None
        self.changed: Signal[[]] = Signal()
        self._waiting_for = ""
        self._skipping: asyncio.Future[None] | None = None
        self._closed = False
        self._ending: asyncio.Task[None] | None = None

    @property
    def delay(self) -> str:
        """What a prompt is noticeably waiting for, which `skip` gives up on."""
        return self._waiting_for if self.starting else ""

    @property
    def is_busy(self) -> bool:
        """Hooks are at work, before a turn or after one."""
        return self.starting or bool(self._ending and not self._ending.done())

    async def start(self, begin: Callable[[], Awaitable[None]], waived: Waived = None) -> None:
        """`begin` hands the backend a prompt, or has it take one up again."""
        self.starting = True
        self.note = ""
        self.waived = waived
        try:
            if self.delay:
                self.changed.emit()
            await self.ended()
            for hook in self.hooks:
                await hook.before_turn()
            if self._closed:
                raise UserError(tr("The chat was closed."))
            await begin()
        except BaseException:
            self.end()
            raise
        finally:
            self.starting = False
            self.changed.emit()

    def hold_for(self, objection: Objection) -> None:
        """Refuse the prompt that is starting, unless the user has already agreed to this."""
        if objection.cause not in (self.waived or ()):
            raise Held(objection)

    def add_note(self, note: str) -> None:
        self.note = "\n\n".join(filter(None, (self.note, note)))

    async def wait_for(self, work: asyncio.Future[Any], words: str) -> bool:
        """Wait for a hook's work, and return False if the user skips it. The work goes on either way."""
        skipping = asyncio.get_running_loop().create_future()
        self._skipping = skipping
        await asyncio.wait([work], timeout=UNNOTICED_SECONDS)
        if not work.done() and not (self._closed and self.starting):
            self._waiting_for = words
            self.changed.emit()
            await asyncio.wait([work, skipping], return_when=asyncio.FIRST_COMPLETED)
            self._waiting_for = ""
            self.changed.emit()
        return work.done()

    def skip(self) -> None:
        if self.delay and self._skipping and not self._skipping.done():
            self._skipping.set_result(None)

    def close(self) -> None:
        """Refuse a prompt that has not reached the agent yet."""
        self._closed = True
        self.skip()

    def end(self) -> None:
        if self.hooks:
            self._ending = asyncio.ensure_future(self._end(self._ending))
            self._ending.add_done_callback(lambda _: self.changed.emit())

    async def ended(self) -> None:
        """Return once the hooks have dealt with every run that has ended."""
        while self._ending and not self._ending.done():
            await asyncio.wait([self._ending])

    async def _end(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await asyncio.wait([earlier])
        for hook in self.hooks:
            await hook.after_turn()
