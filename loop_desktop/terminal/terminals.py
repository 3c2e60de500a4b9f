"""All the terminals of one core. They belong to folders, so the chats of a folder share them."""

import asyncio
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from loop_desktop.host.errors import UserError
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.terminal.screen import Size, has_emulator
from loop_desktop.terminal.stream import TerminalFacts, TerminalList

if TYPE_CHECKING:
    from loop_desktop.terminal.session import TerminalSession

_OWN_VARIABLES = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "TERM_PROGRAM": "loop-desktop"}
_OF_OTHER_TERMINALS = ("COLUMNS", "LINES", "TMUX", "TMUX_PANE", "STY", "TERM_PROGRAM_VERSION", "VTE_VERSION")
"""These describe the terminal that the window was started from."""


class Terminals:
    def __init__(self) -> None:
        self.changed: Signal[[]] = Signal()
        self._sessions: dict[str, TerminalSession] = {}
        self._runs: dict[str, asyncio.Task[None]] = {}
        self._tasks = TaskSet()
        self._core = os.urandom(8).hex()
        self._revision = os.urandom(8).hex()
        self._news = asyncio.Event()

    @property
    def facts(self) -> tuple[TerminalFacts, ...]:
        return tuple(session.facts for session in self._sessions.values())

    @property
    def programs(self) -> list[str]:
        return [facts.program for facts in self.facts if facts.program]

    def session(self, terminal: str) -> "TerminalSession":
        if terminal not in self._sessions:
            raise UserError(tr("That terminal has been closed."))
        return self._sessions[terminal]

    async def list_after(self, revision: str) -> TerminalList:
        """Return the terminals as soon as they differ from those of a revision."""
        while revision == self._revision:
            await self._news.wait()
        return TerminalList(self._revision, self.facts, self._core)

    async def open_shell(self, folder: str, env: Mapping[str, str], size: Size) -> str:
        shell = shell_in(env)
        # On macOS, people set their shell up in the files that only a login shell reads.
        command = [shell, "-l"] if sys.platform == "darwin" else [shell]
        return await self._open(TerminalFacts(os.urandom(8).hex(), folder, PurePath(shell).name), command, env, size)

    async def open_command(
        self, folder: str, name: str, command: Sequence[str], env: Mapping[str, str], size: Size
    ) -> str:
        """Run a command in a tab of its own, in place of its last run. One that still runs is left to do so."""
        for facts in self.facts:
            if (facts.folder, facts.name, facts.is_shell) == (folder, name, False):
                if facts.exit_code is None:
                    return facts.id
                self.close(facts.id)
        facts = TerminalFacts(os.urandom(8).hex(), folder, name, is_shell=False, program=name)
        return await self._open(facts, command, env, size)

    def close(self, terminal: str) -> None:
        if self._sessions.pop(terminal, None):
            self._runs.pop(terminal).cancel()
            self._announce()

    async def close_all(self) -> None:
        for terminal in list(self._sessions):
            self.close(terminal)
        await self._tasks.wait()

    async def _open(self, facts: TerminalFacts, command: Sequence[str], env: Mapping[str, str], size: Size) -> str:
        if not has_emulator():
            raise UserError(tr("The terminal pane is not available on that system."))
        await import_in_background("loop_desktop.terminal.session")
        from loop_desktop.terminal.session import TerminalSession

        inherited = {name: value for name, value in env.items() if name not in _OF_OTHER_TERMINALS}
        session = TerminalSession(facts, size)
        await session.start(command, inherited | _OWN_VARIABLES | {"PWD": facts.folder})
        session.changed.connect(self._announce)
        self._sessions[facts.id] = session
        self._runs[facts.id] = self._tasks.start(session.run())
        if facts.is_shell:
            self._runs[facts.id].add_done_callback(lambda _: self.close(facts.id))
        # A task that is cancelled before its first step would leave the program running.
        await asyncio.sleep(0)
        self._announce()
        return facts.id

    def _announce(self) -> None:
        self._revision = os.urandom(8).hex()
        self._news.set()
        self._news.clear()
        self.changed.emit()


def shell_in(env: Mapping[str, str]) -> str:
    if shell := env.get("SHELL"):
        return shell
    if sys.platform == "win32":
        return "cmd.exe"
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    except KeyError:
        return "/bin/sh"
