"""The user's own commands, typed after `!`. They run in the project, and the model sees one only if it is attached."""

import asyncio
import os
from collections.abc import Mapping

from msgspec import Struct

from loop_desktop.backends.interface import Backend, required
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Text
from loop_desktop.conversation.state import Job
from loop_desktop.host.clock import now_ms
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.processes import Child
from loop_desktop.host.signals import Signal
from loop_desktop.workspace.checks import CommandOutput, read_output, start_command


class _Running(Struct, frozen=True):
    command: str
    output: CommandOutput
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
        env = await user_environment(launcher_for(self._backend.workspace.folder)) | dict(variables or {})
        child = await start_command(self._backend.workspace, command, env)
        key = f"shell:{os.urandom(6).hex()}"
        output = CommandOutput()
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

    async def _follow(self, key: str, command: str, child: Child, output: CommandOutput) -> Message:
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
            await read_output(child, output, lambda: show(Ending.OPEN))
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
