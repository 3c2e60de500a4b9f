"""A Loop server as a source of the sidebar's chats. The server owns their titles, pins and archive."""

import asyncio

from msgspec.structs import replace

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.listing.sources import ChatSource
from loop_desktop.chats.loop.connection import ServerConnection
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.library.entries import Entry


class ServerSource(ChatSource):
    def __init__(self, chats: OpenChats, connection: ServerConnection, *, is_open: bool) -> None:
        super().__init__()
        self.connection = connection
        self._chats = chats
        self._is_open = is_open
        connection.changed.connect(self._follow)
        self._follow()

    def entries(self) -> list[tuple[Entry, Chat | None]]:
        opened = {chat.id: chat for chat in self._chats.chats}
        listed = []
        for entry in self.connection.entries():
            if chat := opened.get(entry.id):
                # By itself it would be named after the first prompt that happens to be loaded.
                chat.rename(entry.title)
            listed.append((replace(entry, waiting=self.connection.is_waiting(entry)), chat))
        return listed

    def counterpart(self, entry: Entry) -> Entry | None:
        return self.connection.entry_for(entry) if entry.file else None

    async def keep_current(self) -> None:
        try:
            if not self._is_open:
                await self.connection.open(keep_trying=True)
            await asyncio.Event().wait()
        finally:
            await self.connection.close()

    async def open(self, entry: Entry) -> Chat:
        return await self.connection.open_chat(entry)

    async def mark(self, entry: Entry, **fields: object) -> None:
        if "name" in fields:
            await self.connection.rename(entry, str(fields["name"]))
        if "pinned" in fields:
            await self.connection.pin(entry, bool(fields["pinned"]))
        if "archived" in fields:
            await self.connection.archive(entry, bool(fields["archived"]))

    def can_delete(self, entry: Entry) -> bool:
        return True

    async def delete(self, entry: Entry) -> None:
        await self.connection.delete(entry)

    def _follow(self) -> None:
        problems = self.connection.problem, *(project.problem for project in self.connection.projects)
        self.problem = "\n".join(dict.fromkeys(filter(None, problems)))
        self.changed.emit()
