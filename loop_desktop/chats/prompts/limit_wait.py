"""Going on by itself once a usage limit has reset."""

import asyncio
from collections.abc import Awaitable, Callable

from loop_desktop.host.clock import now_ms
from loop_desktop.host.signals import Signal

LEEWAY_MS = 5000
"""The provider's clock may be behind ours."""
_LONGEST_STEP_SECONDS = 30
"""Timers stand still while the computer sleeps, so the clock is read again this often."""


class LimitWait:
    def __init__(self, go_on: Callable[[], Awaitable[None]]) -> None:
        self.until: int | None = None
        self.changed: Signal[[]] = Signal()
        self._go_on = go_on
        self._waiting: asyncio.Task[None] | None = None

    def start(self, resets: int) -> None:
        self.cancel()
        self.until = resets
        self._waiting = asyncio.create_task(self._wait(resets + LEEWAY_MS))
        self.changed.emit()

    def cancel(self) -> None:
        if self._waiting and self.until is not None:
            self._waiting.cancel()
            self.until = None
            self.changed.emit()

    async def _wait(self, moment: int) -> None:
        while (left := moment - now_ms()) > 0:
            await asyncio.sleep(min(left / 1000, _LONGEST_STEP_SECONDS))
        self.until = None
        await self._go_on()
        self.changed.emit()
