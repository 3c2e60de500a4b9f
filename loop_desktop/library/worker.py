"""Updating the index in a child process, so that the window's thread does none of the work."""

import json
import os
import sys
from collections.abc import Callable

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, STDOUT, own_command, spawn
from loop_desktop.library.entries import Progress


def serve(update: Callable[[Callable[[Progress], None]], list[str]]) -> None:
    """The child's side: one JSON line for each step, then one for each path to watch."""
    if sys.platform != "win32":
        os.nice(10)
    watched = update(lambda progress: print(json.dumps({"done": progress.done, "total": progress.total}), flush=True))
    for path in watched:
        print(json.dumps({"watch": path}))


async def update_in_child(report: Callable[[Progress], None]) -> list[str]:
    watched = []
    complaint = ""
    async with await spawn(own_command("index"), stdin=DEVNULL, stderr=STDOUT) as child:
        assert child.process.stdout
        async for line in child.process.stdout:
            if line.startswith(b'{"watch"'):
                watched.append(json.loads(line)["watch"])
            elif line.startswith(b'{"done"'):
                report(Progress(**json.loads(line)))
            else:
                complaint = line.decode(errors="replace").strip().partition(": ")[2]
        if await child.process.wait():
            raise UserError(complaint or tr("Indexing stopped before it had finished."))
    return watched
