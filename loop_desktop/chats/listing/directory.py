"""Every chat that any source knows, each once."""

import asyncio
from typing import NamedTuple

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.listing.sources import ChatSource, LibrarySource
from loop_desktop.host.language import tr, translatable
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.library.entries import Entry, Progress
from loop_desktop.library.writers import is_active

WAITING = translatable("waiting")
RUNNING = translatable("running")
UNREAD = translatable("unread")
BROKEN = translatable("cannot be opened")


class ListedChat(NamedTuple):
    source: ChatSource
    entry: Entry
    chat: Chat | None
    """None unless it is open."""

    @property
    def title(self) -> str:
        return self.entry.title or tr("Untitled chat")

    @property
    def state(self) -> str:
        waiting = self.chat.waiting if self.chat else self.entry.waiting
        if waiting:
            return WAITING
        if self._is_running():
            return RUNNING
        if self.entry.problem:
            return BROKEN
        return UNREAD if self.entry.unread else ""

    def _is_running(self) -> bool:
        if self.chat and self.chat.conversation.running:
            return True
        entry = self.entry
        return entry.unfinished and not entry.ours and (not entry.file or is_active(entry))


class ChatDirectory:
    """It follows each source from when that is added until `close`."""

    def __init__(self, saved: LibrarySource) -> None:
        self.library = saved.library
        self.changed: Signal[[]] = Signal()
        self._following: dict[ChatSource, asyncio.Task[None]] = {}
        self._tasks = TaskSet()
        self.add_source(saved)

    @property
    def sources(self) -> list[ChatSource]:
        return list(self._following)

    @property
    def progress(self) -> Progress:
        parts = [source.progress for source in self.sources]
        return Progress(sum(part.done for part in parts), sum(part.total for part in parts))

    @property
    def problem(self) -> str:
        return "\n".join(source.problem for source in self.sources if source.problem)

    def add_source(self, source: ChatSource) -> None:
        source.changed.connect(self.changed.emit)
        self._following[source] = self._tasks.start(source.keep_current())
        self.changed.emit()

    def remove_source(self, source: ChatSource) -> None:
        self._following.pop(source).cancel()
        self.changed.emit()

    def listed(self) -> list[ListedChat]:
        listed = [ListedChat(source, *pair) for source in self.sources for pair in source.entries()]
        if len(self._following) == 1:
            return listed
        return [item for item in listed if self.owned(item) is item]

    def owned(self, item: ListedChat) -> ListedChat:
        """A server's chat is on disk too, and then the server's word counts."""
        for source in self._following:
            if source is not item.source and (entry := source.counterpart(item.entry)):
                return ListedChat(source, entry, None)
        return item

    async def close(self) -> None:
        self._tasks.cancel()
        await self._tasks.wait()
