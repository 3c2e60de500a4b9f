"""Work in the background that ends with its owner."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class Jobs:
    def __init__(self) -> None:
        self._running: dict[object, asyncio.Task[None]] = {}
        self._ended = False

    def start(self, name: object, work: Coroutine[Any, Any, None]) -> None:
        """Begin the work, unless some of that name is still going on."""
        if self._ended or (name in self._running and not self._running[name].done()):
            work.close()
        else:
            self._running = {key: task for key, task in self._running.items() if not task.done()}
            self._running[name] = asyncio.ensure_future(work)

    async def finish(self, seconds: float) -> None:
        if self._running:
            await asyncio.wait(self._running.values(), timeout=seconds)

    async def end(self) -> None:
        self._ended = True
        while tasks := [task for task in self._running.values() if not task.done()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.1)
