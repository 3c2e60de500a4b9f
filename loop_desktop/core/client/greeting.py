"""Getting the core of this machine to answer."""

import asyncio
import subprocess
import time
from collections.abc import Awaitable, Callable

from loop_desktop.core.client.starting import start_core
from loop_desktop.core.messages import LARGEST_GREETING, Greeting, Hello
from loop_desktop.host import local_socket
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import core_folder
from loop_desktop.host.frames import frame_of, read_frame
from loop_desktop.host.language import tr

START_SECONDS = 30
_RETRY_SECONDS = 0.01


async def once_started(connect: Callable[[], Awaitable[bool]]) -> None:
    """Start cores until `connect` succeeds, or raise `UserError`."""
    started: subprocess.Popen[bytes] | None = None
    deadline = time.monotonic() + START_SECONDS
    while not await connect():
        if time.monotonic() > deadline:
            raise UserError(silence())
        if started is None or started.poll() == 0:
            started = await asyncio.to_thread(start_core)
        elif started.returncode:
            raise UserError(await asyncio.to_thread(_last_words, started))
        await asyncio.sleep(_RETRY_SECONDS)


async def greet(
    hello: Hello, seconds: float = 10
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter, Greeting] | None:
    """Return None if no core is there. Raise `UserError` for one that is silent."""
    try:
        reader, writer = await local_socket.connect(await asyncio.to_thread(core_folder))
        try:
            writer.write(frame_of(hello))
            async with asyncio.timeout(seconds):
                return reader, writer, await read_frame(reader, Greeting, LARGEST_GREETING)
        except BaseException:
            writer.close()
            raise
    except TimeoutError as error:
        raise UserError(silence()) from error
    except OSError:
        return None


def silence() -> str:
    return tr("Loop Desktop’s background process is not answering.")


def _last_words(process: "subprocess.Popen[bytes]") -> str:
    words = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
    reason = words.removeprefix("loop-desktop: ") or process.returncode
    return tr("Loop Desktop’s background process could not be started: {reason}", reason=reason)
