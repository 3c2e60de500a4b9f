"""What all clients of one process share: its chats, and the commands that it has carried out."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.services import Services
from loop_desktop.core.messages import Response
from loop_desktop.core.server.lasting import LastingQueries
from loop_desktop.core.server.served_chat import ServedChat
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet

if TYPE_CHECKING:
    from loop_desktop.terminal.terminals import Terminals

REMEMBERED_COMMANDS = 1000
MOST_HELD = 16
RECONNECTING_SECONDS = 10
"""How long an unused chat waits for a client whose link may only have dropped."""
Shown = TypeVar("Shown")


class Machine:
    def __init__(self, services: Services, *, is_in_window: bool) -> None:
        self.services = services
        self.is_in_window = is_in_window
        """Its one client is in the same process, and so gets whole conversations at no cost."""
        self.was_dismissed = False
        """A window has quit, so there is no point in staying once nothing is open."""
        self.has_far_window = False
        """A window on another computer has come, and has not said that it is leaving."""
        self.is_ending = False
        """Our program has been taken off this machine."""
        self.served: dict[str, ServedChat] = {}
        self.began_serving: Signal[[ServedChat]] = Signal()
        self.stopped_serving: Signal[[ServedChat]] = Signal()
        self.changed: Signal[[]] = Signal()
        """`busy_chats`, `has_commands` or the terminals may have changed."""
        self.lasting = LastingQueries()
        self._commands: dict[str, asyncio.Task[Response]] = {}
        self._terminals: Terminals | None = None
        self._unfinished = 0
        self._held: dict[str, object] = {}
        self._chores = TaskSet()
        self._letting_go = TaskSet()
        services.chats.closed.connect(self._forget)
        services.chats.changed.connect(self.changed.emit)

    @property
    def busy_chats(self) -> list[Chat]:
        return [chat for chat in self.services.chats.chats if chat.is_in_use or chat.is_unsaved]

    @property
    def has_commands(self) -> bool:
        return self._unfinished > 0

    @property
    def terminals(self) -> "Terminals":
        if self._terminals is None:
            from loop_desktop.terminal.terminals import Terminals

            self._terminals = Terminals()
            self._terminals.changed.connect(self.changed.emit)
        return self._terminals

    async def serve(self, chat: Chat) -> ServedChat:
        served = next((served for served in self.served.values() if served.chat is chat), None)
        if served is None:
            served = ServedChat(chat, self.services)
            self.served[served.handle] = served
        await served.look_at_folder()
        if self.served.get(served.handle) is not served:
            raise UserError(tr("The chat was closed."))
        self.began_serving.emit(served)
        return served

    async def close_chat(self, served: ServedChat) -> None:
        await self.services.chats.close(served.chat)

    def let_go(self, served: ServedChat) -> None:
        """Close a chat that no client follows any more, unless it is a driven one that has been used."""

        async def close_unless_wanted() -> None:
            await asyncio.sleep(RECONNECTING_SECONDS)
            chat = served.chat
            is_used = chat.backend.driving and (chat.conversation.messages or chat.is_in_use)
            if not (served.changed or is_used) and self.served.get(served.handle) is served:
                self._chores.start(self.close_chat(served))

        if self.served.get(served.handle) is served:
            self._letting_go.start(close_unless_wanted())

    def run_once(self, command: str, work: Callable[[], Coroutine[Any, Any, Response]]) -> asyncio.Task[Response]:
        """Start a command, unless one with this id has been started already, and not stopped."""
        if command not in self._commands or self._commands[command].cancelled():
            self._unfinished += 1
            self._commands[command] = self._chores.start(work())
            self._commands[command].add_done_callback(self._finished)
            if len(self._commands) > REMEMBERED_COMMANDS:
                del self._commands[next(iter(self._commands))]
        return self._commands[command]

    def go_on_with(self, work: Coroutine[Any, Any, None]) -> None:
        """Finish a command's work after its response. The process stays for it."""
        self._unfinished += 1
        self._chores.start(work).add_done_callback(self._finished)

    def hold(self, value: object, replaces: str = "") -> str:
        """Keep what a client has been shown, such as a plan, and return the token by which it can agree to that."""
        token = replaces or os.urandom(8).hex()
        self._held.pop(token, None)
        self._held[token] = value
        for old in list(self._held)[:-MOST_HELD]:
            self._held.pop(old, None)
        return token

    def held(self, token: str, kind: type[Shown]) -> Shown:
        value = self._held.get(token)
        if not isinstance(value, kind):
            raise UserError(tr("That list is out of date. Open it again."))
        # It is now the last to be dropped.
        self._held[token] = self._held.pop(token, value)
        return value

    async def close(self) -> None:
        """Stop every run and save everything."""
        self._letting_go.cancel()
        self.lasting.stop_all()
        if self._terminals:
            await self._terminals.close_all()
        await self.services.close()
        for served in list(self.served.values()):
            await self.close_chat(served)
        await self._chores.wait()

    def _finished(self, _: object) -> None:
        self._unfinished -= 1
        self.changed.emit()

    def _forget(self, chat: Chat) -> None:
        for served in [served for served in self.served.values() if served.chat is chat]:
            del self.served[served.handle]
            self.stopped_serving.emit(served)
        self.changed.emit()
