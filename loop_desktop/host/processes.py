"""Child processes that never outlive this one, nor leave their own children behind."""

import asyncio
import contextlib
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import child_environment as child_environment
from loop_desktop.host.lookup import program_file
from loop_desktop.host.process_tree import START_FLAGS, ProcessTree

PIPE = subprocess.PIPE
STDOUT = subprocess.STDOUT
DEVNULL = subprocess.DEVNULL
_CONSOLE = "loop-desktop"


class Child:
    """A running program. Call `end`, or use `async with`, even if it has exited: its children may not have."""

    def __init__(self, process: asyncio.subprocess.Process, tree: ProcessTree) -> None:
        self.process = process
        self._tree = tree
        self._ending: asyncio.Task[None] | None = None

    async def leave_output_unread(self, seconds: float) -> None:
        """Let standard output gather in its pipe. asyncio would wake up for each write."""
        pipe = self.process._transport.get_pipe_transport(1)  # type: ignore[attr-defined]
        # The pipe's own `is_reading` is missing from the first releases of 3.11, such as Debian 12's.
        was_reading = not self.process.stdout._paused  # type: ignore[union-attr]
        pipe.pause_reading()
        try:
            await asyncio.sleep(seconds)
        finally:
            if was_reading:
                pipe.resume_reading()

    async def end(self, grace: float = 1.0) -> None:
        """Ask the whole tree to exit, and kill what is left of it after `grace` seconds."""
        self._ending = self._ending or asyncio.create_task(self._end(grace))
        await asyncio.shield(self._ending)

    async def _end(self, grace: float) -> None:
        await self._tree.end(grace, self.process.stdin)
        if self.process.stdin:
            self.process.stdin.close()
        # `wait` also waits for the pipes to close, which unread output or an escaped daemon prevents.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(0.5):
                await self.process.wait()
        self.process._transport.close()  # type: ignore[attr-defined]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.end()


async def spawn(
    command: Sequence[str],
    *,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: int | None = PIPE,
    stdout: int | None = PIPE,
    stderr: int | None = PIPE,
) -> Child:
    """Start a program, or raise `UserError`. `env` is its whole environment, by default `child_environment()`."""
    env = child_environment() if env is None else env
    if cwd is not None and not Path(cwd).is_dir():
        raise UserError(tr("The folder {path} does not exist.", path=cwd))
    # asyncio, if cancelled here, kills only the program itself, and then waits for as long as its children live.
    starting = asyncio.create_task(_start(command, cwd, env, stdin, stdout, stderr))
    try:
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        with contextlib.suppress(UserError):
            child = await starting
            await child.end()
        raise


async def _start(
    command: Sequence[str],
    cwd: Path | str | None,
    env: Mapping[str, str],
    stdin: int | None,
    stdout: int | None,
    stderr: int | None,
) -> Child:
    program = command[0]
    try:
        if sys.platform == "win32":
            program = await asyncio.to_thread(_windows_program, command, env)
        process = await asyncio.create_subprocess_exec(
            program,
            *command[1:],
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=sys.platform != "win32",
            creationflags=START_FLAGS,
        )
        try:
            return Child(process, ProcessTree(process.pid))
        except OSError:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            raise
    except (OSError, ValueError) as error:
        cause = reason(error) if isinstance(error, OSError) else str(error)
        raise UserError(tr("{program} could not be started: {reason}.", program=command[0], reason=cause)) from error


def _windows_program(command: Sequence[str], env: Mapping[str, str]) -> str:
    """Windows finds only `.exe` files by itself, and npm installs `.cmd` shims, whose arguments cmd.exe parses."""
    program = program_file(command[0], env.get("PATH"))
    if program.lower().endswith((".cmd", ".bat")) and any(set(word) & set('"%&<>^|\r\n') for word in command[1:]):
        raise UserError(tr("{program} is a batch file, which cannot safely take these arguments.", program=program))
    return program


def start_apart(
    command: Sequence[str], env: Mapping[str, str], *, stdin: int, stdout: int, stderr: int
) -> "subprocess.Popen[bytes]":
    """Start one of our own processes that is to outlive this one, unlike the others. Raise `OSError`."""

    def start(flags: int) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            # It must not keep a project's folder in use.
            cwd=Path(sys.executable).anchor,
            env=env,
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform != "win32":
        return start(0)
    apart = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        return start(apart | subprocess.CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        # The job that this process is in lets nothing leave it.
        return start(apart)


def own_command(*arguments: str) -> list[str]:
    """Return the command that runs one of our subcommands, such as `own_command("agent", "--model", name)`."""
    if not getattr(sys, "frozen", False):
        # -P keeps the child's folder, which may be an untrusted project, off its import path.
        return [sys.executable, "-P", "-m", "loop_desktop", *arguments]
    # On Windows only the console executable has standard streams.
    return [str(Path(sys.executable).with_stem(_CONSOLE)), *arguments]


def started_from_desktop() -> bool:
    """Tell whether this is the windowed executable, whose standard error nobody reads."""
    return bool(getattr(sys, "frozen", False)) and Path(sys.executable).stem.lower() != _CONSOLE
