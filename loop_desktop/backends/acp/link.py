"""One running agent: its process, and JSON-RPC over its pipes.

Updates are handed on as they are read. A task for each would reorder and stall a burst.
"""

import asyncio
import contextlib
import logging
import os
import re
import time
from collections import deque
from collections.abc import Mapping
from typing import Protocol, Self

from loop_desktop.backends.acp.agents.agent import Launch
from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.host.clock import Slice
from loop_desktop.host.decoding import LONGEST_LINE_MIB, LineSplitter, parse_json
from loop_desktop.host.json_rpc import Method, Peer, RpcError, is_message
from loop_desktop.host.language import tr
from loop_desktop.host.offspring import MARK
from loop_desktop.host.processes import Child
from loop_desktop.host.rhythm import BEAT_MS, until_beat
from loop_desktop.workspace.workspace import Workspace

SLICE_SECONDS = 0.004
_AHEAD_OF_FRAME_MS = 12
_BEATS_SKIPPED_UNSEEN = 3
_READINGS_OF_A_SHORT_REPLY = 10
"""No beat is skipped for these, so that a short turn ends without delay."""
_STDERR_BYTES = 8000
_STDERR_LINES = 20
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class AgentRefusal(Exception):
    """The agent answered a request with an error."""

    def __init__(self, code: object, message: str, data: object) -> None:
        details = string(data, "details") or string(data, "message") or string(data)
        super().__init__(f"{message}: {details}" if details not in message else message)
        self.needs_sign_in = code == 401 or (code == -32000 and bool(re.search("auth|key|log.?in", message, re.I)))


class Listener(Protocol):
    is_shown: bool
    """Some client has the chat on show."""

    def on_update(self, params: Json) -> None: ...

    def on_pause(self) -> None:
        """No more updates follow at once."""

    def on_noise(self, noisy: bool) -> None:
        """The agent began, or ceased, to write something that is not ACP."""

    @property
    def methods(self) -> Mapping[str, Method]:
        """What serves each request that an agent may make."""

    def on_extension(self, method: str, params: Json) -> None:
        """A notification of the agent's own."""

    def on_exit(self, process: "AgentProcess") -> None: ...


class AgentProcess:
    def __init__(self, child: Child, listener: Listener, mark: str) -> None:
        self.mark = mark
        self.pid = child.process.pid
        self.heard_at = time.monotonic()
        self.alive = True
        self._child = child
        self._listener = listener
        self._splitter = LineSplitter()
        self._stderr = b""
        self._noise: deque[str] = deque(maxlen=5)
        self._noisy = False
        self._gather_until = 0.0
        self._readings = 0
        """Since the agent's last request or response."""
        self._peer = Peer(self._write, listener.methods)
        self._tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._drain_stderr())]

    @classmethod
    async def start(cls, launch: Launch, workspace: Workspace, listener: Listener) -> Self:
        mark = os.urandom(8).hex()
        return cls(await workspace.spawn(launch.command, env=launch.env | {MARK: mark}), listener, mark)

    @property
    def exit_code(self) -> int | None:
        return self._child.process.returncode

    def last_words(self) -> str:
        lines = _COLOURS.sub("", self._stderr.decode(errors="replace")).strip().splitlines()
        return "\n".join([*self._noise, *lines[-_STDERR_LINES:]])

    async def request(self, method: str, params: Json) -> Json:
        """Return the answer, or raise `AgentRefusal` or `ConnectionError`."""
        try:
            result = await self._peer.request(method, params)
        except RpcError as error:
            raise AgentRefusal(error.code, str(error), error.data) from error
        return result if isinstance(result, dict) else {}

    def notify(self, method: str, params: Json) -> None:
        self._peer.notify(method, params)

    async def end(self) -> None:
        self.alive = False
        await self._child.end()
        self._peer.close()
        for task in self._tasks:
            task.cancel()

    def _write(self, line: bytes) -> None:
        stdin = self._child.process.stdin
        assert stdin
        if not stdin.is_closing():
            stdin.write(line)

    async def _listen(self) -> None:
        try:
            while self.alive and (lines := await self._read()):
                await self._take(lines)
            if self.alive:
                # Its last words and exit status arrive a moment after its output ends.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(0.5):
                        await self._child.process.wait()
                self.alive = False
                self._listener.on_exit(self)
        finally:
            self._peer.close()

    async def _read(self) -> list[bytes]:
        """Return the next lines, or none once the output has ended."""
        stdout = self._child.process.stdout
        assert stdout
        wait = self._gather_until - time.monotonic()
        if wait > 0:
            await self._child.leave_output_unread(wait)
        while data := await stdout.read(1 << 16):
            self._readings += 1
            can_wait = not self._listener.is_shown and self._readings > _READINGS_OF_A_SHORT_REPLY
            self._gather_until = _next_reading(can_wait=can_wait) if len(data) < 4096 else 0
            if lines := self._splitter.feed(data):
                return lines
            if self._splitter.tail_length > LONGEST_LINE_MIB << 20:
                self._splitter.drop_tail()
                self._noise.append(tr("It wrote a line of more than {n} MiB.", n=LONGEST_LINE_MIB))
                return []
        return self._splitter.feed(b"\n") if self._splitter.tail else []

    async def _take(self, lines: list[bytes]) -> None:
        current = Slice(SLICE_SECONDS)
        for line in lines:
            if not self.alive:
                return
            message = self._parse(line)
            if message is None:
                continue
            method = string(message, "method")
            if method == "session/update" or (method.startswith("_") and "id" not in message):
                self._take_update(method, message.get("params"))
            else:
                await self._pass_to_peer(message)
            if current.is_over:
                self._listener.on_pause()
                await asyncio.sleep(0)
                current = Slice(SLICE_SECONDS)
        self._listener.on_pause()

    def _take_update(self, method: str, params: object) -> None:
        if isinstance(params, dict):
            try:
                if method == "session/update":
                    self._listener.on_update(params)
                else:
                    self._listener.on_extension(method, params)
            except Exception:
                logging.getLogger(__name__).exception("An update could not be shown")

    async def _pass_to_peer(self, message: Json) -> None:
        self._listener.on_pause()
        self._gather_until = 0
        self._readings = 0
        self._peer.receive(message)
        # Whoever waits for this message acts on it before any update that followed it.
        await asyncio.sleep(0)
        await asyncio.sleep(0)

    def _parse(self, line: bytes) -> Json | None:
        if not line.strip():
            return None
        # JavaScript agents cut their chunks between the halves of a surrogate pair.
        message: Json = parse_json(line, keep_surrogates=True)
        noisy = not is_message(message)
        if noisy:
            self._noise.append(_COLOURS.sub("", line[:300].decode(errors="replace")).rstrip())
        else:
            self.heard_at = time.monotonic()
        if noisy != self._noisy:
            self._noisy = noisy
            self._listener.on_noise(noisy)
        return None if noisy else message

    async def _drain_stderr(self) -> None:
        stderr = self._child.process.stderr
        assert stderr
        while data := await stderr.read(1 << 16):
            self._stderr = (self._stderr + data)[-_STDERR_BYTES:]


def _next_reading(*, can_wait: bool) -> float:
    """A trickle of small pieces is read once a beat, just in time to be painted on it, and less often out of sight."""
    wait_ms = until_beat(early_ms=_AHEAD_OF_FRAME_MS)
    if can_wait:
        wait_ms += _BEATS_SKIPPED_UNSEEN * BEAT_MS
    return time.monotonic() + wait_ms / 1000
