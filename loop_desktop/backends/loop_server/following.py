"""Keeping a stream open: reconnecting with a growing pause."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from loop_desktop.backends.loop_server.api import Json, Waits
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


async def follow(
    connect: Callable[[], AsyncGenerator[Json, None]],
    receive: Callable[[Json], bool],
    lost: Callable[[str], None],
    hurry: asyncio.Event,
    waits: Waits,
) -> None:
    """Run until cancelled. `receive` returns False to have the stream opened anew; `hurry` cuts a pause short."""
    pause = 0.0
    task = asyncio.current_task()
    while task and not task.cancelling():
        why = tr("The connection to the Loop server was lost.")
        received = 0
        try:
            async with asyncio.timeout(waits.opening) as limit, aclosing(connect()) as frames:
                async for frame in frames:
                    limit.reschedule(None)
                    if task.cancelling() or not receive(frame):
                        break
                    received += 1
        except UserError as error:
            why = str(error)
        except TimeoutError:
            pass
        except Exception as error:
            # Ending here would leave a chat that looks connected and never changes.
            why = tr("The Loop server sent something that could not be read.")
            received = 0
            task.get_loop().call_exception_handler({"message": why, "exception": error})
        # The HTTP library can swallow a cancellation that comes while it connects.
        if task.cancelling():
            return
        lost(why)
        # Every connection begins with one frame, so only a second shows that the stream works.
        if received > 1:
            pause = 0
        else:
            pause = waits.first_retry if received else pause * 2 or waits.first_retry
        pause = min(pause, waits.last_retry)
        hurry.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(pause):
                await hurry.wait()
