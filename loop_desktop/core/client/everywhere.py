"""Asking every machine the same, and taking each answer as it comes."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from loop_desktop.core.client.core import Core
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

PATIENCE_SECONDS = 10
Item = TypeVar("Item")


class Answers(Generic[Item]):
    def __init__(self, core: Core) -> None:
        self._cores = core.everywhere
        self._found: dict[str, list[Item]] = {}
        self._silent: list[str] = []

    @property
    def items(self) -> list[Item]:
        return [item for core in self._cores for item in self._found.get(core.machine, ())]

    @property
    def is_complete(self) -> bool:
        return len(self._found) + len(self._silent) == len(self._cores)

    @property
    def missing(self) -> str:
        """Names the other machines whose answers are not among the items."""
        settled = {"", *self._found, *self._silent}
        words = []
        if awaited := [core.machine for core in self._cores if core.machine not in settled]:
            words.append(tr("Waiting for {machines}.", machines=tr(", ").join(awaited)))
        if self._silent:
            words.append(tr("No answer from {machines}.", machines=tr(", ").join(self._silent)))
        return " ".join(words)

    async def gather(self, ask: Callable[[MachineCore], Awaitable[list[Item]]], arrived: Callable[[], object]) -> None:
        """`arrived` is called once this computer has answered, and for each later answer. Only its error is raised."""

        async def ask_one(core: MachineCore) -> None:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS if core.machine else None):
                    self._found[core.machine] = await ask(core)
            except (UserError, TimeoutError):
                if not core.machine:
                    raise
                self._silent.append(core.machine)

        asking = [asyncio.ensure_future(ask_one(core)) for core in self._cores]
        try:
            for answer in asyncio.as_completed(asking):
                await answer
                if "" in self._found and inspect.isawaitable(showing := arrived()):
                    await showing
        finally:
            for task in asking:
                task.cancel()
