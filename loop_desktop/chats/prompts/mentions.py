"""Completing `@` to a file of the project."""

import asyncio
import heapq
import re
import time
from typing import NamedTuple

from loop_desktop.workspace.listing import list_files
from loop_desktop.workspace.workspace import Workspace

FRESH_SECONDS = 10


class TypedMention(NamedTuple):
    start: int
    """Where its `@` is."""
    query: str


def mention_at(text: str, cursor: int) -> TypedMention | None:
    """Return the mention that ends at the cursor. An `@` inside a word, as in an address, is none."""
    found = re.compile(r"(?<!\S)@(\S*)\Z").search(text, max(0, cursor - 500), cursor)
    return TypedMention(found.start(), found[1]) if found else None


def mention_of(path: str) -> str:
    """Return the text that replaces a mention once a file is chosen."""
    return f'@"{path}" ' if re.search(r"\s", path) else f"@{path} "


class ProjectFiles:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._listing: asyncio.Task[list[str]] | None = None
        self._listed_at = 0.0

    async def matching(self, query: str, limit: int = 20) -> list[str]:
        """Return relative paths, best first: by the name's start, the name, the path, then scattered letters."""
        if self._listing is None or (self._listing.done() and time.monotonic() > self._listed_at + FRESH_SECONDS):
            self._listing = asyncio.create_task(list_files(self._workspace))
            self._listed_at = time.monotonic()
        return await asyncio.to_thread(_best, await asyncio.shield(self._listing), query.lower(), limit)


def _best(paths: list[str], query: str, limit: int) -> list[str]:
    scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query)))

    def rank(path: str) -> tuple[bool, bool, bool, int, str]:
        lower = path.lower()
        name = lower.rpartition("/")[2]
        return not name.startswith(query), query not in name, query not in lower, path.count("/"), lower

    return heapq.nsmallest(limit, (path for path in paths if scattered.match(path.lower())), key=rank)
