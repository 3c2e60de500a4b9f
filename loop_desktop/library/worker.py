"""Updating the index in a child process, so that the window's thread does none of the work.

It stays for as long as chats grow, so it imports no asyncio, which would take 3 MB.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from loop_desktop.host.memory import give_back
from loop_desktop.library.entries import Progress

if TYPE_CHECKING:
    from loop_desktop.library.discovery import Discovery

FOR_A_WINDOW = "LOOP_DESKTOP_INDEXER"
_PATHS_TO_A_LINE = 8
"""asyncio refuses a line of over 64 KiB."""


def serve(update: Callable[[Callable[[Progress], None]], "Discovery"]) -> None:
    """The child's side: one JSON line for each step, then one for each path to watch.

    For a window it updates once for each line of its input, and sends a list of paths only if that has changed.
    """
    if sys.platform != "win32":
        os.nice(10)
    if FOR_A_WINDOW not in os.environ:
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
