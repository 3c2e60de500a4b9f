"""The Loop servers in use: those in the settings, and those named on the command line."""

import contextlib
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from loop_desktop.backends.address import ServerAddress
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.listing.directory import ChatDirectory
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Signal

if TYPE_CHECKING:
    from loop_desktop.chats.loop.connection import ServerConnection
    from loop_desktop.chats.loop.source import ServerSource


class Servers:
    def __init__(
        self, settings: SettingsStore, chats: OpenChats, directory: ChatDirectory, failed: Callable[[str], None]
    ) -> None:
        self.changed: Signal[[]] = Signal()
        self._settings = settings
        self._chats = chats
        self.directory = directory
        self._failed = failed
        self._sources: dict[str, ServerSource] = {}
        self._from_settings: dict[str, str] = {}
        """The URL for each address as the user typed it."""
        self._stop_following = settings.changed.connect(self._follow_settings)
        self._follow_settings()

    @property
    def urls(self) -> list[str]:
        return list(self._sources)

    async def attach(self, url: str) -> Chat:
        """List a server's chats and return its newest, or raise `UserError`."""
        connection = _connection(self._chats, url)
        await connection.open()
        self._remove(connection.url)
        self._add(connection, is_open=True)
        return await connection.open_newest()

    async def begin(self, url: str, folder: str) -> Chat:
        """Begin a chat in a folder, which becomes one of the server's projects, or without one."""
        connection = self._sources[url].connection
        project = await connection.add_project(os.path.expanduser(folder)) if folder else None  # noqa: PTH111
        return await connection.new_chat(project)

    async def close(self) -> None:
        """The directory ends the connections."""
        self._stop_following()

    def _add(self, connection: "ServerConnection", *, is_open: bool) -> None:
        from loop_desktop.chats.loop.source import ServerSource

        source = ServerSource(self._chats, connection, is_open=is_open)
        self._sources[connection.url] = source
        self.directory.add_source(source)
        self.changed.emit()

    def _remove(self, url: str) -> None:
        if source := self._sources.pop(url, None):
            self.directory.remove_source(source)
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
        if connection.url not in self._sources:
            self._add(connection, is_open=False)
        return connection.url


async def open_on_server(chats: OpenChats, trusted: Sequence[str], address: ServerAddress) -> Chat:
    """Open a chat by its address, if its server is one of those `trusted`."""
    for typed in trusted:
        # The sidebar says what is wrong with a server.
        with contextlib.suppress(UserError):
            connection = _connection(chats, typed)
            try:
                if connection.url == address.server:
                    chat = await connection.reopen(address.session, address.folder)
                    if chat:
                        return chat
            finally:
                await connection.close()
    raise UserError(tr("That chat was not found on {url}.", url=address.server))


def _connection(chats: OpenChats, url: str) -> "ServerConnection":
    """The HTTP client is loaded only for those who have a server."""
    from loop_desktop.chats.loop.connection import ServerConnection

    return ServerConnection(chats, url)
