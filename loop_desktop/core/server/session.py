"""One client's stay: its requests, and the chats that it follows."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any

from loop_desktop.chats.chat import Chat
from loop_desktop.core.messages import (
    Call,
    Cancel,
    ChatClosed,
    Complaint,
    FileOpening,
    FromClient,
    FromCore,
    Response,
    StreamPosition,
)
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.machine import Machine
from loop_desktop.core.server.served_chat import ServedChat
from loop_desktop.core.table import DeclaredRequest, request_named
from loop_desktop.host.catalogue import LANGUAGE
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import BadFrame
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import CLIENTS_LAUNCHERS
from loop_desktop.host.task_set import TaskSet

if TYPE_CHECKING:
    from loop_desktop.core.server.receipts import Receipts
    from loop_desktop.host.local_socket import Streams

Send = Callable[[FromCore], Awaitable[None]]
"""Hands a message over, then waits while the client is slow. It raises `ConnectionError` once the client has gone."""
MOST_WAITING_NOTES = 100


class ClientSession:
    def __init__(
        self, machine: Machine, send: Send, *, checks_arguments: bool, receipts: "Receipts | None" = None
    ) -> None:
        """A client on another computer has `receipts`."""
        self.machine = machine
        self.services = machine.services
        self.follows_all = False
        self.tunnels: dict[str, Streams] = {}
        """Its connections to ports of this machine."""
        self._send = send
        self._receipts = receipts
        self._checks_arguments = checks_arguments
        self._language = LANGUAGE.get()
        self._followers: dict[str, Follower] = {}
        self._queries: dict[str, asyncio.Task[None]] = {}
        self._tasks = TaskSet()
        self._waiting_notes = 0
        self._connections = [
            machine.began_serving.connect(self._follow_if_wanted),
            machine.stopped_serving.connect(self._tell_closed),
            self.services.failed.connect(lambda text: self._note(Complaint(text))),
            self.services.chats.loading.connect(lambda name, fraction: self._note(FileOpening(name, fraction))),
        ]

    def take(self, message: FromClient) -> None:
        """Start on a message, or raise `BadFrame`."""
        if isinstance(message, Cancel):
            if task := self._queries.get(message.id):
                task.cancel()
            self.machine.lasting.stop(message.id)
            return
        try:
            request = request_named(message.request)
            if self._checks_arguments:
                message.arguments = request.checked_arguments(message.arguments)
        except BadFrame:
            if self._receipts is None:
                raise
            # A far client would come back and ask the same, without end.
            refusal = tr("Unexpected failure: {error}", error=message.request)
            self._start(self._respond(message, asyncio.sleep(0, Response(message.id, refusal=refusal))))
            return
        self._language.name = message.language
        # The client may have gone by the time that the work begins.
        follower = self._followers.get(message.chat)
        if request.is_command:
            work = self.machine.run_once(message.id, lambda: self._carry_out_command(request, message, follower))
            self._start(self._respond(message, asyncio.shield(work)))
        elif request.is_lasting and self._receipts:
            work = self.machine.run_once(message.id, lambda: self._carry_out_command(request, message, follower))
            self.machine.lasting.add(message.id, work)
            self._start(self._await_lasting(message, work))
        else:
            self._queries[message.id] = self._start(self._answer_query(request, message, follower))
            self._queries[message.id].add_done_callback(lambda _: self._queries.pop(message.id, None))

    async def follow(self, chat: Chat, position: StreamPosition | None = None) -> str:
        """Send the client a chat, and all that happens in it from now on. Return its handle."""
        served = await self.machine.serve(chat)
        await self.resume(served, position)
        return served.handle

    async def resume(self, served: ServedChat, position: StreamPosition | None) -> None:
        if served.handle not in self._followers:
            self._followers[served.handle] = Follower(self.machine, served, self._send, position)
            self._followers[served.handle].left.connect(lambda: self._tell_closed(served))
            # A script has no use for a chat but the one that it asked for.
            self._followers[served.handle].set_shown(not self.follows_all)
        await self._followers[served.handle].begin()

    def end(self) -> None:
        """The client has gone. Its commands go on."""
        for disconnect in self._connections:
            disconnect()
        self._tasks.cancel()
        for _, writer in self.tunnels.values():
            writer.close()
        while self._followers:
            follower = self._followers.popitem()[1]
            follower.stop()
            self.machine.let_go(follower.served)

    async def _answer_query(self, request: DeclaredRequest, call: Call, follower: Follower | None) -> None:
        await self._respond(call, self._carry_out(request, call, follower))

    async def _await_lasting(self, call: Call, work: asyncio.Task[Response]) -> None:
        await self._respond(call, self.machine.lasting.response(call.id, work))

    async def _carry_out_command(self, request: DeclaredRequest, call: Call, follower: Follower | None) -> Response:
        receipts = self._receipts if call.chat else None
        if receipts and (earlier := receipts.of(call.id)):
            return earlier
        response = await self._carry_out(request, call, follower)
        if receipts:
            await receipts.keep(response)
        return response

    async def _carry_out(self, request: DeclaredRequest, call: Call, follower: Follower | None) -> Response:
        subject: object = self
        try:
            if request.is_about_a_chat:
                if follower is None or self.machine.served.get(call.chat) is not follower.served:
                    raise UserError(tr("The chat was closed."))
                CLIENTS_LAUNCHERS.set(follower.served.launchers)
                subject = follower
                if not request.tail_suffices:
                    await self.services.chats.read_rest(follower.chat)
            return Response(call.id, await request.serve(subject, call.arguments))
        except UserError as error:
            return Response(call.id, refusal=str(error))
        except Exception as fault:
            asyncio.get_running_loop().call_exception_handler({"message": "A request failed", "exception": fault})
            return Response(call.id, refusal=tr("Unexpected failure: {error}", error=type(fault).__name__))

    async def _respond(self, call: Call, work: Awaitable[Response]) -> None:
        """The client's replica shows what a request did before the client hears that it is done."""
        response = await work
        if follower := self._followers.get(call.chat):
            await follower.catch_up()
        await self._send(response)

    def _follow_if_wanted(self, served: ServedChat) -> None:
        if self.follows_all and served.chat.backend.driving and served.handle not in self._followers:
            self._start(self.resume(served, None))

    def _tell_closed(self, served: ServedChat) -> None:
        async def tell(follower: Follower) -> None:
            await follower.catch_up()
            await self._send(ChatClosed(served.handle))

        if follower := self._followers.pop(served.handle, None):
            follower.stop()
            self._start(tell(follower))

    def _note(self, message: Complaint | FileOpening) -> None:
        """Send what a frozen client can do without."""

        async def send() -> None:
            try:
                await self._send(message)
            finally:
                self._waiting_notes -= 1

        if self._waiting_notes < MOST_WAITING_NOTES:
            self._waiting_notes += 1
            self._start(send())

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        async def in_own_language() -> None:
            LANGUAGE.set(self._language)
            with contextlib.suppress(ConnectionError):
                await work

        task = self._tasks.start(in_own_language())
        # A task that is cancelled before its first step never awaits `work`.
        task.add_done_callback(lambda _: work.close())
        return task
