"""One window for each data folder: a second launch hands its request to the first."""

import contextlib
import hashlib
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QObject

from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.folder_lock import FolderLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import Launcher
from loop_desktop.ui.base import tasks

if TYPE_CHECKING:
    from PySide6.QtNetwork import QLocalSocket

START_SECONDS = 20
ANSWER_MS = 120_000
LONGEST_SOCKET_PATH = 90


class SingleInstance(QObject):
    def __init__(self) -> None:
        super().__init__()
        folder = data_folder().absolute()
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = FolderLock(folder)
        self._names = _socket_names(folder)
        self._stop_listening: Callable[[], None] = lambda: None

    def hand_over(self, request: LaunchRequest) -> bool:
        """Return False if this is the first launch. What the running window refuses raises `UserError`."""
        deadline = time.monotonic() + START_SECONDS
        while self._lock.is_refused():
            if self._send(msgspec.structs.replace(request, launcher=Launcher.own())):
                return True
            if time.monotonic() > deadline:
                raise UserError(tr("Loop Desktop is already running, but does not answer."))
            time.sleep(0.1)
        return False

    def _send(self, request: LaunchRequest) -> bool:
        from PySide6.QtNetwork import QLocalSocket

        for name in self._names:
            socket = QLocalSocket()
            socket.connectToServer(name)
            if socket.waitForConnected(1000):
                _let_it_come_forward()
                socket.write(json.dumps(msgspec.to_builtins(request)).encode() + b"\n")
                while not socket.canReadLine() and socket.waitForReadyRead(ANSWER_MS):
                    pass
                if socket.canReadLine():
                    if problem := json.loads(bytes(socket.readLine().data())):
                        raise UserError(problem)
                    return True
        return False

    def listen(self, carry_out: Callable[[LaunchRequest], Awaitable[None]]) -> None:
        from PySide6.QtNetwork import QLocalServer

        async def answer(socket: "QLocalSocket", line: bytes) -> None:
            problem = ""
            try:
                await carry_out(_parsed(line))
            except UserError as error:
                problem = str(error)
            finally:
                socket.write(json.dumps(problem).encode() + b"\n")
                socket.flush()
                socket.deleteLater()

        def accept() -> None:
            socket = server.nextPendingConnection()

            def read() -> None:
                if socket.canReadLine():
                    tasks.start(answer(socket, bytes(socket.readLine().data())), lambda _: None)

            socket.readyRead.connect(read)
            read()

        if self._lock.is_held:
            server = QLocalServer(self)
            server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
            server.newConnection.connect(accept)
            for name in self._names:
                QLocalServer.removeServer(name)
                if server.listen(name):
                    break
            self._stop_listening = server.close

    def stop_listening(self) -> None:
        """A launch from now on waits for this process to save everything and `release`."""
        self._stop_listening()

    def release(self) -> None:
        self._lock.release()


def _let_it_come_forward() -> None:
    """Windows lets only the program that the user has just started take the foreground, or pass that right on."""
    if sys.platform == "win32":
        import ctypes

        any_process = -1
        ctypes.windll.user32.AllowSetForegroundWindow(any_process)


def _socket_names(folder: Path) -> list[str]:
    """Return where the window listens: in the data folder, or elsewhere if that is full or its path is too long."""
    inside = str(folder / "window")
    outside = "loop-desktop-" + hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    if sys.platform == "win32":
        return [outside]
    names = [inside, outside]
    if runtime := os.environ.get("XDG_RUNTIME_DIR"):
        names.append(str(Path(runtime) / outside))
    return [name for name in names if len(os.fsencode(name)) <= LONGEST_SOCKET_PATH]


def _parsed(line: bytes) -> LaunchRequest:
    with contextlib.suppress(ValueError):
        request = msgspec.convert(json.loads(line), LaunchRequest)
        if request.version == LaunchRequest().version:
            return request
    raise UserError(tr("Another version of Loop Desktop is running. Quit it first."))
