"""`loop-desktop serve`: the process that owns the driven chats of one storage folder."""

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from loop_desktop.chats.services import Services
from loop_desktop.core.messages import LARGEST_CALL, LARGEST_GREETING, VERSION, FromClient, FromCore, Greeting, Hello
from loop_desktop.core.server.continuing import keep_continuing
from loop_desktop.core.server.machine import Machine
from loop_desktop.core.server.session import ClientSession
from loop_desktop.host import local_socket
from loop_desktop.host.catalogue import LANGUAGE, Language
from loop_desktop.host.error_log import logged
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folder_lock import FolderLock
from loop_desktop.host.folders import core_folder, make_core_folder
from loop_desktop.host.frames import frame_of, read_frame
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import CLIENTS_LAUNCHERS, Launcher, Launchers
from loop_desktop.host.programs import ask_login_shell_for_git
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.staying_awake import stay_awake
from loop_desktop.host.task_set import SwitchedTask
from loop_desktop.host.watching import FileWatcher
from loop_desktop.workspace.attempts import unfinished_groups

if TYPE_CHECKING:
    from loop_desktop.core.server.receipts import Receipts

LINGER_SECONDS = 30
"""How long the core stays with no client and nothing to do."""
SHELL_LINGER_SECONDS = 10 * 60
"""The same while a shell waits at its prompt."""
CUT_OFF_SHELL_LINGER_SECONDS = 24 * 60 * 60
"""The same if the link to a window has dropped."""
GREETING_SECONDS = 30
FAR_SILENCE_SECONDS = 75
"""A far client that has sent no heartbeat for this long has gone, though its sshd may not know for hours."""
LOCK_SECONDS = 20


async def serve() -> None:
    """Return when there has been nothing to do for a while, or at once if another core answers."""
    folder = core_folder()
    lock = FolderLock(folder)
    try:
        make_core_folder()
        if not await _take(lock):
            return
        process = CoreProcess()
        stop_listening = await local_socket.listen(folder, process.attend)
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=folder, reason=reason(error))) from error
    _leave_starter()
    with contextlib.suppress(OSError):
        # A window that is open watches the folder.
        (folder / "started").unlink(missing_ok=True)
        (folder / "started").touch()
    try:
        await process.done.wait()
    finally:
        stop_listening()
        await process.close()
        lock.release()


async def _take(lock: FolderLock) -> bool:
    """Wait for a core that is ending to let go. Return False if one is serving."""
    deadline = time.monotonic() + LOCK_SECONDS
    while lock.is_refused():
        with contextlib.suppress(OSError):
            _, writer = await local_socket.connect(core_folder())
            writer.close()
            return False
        if time.monotonic() > deadline:
            raise UserError(tr("Loop Desktop’s background process is not answering."))
        await asyncio.sleep(0.02)
    return True


