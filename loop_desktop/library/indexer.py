"""The window's side of the child process that updates the index."""

import json
from collections.abc import Callable

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import STDOUT, Child, child_environment, own_command, spawn
from loop_desktop.library.entries import Progress
from loop_desktop.library.worker import FOR_A_WINDOW


class Indexer:
    """The child stays until `rest`, since starting it costs far more than an update."""

    def __init__(self) -> None:
        self.paths: dict[str, list[str]] = {"watched": [], "everything": []}
        self.digest = 0
        self.problem = ""
        self.has_unchecked = False
        self.seconds = 0.0
        """The processor time of the last update."""
        self._child: Child | None = None

    @property
    def is_running(self) -> bool:
        return self._child is not None

    async def update(self, report: Callable[[Progress], None]) -> None:
        if self._child and self._child.process.returncode is not None:
            await self.rest()
        if not self._child:
            env = child_environment() | {FOR_A_WINDOW: "1"}
            self._child = await spawn(own_command("index"), env=env, stderr=STDOUT)
        process = self._child.process
        assert process.stdin
        assert process.stdout
        process.stdin.write(b"\n")
        complaint = ""
        async for line in process.stdout:
            if line.startswith(b'{"done"'):
                report(Progress(**json.loads(line)))
            elif line.startswith(b'{"list"'):
                part = json.loads(line)
                self.paths[part["list"]][part["start"] :] = part["paths"]
            elif line.startswith(b'{"digest"'):
                end = json.loads(line)
                self.digest = end["digest"]
                self.problem = end["problem"]
                self.has_unchecked = end["unchecked"]
                self.seconds = end["seconds"]
                return
            else:
                complaint = line.decode(errors="replace").strip().partition(": ")[2]
        await self.rest()
        raise UserError(complaint or tr("Indexing stopped before it had finished."))

    async def rest(self) -> None:
        child = self._child
        self._child = None
        if child:
            await child.end()
