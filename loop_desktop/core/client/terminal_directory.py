"""A window's list of one machine's terminals."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.requests import terminals
from loop_desktop.core.requests.terminals import SavedCommand
from loop_desktop.host.errors import UserError
from loop_desktop.host.launcher import Launchers, current_launchers
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.terminal.screen import Size
from loop_desktop.terminal.stream import TerminalFacts, TerminalList


async def repeat_while_linked(link: CoreLink, step: Callable[[], Awaitable[None]]) -> None:
    """Repeat a step until it is refused. A link that is only down is waited for."""
    while True:
        try:
            await step()
        except UserError:
            if not link.problem:
                return
            await link.changed.next()


class TerminalDirectory:
    def __init__(self, link: CoreLink, tasks: TaskSet, *, is_far: bool) -> None:
        self.link = link
        self.changed: Signal[[]] = Signal()
        self._list = TerminalList()
        self._lost: tuple[TerminalFacts, ...] = ()
        self._is_far = is_far
        self._tasks = tasks
        self._following: asyncio.Task[None] | None = None

    @property
    def terminals(self) -> tuple[TerminalFacts, ...]:
        """Those that ended with their core stay until `forget_lost`, so that keys meant for them go nowhere else."""
        return self._lost + self._list.terminals

    def forget_lost(self, folder: str) -> None:
        kept = tuple(facts for facts in self._lost if facts.folder != folder)
        if kept != self._lost:
            self._lost = kept
            self.changed.emit()

    def follow(self) -> None:
        """Keep the list current for as long as the core runs. This starts no core."""
        if self._following is None or self._following.done():
            self._following = self._tasks.start(self._follow())

    async def is_available(self) -> bool:
        await self.link.reach()
        return await terminals.is_available(self.link)

    async def open(self, folder: str, size: Size, saved: SavedCommand | None = None) -> str:
        """Start a shell, or a saved command. It is in the list by the time that this returns its id."""
        await self.link.reach()
        terminal = await terminals.open_in(self.link, folder, saved, self._launchers(), size)
        await self.catch_up()
        self.forget_lost(folder)
        return terminal

    async def catch_up(self) -> None:
        self._take(await terminals.listing(self.link, "", self._is_far))
        self.follow()

    async def close_all(self) -> None:
        with contextlib.suppress(UserError):
            await asyncio.gather(*(terminals.close(self.link, facts.id) for facts in self._list.terminals))

    def _launchers(self) -> Launchers | None:
        """This computer's variables, which may hold keys, never go to another."""
        return None if self._is_far else current_launchers()

    async def _follow(self) -> None:
        async def step() -> None:
            self._take(await terminals.listing(self.link, self._list.revision, self._is_far))

        await repeat_while_linked(self.link, step)
        self._take(TerminalList())

    def _take(self, listed: TerminalList) -> None:
        before = self.terminals
        if listed.core != self._list.core:
            self._lost += tuple(map(_as_lost, self._list.terminals))
        self._list = listed
        # The link to a core may have been refused for a while, with the core still there.
        self._lost = tuple(lost for lost in self._lost if all(lost.id != facts.id for facts in listed.terminals))
        if self.terminals != before:
            self.changed.emit()


def _as_lost(facts: TerminalFacts) -> TerminalFacts:
    exit_code = -1 if facts.exit_code is None else facts.exit_code
    return replace(facts, program="", exit_code=exit_code, is_lost=True)
