"""Updating the index in a child process, so that the window's thread does none of the work."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.memory import give_back
from loop_desktop.host.processes import STDOUT, Child, child_environment, own_command, spawn
from loop_desktop.library.entries import Progress

if TYPE_CHECKING:
    from loop_desktop.library.discovery import Discovery

_FOR_A_WINDOW = "LOOP_DESKTOP_INDEXER"
_PATHS_TO_A_LINE = 8
"""asyncio refuses a line of over 64 KiB."""


def serve(update: Callable[[Callable[[Progress], None]], "Discovery"]) -> None:
    """The child's side: one JSON line for each step, then one for each path to watch.

    For a window it updates once for each line of its input, and sends a list of paths only if that has changed.
    """
    if sys.platform != "win32":
        os.nice(10)
    if _FOR_A_WINDOW not in os.environ:
        for path in update(_report).watched():
            _send(watch=path)
        return
    sent: dict[str, list[str]] = {}
    while sys.stdin.buffer.readline():
        started = time.process_time()
        discovery = update(_report)
        for name, paths in {"watched": discovery.watched(), "everything": discovery.everything()}.items():
            if sent.get(name) != paths:
                sent[name] = paths
                for start in range(0, len(paths) or 1, _PATHS_TO_A_LINE):
                    _send(list=name, start=start, paths=paths[start : start + _PATHS_TO_A_LINE])
        give_back()
        seconds = time.process_time() - started
        _send(digest=discovery.digest(), seconds=seconds, problem=discovery.problem, unchecked=discovery.has_unchecked)


def _report(progress: Progress) -> None:
    _send(done=progress.done, total=progress.total)


def _send(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


class Indexer:
    """The window's side. The child stays until `rest`, since starting it costs far more than an update."""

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
            env = child_environment() | {_FOR_A_WINDOW: "1"}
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
