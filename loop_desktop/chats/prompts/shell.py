"""The user's own commands, typed after `!`. They run in the project, and the model sees one only if it is attached."""

import asyncio
import codecs
import os
import sys
from collections.abc import Callable, Mapping

from msgspec import Struct

from loop_desktop.backends.interface import Backend, required
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Text
from loop_desktop.conversation.state import Job
from loop_desktop.host.clock import now_ms
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.processes import DEVNULL, STDOUT, Child
from loop_desktop.host.signals import Signal

KEPT_CHARACTERS = 50_000
"""Of a longer output, this much of its start and of its end is kept."""
SHOW_SECONDS = 0.15
_PLAIN_OUTPUT = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_PAGER": "cat", "PYTHONUNBUFFERED": "1"}


class _Output:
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


class _Running(Struct, frozen=True):
    command: str
    output: _Output
    task: asyncio.Task[Message]


class UserShell:
    def __init__(self, backend: Backend) -> None:
        self.changed: Signal[[]] = Signal()
        self.latest: Message | None = None
        """The command that ended last, until it has been attached or passed over."""
        self._backend = backend
        self._running: dict[str, _Running] = {}

    @property
    def jobs(self) -> tuple[Job, ...]:
        return tuple(Job(key, running.command) for key, running in self._running.items())

    async def run(self, command: str, variables: Mapping[str, str] | None = None) -> asyncio.Task[Message]:
        """Once it has started, return the task that gives its finished row."""
        from loop_desktop.host.programs import user_environment

        required(self._backend.prompting)
        env = (
            await user_environment(launcher_for(self._backend.workspace.folder)) | _PLAIN_OUTPUT | dict(variables or {})
        )
        if sys.platform == "win32":
            from loop_desktop.host.shells import system_shell

            words, env = (await asyncio.to_thread(system_shell)).running(command, env)
        else:
            words = [env.get("SHELL") or "/bin/sh", "-c", command]
        child = await self._backend.workspace.spawn(words, env=env, stdin=DEVNULL, stderr=STDOUT)
        key = f"shell:{os.urandom(6).hex()}"
        output = _Output()
        following = asyncio.create_task(self._follow(key, command, child, output))
        self._running[key] = _Running(command, output, following)
        # A task that is cancelled before its first step would leave the process running.
        await asyncio.sleep(0)
        self.latest = None
        self.changed.emit()
        return following

    def output(self, key: str) -> str:
        return self._running[key].output.text()

    async def stop(self, key: str) -> None:
        task = self._running[key].task
        if not task.cancelling():
            task.cancel()
        await asyncio.wait([task])

    async def stop_all(self) -> None:
        while self._running:
            await self.stop(next(iter(self._running)))

    def pass_over(self) -> None:
        self.latest = None
        self.changed.emit()

    async def _follow(self, key: str, command: str, child: Child, output: _Output) -> Message:
        started = now_ms()

        def show(ending: Ending, error: str = "") -> Message:
            message = Message(
                key, Role.NOTICE, (Text(command), Text(output.text())), started, ending, error, Notice.SHELL
            )
            required(self._backend.prompting).show_note(message)
            return message

        ending = Ending.ABORTED
        error = ""
        try:
            show(Ending.OPEN)
            await _read(child, output, lambda: show(Ending.OPEN))
            code = await child.process.wait()
            ending = Ending.DONE
            error = tr("Exited with status {code}", code=code) if code else ""
        finally:
            ended = show(ending, error)
            self.latest = ended
            try:
                await child.end()
            finally:
                del self._running[key]
                self.changed.emit()
        return ended


async def _read(child: Child, output: _Output, show: Callable[[], object]) -> None:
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
