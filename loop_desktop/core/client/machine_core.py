"""A client's way to one machine's chats. Requests that are about no one chat take this as their first argument."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from loop_desktop.conversation.messages import ToolCall
from loop_desktop.conversation.reducer import Change
from loop_desktop.conversation.state import Alert
from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.messages import ChatClosed, ChatUpdate, Complaint, FileOpening, FromCore
from loop_desktop.core.requests import chats
from loop_desktop.core.state import ChatAddress, ContinuedAddress
from loop_desktop.core.table import DeclaredRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import Launchers, current_launchers
from loop_desktop.host.memory import WORTH_FREEING, free_later
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet

if TYPE_CHECKING:
    from loop_desktop.core.client.directory import ChatDirectory
    from loop_desktop.core.client.terminal_directory import TerminalDirectory


class MachineCore(ABC):
    def __init__(self, machine: str, *, is_window: bool) -> None:
        self.machine = machine
        """Its name, which is empty for this computer."""
        self.changed: Signal[[]] = Signal()
        """A chat has opened or closed, or its title, activity or badge may have changed."""
        self.alerted: Signal[[ChatReplica, Alert]] = Signal()
        self.loading: Signal[[str, float | None]] = Signal()
        """The name of a file that is being read, and the fraction done; None when it ends."""
        self.failed: Signal[[str]] = Signal()
        """Trouble that no command of the user's is waiting to hear of."""
        self.is_window = is_window
        self._replicas: dict[str, ChatReplica] = {}
        self._following = TaskSet()
        self._chores = TaskSet()

    @property
    def chats(self) -> list[ChatReplica]:
        """This machine's."""
        return list(self._replicas.values())

    @cached_property
    def directory(self) -> "ChatDirectory":
        """It starts work when first asked for, so nothing asks before the first paint."""
        from loop_desktop.core.client.directory import ChatDirectory

        directory = ChatDirectory(self)
        self._following.start(self._keep_listed(directory))
        return directory

    @cached_property
    def terminals(self) -> "TerminalDirectory":
        from loop_desktop.core.client.terminal_directory import TerminalDirectory

        return TerminalDirectory(self._driver(), self._following, is_far=bool(self.machine))

    async def background(self) -> CoreLink:
        """Return the link to the process that outlives the window, which is started if need be."""
        link = self._driver()
        await link.reach()
        return link

    def launchers(self) -> Launchers | None:
        """Return the environment for that process's programs. This computer's never goes to another."""
        return None if self.machine else current_launchers()

    @abstractmethod
    def on(self, machine: str) -> "MachineCore":
        """Return the way to the machine with this name. Requests to one that is not saved fail, and say so."""

    @abstractmethod
    async def ask(self, request: DeclaredRequest, arguments: dict[str, object]) -> Any: ...

    async def open(
        self, address: ChatAddress | ContinuedAddress, *, mode: str = "", choices: Mapping[str, str] | None = None
    ) -> ChatReplica:
        """Return the chat, which may be open already, or raise `UserError`. A new one starts in `mode`."""
        # The draft of the same chat, just left, may still be on its way to the disk.
        await self._chores.wait()
        return await self.opened(await self._open(address, mode, dict(choices or {})))

    async def opened(self, handle: str) -> ChatReplica:
        """Return the chat that a request has just opened."""
        chat = self._replicas.get(handle)
        if chat is None:
            raise UserError(tr("The chat was closed."))
        await chat.draft_loaded()
        return chat

    async def open_sub_agent(self, parent: ChatReplica, call: ToolCall) -> ChatReplica:
        return await self.on(parent.machine).opened(await chats.open_sub_agent(parent, parent.handle, call))

    async def close_chat(self, chat: ChatReplica, *, only_if_idle: bool = False) -> None:
        """Save the chat's draft, stop its run and end its agent. It may be any machine's."""
        if chat.is_closed:
            return
        owner = self.on(chat.machine)
        await asyncio.shield(owner._chores.start(owner._close(chat, only_if_idle=only_if_idle)))

    @abstractmethod
    def _driver(self) -> CoreLink:
        """Return the link to the process that outlives the window."""

    @abstractmethod
    async def _open(self, address: ChatAddress | ContinuedAddress, mode: str, choices: dict[str, str]) -> str:
        """Return the chat's handle."""

    @abstractmethod
    async def _reopen(self, chat: ChatReplica) -> None: ...

    @abstractmethod
    async def _keep_listed(self, directory: "ChatDirectory") -> None: ...

    async def _close(self, chat: ChatReplica, *, only_if_idle: bool) -> None:
        await chat.save_draft()
        if chat.is_attached:
            with contextlib.suppress(UserError):
                await chats.close(chat, only_if_idle)
        if not (only_if_idle and chat.is_attached):
            await chat.save_draft()
            self._forget(chat)

    def _receive(self, link: CoreLink, message: FromCore) -> None:
        if isinstance(message, ChatUpdate):
            self._update(link, message)
        elif isinstance(message, ChatClosed) and (chat := self._replicas.get(message.chat)):
            self._take_closing(chat)
        elif isinstance(message, FileOpening):
            self.loading.emit(message.name, message.fraction)
        elif isinstance(message, Complaint):
            self.failed.emit(message.text)

    def _update(self, link: CoreLink, update: ChatUpdate) -> None:
        chat = self._replicas.get(update.chat)
        if chat is None and update.is_snapshot:
            chat = self._new_replica(link, update.chat)
            chat.changed.connect(self._chat_changed)
            chat.alerted.connect(partial(self.alerted.emit, chat))
            self._replicas[update.chat] = chat
        if chat:
            chat.take(update)

    def _new_replica(self, link: CoreLink, handle: str) -> ChatReplica:
        return ChatReplica(link, self.machine, handle, self._reopen, keeps_draft=self.is_window)

    def _take_closing(self, chat: ChatReplica) -> None:
        async def forget_once_saved() -> None:
            await chat.save_draft()
            if not (chat.is_attached or chat.has_unsaved_draft or chat.is_shown):
                self._forget(chat)

        chat.detach(is_unexpected=False)
        self._chores.start(forget_once_saved())

    def _forget(self, chat: ChatReplica) -> None:
        if self._replicas.get(chat.handle) is chat:
            del self._replicas[chat.handle]
            chat.is_closed = True
            chat.changed.disconnect_all()
            chat.alerted.disconnect_all()
            self.changed.emit()
            if chat.state.size >= WORTH_FREEING:
                free_later(chat.conversation, chat.conversation.messages)

    def _chat_changed(self, change: Change) -> None:
        if change.state:
            self.changed.emit()
