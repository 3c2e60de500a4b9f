"""The searches of one process, at most one for each folder. They go on while their History is out of sight."""

import asyncio
from functools import partial
from pathlib import Path

from loop_desktop.chats.history.bisecting import Bisection
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of
from loop_desktop.host.signals import Signal
from loop_desktop.library.library import Library
from loop_desktop.workspace.saved_commands import TEST, SavedCommand, check_command, save_command
from loop_desktop.workspace.worktrees import project_of


def remember_check(folder: Path, check: str) -> None:
    """Make it the project's Test command. This waits for the disk."""
    project = project_of(str(folder))
    if check_command(project) != check:
        save_command(project, SavedCommand(TEST, check))


async def search(bisection: Bisection, library: Library, folder: Path) -> None:
    launcher = launcher_for(folder)
    await bisection.run(partial(library.whole_history, folder), partial(environment_of, launcher))


class Bisections:
    def __init__(self) -> None:
        self.latest: dict[Path, Bisection] = {}
        self._revision = 0
        self._changed: Signal[[]] = Signal()
        self._tasks: dict[Path, asyncio.Task[None]] = {}

    def start(self, library: Library, folder: Path, check: str) -> None:
        if folder in self._tasks and not self._tasks[folder].done():
            raise UserError(tr("A search is running in this folder already."))
        self.latest[folder] = Bisection(folder, check, self._announce)
        self._tasks[folder] = asyncio.create_task(search(self.latest[folder], library, folder))
        self._announce()

    async def stop(self, folder: Path) -> None:
        if task := self._tasks.get(folder):
            # A task that is cancelled before its first step would report nothing.
            await asyncio.sleep(0)
            if not task.cancelling():
                task.cancel()
            await asyncio.wait([task])

    async def revision_after(self, known: int) -> int:
        while self._revision == known:
            await self._changed.next()
        return self._revision

    async def close(self) -> None:
        await asyncio.gather(*map(self.stop, self._tasks))

    def _announce(self) -> None:
        self._revision += 1
        self._changed.emit()
