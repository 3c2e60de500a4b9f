"""Connections to a port on the core's own machine, for a client that forwards it. They end with the client's stay."""

import asyncio

from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import query
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.local_socket import Streams

LARGEST_PIECE = 1 << 20


@query
async def connect(session: ClientSession, name: str, port: int) -> None:
    try:
        session.tunnels[name] = await asyncio.open_connection("localhost", port, limit=LARGEST_PIECE)
    except (OSError, OverflowError) as error:
        raise UserError(tr("Nothing is listening on port {port} there.", port=port)) from error


@query
async def read(session: ClientSession, name: str) -> bytes:
    """Return nothing at the end."""
    try:
        return await _tunnel(session, name)[0].read(LARGEST_PIECE)
    except OSError as error:
        raise UserError(tr("The connection was lost.")) from error


@query
async def write(session: ClientSession, name: str, data: bytes) -> None:
    """No data ends this direction."""
    writer = _tunnel(session, name)[1]
    try:
        if data:
            writer.write(data)
            await writer.drain()
        else:
            writer.write_eof()
    except OSError as error:
        raise UserError(tr("The connection was lost.")) from error


@query
async def close(session: ClientSession, name: str) -> None:
    if streams := session.tunnels.pop(name, None):
        streams[1].close()


def _tunnel(session: ClientSession, name: str) -> Streams:
    if name not in session.tunnels:
        raise UserError(tr("The connection was lost."))
    return session.tunnels[name]
