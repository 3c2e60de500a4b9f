"""Starting coroutines from widgets."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from loop_desktop.host.errors import UserError

_running: set[asyncio.Task[None]] = set()


def start(work: Coroutine[Any, Any, object], failed: Callable[[str], object]) -> asyncio.Task[None]:
    """Run `work`, and hand the words of a `UserError` to `failed`."""

    async def guarded() -> None:
        try:
            await work
        except UserError as error:
            failed(str(error))

    task = asyncio.ensure_future(guarded())
    # The event loop holds its tasks only weakly.
    _running.add(task)
    task.add_done_callback(_running.discard)
    # A task that is cancelled before its first step never awaits `work`.
    task.add_done_callback(lambda _: work.close())
    return task
