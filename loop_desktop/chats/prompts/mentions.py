"""Completing `@` to a file of the project."""

import asyncio
import heapq
import re
import time
from collections.abc import Callable

from loop_desktop.workspace.listing import list_files
from loop_desktop.workspace.workspace import Workspace

FRESH_SECONDS = 10


class ProjectFiles:
    def __init__(self, workspace: Callable[[], Workspace]) -> None:
        self._workspace = workspace
        self._listing: asyncio.Task[list[str]] | None = None
        self._listed_at = 0.0

    async def matching(self, query: str, limit: int = 20) -> list[str]:
        """Return relative paths, best first: by the name's start, the name, the path, then scattered letters."""
        if self._listing is None or (self._listing.done() and time.monotonic() > self._listed_at + FRESH_SECONDS):
            self._listing = asyncio.create_task(self._list())
            self._listed_at = time.monotonic()
        return await asyncio.to_thread(_best, await asyncio.shield(self._listing), query.lower(), limit)

    async def _list(self) -> list[str]:
        return await list_files(await asyncio.to_thread(self._workspace))


def _best(paths: list[str], query: str, limit: int) -> list[str]:
    scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query)))

    def rank(path: str) -> tuple[bool, bool, bool, int, str]:
        lower = path.lower()
        name = lower.rpartition("/")[2]
        return not name.startswith(query), query not in name, query not in lower, path.count("/"), lower

    return heapq.nsmallest(limit, (path for path in paths if scattered.match(path.lower())), key=rank)
