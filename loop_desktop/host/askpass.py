"""Bringing ssh's questions to the window. An answer passes through a private socket and a pipe, and nothing else."""

import asyncio
import contextlib
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Literal, NamedTuple

from loop_desktop.host import local_socket
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folder_lock import FolderLock
from loop_desktop.host.folders import make_core_folder
from loop_desktop.host.frames import frame_of, read_frame
from loop_desktop.host.language import tr
from loop_desktop.host.processes import own_command

FOLDER_VARIABLE = "LOOP_DESKTOP_ASKPASS"
_LONGEST = 64 << 10


class Question(NamedTuple):
    """One of ssh's or git's, in its own words."""

    text: str
    kind: Literal["secret", "yes or no", "notice"]


@contextlib.asynccontextmanager
async def questions_go_to(answer: Callable[[Question], Awaitable[str]]) -> AsyncIterator[dict[str, str]]:
    """Yield the variables that have ssh ask here."""
    serving: set[asyncio.Future[object]] = set()

    async def reply(question: Question, writer: asyncio.StreamWriter) -> None:
        writer.write(frame_of(await answer(question)))

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            question = await read_frame(reader, Question, _LONGEST)
            ends: list[asyncio.Future[object]] = [
                asyncio.ensure_future(work) for work in (reply(question, writer), reader.read(1))
            ]
            serving.update(ends)
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            for end in ends:
                end.cancel()

    async with contextlib.AsyncExitStack() as cleanup:
        try:
            folder = await asyncio.to_thread(lambda: Path(tempfile.mkdtemp(prefix="ask", dir=make_core_folder())))
            cleanup.push_async_callback(asyncio.to_thread, shutil.rmtree, folder, ignore_errors=True)
            lock = FolderLock(folder)
            cleanup.callback(lock.release)
            await asyncio.to_thread(lock.is_refused)
            cleanup.callback(await local_socket.listen(folder, serve))
            program = await asyncio.to_thread(_program_in, folder)
        except OSError as error:
            raise UserError(tr("ssh could not be prepared: {reason}.", reason=reason(error))) from error
        cleanup.callback(lambda: [end.cancel() for end in serving])
        yield {"SSH_ASKPASS": program, "SSH_ASKPASS_REQUIRE": "force", FOLDER_VARIABLE: str(folder)}


def ask_window(text: str) -> int:
    """Be the program that ssh runs: print the answer to its question, and return the exit status."""

    async def ask() -> str:
        reader, writer = await local_socket.connect(Path(os.environ.get(FOLDER_VARIABLE, "")))
        with contextlib.closing(writer):
            writer.write(frame_of(_question(text[: _LONGEST // 8], os.environ.get("SSH_ASKPASS_PROMPT", ""))))
            return str(await read_frame(reader, str, _LONGEST))

    try:
        answer = asyncio.run(ask())
    except OSError:
        return 1
    sys.stdout.buffer.write(answer.encode(errors="replace") + b"\n")
    return 0


def _question(text: str, hint: str) -> Question:
    if hint == "none":
        return Question(text, "notice")
    # ssh gives no hint with its question about a host's key.
    if hint == "confirm" or "(yes/no" in text:
        return Question(text, "yes or no")
    return Question(text, "secret")


def _program_in(folder: Path) -> str:
    """ssh runs it with no argument but the question. On Windows a script would have cmd.exe parse that."""
    if sys.platform == "win32":
        import sysconfig

        return shutil.which("loop-desktop.exe", path=sysconfig.get_path("scripts")) or own_command()[0]
    script = folder / "askpass"
    script.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(own_command("askpass"))} "$1"\n'))
    script.chmod(0o700)
    return str(script)
