"""`loop-desktop bridge`: what ssh starts on a host. It joins its standard streams to the core, which outlives it."""

import asyncio
import contextlib
import os
import socket
import stat
import sys

from msgspec.structs import replace

from loop_desktop.core.client.greeting import greet, once_started
from loop_desktop.core.messages import LARGEST_GREETING, Hello
from loop_desktop.host.frames import frame_of, read_frame
from loop_desktop.host.launcher import Launcher
from loop_desktop.host.local_socket import Streams
from loop_desktop.remote.installed import clear_old_versions

BUSY_PAUSE_SECONDS = 1


async def bridge() -> None:
    """Return when either side has gone."""
    with contextlib.suppress(ConnectionError):
        from_client, to_client = await _standard_streams()
        hello = await read_frame(from_client, Hello, LARGEST_GREETING)
        while (streams := await _reach(hello, to_client)) is None:
            with contextlib.suppress(TimeoutError):
                # The client sends nothing while it waits, so this returns only if it has gone.
                async with asyncio.timeout(BUSY_PAUSE_SECONDS):
                    await from_client.read(1)
                return
        from_core, to_core = streams
        to_core.write(frame_of(replace(Launcher.own(), is_terminal=False, is_far=True)))
        ways = [asyncio.create_task(_carry(*way)) for way in ((from_client, to_core), (from_core, to_client))]
        with contextlib.suppress(OSError):
            await asyncio.to_thread(clear_old_versions)
        await asyncio.wait(ways, return_when=asyncio.FIRST_COMPLETED)
        to_client.transport.set_write_buffer_limits(0)
        await to_client.drain()


async def _reach(hello: Hello, to_client: asyncio.StreamWriter) -> Streams | None:
    """Pass on the core's greeting. Return None if it is of another version, and busy."""
    streams = None

    async def connect() -> bool:
        nonlocal streams
        greeted = await greet(hello)
        if greeted is None:
            return False
        reader, writer, greeting = greeted
        if greeting.version == hello.version:
            streams = reader, writer
        else:
            writer.close()
        if streams or greeting.busy_chats:
            to_client.write(frame_of(greeting))
            return True
        return False

    await once_started(connect)
    return streams


async def _carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()


async def _standard_streams() -> Streams:
    """Without pipes, sshd gives both streams the same socket."""
    if stat.S_ISSOCK(os.fstat(0).st_mode) and os.path.sameopenfile(0, 1):
        return await asyncio.open_connection(sock=socket.socket(fileno=os.dup(0)))
    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin.buffer)
    transport, protocol = await loop.connect_write_pipe(asyncio.streams.FlowControlMixin, sys.stdout.buffer)
    return reader, asyncio.StreamWriter(transport, protocol, None, loop)
