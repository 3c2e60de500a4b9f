"""Running one shell command, with live output."""

import asyncio
import codecs
import contextlib
from collections.abc import Callable
from pathlib import Path

from loop_desktop.agent.files import MOST_BYTES, MOST_LINES
from loop_desktop.agent.sandbox import Confinement, sandboxed
from loop_desktop.host.command_output import LARGEST_MIB, expire_output
from loop_desktop.host.keys import LENT_KEYS, known_keys, unfinished_key, without_keys
from loop_desktop.host.language import tr
from loop_desktop.host.model_profiles import PROVIDERS
from loop_desktop.host.processes import DEVNULL, STDOUT, child_environment, spawn
from loop_desktop.host.shells import system_shell

_LIVE_MIB = 1


class Output:
    """Keeps the end of a command's output, and its start in `path` once it is too long."""

    def __init__(self, path: Path, show: Callable[[str], None], most_bytes: int = MOST_BYTES) -> None:
        self._path = path
        self._most_bytes = most_bytes
        self._show = show
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        self._tail = b""
        self._size = 0
        self._saved = 0

    def add(self, data: bytes) -> None:
        """Take the next piece, or an empty one at the end."""
        text = without_keys(self._held + self._decoder.decode(data, not data))
        # A key may be split between two reads.
        safe = len(text)
        if data:
            safe -= unfinished_key(text)
        self._held = text[safe:]
        text = text[:safe]
        piece = text.encode()
        if text and self._size < _LIVE_MIB << 20:
            self._show(text)
            if self._size + len(piece) >= _LIVE_MIB << 20:
                words = tr("Live output stops after {n} MiB. The end is shown when the command ends.", n=_LIVE_MIB)
                self._show(f"\n[{words}]\n")
        self._size += len(piece)
        whole = self._tail + piece
        self._tail = b"".join(whole[-self._most_bytes :].splitlines(keepends=True)[-MOST_LINES:])
        if len(self._tail) < self._size:
            self._save(piece if self._saved else whole)

    def text(self) -> str:
        if not self._saved:
            note = ""
        elif self._saved < self._size:
            note = f"\n[This is only the end of {self._size:,} bytes. The first {LARGEST_MIB} MiB is in {self._path}]"
        else:
            note = f"\n[This is only the end. The full output is in {self._path}]"
        return self._tail.decode(errors="ignore") + note or "(no output)"

    def _save(self, data: bytes) -> None:
        if not self._saved:
            expire_output()
        room = (LARGEST_MIB << 20) - self._saved
        if room:
            for folder in reversed(self._path.parents[:2]):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                self._saved += file.write(data[:room])


async def run(
    command: str, project: Path, confinement: Confinement | None, timeout: float | None, output: Output
) -> int | None:
    """Return the exit code, or None after a timeout. Whatever the command started ends with it."""
    keys = known_keys()
    hidden = {"BASH_ENV", LENT_KEYS, *(provider.variable for provider in PROVIDERS.values())}
    env = {k: v for k, v in child_environment().items() if k not in hidden and not any(key in v for key in keys)}
    words, env = system_shell().running(command, env)
    with contextlib.ExitStack() as cleanup:
        if confinement is not None:
            words, env = cleanup.enter_context(sandboxed(words, env, confinement))
        child = await spawn(words, cwd=project, env=env, stdin=DEVNULL, stderr=STDOUT)
        process = child.process
        assert process.stdout
        try:
            async with asyncio.timeout(timeout):
                while True:
                    try:
                        async with asyncio.timeout(0.25):
                            data = await process.stdout.read(2**16)
                    except TimeoutError:
                        data = None
                    if data:
                        output.add(data)
                        await asyncio.sleep(0)
                    # A background job can hold the pipe open long after the shell has gone.
                    if process.returncode is not None and data is None:
                        return process.returncode
                    if data == b"":
                        return await process.wait()
        except TimeoutError:
            return None
        finally:
            await child.end(0.15)
            output.add(b"")
