"""The way to one process's chats: requests go out, and responses and updates come back in order."""

import asyncio
import itertools
import os
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from loop_desktop.core.messages import LARGEST_CALL, Call, Cancel, FromClient, FromCore, Response
from loop_desktop.core.server.machine import Machine
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import DeclaredRequest
from loop_desktop.host.catalogue import LANGUAGE
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import copied, frame_of
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal


class Unanswered(NamedTuple):
    call: Call
    request: DeclaredRequest
    response: asyncio.Future[Response]


class CoreLink(ABC):
    shares_objects = False
    """Arguments and results are passed as they are."""

    def __init__(self) -> None:
        self.problem = ""
        """Why requests are not being answered."""
        self.received: Signal[[FromCore]] = Signal()
        self.changed: Signal[[]] = Signal()
        """`problem` has changed."""
        self._unanswered: dict[str, Unanswered] = {}
        self._ids = (f"{prefix}-{number}" for prefix in [os.urandom(6).hex()] for number in itertools.count())

    @property
    def is_connected(self) -> bool:
        return True

    async def ask(self, request: DeclaredRequest, arguments: dict[str, object], chat: str = "", id: str = "") -> Any:
        """Return a request's result, or raise `UserError`. A command that was asked before is given the same `id`."""
        call = Call(id or next(self._ids), request.name, arguments, chat, LANGUAGE.get().name)
        unanswered = Unanswered(call, request, asyncio.get_running_loop().create_future())
        self._unanswered[call.id] = unanswered
        try:
            self._send(call)
            response = await unanswered.response
        except asyncio.CancelledError:
            self._send(Cancel(call.id))
            raise
        finally:
            if self._unanswered.get(call.id) is unanswered:
                del self._unanswered[call.id]
        if response.refusal:
            raise UserError(response.refusal)
        if self.shares_objects:
            return response.value
        return request.checked_result(response.value)

    async def reach(self) -> None:  # noqa: B027 (a process of our own needs no reaching)
        """Start the other process if need be, and connect to it, or raise `UserError`."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def _send(self, message: FromClient) -> None: ...

    def _frame_of(self, message: FromClient) -> bytes:
        frame = frame_of(message)
        if len(frame) > LARGEST_CALL:
            raise UserError(tr("This is larger than {limit} MiB, which is too much to send.", limit=LARGEST_CALL >> 20))
        return frame

    def _receive(self, message: FromCore) -> None:
        if not isinstance(message, Response):
            try:
                self.received.emit(message)
            except Exception as fault:
                # A fault in showing one update must not end the stream.
                asyncio.get_running_loop().call_exception_handler({"message": "An update failed", "exception": fault})
        elif (unanswered := self._unanswered.get(message.id)) and not unanswered.response.done():
            unanswered.response.set_result(message)


class InProcessLink(CoreLink):
    """For what must not wait for another process to start. With `copies`, it shares nothing that a socket would not."""

    def __init__(self, machine: Machine, *, copies: bool = False) -> None:
        super().__init__()
        self.machine = machine
        self.shares_objects = not copies
        self._session = ClientSession(machine, self._deliver, checks_arguments=copies)

    async def close(self) -> None:
        await self.machine.close()
        self._session.end()

    def _send(self, message: FromClient) -> None:
        if not self.shares_objects:
            message = copied(message, FromClient)
        self._session.take(message)

    async def _deliver(self, message: FromCore) -> None:
        if not self.shares_objects:
            message = copied(message, FromCore)
        self._receive(message)
