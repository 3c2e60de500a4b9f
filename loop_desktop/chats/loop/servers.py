"""The Loop servers in use: those in the settings, and those named on the command line."""

import asyncio
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from loop_desktop.backends.address import ServerAddress
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.library.entries import Entry

if TYPE_CHECKING:
    from loop_desktop.chats.loop.connection import ServerConnection


class Servers:
    def __init__(self, settings: SettingsStore, chats: OpenChats, failed: Callable[[str], None]) -> None:
        self.changed: Signal[[]] = Signal()
        """There is another server, or one's chats or problems have changed."""
        self.connections: dict[str, ServerConnection] = {}
        self._settings = settings
        self._chats = chats
        self._failed = failed
        self._following: dict[str, asyncio.Task[None]] = {}
        self._tasks = TaskSet()
        self._from_settings: dict[str, str] = {}
        """The URL for each address as the user typed it."""
        self._stop_following = settings.changed.connect(self._follow_settings)
        self._follow_settings()

    @property
    def problems(self) -> list[str]:
        problems = []
        for connection in self.connections.values():
            problems += [connection.problem, *(project.problem for project in connection.projects)]
        return list(dict.fromkeys(filter(None, problems)))

    def entries(self) -> list[Entry]:
        return [entry for connection in self.connections.values() for entry in connection.entries()]

    def at(self, url: str) -> "ServerConnection":
        if url not in self.connections:
            raise UserError(tr("That chat was not found on {url}.", url=url))
        return self.connections[url]

    async def attach(self, url: str) -> Chat:
        """List a server's chats and return its newest, or raise `UserError`."""
        connection = _connection(self._chats, url)
        await connection.open()
        self._remove(connection.url)
        self._add(connection, is_open=True)
        return await connection.open_newest()

    async def begin(self, url: str, folder: str) -> Chat:
        """Begin a chat in a folder, which becomes one of the server's projects, or without one."""
        connection = self.at(url)
        project = await connection.add_project(os.path.expanduser(folder)) if folder else None  # noqa: PTH111
        return await connection.new_chat(project)

    async def open(self, address: ServerAddress) -> Chat:
        """Open a chat by its address, if its server is in use."""
        connection = self.at(address.server)
        for entry in connection.entries():
            if entry.session_id == address.session:
                return await connection.open_chat(entry)
        if chat := await connection.reopen(address.session, address.folder):
            return chat
        raise UserError(tr("That chat was not found on {url}.", url=address.server))

    async def close(self) -> None:
        self._stop_following()
        self._tasks.cancel()
        await self._tasks.wait()

    def _add(self, connection: "ServerConnection", *, is_open: bool) -> None:
        self.connections[connection.url] = connection
        connection.changed.connect(self.changed.emit)
        self._following[connection.url] = self._tasks.start(_keep_open(connection, is_open=is_open))
        self.changed.emit()

    def _remove(self, url: str) -> None:
        if self.connections.pop(url, None):
            self._following.pop(url).cancel()
            self.changed.emit()

    def _follow_settings(self) -> None:
        wanted = self._settings.current.loop_servers
        for typed in self._from_settings.keys() - set(wanted):
            self._remove(self._from_settings.pop(typed))
        for typed in wanted:
            if typed not in self._from_settings:
                self._from_settings[typed] = self._follow(typed)

    def _follow(self, typed: str) -> str:
        """List a server's chats whenever it answers. Return its URL, or nothing for a bad address."""
        try:
            connection = _connection(self._chats, typed)
        except UserError as error:
            self._failed(str(error))
            return ""
        if connection.url not in self.connections:
            self._add(connection, is_open=False)
        return connection.url


async def _keep_open(connection: "ServerConnection", *, is_open: bool) -> None:
    try:
        if not is_open:
            await connection.open(keep_trying=True)
        await asyncio.Event().wait()
    finally:
        await connection.close()


def _connection(chats: OpenChats, url: str) -> "ServerConnection":
    """The HTTP client is loaded only for those who have a server."""
    from loop_desktop.chats.loop.connection import ServerConnection

    return ServerConnection(chats, url)
