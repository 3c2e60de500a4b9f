"""Starting coroutines from widgets."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from loop_desktop.host.errors import UserError
from loop_desktop.host.task_set import TaskSet

_running = TaskSet()


def start(work: Coroutine[Any, Any, object], failed: Callable[[str], object]) -> asyncio.Task[None]:
    """Run `work`, and hand the words of a `UserError` to `failed`."""

    async def guarded() -> None:
        try:
            await work
        except UserError as error:
            failed(str(error))

    task = _running.start(guarded())
    # A task that is cancelled before its first step never awaits `work`.
    task.add_done_callback(lambda _: work.close())
    return task


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    """Make qasync's loop the current one.

    Unlike asyncio's own, it does not finish the async generators that were left early, as httpx's streams are.
    """

    def finish(generator: AsyncGenerator[Any, Any]) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(lambda: start(generator.aclose(), str))

    asyncio.set_event_loop(loop)
    sys.set_asyncgen_hooks(finalizer=finish)
