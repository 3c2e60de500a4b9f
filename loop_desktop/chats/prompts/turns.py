"""The one path by which a turn starts, and the work that is awaited around it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol


class TurnHook(Protocol):
    async def before_turn(self) -> None:
        """The agent gets the prompt only after this. A `UserError` refuses the prompt."""

    async def after_turn(self) -> None:
        """A run has finished, failed or been stopped. The next turn waits for this."""


class Turns:
    def __init__(self) -> None:
        self.hooks: list[TurnHook] = []
        self.starting = False
        self._ending: asyncio.Task[None] | None = None

    async def start(self, begin: Callable[[], Awaitable[None]]) -> None:
        """`begin` hands the backend a prompt, or has it take one up again."""
        self.starting = True
        try:
            await self.ended()
            for hook in self.hooks:
                await hook.before_turn()
            await begin()
        finally:
            self.starting = False

    def end(self) -> None:
        if self.hooks:
            self._ending = asyncio.ensure_future(self._end(self._ending))

    async def ended(self) -> None:
        """Return once the hooks have dealt with every run that has ended."""
        while self._ending and not self._ending.done():
            await asyncio.wait([self._ending])

    async def _end(self, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await asyncio.wait([earlier])
        for hook in self.hooks:
            await hook.after_turn()
