"""What is made once for the program, and outlives any window."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from loop_desktop.backends.address import ServerAddress
from loop_desktop.backends.transcripts.backend import Watch
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats, is_driven
from loop_desktop.chats.recent import Remembering
from loop_desktop.chats.releasing import Releaser
from loop_desktop.host.folders import data_folder
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Signal
from loop_desktop.library.marks import MarkStore

if TYPE_CHECKING:
    from loop_desktop.chats.changes.trackers import Trackers
    from loop_desktop.chats.listing.directory import ChatDirectory
    from loop_desktop.chats.loop.servers import Servers


class Services:
    """`directory` and `servers` start work when first asked for, so nothing asks before the first paint."""

    def __init__(self, settings: SettingsStore, watch: Watch) -> None:
        self.settings = settings
        self.marks = MarkStore(data_folder() / "library.json")
        self.chats = OpenChats(watch, self._open_on_server)
        self.releaser = Releaser(self.chats, self.marks)
        self.failed: Signal[[str]] = Signal()
        """Trouble that no command of the user's is waiting to hear of."""
        self._watch = watch
        self._closers: list[Callable[[], Awaitable[None]]] = [self.chats.close_all, self.releaser.close]
        self.chats.added.connect(self._track)
        self.chats.completers.append(self._complete)

    @cached_property
    def trackers(self) -> "Trackers":
        from loop_desktop.chats.changes.trackers import Trackers

        trackers = Trackers(self.chats, self.settings, self._watch, self.failed.emit)
        self._closers.insert(0, trackers.close)
        return trackers

    @cached_property
    def directory(self) -> "ChatDirectory":
        from loop_desktop.chats.listing.directory import ChatDirectory
        from loop_desktop.chats.listing.sources import LibrarySource

        directory = ChatDirectory(LibrarySource(self.chats, self.marks, self._watch))
        self._closers.append(directory.close)
        return directory

    @cached_property
    def servers(self) -> "Servers":
        from loop_desktop.chats.loop.servers import Servers

        servers = Servers(self.settings, self.chats, self.directory, self.failed.emit)
        self._closers.append(servers.close)
        return servers

    def start_listing(self) -> "ChatDirectory":
        """Follow the chats on this computer and on the servers in the settings."""
        return self.servers.directory

    async def close(self) -> None:
        """Stop following, then stop every run and save everything."""
        while self._closers:
            await self._closers.pop()()

    def _track(self, chat: Chat) -> None:
        if is_driven(chat):
            self.trackers.track(chat)
            chat.queue.turns.hooks.append(Remembering(chat))
            from loop_desktop.chats.saved.mending import Mending

            chat.queue.turns.hooks.append(Mending(chat))

    async def _complete(self, chat: Chat) -> None:
        if is_driven(chat) and chat.conversation.messages:
            from loop_desktop.chats.branching.links import show_branches

            await show_branches(chat)
            await self.trackers.loaded(chat)

    async def _open_on_server(self, address: ServerAddress) -> Chat:
        from loop_desktop.chats.loop.servers import open_on_server

        return await open_on_server(self.chats, self.settings.current.loop_servers, address)
