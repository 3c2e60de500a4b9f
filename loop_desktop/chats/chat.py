"""One open chat: a backend, the conversation that it feeds, and whoever is looking."""

from collections.abc import Callable

from loop_desktop.backends.interface import Backend
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.reducer import Change, Conversation
from loop_desktop.conversation.state import Prompt


class Chat:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.conversation = Conversation()
        self.draft = Prompt()
        self.queue: list[Prompt] = []
        self.unread = False
        self.listeners: list[Callable[[Change], None]] = []

    async def open(self) -> None:
        """Load the history, or raise `UserError`."""
        try:
            await self.backend.open(self.apply)
        except BaseException:
            await self.backend.close()
            raise

    async def close(self) -> None:
        self.listeners.clear()
        await self.backend.close()

    def apply(self, event: Event) -> None:
        change = self.conversation.apply(event)
        for listener in self.listeners:
            listener(change)
