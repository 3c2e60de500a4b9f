"""A client's way to another machine's chats. Its one core serves all of them, and its library too."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec.structs import replace

from loop_desktop.core.client.directory import ChatDirectory
from loop_desktop.core.client.far import lending
from loop_desktop.core.client.far.forwards import Forwards
from loop_desktop.core.client.far.link import FarLink
from loop_desktop.core.client.far.listing import FarListing
from loop_desktop.core.client.far.outbox import Outbox
from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.messages import ChatUpdate, Complaint, FromCore, StreamPosition
from loop_desktop.core.requests import chats, machines
from loop_desktop.core.state import ChatAddress, ContinuedAddress
from loop_desktop.core.table import DeclaredRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.lent import Secrets
from loop_desktop.remote.saved import SavedMachine

MOST_CHATS = 500
LONGEST_COMPLAINT = 2000
CLOSING_SECONDS = 3


class FarCore(MachineCore):
    def __init__(
        self,
        machine: str,
        home: MachineCore,
        find: Callable[[str], Awaitable[SavedMachine]],
        turns: asyncio.Semaphore,
    ) -> None:
        """It begins to connect at once. For `turns`, see `FarLink`."""
        super().__init__(machine, is_window=home.is_window)
        self.link = FarLink(machine, find, self._resume, turns)
        self.outbox = Outbox(machine, self.link, self.open)
        self.forwards = Forwards(self)
        self._home = home
        self._find = find
        self._was_connected = False
        self.link.received.connect(self._check)
        self.link.changed.connect(self._follow_link)
        self.outbox.changed.connect(self._follow_outbox)
        self.outbox.failed.connect(self.failed.emit)
        self.forwards.failed.connect(self.failed.emit)
        self._deliver()

    def on(self, machine: str) -> MachineCore:
        return self if machine == self.machine else self._home.on(machine)

    async def ask(self, request: DeclaredRequest, arguments: dict[str, object]) -> Any:
        await self.link.reach()
        return await self.link.ask(request, arguments)

    async def lend(self, *, takes_secrets_back: bool = False) -> None:
        """Send this computer's list of models, and its secrets if the user has said so."""
        await self.link.reach()
        await self._lend(Secrets() if takes_secrets_back else None)

    async def close(self, *, stops_work: bool = False) -> None:
        self.forwards.stop_all()
        self._following.cancel()
        for chat in self.chats if self.is_window else ():
            self._chores.start(self._close(chat, only_if_idle=not stops_work))
        with contextlib.suppress(TimeoutError, UserError):
            async with asyncio.timeout(CLOSING_SECONDS):
                await self._chores.wait()
                if self.is_window and self.link.is_connected:
                    await chats.dismiss(self.link)
        await self.link.close()
        await self._chores.wait()
        await self._following.wait()
        for chat in self.chats:
            self._forget(chat)

    def _driver(self) -> CoreLink:
        return self.link

    async def _open(self, address: ChatAddress | ContinuedAddress, mode: str, choices: dict[str, str]) -> str:
        """A chat that is open stays readable while the machine is offline."""
        for chat in () if self.link.is_connected else self.chats:
            if address in (chat.state.record, chat.state.address):
                return chat.handle
        return await self.link.unless_dropped(chats.open_driven(self, address, None, mode, choices))

    async def _reopen(self, chat: ChatReplica) -> None:
        if chat.state.address is None:
            raise UserError(tr("The chat was closed."))
        await chats.open_again(self.link, chat.state.address, chat.holding())

    async def _keep_listed(self, directory: ChatDirectory) -> None:
        await FarListing(self.machine, self.link, directory).keep_current()

    async def _resume(self) -> None:
        known = self.chats
        positions: dict[str, StreamPosition | None] = {chat.handle: chat.holding() for chat in known}
        still_open, _ = await asyncio.gather(chats.resume(self.link, positions, self.is_window), self._lend(None))
        await asyncio.gather(*(self._recover(chat) for chat in known if chat.handle not in still_open))

    async def _recover(self, chat: ChatReplica) -> None:
        """The core has closed this chat meanwhile, or is a new one. The list tells of those that nobody is using."""
        if chat.is_shown or self.link.is_asked_about(chat.handle):
            try:
                await self._reopen(chat)
                return
            except UserError as error:
                self.failed.emit(str(error))
                chat.detach(is_unexpected=True)
        self._take_closing(chat)

    async def _lend(self, secrets: Secrets | None) -> None:
        models = await lending.own_models()
        try:
            if (await self._find(self.machine)).gets_secrets:
                secrets = await lending.own_secrets(models)
        except UserError as error:
            self.failed.emit(str(error))
        await machines.borrow(self.link, models, secrets)

    def _check(self, message: FromCore) -> None:
        """A host is not trusted with this computer, so it cannot have a player fetch an address."""
        if isinstance(message, ChatUpdate):
            if message.state:
                message.state = replace(message.state, files_url="")
            if message.chat not in self._replicas and len(self._replicas) >= MOST_CHATS:
                return
        elif isinstance(message, Complaint):
            message = Complaint(f"{self.machine}: {message.text[:LONGEST_COMPLAINT]}")
        self._receive(self.link, message)

    def _new_replica(self, link: CoreLink, handle: str) -> ChatReplica:
        chat = super()._new_replica(link, handle)
        chat.outbox = self.outbox
        return chat

    def _follow_link(self) -> None:
        for chat in self.chats:
            chat.is_attached &= self.link.is_connected
        if self.link.is_connected == self._was_connected:
            return
        self._was_connected = self.link.is_connected
        for chat in self.chats:
            chat.conversation.is_cut_off = not self._was_connected
            chat.announce()
        self.changed.emit()
        self._deliver()

    def _follow_outbox(self) -> None:
        for chat in self.chats:
            chat.announce()
        if self.outbox.count:
            self._deliver()

    def _deliver(self) -> None:
        async def deliver() -> None:
            try:
                await self.outbox.deliver()
            except UserError as error:
                self.failed.emit(str(error))

        if self.is_window:
            self._following.start(deliver())
