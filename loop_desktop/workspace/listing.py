"""The files of a workspace: what git lists, else what a walk finds."""

import asyncio
import contextlib
import os
from pathlib import Path

from loop_desktop.host.errors import UserError
from loop_desktop.host.processes import DEVNULL
from loop_desktop.workspace.workspace import Workspace

MOST_FILES = 100_000
GIT_SECONDS = 5
_SKIPPED = frozenset({".git", ".hg", ".svn", ".venv", "__pycache__", "node_modules"})
# A repository's own configuration could name a program for git to run.
_GIT = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard")


async def list_files(workspace: Workspace) -> list[str]:
    """Return relative paths, with `/` between folders."""
    if not await asyncio.to_thread(workspace.exists):
        return []
    listed = b""
    with contextlib.suppress(UserError, TimeoutError):
        async with await workspace.spawn(_GIT, stdin=DEVNULL, stderr=DEVNULL) as git, asyncio.timeout(GIT_SECONDS):
            listed, _ = await git.process.communicate()
    if listed:
        return await asyncio.to_thread(_names_in, listed)
    return await asyncio.to_thread(_walk, workspace.folder)


def _names_in(listed: bytes) -> list[str]:
    names = listed.decode(errors="replace").split("\0")[:-1]
    return list(dict.fromkeys(names[:MOST_FILES]))


def _walk(root: str) -> list[str]:
    files: list[str] = []
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - _SKIPPED, key=lambda name: (name.startswith("."), name))
        inside = Path(folder).relative_to(root)
        files += ((inside / name).as_posix() for name in names)
        if len(files) >= MOST_FILES:
            break
    return files
