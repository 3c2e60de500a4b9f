"""Running a command of the user's in a folder, and keeping what it prints."""

import asyncio
import codecs
import sys
from collections.abc import Callable, Mapping

from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, STDOUT, Child
from loop_desktop.workspace.workspace import Workspace

KEPT_CHARACTERS = 50_000
"""Of a longer output, this much of its start and of its end is kept."""
SHOW_SECONDS = 0.15
_PLAIN_OUTPUT = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_PAGER": "cat", "PYTHONUNBUFFERED": "1"}
_LAST_WORDS_SECONDS = 0.5


class CommandOutput:
    def __init__(self) -> None:
        self._start = ""
        self._end = ""
        self._left_out = 0

    def add(self, text: str) -> None:
        room = KEPT_CHARACTERS - len(self._start)
        self._start += text[:room]
        end = self._end + text[room:]
        self._end = end[-KEPT_CHARACTERS:]
        self._left_out += len(end) - len(self._end)

    def text(self) -> str:
        from loop_desktop.markup.terminal import Terminal

        gap = tr("{n} characters are left out", n=f"{self._left_out:,}")
        return Terminal(self._start + f"\n[{gap}]\n" * bool(self._left_out) + self._end).whole()


async def start_command(workspace: Workspace, line: str, environment: Mapping[str, str]) -> Child:
    """Start a line in the user's shell, with no input, and with both of its outputs in one pipe."""
    env = {**environment, **_PLAIN_OUTPUT}
    if sys.platform == "win32":
        from loop_desktop.host.shells import system_shell

        words, env = (await asyncio.to_thread(system_shell)).running(line, env)
    else:
        words = [env.get("SHELL") or "/bin/sh", "-c", line]
    return await workspace.spawn(words, env=env, stdin=DEVNULL, stderr=STDOUT)


async def read_output(child: Child, output: CommandOutput, show: Callable[[], object]) -> None:
    """Read until the pipe closes, and call `show` a few times a second while there is more."""
    assert child.process.stdout
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    showing: asyncio.Task[None] | None = None

    async def show_soon() -> None:
        await asyncio.sleep(SHOW_SECONDS)
        show()

    try:
        while data := await child.process.stdout.read(1 << 16):
            output.add(decoder.decode(data))
            if showing is None or showing.done():
                showing = asyncio.create_task(show_soon())
            await asyncio.sleep(0)
    finally:
        if showing:
            showing.cancel()


async def run_check(
    folder: str,
    line: str,
    environment: Mapping[str, str],
    output: CommandOutput,
    show: Callable[[], object] = lambda: None,
) -> int:
    """Run a check to its end, and return its exit status. Cancelling this ends it, with all that it has started."""
    async with await start_command(Workspace(folder), line, environment) as child:
        reading = asyncio.create_task(read_output(child, output, show))
        try:
            # A server that the check leaves behind would hold the pipe open for ever.
            while child.process.returncode is None and not reading.done():
                await asyncio.wait([reading], timeout=SHOW_SECONDS)
            await asyncio.wait([reading], timeout=_LAST_WORDS_SECONDS)
        finally:
            reading.cancel()
        if child.process.returncode is None:
            await child.process.wait()
        return child.process.returncode or 0
