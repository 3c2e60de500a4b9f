"""A client's way to this computer's chats, and to the other machines."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loop_desktop.chats.services import Services
from loop_desktop.conversation.prompts import joined
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.draft import StoredDraft
from loop_desktop.core.client.link import CoreLink, InProcessLink
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.client.window_memory import WindowMemory
from loop_desktop.core.requests import chats
from loop_desktop.core.server.machine import Machine
from loop_desktop.core.state import ChatAddress, ContinuedAddress, NewChatAddress
from loop_desktop.core.table import DeclaredRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import core_folder, make_core_folder
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import current_launchers
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Signal, Undo
from loop_desktop.host.watching import Watch

if TYPE_CHECKING:
    from loop_desktop.core.client.directory import ChatDirectory, ListedChat
    from loop_desktop.core.client.far.core import FarCore
    from loop_desktop.core.client.far.machines import Machines
    from loop_desktop.core.client.socket_link import SocketLink

FIRST_PROMPT = "new-chat"
"""The name under which that draft is saved."""
CLOSING_SECONDS = 15
"""How long quitting waits for a core that does not answer."""


class Core(MachineCore):
    """Driven chats are in `loop-desktop serve`. All else is served in this process, so that reading starts none."""

    def __init__(self, settings: SettingsStore, watch: Watch, *, is_window: bool = True, copies: bool = False) -> None:
        """A window follows every driven chat, and keeps drafts. For `copies`, see `InProcessLink`."""
        super().__init__("", is_window=is_window)
        self.met_other_version: Signal[[str]] = Signal()
        """A core of another version is busy, and these words say so."""
        self.first_prompt: StoredDraft = StoredDraft(lambda: self.failed.emit(self.first_prompt.problem))
        """What has been written on the page for a new chat."""
        self.first_prompt_changed: Signal[[]] = Signal()
        """A prompt that has lost its chat has joined it."""
        self._far: Machines | None = None
        self._watch = watch
        self._is_joining = False
        self._watches: list[Undo] = []
        self._here = InProcessLink(Machine(Services(settings, watch), is_in_window=True), copies=copies)
        self._here.received.connect(partial(self._receive, self._here))

    @property
    def machines(self) -> "Machines":
        if self._far is None:
            from loop_desktop.core.client.far.machines import Machines

            self._far = Machines(self)
            self._far.made.connect(self._speak_for)
        return self._far

    @property
    def everywhere(self) -> list[MachineCore]:
        """This computer, and then the saved machines."""
        return [self, *(self._far.listed if self._far else ())]

    @property
    def all_chats(self) -> list[ChatReplica]:
        """The open ones of every machine."""
        others = self._far.cores.values() if self._far else ()
        return [chat for core in (self, *others) for chat in core.chats]

    @cached_property
    def memory(self) -> WindowMemory:
        memory = WindowMemory()
        memory.failed.connect(self.failed.emit)
        return memory

    def on(self, machine: str) -> MachineCore:
        return self.machines.named(machine) if machine else self

    def listed(self) -> list["ListedChat"]:
        """Return the chats of every machine. `directory.changed` tells when any of them may differ."""
        return [item for core in self.everywhere for item in core.directory.listed()]

    async def ask(self, request: DeclaredRequest, arguments: dict[str, object]) -> Any:
        return await self._here.ask(request, arguments)

    async def driven_chats(self) -> list[ChatReplica]:
        """Return the chats that the core has open. This starts no core."""
        if await self.join():
            await chats.resume(self._socket, {}, follows_all=True)
        return self._driven()

    async def join(self) -> bool:
        """Follow the chats of a core that is running already, and return whether there is one."""
        return await self._socket.join()

    def keep_joining(self) -> None:
        """Follow a core that is running now, or that a script starts later, and connect to the saved machines."""
        from loop_desktop.remote.saved import machines_file

        async def report(work: Callable[[], Awaitable[object]]) -> None:
            try:
                await work()
            except UserError as error:
                self.failed.emit(str(error))

        async def watch() -> None:
            folder = await asyncio.to_thread(_made_core_folder)
            for path, work in (folder, self.join), (await asyncio.to_thread(machines_file), self.machines.reload):
                self._watches.append(self._watch(path, partial(start, work)))
                start(work)
            start(self._start_if_chats_wait)

        def start(work: Callable[[], Awaitable[object]]) -> None:
            self._following.start(report(work))

        if not self._is_joining:
            self._is_joining = True
            self._following.start(watch())

    async def stop_other_version(self) -> None:
        await self._socket.stop_other_version()

    async def close(self, *, stops_work: bool = False) -> None:
        """Leave the core, and close the chats in which nothing is going on, or all of them."""
        while self._watches:
            self._watches.pop()()
        await self.first_prompt.flush()
        self._following.cancel()
        await self._following.wait()
        if self._far:
            await self._far.close(stops_work=stops_work)
        for chat in self.chats if self.is_window else ():
            self._chores.start(self._close(chat, only_if_idle=not stops_work))
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                await self._chores.wait()
                await self._dismiss()
        await self._driver().close()
        await self._here.close()
        await self._chores.wait()

    @cached_property
    def _socket(self) -> "SocketLink":
        from loop_desktop.core.client.socket_link import SocketLink

        link = SocketLink(self._resume)
        link.received.connect(partial(self._receive, link))
        link.lost.connect(self._lose_core)
        link.changed.connect(self._announce_driven)
        link.met_other_version.connect(self.met_other_version.emit)
        return link

    def _driver(self) -> CoreLink:
        return self._socket

    async def _open(self, address: ChatAddress | ContinuedAddress, mode: str, choices: dict[str, str]) -> str:
        handle = ""
        if not isinstance(address, NewChatAddress | ContinuedAddress):
            handle = await chats.open_unless_driven(self, address)
        if handle:
            return handle
        driver = self._driver()
        await driver.reach()
        return await chats.open_driven(driver, address, current_launchers(), mode, choices)

    async def _keep_listed(self, directory: "ChatDirectory") -> None:
        await directory.keep_current()

    def _speak_for(self, far: "FarCore") -> None:
        far.changed.connect(self.changed.emit)
        far.alerted.connect(self.alerted.emit)
        far.loading.connect(self.loading.emit)
        far.failed.connect(self.failed.emit)
        far.outbox.stranded.connect(lambda prompt: self._chores.start(self.keep_for_new_chat(prompt)))
        if self.is_window:
            far.directory.changed.connect(lambda: self.directory.changed.emit())

    async def keep_for_new_chat(self, prompt: Prompt) -> None:
        await self.first_prompt.keep_as(FIRST_PROMPT)
        self.first_prompt.set(joined(self.first_prompt.prompt, prompt))
        self.first_prompt_changed.emit()
        await self.first_prompt.flush()

    def _driven(self) -> list[ChatReplica]:
        return [chat for chat in self.chats if chat.link is not self._here]

    async def _dismiss(self) -> None:
        if self.is_window and self._socket.is_connected:
            with contextlib.suppress(UserError):
                await chats.dismiss(self._socket)

    async def _resume(self) -> None:
        driven = self._driven()
        positions = {chat.handle: chat.position for chat in driven}
        still_open = await chats.resume(self._socket, positions, self.is_window)
        self._detach([chat for chat in driven if chat.handle not in still_open])
        for chat in driven:
            chat.tell_where_user_is()

    async def _reopen(self, chat: ChatReplica) -> None:
        if chat.state.address is None or chat.link is self._here:
            raise UserError(tr("The chat was closed."))
        await chats.open_driven(chat.link, chat.state.address, current_launchers(), "", {})

    def _lose_core(self) -> None:
        driven = self._driven()
        if self.is_window and any(chat.state.continues_at for chat in driven):
            self._following.start(self._start_if_chats_wait())
        self._detach(driven)

    async def _start_if_chats_wait(self) -> None:
        """A chat that is to continue after a usage limit needs a core, which opens it by itself."""
        from loop_desktop.core.server.continuing import continuing_file

        try:
            if await asyncio.to_thread(lambda: continuing_file().exists()):
                await self.background()
        except UserError as error:
            self.failed.emit(str(error))

    def _detach(self, lost: list[ChatReplica]) -> None:
        for chat in lost:
            chat.detach(is_unexpected=True)
        self.changed.emit()

    def _announce_driven(self) -> None:
        for chat in self._driven():
            chat.announce()


def _made_core_folder() -> Path:
    with contextlib.suppress(OSError):
        make_core_folder()
    return core_folder()
