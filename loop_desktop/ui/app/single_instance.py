"""One window for each data folder: a second launch hands its request to the first."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.folder_lock import FolderLock
from loop_desktop.host.folders import data_folder, make_data_folder
from loop_desktop.host.frames import BadFrame, frame_of, read_frame
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import Launcher

START_SECONDS = 20
ANSWER_SECONDS = 120
LARGEST_MESSAGE = 16 << 20


class SingleInstance:
    def __init__(self) -> None:
        make_data_folder()
        self._folder = data_folder().absolute()
        self._lock = FolderLock(self._folder)
        self._stop_listening: Callable[[], None] = lambda: None

    def hand_over(self, request: LaunchRequest) -> bool:
        """Return False if this is the first launch. What the running window refuses raises `UserError`."""
        deadline = time.monotonic() + START_SECONDS
        while self._lock.is_refused():
            with contextlib.suppress(OSError):
                if problem := asyncio.run(self._send(replace(request, launcher=Launcher.own()))):
                    raise UserError(problem)
                return True
            if time.monotonic() > deadline:
                raise UserError(tr("Loop Desktop is already running, but does not answer."))
            time.sleep(0.1)
        return False

    async def listen(self, carry_out: Callable[[LaunchRequest], Awaitable[None]]) -> None:
        from loop_desktop.host import local_socket

        async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            problem = ""
            with contextlib.closing(writer), contextlib.suppress(ConnectionError):
                try:
                    await carry_out(await _read_request(reader))
                except UserError as error:
                    problem = str(error)
                finally:
                    writer.write(frame_of(problem))

        if self._lock.is_held:
            with contextlib.suppress(OSError):
                self._stop_listening = await local_socket.listen(self._folder, answer)

    def stop_listening(self) -> None:
        """A launch from now on waits for this process to save everything and `release`."""
        self._stop_listening()

    def release(self) -> None:
        self._lock.release()

    async def _send(self, request: LaunchRequest) -> str:
        """Return why the window refused, or nothing. Raise `OSError` if it does not answer."""
        from loop_desktop.host import local_socket

        reader, writer = await local_socket.connect(self._folder)
        with contextlib.closing(writer):
            _let_it_come_forward()
            writer.write(frame_of(request))
            async with asyncio.timeout(ANSWER_SECONDS):
                return str(await read_frame(reader, str, LARGEST_MESSAGE))


def _let_it_come_forward() -> None:
    """Windows lets only the program that the user has just started take the foreground, or pass that right on."""
    if sys.platform == "win32":
        import ctypes

        any_process = -1
        ctypes.windll.user32.AllowSetForegroundWindow(any_process)


async def _read_request(reader: asyncio.StreamReader) -> LaunchRequest:
    with contextlib.suppress(BadFrame):
        request: LaunchRequest = await read_frame(reader, LaunchRequest, LARGEST_MESSAGE)
        if request.version == LaunchRequest().version:
            return request
    raise UserError(tr("Another version of Loop Desktop is running. Quit it first."))
