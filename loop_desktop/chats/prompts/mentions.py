"""Completing `@` to a file of the project."""

import asyncio
import contextlib
import heapq
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from loop_desktop.host.errors import UserError
from loop_desktop.host.processes import DEVNULL, spawn

MOST_FILES = 100_000
FRESH_SECONDS = 10
_SKIPPED = frozenset({".git", ".hg", ".svn", ".venv", "__pycache__", "node_modules"})
# A repository's own configuration could name a program for git to run.
_GIT = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard")


class Mention(NamedTuple):
    start: int
    """Where its `@` is."""
    query: str


def mention_at(text: str, cursor: int) -> Mention | None:
    """Return the mention that ends at the cursor. An `@` inside a word, as in an address, is none."""
    found = re.compile(r"(?<!\S)@(\S*)\Z").search(text, max(0, cursor - 500), cursor)
    return Mention(found.start(), found[1]) if found else None


def mention_of(path: str) -> str:
    """Return the text that replaces a mention once a file is chosen."""
    return f'@"{path}" ' if re.search(r"\s", path) else f"@{path} "


class ProjectFiles:
    def __init__(self, project: Path | str) -> None:
        self._project = Path(project)
        self._listing: asyncio.Task[list[str]] | None = None
        self._listed_at = 0.0

    async def matching(self, query: str, limit: int = 20) -> list[str]:
        """Return relative paths, best first: by the name's start, the name, the path, then scattered letters."""
        if self._listing is None or (self._listing.done() and time.monotonic() > self._listed_at + FRESH_SECONDS):
            self._listing, self._listed_at = asyncio.create_task(self._list()), time.monotonic()
        return await asyncio.to_thread(_best, await asyncio.shield(self._listing), query.lower(), limit)

    async def _list(self) -> list[str]:
        listed = b""
        with contextlib.suppress(UserError, TimeoutError):
            async with await spawn(_GIT, cwd=self._project, stdin=DEVNULL, stderr=DEVNULL) as git, asyncio.timeout(5):
                listed, _ = await git.process.communicate()
        return await asyncio.to_thread(self._files, listed)

    def _files(self, listed: bytes) -> list[str]:
        if listed:
            return list(dict.fromkeys(listed.decode(errors="replace").split("\0")[:-1][:MOST_FILES]))
        files: list[str] = []
        for folder, folders, names in os.walk(self._project):
            folders[:] = sorted(set(folders) - _SKIPPED, key=lambda name: (name.startswith("."), name))
            inside = Path(folder).relative_to(self._project)
            files += ((inside / name).as_posix() for name in names)
            if len(files) >= MOST_FILES:
                break
        return files


def _best(paths: list[str], query: str, limit: int) -> list[str]:
    scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query)))

    def rank(path: str) -> tuple[bool, bool, bool, int, str]:
        lower = path.lower()
        name = lower.rpartition("/")[2]
        return not name.startswith(query), query not in name, query not in lower, path.count("/"), lower

    return heapq.nsmallest(limit, (path for path in paths if scattered.match(path.lower())), key=rank)
