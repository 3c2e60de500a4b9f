"""Trying an agent that has just been fetched, before it takes the place of one that works."""

import asyncio
from pathlib import Path

from loop_desktop.backends.acp.agents.agent import Launch
from loop_desktop.backends.acp.fields import at
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.processes import STDOUT, Child, spawn

PATIENCE_SECONDS = 60
_GREETING = b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1,"clientCapabilities":{}}}\n'
_LAST_LINES = 6


async def require_answer(launch: Launch, folder: Path) -> None:
    """Raise `UserError` unless the agent answers ACP's first request. It gets no session and no prompt."""
    said: list[str] = []
    async with await spawn(launch.command, cwd=folder, env=launch.env, stderr=STDOUT) as child:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if await _answers(child, said):
                    return
        except (TimeoutError, ValueError):
            pass
    raise UserError("\n".join([tr("It was fetched, but it does not start."), *said[-_LAST_LINES:]]))


async def _answers(child: Child, said: list[str]) -> bool:
    assert child.process.stdin
    assert child.process.stdout
    child.process.stdin.write(_GREETING)
    while line := await child.process.stdout.readline():
        if at(parse_json(line), "result", "protocolVersion") == 1:
            return True
        if text := line.decode(errors="replace").strip():
            said.append(text[:200])
    return False
