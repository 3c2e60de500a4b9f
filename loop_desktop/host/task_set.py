"""Tasks that nobody awaits at once. The event loop holds its tasks only weakly, so something must keep them."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


class TaskSet:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def __bool__(self) -> bool:
        """Tell whether any has yet to end."""
        return bool(self._tasks)

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        return self.add(asyncio.ensure_future(work))

    def add(self, task: asyncio.Task[Result]) -> asyncio.Task[Result]:
        """Keep a task until it ends."""
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def wait(self) -> None:
        """Return once those that run now have ended, however they do. Cancelling the wait leaves them running."""
        if self._tasks:
            await asyncio.wait(self._tasks)


class SwitchedTask:
    """Work that runs for as long as it is wanted."""

    def __init__(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._work = work
        self._tasks = TaskSet()
        self._is_wanted = False

    def run_if(self, is_wanted: bool) -> None:
        if is_wanted and not self._is_wanted:
            self._tasks.start(self._work())
        elif self._is_wanted and not is_wanted:
            self._tasks.cancel()
        self._is_wanted = is_wanted

    async def end(self) -> None:
        self.run_if(False)
        await self._tasks.wait()
