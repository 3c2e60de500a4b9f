"""The prompts that wait on this computer for a machine to come back. Each keeps its id, so none is doubled."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.conversation.state import Objection, Prompt
from loop_desktop.core.client.far.link import FarLink, Offline
from loop_desktop.core.client.replica import ChatReplica, HeldPrompt
from loop_desktop.core.state import ChatAddress
from loop_desktop.core.table import request_named
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.stored_json import read_stored, write_stored
from loop_desktop.remote.saved import folder_for

VERSION = 1


class _Waiting(Struct, frozen=True):
    chat: str
    address: ChatAddress
    held: HeldPrompt


class _Stored(Struct):
    prompts: list[_Waiting] = []


class Outbox:
    def __init__(self, machine: str, link: FarLink, open_chat: Callable[[ChatAddress], Awaitable[ChatReplica]]) -> None:
        self.failed: Signal[[str]] = Signal()
        self.stranded: Signal[[Prompt]] = Signal()
        """The chat of this prompt can no longer be opened."""
        self.changed: Signal[[]] = Signal()
        self._machine = machine
        self._link = link
        self._open = open_chat
        self._waiting: list[_Waiting] = []
        self._is_loaded = False
        self._saving = asyncio.Lock()
        self._delivering = asyncio.Lock()

    @property
    def count(self) -> int:
        return len(self._waiting)

    def give_up(self) -> None:
        while self._waiting:
            self.stranded.emit(self._waiting.pop(0).held.prompt)

    def held_for(self, chat: ChatReplica) -> list[HeldPrompt]:
        return [waiting.held for waiting in self._waiting if waiting.chat == chat.handle]

    async def load(self) -> None:
        async with self._saving:
            if not self._is_loaded:
                stored = await asyncio.to_thread(lambda: read_stored(self._path(), VERSION, _Stored))
                self._waiting = stored.prompts if stored else []
                self._is_loaded = True
                self.changed.emit()

    async def send(self, chat: ChatReplica, prompt: Prompt, waived: tuple[str, ...] | None) -> Objection | None:
        """Send a prompt now, or else keep it on disk."""
        held = HeldPrompt(os.urandom(12).hex(), prompt)
        if self._link.is_connected and not self.held_for(chat):
            held = replace(held, may_have_arrived=True)
            with contextlib.suppress(Offline):
                return await self._ask(chat, held, waived)
        if chat.state.address is None:
            raise Offline(self._machine, self._link.cause)
        waiting = _Waiting(chat.handle, chat.state.address, held)
        await self._change(lambda prompts: [*prompts, waiting])
        return None

    async def take_back(self, name: str) -> Prompt:
        found = next((waiting.held for waiting in self._waiting if waiting.held.id == name), None)
        if found is None or found.may_have_arrived:
            raise UserError(tr("That prompt has already been sent."))
        await self._replace(name, None)
        return found.prompt

    async def deliver(self) -> None:
        """Send all that waits, in order, until the link drops."""
        async with self._delivering:
            await self.load()
            with contextlib.suppress(Offline):
                while self._waiting and self._link.is_connected:
                    await self._deliver(self._waiting[0])

    async def _deliver(self, waiting: _Waiting) -> None:
        held = replace(waiting.held, may_have_arrived=True)
        await self._replace(held.id, replace(waiting, held=held))
        if all(other.held.id != held.id for other in self._waiting):
            return
        chat = None
        try:
            chat = await self._open(waiting.address)
            if objection := await self._ask(chat, held, None):
                raise UserError(objection.text)
        except Offline:
            raise
        except UserError as error:
            if chat:
                chat.add_to_draft(held.prompt)
                await chat.save_draft()
            else:
                self.stranded.emit(held.prompt)
            words = tr(
                "A prompt could not be sent to {machine}, and is a draft again. {cause}",
                machine=self._machine,
                cause=error,
            )
            self.failed.emit(words)
        await self._replace(held.id, None)

    async def _ask(self, chat: ChatReplica, held: HeldPrompt, waived: tuple[str, ...] | None) -> Objection | None:
        arguments: dict[str, object] = {"prompt": held.prompt, "waived": waived}
        objection: Objection | None = await self._link.unless_dropped(
            chat.ask(request_named("chats.send"), arguments, held.id)
        )
        return objection

    async def _replace(self, name: str, new: _Waiting | None) -> None:
        await self._change(lambda prompts: list(filter(None, (new if old.held.id == name else old for old in prompts))))

    async def _change(self, change: Callable[[list[_Waiting]], list[_Waiting]]) -> None:
        await self.load()
        async with self._saving:
            changed = change(self._waiting)
            await asyncio.to_thread(lambda: write_stored(self._path(), VERSION, _Stored(changed)))
            self._waiting = changed
        self.changed.emit()

    def _path(self) -> Path:
        return folder_for(self._machine) / "outbox.json"
