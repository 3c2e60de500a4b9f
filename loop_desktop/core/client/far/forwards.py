"""Ports of another machine that can be reached on this computer's loopback, through the one link."""

import asyncio
import contextlib
import errno
import os
from functools import partial
from typing import NamedTuple

from loop_desktop.core.requests import ports
from loop_desktop.core.table import Asker
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet


class Forward(NamedTuple):
    host: str
    port: int
    """Where it is on this computer."""
    server: asyncio.Server
    connections: TaskSet


class Forwards:
    def __init__(self, core: Asker) -> None:
        self.open: dict[int, Forward] = {}
        """By the machine's port."""
        self.changed: Signal[[]] = Signal()
        self.failed: Signal[[str]] = Signal()
        self._core = core
        self._starting = asyncio.Lock()
        self._closing = TaskSet()

    async def start(self, port: int) -> Forward:
        """It has the same number here, unless that is taken."""
        async with self._starting:
            if port not in self.open:
                self.open[port] = await self._listen(port)
                self.changed.emit()
        return self.open[port]

    def stop(self, port: int) -> None:
        if forward := self.open.pop(port, None):
            forward.server.close()
            forward.connections.cancel()
            self.changed.emit()

    def stop_all(self) -> None:
        for port in list(self.open):
            self.stop(port)

    async def _listen(self, port: int) -> Forward:
        connections = TaskSet()

        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            connections.start(self._carry(port, reader, writer))

        listen = partial(asyncio.start_server, accept, limit=ports.LARGEST_PIECE)
        for hosts in (["127.0.0.1", "::1"], *([] if await _is_taken_on_ipv6(port) else [["127.0.0.1"]])):
            with contextlib.suppress(OSError):
                return Forward("localhost", port, await listen(hosts, port), connections)
        try:
            server = await listen("127.0.0.1", 0)
        except OSError as error:
            raise UserError(tr("The port could not be forwarded: {reason}.", reason=reason(error))) from error
        return Forward("127.0.0.1", server.sockets[0].getsockname()[1], server, connections)

    async def _carry(self, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        core = self._core
        name = os.urandom(8).hex()

        async def send() -> None:
            with contextlib.suppress(UserError, OSError):
                while data := await reader.read(ports.LARGEST_PIECE):
                    await ports.write(core, name, data)
                await ports.write(core, name, b"")

        async def close() -> None:
            with contextlib.suppress(UserError):
                await ports.close(core, name)

        with contextlib.ExitStack() as cleanup:
            cleanup.callback(writer.close)
            cleanup.callback(lambda: self._closing.start(close()))
            try:
                await ports.connect(core, name, port)
            except UserError as error:
                self.failed.emit(str(error))
                return
            cleanup.callback(asyncio.ensure_future(send()).cancel)
            with contextlib.suppress(UserError, OSError):
                while data := await ports.read(core, name):
                    writer.write(data)
                    await writer.drain()


async def _is_taken_on_ipv6(port: int) -> bool:
    """A browser would then reach that program under the name localhost. A computer may also have no IPv6 at all."""
    try:
        (await asyncio.start_server(lambda *_: None, "::1", port)).close()
    except OSError as error:
        return error.errno == errno.EADDRINUSE
    return False
