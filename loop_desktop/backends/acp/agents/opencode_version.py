"""Telling OpenCode 2 from version 1. They share a command, and each refuses what the other must be started with."""

import asyncio
import re
from pathlib import Path
from subprocess import DEVNULL

from loop_desktop.backends.acp.agents.agent import Launch
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import spawn

_PATIENCE_SECONDS = 60
_known: dict[tuple[object, ...], bool] = {}


async def is_version_2(launch: Launch) -> bool:
    """Ask the program, once for as long as its file stays the same."""
    command = launch.command
    program = command[: command.index("acp")] if "acp" in command else command[:1]
    key = *program, Path(program[0]).stat().st_mtime_ns
    if key not in _known:
        version = re.search(rb"(\d{1,4})\.\d+\.\d+", await _output([*program, "--version"], launch.env))
        if version is None:
            return False
        _known[key] = int(version[1]) >= 2
    return _known[key]


async def _output(command: list[str], env: dict[str, str]) -> bytes:
    """It is run outside the project, which may not be trusted yet."""
    async with await spawn(command, cwd=Path.home(), env=env, stdin=DEVNULL, stderr=DEVNULL) as child:
        assert child.process.stdout
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await child.process.stdout.read()
        except TimeoutError:
            raise UserError(tr("The agent did not answer.")) from None
