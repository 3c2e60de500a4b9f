"""A program on a POSIX pseudo-terminal, read and written without ever waiting."""

import asyncio
import contextlib
import os
import signal
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import psutil

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.processes import Child, spawn
from loop_desktop.terminal.screen import Size

READING_SECONDS = 0.004
_SHELLS = {"bash", "csh", "dash", "elvish", "fish", "ksh", "mksh", "nu", "pwsh", "sh", "tcsh", "xonsh", "zsh"}
# A session's leader takes the first terminal that it opens for its own, which Ctrl+C and job control need.
_TAKE_TERMINAL = 'exec "$@" <>"$0" >&0 2>&0'
_UTF8_INPUT = 0o40000
"""IUTF8, which Python does not name. With it, Backspace erases a whole character."""


def _stop_passing_on_ignored_signals() -> None:
    """Catch the signals that `nohup` or a script's `&` had us ignore, or else Ctrl+C would not work in the shell.

    A child inherits that a signal is ignored, but not that it is caught.
    """
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


class PseudoTerminal:
    def __init__(self, descriptor: int, child: Child, shown: Callable[[bytes], None]) -> None:
        self._descriptor: int | None = descriptor
        self._child = child
        self._shown = shown
        self._unwritten = bytearray()
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(descriptor, self._read)

    @classmethod
    async def start(
        cls, command: Sequence[str], folder: str, env: Mapping[str, str], size: Size, shown: Callable[[bytes], None]
    ) -> Self:
        """`shown` gets the output. Raise `UserError` if the program cannot be started."""
        try:
            ours, theirs = os.openpty()
        except OSError as error:
            raise UserError(tr("The terminal could not be started: {reason}.", reason=reason(error))) from error
        try:
            os.set_blocking(ours, False)
            termios.tcsetwinsize(ours, (size.rows, size.columns))
            settings = termios.tcgetattr(theirs)
            settings[0] |= _UTF8_INPUT
            termios.tcsetattr(theirs, termios.TCSANOW, settings)
            _stop_passing_on_ignored_signals()
            words = ["/bin/sh", "-c", _TAKE_TERMINAL, os.ttyname(theirs), *command]
            child = await spawn(words, cwd=folder, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
        except BaseException:
            os.close(ours)
            raise
        finally:
            os.close(theirs)
        return cls(ours, child, shown)

    @property
    def waiting_bytes(self) -> int:
        """How much input the program has yet to take."""
        return len(self._unwritten)

    def write(self, data: bytes) -> None:
        self._unwritten += data
        self._write()

    def resize(self, size: Size) -> None:
        if self._descriptor is not None:
            termios.tcsetwinsize(self._descriptor, (size.rows, size.columns))

    def foreground_program(self) -> str:
        """Return the name of what has the keyboard, or nothing if that is the shell itself."""
        if self._descriptor is None:
            return ""
        pid = self._child.process.pid
        with contextlib.suppress(OSError, psutil.Error):
            group = os.tcgetpgrp(self._descriptor)
            if group not in (0, pid):
                return self._name_of(group)
            name = psutil.Process(pid).name()
            return "" if name in _SHELLS else name
        return ""

    def background_program(self) -> str:
        """Return the name of one of the shell's jobs, which may be a stopped editor."""
        with contextlib.suppress(OSError, psutil.Error):
            return next(iter(self._jobs()), "")
        return ""

    def present_folder(self) -> str:
        with contextlib.suppress(psutil.Error):
            return psutil.Process(self._child.process.pid).cwd()
        return ""

    async def exit_code(self) -> int:
        """Wait for the program to end, and read what it wrote last."""
        code = await self._child.process.wait()
        self._read()
        return code

    async def close(self) -> None:
        """Hang up, and end whatever stays after that."""
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)
            self._loop.remove_writer(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None
        await self._child.end()

    def _name_of(self, group: int) -> str:
        """Return a job's name, which is never empty, even if one of its processes ends during the search."""
        with contextlib.suppress(OSError, psutil.Error):
            return next(iter(self._jobs(group)), "…")
        return "…"

    def _jobs(self, group: int | None = None) -> list[str]:
        shell = psutil.Process(self._child.process.pid)
        # What has the keyboard may have been started by a shell within the shell.
        groups = {child: os.getpgid(child.pid) for child in shell.children(recursive=group is not None)}
        jobs = [child for child, own in groups.items() if own != shell.pid and group in (None, own)]
        # Node takes the name of its first thread.
        return [job.name().removesuffix("-MainThread") for job in jobs]

    def _read(self) -> None:
        if self._descriptor is None:
            return
        output = bytearray()
        deadline = time.monotonic() + READING_SECONDS
        try:
            while piece := os.read(self._descriptor, 1 << 16):
                output += piece
                if time.monotonic() > deadline:
                    break
            else:
                self._loop.remove_reader(self._descriptor)
        except BlockingIOError:
            pass
        except OSError:
            self._loop.remove_reader(self._descriptor)
        if output:
            self._shown(bytes(output))

    def _write(self) -> None:
        if self._descriptor is None:
            self._unwritten.clear()
            return
        try:
            del self._unwritten[: os.write(self._descriptor, self._unwritten)]
        except BlockingIOError:
            pass
        except OSError:
            self._unwritten.clear()
        if self._unwritten:
            self._loop.add_writer(self._descriptor, self._write)
        else:
            self._loop.remove_writer(self._descriptor)
