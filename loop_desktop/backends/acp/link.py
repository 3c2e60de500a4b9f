"""One running agent: its process, and the SDK's connection over its pipes.

The SDK pairs requests with their answers. Updates are taken off the pipe before it sees them, because it would make a
task of each, which reorders and stalls a burst, and its models drop the fields that the presets need.
"""

import asyncio
import contextlib
import json
import logging
import re
import time
from collections import deque
from typing import TYPE_CHECKING, Any, Protocol, Self

import msgspec

from loop_desktop.backends.acp.agents.agent import Launch
from loop_desktop.backends.acp.fields import Json, at, string
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.processes import Child, spawn

if TYPE_CHECKING:
    from acp.connection import Connection

SLICE_SECONDS = 0.004
GATHER_SECONDS = 0.04
"""A trickle of updates is taken at most this often, since each wake-up costs more than the text in it."""
_STDERR_BYTES, _STDERR_LINES = 8000, 20
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class AgentRefusal(Exception):
    """The agent answered a request with an error."""

    def __init__(self, code: object, message: str, data: object) -> None:
        details = string(data, "details") or string(data, "message") or string(data)
        super().__init__(f"{message}: {details}" if details not in message else message)
        self.needs_sign_in = code == 401 or (code == -32000 and bool(re.search("auth|key|log.?in", message, re.I)))


class Listener(Protocol):
    def on_update(self, params: Json) -> None: ...

    def on_pause(self) -> None:
        """No more updates follow at once."""

    def on_noise(self, noisy: bool) -> None:
        """The agent began, or ceased, to write something that is not ACP."""

    async def on_permission(self, params: Json) -> Json: ...

    def on_exit(self, link: "AgentProcess") -> None: ...


class AgentProcess:
    def __init__(self, child: Child, connection: "type[Connection]", listener: Listener) -> None:
        self.heard_at = time.monotonic()
        self.alive = True
        self._child, self._listener = child, listener
        self._lines: deque[bytes] = deque()
        self._partial: list[bytes] = []
        self._stderr = b""
        self._noise: deque[str] = deque(maxlen=5)
        self._noisy = False
        self._pause_at = self._gather_until = 0.0
        self._connection = connection(self._handle, self)
        self._tasks = [asyncio.create_task(self._drain_stderr())]

    @classmethod
    async def start(cls, launch: Launch, project: str, listener: Listener) -> Self:
        child = await spawn(launch.command, cwd=project, env=launch.env)
        try:
            await import_in_background("acp.connection")
            from acp.connection import Connection

            return cls(child, Connection, listener)
        except BaseException:
            await child.end(0)
            raise

    @property
    def exit_code(self) -> int | None:
        return self._child.process.returncode

    def last_words(self) -> str:
        lines = _COLOURS.sub("", self._stderr.decode(errors="replace")).strip().splitlines()
        return "\n".join([*self._noise, *lines[-_STDERR_LINES:]])

    async def request(self, method: str, params: Json) -> Json:
        """Return the answer, or raise `AgentRefusal` or `ConnectionError`."""
        from acp import RequestError

        try:
            result = await self._connection.send_request(method, params)
        except RequestError as error:
            raise AgentRefusal(error.code, str(error), error.data) from error
        return result if isinstance(result, dict) else {}

    async def notify(self, method: str, params: Json) -> None:
        with contextlib.suppress(ConnectionError):
            await self._connection.send_notification(method, params)

    async def end(self) -> None:
        self.alive = False
        await self._child.end()
        await self._connection.close()
        for task in self._tasks:
            task.cancel()

    async def send(self, message: Json) -> None:
        """With `receive` and `close`, this is the SDK's transport."""
        stdin = self._child.process.stdin
        assert stdin
        if not stdin.is_closing():
            stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json | None:
        # Whoever waits for the previous message acts on it before any update that followed it.
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        while self.alive and (self._lines or await self._read()):
            message = self._parse(self._lines.popleft())
            if message and message.get("method") != "session/update":
                self._listener.on_pause()
                self._gather_until = 0
                return message
            if message and isinstance(params := message.get("params"), dict):
                try:
                    self._listener.on_update(params)
                except Exception:
                    logging.getLogger(__name__).exception("An update could not be shown")
            if time.monotonic() > self._pause_at:
                self._listener.on_pause()
                await asyncio.sleep(0)
                self._pause_at = time.monotonic() + SLICE_SECONDS
        if self.alive:
            # Its last words and exit status arrive a moment after its output ends.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._child.process.wait(), 0.5)
            self.alive = False
            self._listener.on_exit(self)
        return None

    async def close(self) -> None:
        self.alive = False

    async def _read(self) -> bool:
        stdout = self._child.process.stdout
        assert stdout
        self._listener.on_pause()
        if (wait := self._gather_until - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        while not self._lines:
            data = await stdout.read(1 << 16)
            self._gather_until = time.monotonic() + GATHER_SECONDS if len(data) < 4096 else 0
            if not data and not any(self._partial):
                return False
            *whole, rest = (data or b"\n").split(b"\n")
            if whole:
                whole[0] = b"".join([*self._partial, whole[0]])
                self._partial.clear()
                self._lines.extend(whole)
            self._partial.append(rest)
        self._pause_at = time.monotonic() + SLICE_SECONDS
        return self.alive

    def _parse(self, line: bytes) -> Json | None:
        message: Any
        try:
            message = msgspec.json.decode(line)
        except (ValueError, RecursionError):
            try:
                message = json.loads(line.decode(errors="replace"))
            except (ValueError, RecursionError):
                message = None
        valid = isinstance(message, dict) and ("method" in message or "id" in message)
        if valid:
            self.heard_at = time.monotonic()
            if "error" in message and not isinstance(at(message, "error"), dict):
                message["error"] = {"message": str(message["error"])}
        elif line.strip():
            self._noise.append(_COLOURS.sub("", line[:300].decode(errors="replace")).rstrip())
        else:
            return None
        if self._noisy == valid:
            self._noisy = not valid
            self._listener.on_noise(self._noisy)
        return message if valid else None

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        from acp import RequestError

        if is_notification:
            return None
        if method == "session/request_permission" and isinstance(params, dict):
            return await self._listener.on_permission(params)
        raise RequestError.method_not_found(method)

    async def _drain_stderr(self) -> None:
        stderr = self._child.process.stderr
        assert stderr
        while data := await stderr.read(1 << 16):
            self._stderr = (self._stderr + data)[-_STDERR_BYTES:]
