"""The link to another machine's core, which comes back by itself for as long as that takes nothing of the user."""

import asyncio
import contextlib
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from enum import Enum, auto
from typing import Any, TypeVar

from loop_desktop.core.channel import Channel, Heartbeat
from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.socket_link import OtherVersion
from loop_desktop.core.messages import (
    LARGEST_GREETING,
    VERSION,
    Cancel,
    FromClient,
    FromCore,
    Greeting,
    Hello,
    Response,
)
from loop_desktop.core.table import DeclaredRequest
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import BadFrame, frame_of, read_frame
from loop_desktop.host.language import tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.remote.entering import prepared_shell, run_our_program
from loop_desktop.remote.prompter import Prompter, Unreachable
from loop_desktop.remote.saved import SavedMachine
from loop_desktop.remote.shell import ANSWER_SECONDS, HostShell, garbage

HEARTBEAT_SECONDS = 15.0
SILENCE_SECONDS = 10.0
"""A link that brings nothing for this long after a heartbeat is given up."""
PAUSES = 0.2, 1, 2, 4, 8, 15, 30
"""Between attempts. The last goes on without end."""
STEADY_SECONDS = 20
"""A link that lasts this long begins the pauses afresh."""
REMEMBERED_STOPS = 100
Result = TypeVar("Result")


class LinkState(Enum):
    CONNECTING = auto()
    """The first attempt, or one that the user asked for. Requests wait for it."""
    CONNECTED = auto()
    RECONNECTING = auto()
    OTHER_VERSION = auto()
    """The core there is of another version, and has turns to finish."""
    NEEDS_USER = auto()


class Offline(UserError):
    def __init__(self, machine: str, cause: str) -> None:
        super().__init__(tr("{machine} is offline. {cause}", machine=machine, cause=cause).strip())


