"""The link to `loop-desktop serve`, which is started on demand, replaced if outdated, and never killed."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from loop_desktop.core.client.greeting import greet, once_started, silence
from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.messages import (
    LARGEST_RESPONSE,
    VERSION,
    Call,
    FromClient,
    FromCore,
    Hello,
    Response,
)
from loop_desktop.core.requests import chats
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import read_frame
from loop_desktop.host.language import plural, tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet

ANSWER_SECONDS = 5.0
"""After this long without a response the core is asked for a sign of life, and as long again it is called silent."""
_MOST_RECONNECTIONS = 3
"""In a row with no response, which is what a request that the core takes for garbage would cause."""


class OtherVersion(UserError):
    def __init__(self, busy_chats: int) -> None:
        one = "Another version of Loop Desktop is still working in {n} chat. You can send prompts once it has finished."
        super().__init__(
            plural(
                busy_chats,
                one,
                "Another version of Loop Desktop is still working in {n} chats. You can send prompts once it "
                "has finished.",
            )
        )


class SocketLink(CoreLink):
    def __init__(self, resume: Callable[[], Awaitable[None]]) -> None:
        """`resume` is awaited on each new connection, before anything else is asked."""
        super().__init__()
        self.lost: Signal[[]] = Signal()
        """The core has ended."""
        self.met_other_version: Signal[[str]] = Signal()
        self._resume = resume
        self._process = ""
        self._writer: asyncio.StreamWriter | None = None
        self._connecting = asyncio.Lock()
        self._resuming: asyncio.Task[None] | None = None
        self._reconnections = 0
        self._dismissed: set[str] = set()
        """The idle cores of another version that were greeted, which makes them exit."""
        self._doubting: asyncio.TimerHandle | None = None
        self._tasks = TaskSet()

    @property
    def is_connected(self) -> bool:
        return self._writer is not None

    async def reach(self) -> None:
        async with self._connecting:
            self._dismissed.clear()
            await once_started(self._connect_unless_outdated)

    async def join(self) -> bool:
        """Connect if a core is running, and return whether one is."""
        async with self._connecting:
            return await self._connect()

    async def stop_other_version(self) -> None:
        with contextlib.suppress(UserError):
            if greeted := await greet(Hello(VERSION, stops_other_version=True)):
                greeted[1].close()

    async def close(self) -> None:
        self._tasks.cancel()
        self._disconnect()
        self._process = ""
        self._refuse_unanswered()
        await self._tasks.wait()

    async def _connect_unless_outdated(self) -> bool:
        """If the core that replaces one of another version is no better, this program's files have been replaced."""
        if len(self._dismissed) > 1:
            raise UserError(tr("Another version of Loop Desktop has been installed. Quit, and start it again."))
        return await self._connect()

    async def _connect(self) -> bool:
        if self._writer:
            return True
        greeted = await greet(Hello(VERSION), 2 * ANSWER_SECONDS)
        if greeted is None:
            return False
        reader, writer, greeting = greeted
        if greeting.version != VERSION:
            writer.close()
            if greeting.busy_chats:
                refusal = OtherVersion(greeting.busy_chats)
                self.met_other_version.emit(str(refusal))
                raise refusal
            self._dismissed.add(greeting.process)
            return False
        if greeting.process != self._process:
            self._lose()
        self._process = greeting.process
        self._writer = writer
        self._tasks.start(self._read(reader))
        self._resuming = self._tasks.start(self._go_on())
        await asyncio.wait([self._resuming])
        return self._writer is not None

    async def _go_on(self) -> None:
        with contextlib.suppress(UserError):
            await self._resume()
        for call, _, response in list(self._unanswered.values()):
            if not response.done():
                self._send(call)

    def _send(self, message: FromClient) -> None:
        """While the link is being restored, a call waits behind the unanswered ones, so that their order is kept."""
        frame = self._frame_of(message)
        if not self._process:
            self._receive(Response(message.id, refusal=_ending()))
        elif self._writer and not self._must_wait():
            self._writer.write(frame)
            if isinstance(message, Call) and self._doubting is None:
                self._doubting = asyncio.get_running_loop().call_later(ANSWER_SECONDS, self._doubt)

    def _must_wait(self) -> bool:
        return self._resuming is not None and not self._resuming.done() and self._resuming is not asyncio.current_task()

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                message = await read_frame(reader, FromCore, LARGEST_RESPONSE)
                self._note_life()
                self._receive(message)
                if isinstance(message, Response) and not self._connecting.locked():
                    self._reconnections = 0
                # A backlog is read without a wait, and would keep the window from painting.
                await asyncio.sleep(0)
        self._disconnect()
        if self._resuming:
            self._resuming.cancel()
        self._reconnections += 1
        with contextlib.suppress(UserError):
            if self._reconnections <= _MOST_RECONNECTIONS and await self.join():
                return
        self._reconnections = 0
        self._lose()

    def _doubt(self) -> None:
        async def ask_for_life() -> None:
            with contextlib.suppress(UserError):
                await chats.ping(self)

        if not self._unanswered:
            self._doubting = None
            return
        self._tasks.start(ask_for_life())
        self._doubting = asyncio.get_running_loop().call_later(ANSWER_SECONDS, self._set_problem, silence())

    def _note_life(self) -> None:
        if self._doubting:
            self._doubting.cancel()
            self._doubting = None
        self._set_problem("")

    def _set_problem(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.changed.emit()

    def _disconnect(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None
        self._note_life()

    def _lose(self) -> None:
        if self._process:
            self._process = ""
            self._refuse_unanswered()
            self.lost.emit()

    def _refuse_unanswered(self) -> None:
        for call in list(self._unanswered):
            self._receive(Response(call, refusal=_ending()))


def _ending() -> str:
    return tr("Loop Desktop’s background process has ended.")
