"""The Loop servers in use: those in the settings, and those named on the command line."""

import os
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from loop_desktop.host.errors import UserError
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.sidebar.controller import SidebarController

if TYPE_CHECKING:
    from loop_desktop.chats.loop.connection import ServerConnection
    from loop_desktop.chats.loop.source import ServerSource


class Servers(QObject):
    changed = Signal()

    def __init__(self, context: Context, switcher: ChatPages, shelf: SidebarController) -> None:
        super().__init__(shelf)
        self._context, self._switcher, self._shelf = context, switcher, shelf
        self._sources: dict[str, ServerSource] = {}
        self.named: list[str] = []
        """The addresses that came from the command line."""
        self._from_settings: dict[str, str] = {}
        context.changed.connect(self._follow_settings)
        self._follow_settings()

    @property
    def connections(self) -> list["ServerConnection"]:
        return [source.connection for source in self._sources.values()]

    async def attach(self, url: str) -> None:
        """Show a server's newest chat, or raise `UserError`."""
        connection = self._connection(url)
        await connection.open()
        if connection.url in self._sources:
            self._shelf.remove_source(self._sources.pop(connection.url))
        self.named.append(url)
        self._add(connection, is_open=True)
        self._switcher.show(await connection.open_newest())

    def add(self, url: str) -> None:
        """List a server's chats whenever it answers."""
        self.named.append(url)
        if (connection := self._connection(url)).url not in self._sources:
            self._add(connection, is_open=False)

    async def begin(self, connection: "ServerConnection", folder: str) -> None:
        """Begin a chat in a folder, which becomes one of the server's projects, or without one."""
        project = await connection.add_project(os.path.expanduser(folder)) if folder else None  # noqa: PTH111
        self._switcher.show(await connection.new_chat(project))

    def _connection(self, url: str) -> "ServerConnection":
        from loop_desktop.chats.loop.connection import ServerConnection

        return ServerConnection(self._switcher.chats, url)

    def _add(self, connection: "ServerConnection", *, is_open: bool) -> None:
        from loop_desktop.chats.loop.source import ServerSource

        self._sources[connection.url] = ServerSource(self._switcher.chats, connection, is_open=is_open)
        self._shelf.add_source(self._sources[connection.url])
        self.changed.emit()

    def _follow_settings(self) -> None:
        wanted = self._context.settings.current.loop_servers
        for address in self._from_settings.keys() - set(wanted):
            if source := self._sources.pop(self._from_settings.pop(address), None):
                self._shelf.remove_source(source)
                self.changed.emit()
        for address in (address for address in wanted if address not in self._from_settings):
            self._from_settings[address] = ""
            try:
                connection = self._connection(address)
            except UserError as error:
                self._context.show_toast(str(error))
                continue
            self._from_settings[address] = connection.url
            if connection.url not in self._sources:
                self._add(connection, is_open=False)