class FarLink(CoreLink):
    def __init__(
        self,
        name: str,
        find: Callable[[str], Awaitable[SavedMachine]],
        resume: Callable[[], Awaitable[None]],
        turns: asyncio.Semaphore,
    ) -> None:
        """`resume` is awaited on each new connection, before anything else is asked. `turns` limits signing in."""
        super().__init__()
        self.state = LinkState.CONNECTING
        self.cause = ""
        """Why it is not connected."""
        self.offline_since = 0
        self.next_try = 0
        """It is 0 during an attempt."""
        self._name = name
        self._find = find
        self._resume = resume
        self._turns = turns
        self._process = ""
        self._channel: Channel | None = None
        self._failures = 0
        self._stops: deque[Cancel] = deque(maxlen=REMEMBERED_STOPS)
        """Those of lasting requests. A link may have been dead when it took one, so each new link gets them again."""
        self._hurry = asyncio.Event()
        self._keeping = TaskSet()
        self._keeping.start(self._keep_connected(None, stops_other_version=False))

    @property
    def is_connected(self) -> bool:
        return self.state is LinkState.CONNECTED

    @property
    def meets_other_version(self) -> bool:
        return self.state is LinkState.OTHER_VERSION

    async def reach(self) -> None:
        while not self.is_connected:
            if self.state is not LinkState.CONNECTING and self._channel is None:
                raise Offline(self._name, self.cause)
            await self.changed.next()

    async def connect(self, prompter: Prompter, *, stops_other_version: bool = False) -> None:
        """Try now, with the user at hand. Raise `UserError` unless a core answers."""
        if self.is_connected:
            return
        self._keeping.cancel()
        attempt = self._keeping.start(self._keep_connected(prompter, stops_other_version=stops_other_version))
        self._become(LinkState.CONNECTING, self.cause)
        try:
            while self.state is LinkState.CONNECTING:
                await self.changed.next()
        except asyncio.CancelledError:
            if self.state is LinkState.CONNECTING and attempt.cancel():
                self._become(LinkState.NEEDS_USER, tr("Connecting was cancelled."))
            raise
        if self.state not in (LinkState.CONNECTED, LinkState.OTHER_VERSION):
            raise UserError(self.cause)

    def check_now(self) -> None:
        """Make the next attempt at once. A link that seems open is tried, since the computer may have slept."""
        self._hurry.set()

    async def ask(self, request: DeclaredRequest, arguments: dict[str, object], chat: str = "", id: str = "") -> Any:
        try:
            return await super().ask(request, arguments, chat, id)
        except BadFrame as error:
            raise UserError(f"{self._name}: {garbage()}") from error

    async def unless_dropped(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Return what some requests come to, or raise `Offline` rather than wait for the link to come back."""

        async def dropped() -> None:
            await self.reach()
            while self.is_connected:
                await self.changed.next()

        working = asyncio.ensure_future(work)
        dropping = asyncio.ensure_future(dropped())
        try:
            await asyncio.wait([working, dropping], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            raise Offline(self._name, self.cause)
        finally:
            working.cancel()
            if not dropping.cancel():
                dropping.exception()

    def is_asked_about(self, chat: str) -> bool:
        return any(unanswered.call.chat == chat for unanswered in self._unanswered.values())

    async def close(self) -> None:
        self._keeping.cancel()
        self._become(LinkState.NEEDS_USER, "")
        for call in list(self._unanswered):
            self._receive(Response(call, refusal=str(Offline(self._name, ""))))
        await self._keeping.wait()

    def _send(self, message: FromClient) -> None:
        """Without a connection, a call waits among the unanswered ones."""
        frame = self._frame_of(message)
        if isinstance(message, Cancel) and self._is_lasting(message.id):
            self._stops.append(message)
        if self._channel:
            self._channel.send_frame(frame, may_be_passed=True)
            self._hurry.set()

    def _is_lasting(self, call: str) -> bool:
        return call in self._unanswered and self._unanswered[call].request.is_lasting

    async def _keep_connected(self, prompter: Prompter | None, *, stops_other_version: bool) -> None:
        while True:
            began = time.monotonic()
            try:
                await self._stay(prompter, Hello(VERSION, stops_other_version, is_far=True))
            except Unreachable as error:
                cause = str(error)
            except UserError as error:
                self._become(LinkState.NEEDS_USER, str(error))
                return
            except Exception as fault:
                self._become(LinkState.NEEDS_USER, tr("Unexpected failure: {error}", error=type(fault).__name__))
                raise
            if self.is_connected and time.monotonic() > began + STEADY_SECONDS:
                self._failures = 0
            pause = PAUSES[min(self._failures, len(PAUSES) - 1)] * random.uniform(0.8, 1)
            self._failures += 1
            self._become(LinkState.RECONNECTING, cause, now_ms() + round(1000 * pause))
            self._hurry.clear()
            await self._pause(pause)
            self._become(LinkState.RECONNECTING, cause)
            prompter = None
            stops_other_version = False

    async def _stay(self, prompter: Prompter | None, hello: Hello) -> None:
        """Connect, and raise why that failed or has ended."""
        async with contextlib.nullcontext() if prompter else self._turns:
            shell = await prepared_shell(await self._find(self._name), VERSION, prompter or Prompter())
        tasks = TaskSet()
        channel = Channel(shell.output, shell.input, FromCore)
        try:
            await run_our_program(shell, ["bridge"])
            process = await self._greet(shell, hello)
            self._channel = channel
            parts = self._read(channel), self._watch(channel), self._go_on(process)
            await asyncio.gather(*map(tasks.start, parts))
        except BadFrame as error:
            raise garbage() from error
        except TimeoutError as error:
            raise Unreachable(tr("It does not answer.")) from error
        except ConnectionError as error:
            raise await shell.failure() from error
        finally:
            if self._channel is channel:
                self._channel = None
            tasks.cancel()
            await shell.close()

    async def _greet(self, shell: HostShell, hello: Hello) -> str:
        """Return the name of the core's process. While one of another version is busy, it greets every second."""
        shell.input.write(frame_of(hello))
        while True:
            async with asyncio.timeout(ANSWER_SECONDS):
                greeting: Greeting = await read_frame(shell.output, Greeting, LARGEST_GREETING)
            if greeting.version == hello.version:
                return greeting.process
            if not hello.stops_other_version:
                self._become(LinkState.OTHER_VERSION, str(OtherVersion(greeting.busy_chats)))

    async def _go_on(self, process: str) -> None:
        """Only the commands about a chat have receipts, by which a later core knows that they were done."""
        waiting = list(self._unanswered.values())
        is_same_core = self._process in ("", process)
        for stop in list(self._stops):
            self._send(stop)
        await self._resume()
        self._process = process
        for call, request, response in waiting:
            if not (is_same_core or call.chat or not request.is_command):
                words = tr("The link to {machine} dropped. Check whether that was done.", machine=self._name)
                self._receive(Response(call.id, refusal=words))
            elif not response.done():
                self._send(call)
        self._become(LinkState.CONNECTED, "")

    async def _read(self, channel: Channel) -> None:
        while True:
            self._receive(await channel.receive())
            # A backlog is read without a wait, and would keep the window from painting.
            await asyncio.sleep(0)

    async def _watch(self, channel: Channel) -> None:
        while True:
            await self._pause(HEARTBEAT_SECONDS)
            self._hurry.clear()
            sent_at = time.monotonic()
            channel.send(Heartbeat())
            await asyncio.sleep(SILENCE_SECONDS)
            if channel.heard_at < sent_at:
                raise TimeoutError

    async def _pause(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._hurry.wait()

    def _become(self, state: LinkState, cause: str, next_try: int = 0) -> None:
        if (state, cause, next_try) == (self.state, self.cause, self.next_try):
            return
        if state is LinkState.CONNECTED:
            self.offline_since = 0
        elif self.is_connected:
            self.offline_since = now_ms()
        self.state = state
        self.problem = "" if self.is_connected else str(Offline(self._name, cause))
        self.cause = cause
        self.next_try = next_try
        self.changed.emit()
