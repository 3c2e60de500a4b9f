"""The other machines: their list, a way to each, and adding and removing one."""

import asyncio
import shutil
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.remote.prompter import Prompter
from loop_desktop.remote.saved import SavedMachine, folder_for, forget_machine, load_machines, save_machine

if TYPE_CHECKING:
    from loop_desktop.core.client.far.core import FarCore

MOST_SIGNING_IN = 4
"""Many hosts may lie behind one jump host, whose sshd turns away the eleventh."""


class Machines:
    def __init__(self, home: MachineCore) -> None:
        self.saved: dict[str, SavedMachine] = {}
        self.cores: dict[str, FarCore] = {}
        self.changed: Signal[[]] = Signal()
        """A machine has been added or removed, or its link or its forwarded ports have changed."""
        self.made: Signal[[FarCore]] = Signal()
        self._home = home
        self._being_added: dict[str, SavedMachine] = {}
        self._turns = asyncio.Semaphore(MOST_SIGNING_IN)
        self._in_order = asyncio.Lock()

    @property
    def listed(self) -> list["FarCore"]:
        return [self.named(name) for name in self.saved]

    def named(self, name: str) -> "FarCore":
        """One that turns out not to be saved stays offline, and says so."""
        if name not in self.cores:
            from loop_desktop.core.client.far.core import FarCore

            core = FarCore(name, self._home, self._find, self._turns)
            core.link.changed.connect(self.changed.emit)
            core.forwards.changed.connect(self.changed.emit)
            self.cores[name] = core
            self.made.emit(core)
        return self.cores[name]

    async def reload(self) -> None:
        """Connect to each that is saved."""
        async with self._in_order:
            saved = await asyncio.to_thread(load_machines)
            gone = self.saved.keys() - saved.keys()
            is_same = saved == self.saved
            self.saved = saved
        for name in gone:
            await self._leave(name)
        for name in self.saved:
            self.named(name)
        if not is_same:
            self.changed.emit()

    async def add(self, machine: SavedMachine, prompter: Prompter) -> "FarCore":
        """Connect, and save the machine only if that works."""
        self._being_added[machine.name] = machine
        try:
            core = self.named(machine.name)
            await core.link.connect(prompter)
            await asyncio.to_thread(save_machine, machine)
        except BaseException:
            if machine.name not in await asyncio.to_thread(load_machines):
                await self._leave(machine.name)
            raise
        finally:
            self._being_added.pop(machine.name, None)
        if self._home.is_window:
            await self.reload()
        return core

    async def share_secrets(self, name: str, shares: bool) -> None:
        await asyncio.to_thread(save_machine, replace(await self._find(name), gets_secrets=shares))
        await self.reload()
        if self.named(name).link.is_connected:
            await self.named(name).lend(takes_secrets_back=True)

    async def remove(self, name: str, *, deletes_chats: bool) -> None:
        """Take our program off a machine, and forget it."""
        from loop_desktop.core.requests import machines

        core = self.named(name)
        await core.link.unless_dropped(machines.uninstall(core, deletes_chats))
        await self.forget(name)

    async def forget(self, name: str) -> None:
        """Prompts that still wait for it are handed back first."""
        self.named(name).outbox.give_up()
        await asyncio.to_thread(forget_machine, name)
        await self._leave(name)
        await self.reload()
        await asyncio.to_thread(lambda: shutil.rmtree(folder_for(name), ignore_errors=True))

    async def close(self, *, stops_work: bool) -> None:
        await asyncio.gather(*(core.close(stops_work=stops_work) for core in self.cores.values()))

    async def _leave(self, name: str) -> None:
        if core := self.cores.get(name):
            self.saved.pop(name, None)
            self.changed.emit()
            await core.close()
            self.cores.pop(name, None)

    async def _find(self, name: str) -> SavedMachine:
        machine = self._being_added.get(name) or (await asyncio.to_thread(load_machines)).get(name)
        if machine is None:
            raise UserError(tr("There is no machine named {machine}.", machine=name))
        return machine