def _leave_starter() -> None:
    """Whoever started this process reads its complaints only until it listens, and may then end."""
    if not os.isatty(2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


class CoreProcess:
    def __init__(self) -> None:
        self.done = asyncio.Event()
        self._name = os.urandom(8).hex()
        self._watcher = FileWatcher()
        settings = SettingsStore()
        self._watcher.watch(settings.path, settings.reload)
        self._services = Services(settings, self._watcher.watch)
        self._machine = Machine(self._services, is_in_window=False)
        self._sessions: dict[ClientSession, asyncio.StreamWriter] = {}
        self._is_retiring = False
        self._receipts: asyncio.Task[Receipts] | None = None
        self._leaving: asyncio.TimerHandle | None = None
        self._awake = SwitchedTask(stay_awake)
        self._indexing = SwitchedTask(lambda: self._services.library.keep_current(self._watcher.watch, lambda: None))
        ask_login_shell_for_git()
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(self._report)
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, self.done.set)
        if unfinished_groups():
            self._machine.go_on_with(self._services.attempts.recovered())
        self._continuing = asyncio.create_task(keep_continuing(self._machine))
        self._machine.changed.connect(self._review)
        self._review()

    async def attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serve one connection. Whatever is wrong with it ends it alone."""
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, TimeoutError, asyncio.CancelledError):
            async with asyncio.timeout(GREETING_SECONDS):
                hello = await read_frame(reader, Hello, LARGEST_GREETING)
            if self.done.is_set():
                return
            busy = len(self._machine.busy_chats) + len(self._machine.terminals.programs)
            writer.write(frame_of(Greeting(VERSION, self._name, busy)))
            if hello.version != VERSION:
                self._retire(at_once=hello.stops_other_version)
            elif hello.is_far:
                await self._converse_from_afar(reader, writer)
            else:
                receive = partial(read_frame, reader, FromClient, LARGEST_CALL)
                await self._converse(receive, lambda message: writer.write(frame_of(message)), writer)

    async def close(self) -> None:
        # Closing the chats ends their waits, which the next core is to take up.
        self._continuing.cancel()
        await self._machine.close()
        await self._awake.end()
        await self._indexing.end()
        for writer in self._sessions.values():
            writer.close()
        self._watcher.close()

    async def _converse_from_afar(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from loop_desktop.core.channel import Channel
        from loop_desktop.core.server.receipts import Receipts

        async def hang_up_when_silent() -> None:
            while (left := channel.heard_at + FAR_SILENCE_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(left)
            writer.transport.abort()

        channel = Channel(reader, writer, FromClient)
        watching = asyncio.create_task(hang_up_when_silent())
        try:
            CLIENTS_LAUNCHERS.set(Launchers(await read_frame(reader, Launcher, LARGEST_CALL), {}))
            self._receipts = self._receipts or asyncio.create_task(asyncio.to_thread(Receipts))
            await self._converse(channel.receive, channel.send, writer, await asyncio.shield(self._receipts))
        finally:
            watching.cancel()

    async def _converse(
        self,
        receive: Callable[[], Awaitable[FromClient]],
        write: Callable[[FromCore], None],
        writer: asyncio.StreamWriter,
        receipts: "Receipts | None" = None,
    ) -> None:
        async def send(message: FromCore) -> None:
            if writer.is_closing():
                raise ConnectionError
            write(message)
            await writer.drain()

        LANGUAGE.set(Language())
        session = ClientSession(self._machine, send, checks_arguments=True, receipts=receipts)
        self._sessions[session] = writer
        self._review()
        try:
            while True:
                session.take(await receive())
        finally:
            del self._sessions[session]
            session.end()
            self._review()

    def _retire(self, *, at_once: bool) -> None:
        self._is_retiring = True
        if at_once:
            self.done.set()
        self._review()

    def _review(self) -> None:
        machine = self._machine
        working = [chat for chat in machine.busy_chats if chat.is_working and not chat.conversation.is_waiting]
        self._awake.run_if(bool(working))
        # An undo knows from the index of agents in the user's terminal, and a window keeps that current itself.
        has_window = any(session.follows_all for session in self._sessions)
        self._indexing.run_if(bool(working) and not (has_window or self._services.is_indexing))
        is_busy = machine.busy_chats or machine.has_commands or machine.terminals.programs
        is_unused = not (self._sessions or self._services.chats.chats or machine.terminals.facts)
        is_unwanted = is_unused and machine.was_dismissed
        if machine.is_ending:
            # The response has yet to leave.
            asyncio.get_running_loop().call_later(1, self.done.set)
        elif not is_busy and (self._is_retiring or is_unwanted):
            self.done.set()
        elif not (is_busy or self._sessions):
            self._leaving = self._leaving or asyncio.get_running_loop().call_later(self._linger(), self.done.set)
        elif self._leaving:
            self._leaving.cancel()
            self._leaving = None

    def _linger(self) -> float:
        if not self._machine.terminals.facts:
            return LINGER_SECONDS
        if self._machine.has_far_window:
            return CUT_OFF_SHELL_LINGER_SECONDS
        return SHELL_LINGER_SECONDS

    def _report(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        error = context.get("exception")
        if isinstance(error, UserError):
            self._services.failed.emit(str(error))
        elif isinstance(error, Exception):
            self._services.failed.emit(logged(error))
