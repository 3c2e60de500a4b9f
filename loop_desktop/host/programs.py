"""Finding the user's programs, although a desktop launcher gives us a shorter PATH than their shell has."""

import asyncio
import contextlib
import os
import re
import sys
from pathlib import Path

from loop_desktop.host.errors import UserError
from loop_desktop.host.lookup import find_program, path_folders
from loop_desktop.host.processes import DEVNULL, spawn

_IN_HOME = (
    ".local/bin",
    ".opencode/bin",
    ".npm-global/bin",
    ".bun/bin",
    ".volta/bin",
    ".cargo/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".local/share/pnpm",
    ".local/share/fnm/aliases/default/bin",
    "Library/pnpm",
    "AppData/Roaming/npm",
    "scoop/shims",
)
_SYSTEM = ("/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin")


def search_path() -> str:
    """Return PATH, followed by the folders that installers usually add to it."""
    home = Path.home()
    nodes = sorted(home.glob(".nvm/versions/node/*/bin"), key=_version, reverse=True)
    usual = [*(home / name for name in _IN_HOME), *nodes, *map(Path, _SYSTEM)]
    return os.pathsep.join(dict.fromkeys([*path_folders(), *(str(folder) for folder in usual if folder.is_dir())]))


async def locate(program: str) -> tuple[str, str] | None:
    """Return a program's file, and the PATH to run it with: a script needs its interpreter found too."""
    path = search_path()
    found = find_program(program, path)
    if not found and (login := await _login_path()):
        path = os.pathsep.join((login, path))
        found = find_program(program, path)
    return (found, path) if found else None


async def _login_path() -> str:
    shell = os.environ.get("SHELL")
    if sys.platform == "win32" or not shell:
        return ""
    with contextlib.suppress(UserError, TimeoutError, ValueError):
        command = [shell, "-i", "-l", "-c", "echo; echo loop-desktop-path; printenv PATH"]
        async with await spawn(command, stdin=DEVNULL, stderr=DEVNULL) as child, asyncio.timeout(5):
            assert child.process.stdout
            async for line in child.process.stdout:
                if line.strip() == b"loop-desktop-path":
                    return os.fsdecode((await child.process.stdout.readline()).strip())
    return ""


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.parent.name)]
