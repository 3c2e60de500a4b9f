"""Follows the branch of the chat on show, and decides which chats' pull requests are worth a look."""

import asyncio
import contextlib
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.errors import UserError
from loop_desktop.host.signals import Undo
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell

LINGERING_MS = 1000
"""A chat that the user only passes through is not looked up."""
POLLING_MS = 61_000
IN_USE_MS = 30 * 60_000
"""For so long after it was on show, a chat's running checks are still followed."""


class DeliveryWatch(QObject):
    def __init__(self, shell: Shell, has_panel: Callable[[], bool]) -> None:
        super().__init__(shell)
        self._shell = shell
        self._has_panel = has_panel
        self._chat: ChatReplica | None = None
        self._left: dict[ChatReplica, int] = {}
        """When each chat whose checks were running was left."""
        self._following: asyncio.Task[None] | None = None
        self._stop_noticing: Undo = lambda: None
        self._lingering = QTimer(self, singleShot=True, interval=LINGERING_MS)
        self._lingering.timeout.connect(self._look)
        self.polling = QTimer(self, singleShot=True, interval=POLLING_MS)
        self.polling.setTimerType(Qt.TimerType.PreciseTimer)
        self.polling.timeout.connect(self._poll)

    def follow(self, chat: ChatReplica | None) -> None:
        self._stop_noticing()
        if self._following:
            self._following.cancel()
        if self._chat and self._chat.state.delivery.is_pending:
            self._left[self._chat] = self._shell.context.desktop.now()
        self._chat = chat
        if chat:
            self._left.pop(chat, None)
            self._stop_noticing = chat.changed.connect(lambda _: self._plan_poll())
            self._following = tasks.start(self._follow_checkouts(chat), str)
            self.look_soon()

    def look_soon(self) -> None:
        self._lingering.start()

    async def _follow_checkouts(self, chat: ChatReplica) -> None:
        while True:
            # Asking would start a core that has ended.
            with contextlib.suppress(UserError):
                while chat.is_attached and chat.folder.is_repository:
                    await chats.wait_for_checkout(chat)
                    self.look_soon()
            await chat.changed.next(lambda change: change.state)

    def _look(self) -> None:
        chat = self._chat
        if chat and chat.folder.is_repository and (chat.state.takes_prompts or self._has_panel()):
            chat.tell(chats.look_up_pull(chat, is_asked_for=False))
        elif chat and chat.id:
            chat.tell(chats.load_delivery(chat))

    def _pending(self) -> list[ChatReplica]:
        now = self._shell.context.desktop.now()
        self._left = {chat: left for chat, left in self._left.items() if now - left < IN_USE_MS and chat.is_attached}
        return [chat for chat in (*self._left, self._chat) if chat and chat.state.delivery.is_pending]

    def _plan_poll(self) -> None:
        if not self._pending():
            self.polling.stop()
        elif not self.polling.isActive():
            self.polling.start()

    def _poll(self) -> None:
        """A window that nobody can see asks again when it is next activated."""
        window = self._shell.window
        if window.isVisible() and not window.isMinimized():
            for chat in self._pending():
                chat.tell(chats.look_up_pull(chat, is_asked_for=False))
        self._plan_poll()
