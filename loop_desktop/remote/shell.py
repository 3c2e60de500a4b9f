"""A plain `sh` on another machine, reached through one child process.

A shell reads ahead, so nothing is ever sent until a mark has shown that the last thing has been taken.
"""

import asyncio
import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Self

from loop_desktop.host.askpass import questions_go_to
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.lookup import program_file
from loop_desktop.host.processes import PIPE, child_environment
from loop_desktop.host.programs import user_environment
from loop_desktop.remote.prompter import Prompter, Question, Unreachable
from loop_desktop.remote.saved import SavedMachine

ANSWER_SECONDS = 45
LONGEST_OUTPUT = 1 << 20
_KEPT_COMPLAINTS = 4096
_REFUSALS = re.compile(
    r"Permission denied \(|Host key verification failed|Too many authentication failures|invalid characters|Bad "
)
"""Trying these again would not help, and might get the user locked out."""
_NOT_THE_CAUSE = re.compile(r"@|Warning: Permanently added|Connection (to .* )?closed|Disconnected from|Killed by")
_CHANGED_KEY = re.compile(r"^(Offending .*|Host key for .* has changed.*|.* host key for .* has changed.*)$", re.M)


class HostShell:
    def __init__(self, process: asyncio.subprocess.Process, on_complaint: Callable[[bytes], object]) -> None:
        assert process.stdin
        assert process.stdout
        self.process = process
        self.input = process.stdin
        self.output = process.stdout
        self.on_complaint = on_complaint
        """It is given each piece of standard error."""
        nonce = os.urandom(8).hex()
        self.mark = f"loop-desktop-{nonce}\n".encode()
        self.say_mark = f'echo loop-desktop-"{nonce}"'
        """The quotes keep an echo of this command from passing for its output."""
        self._complaints = b""
        self._listening = asyncio.ensure_future(self._listen())

    @classmethod
    async def open(cls, machine: SavedMachine, prompter: Prompter) -> Self:
        """Sign in, and get past whatever the user's profile prints or starts."""
        if prompter.on_terminal:
            shell = await cls._start(machine, child_environment(), prompter)
            async with shell.closed_on_failure():
                await shell._reach_sh()
            return shell
        refusal: asyncio.Future[UserError] = asyncio.get_running_loop().create_future()
        patience = asyncio.timeout(ANSWER_SECONDS)

        async def answer(question: Question) -> str:
            patience.reschedule(None)
            try:
                words = await prompter.answer(question)
            except UserError as error:
                # With no answer ssh would send an empty one, which counts as a failed attempt.
                shell._terminate()
                if not refusal.done():
                    refusal.set_result(error)
                await shell.process.wait()
                return ""
            patience.reschedule(asyncio.get_running_loop().time() + ANSWER_SECONDS)
            return words

        async with questions_go_to(answer) as variables:
            shell = await cls._start(machine, await user_environment() | variables, prompter)
            try:
                async with shell.closed_on_failure(), patience:
                    await shell._reach_sh()
            except TimeoutError as error:
                raise Unreachable(tr("It does not answer.")) from error
            except UserError as error:
                raise refusal.result() if refusal.done() else error from None
        return shell

    async def run(self, script: str, seconds: float = ANSWER_SECONDS) -> str:
        """Return what a script prints. Its programs must not read standard input."""
        self.send(f"{{\n{script}\n{self.say_mark}\n}}")
        return await self.until_mark(seconds)

    def send(self, script: str) -> None:
        self.input.write(script.encode(errors="surrogateescape") + b"\n")

    async def until_mark(self, seconds: float | None = ANSWER_SECONDS) -> str:
        try:
            async with asyncio.timeout(seconds):
                printed = await self.output.readuntil(self.mark)
        except TimeoutError as error:
            raise Unreachable(tr("It does not answer.")) from error
        except asyncio.LimitOverrunError as error:
            raise garbage() from error
        except (EOFError, OSError) as error:
            raise await self.failure() from error
        return printed.removesuffix(self.mark).decode(errors="surrogateescape")

    async def failure(self) -> UserError:
        """Return why the streams have ended, in the words of whatever ended them."""
        await asyncio.wait([self._listening], timeout=2)
        text = self._complaints.replace(self.mark, b"").replace(b"\0", b"").decode(errors="replace")
        lines = [line for line in map(str.strip, text.splitlines()) if line]
        telling = [line for line in lines if not _NOT_THE_CAUSE.match(line)]
        cause = [*_CHANGED_KEY.findall("\n".join(lines)), *(telling or lines)[-1:]]
        words = "".join(filter(str.isprintable, " ".join(cause))).removeprefix("loop-desktop: ")[:600]
        if _REFUSALS.search(words):
            return UserError(words)
        return Unreachable(words or tr("The connection was lost."))

    async def close(self) -> None:
        self.input.close()
        self._terminate()
        self._listening.cancel()
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(0.5):
                    await self.process.wait()
        finally:
            # A shared connection of ssh's may hold the pipes open.
            self.process._transport.close()  # type: ignore[attr-defined]

    @classmethod
    async def _start(cls, machine: SavedMachine, env: Mapping[str, str], prompter: Prompter) -> Self:
        """It ends by itself when its input does, so it is not tied to us as an agent is."""
        program, *arguments = machine.shell_command()
        has_no_console = sys.platform == "win32" and not prompter.on_terminal
        try:
            process = await asyncio.create_subprocess_exec(
                await asyncio.to_thread(program_file, program, env.get("PATH")),
                *arguments,
                env=env,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                limit=LONGEST_OUTPUT,
                start_new_session=sys.platform != "win32" and not prompter.on_terminal,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if has_no_console else 0,
            )
        except (OSError, ValueError) as error:
            cause = reason(error) if isinstance(error, OSError) else str(error)
            raise UserError(tr("{program} could not be started: {reason}.", program=program, reason=cause)) from error
        # A server may say here where to go to sign in.
        return cls(process, lambda said: prompter.report(said.decode(errors="replace").strip()[-600:]))

    async def _reach_sh(self) -> None:
        """A profile may have put another shell in the place of ours, and this line means the same in all of them."""
        self.send(f"exec sh -c '{self.say_mark}; exec sh'")
        await self.until_mark(None)
        self.on_complaint = len
        self._complaints = b""

    @contextlib.asynccontextmanager
    async def closed_on_failure(self) -> AsyncIterator[None]:
        try:
            yield
        except BaseException:
            await self.close()
            raise

    def _terminate(self) -> None:
        """`terminate` would collect one that has just ended, and asyncio then complains that it has gone."""
        if self.process.returncode is None:
            with contextlib.suppress(OSError):
                os.kill(self.process.pid, signal.SIGTERM)

    async def _listen(self) -> None:
        assert self.process.stderr
        while piece := await self.process.stderr.read(65536):
            self._complaints = (self._complaints + piece)[-_KEPT_COMPLAINTS:]
            self.on_complaint(piece)


def garbage() -> Unreachable:
    return Unreachable(tr("It sent something that Loop Desktop does not understand."))
