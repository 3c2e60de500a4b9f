"""What every way of fetching an agent has in common."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.acp.installed import Release
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, STDOUT, spawn

_LAST_LINES = 8


class Step(NamedTuple):
    """How far an installation has come."""

    words: str
    fraction: float | None = None


Report = Callable[[Step], None]


class Source(ABC):
    def __init__(self, arguments: Sequence[str] = (), variables: Mapping[str, str] | None = None) -> None:
        """The agent is started with these."""
        self.arguments = tuple(arguments)
        self.variables = dict(variables or {})
        self.advice = ""
        """What was noticed while fetching that may keep the agent from starting."""

    @abstractmethod
    def describe(self) -> str:
        """Say what will be fetched, and from where."""

    async def require_tools(self) -> None:  # noqa: B027 (an archive needs none)
        """Raise `UserError` if this computer lacks a program that fetching takes."""

    @abstractmethod
    async def fetch(self, folder: Path, report: Report) -> Release:
        """Put the agent into an empty folder, or raise `UserError`."""


async def output_of(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> AsyncGenerator[str]:
    """Run a package manager and yield its lines. Raise `UserError` with the last of them if it fails."""
    last: deque[str] = deque(maxlen=_LAST_LINES)
    child = await spawn(command, cwd=folder, env=env, stdin=DEVNULL, stderr=STDOUT)
    async with child:
        assert child.process.stdout
        while data := await _next_line(child.process.stdout):
            line = data.decode(errors="replace").strip()
            if line and not line.startswith("npm http"):
                last.append(line[:300])
            yield line
        if await child.process.wait():
            raise UserError(tr("{program} failed:\n{output}", program=Path(command[0]).stem, output="\n".join(last)))


async def _next_line(stream: asyncio.StreamReader) -> bytes:
    try:
        return await stream.readline()
    except ValueError:
        # The stream has dropped a line that was too long for it.
        return b"\n"
