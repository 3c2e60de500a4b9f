"""The asyncio loop that runs inside Qt's."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context

import qasync
from PySide6.QtCore import QCoreApplication

MOST_THREADS = 10


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    """From Python 3.15 on, a socket names the context of its callbacks, which qasync 0.28 refuses. Ours need none."""

    def __init__(self, application: QCoreApplication, *, already_running: bool = False) -> None:
        super().__init__(application, already_running=already_running)
        # qasync's own pool starts all its threads for the first job, which comes before the first paint.
        self.set_default_executor(ThreadPoolExecutor(MOST_THREADS))

    def call_soon(
        self, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> asyncio.Handle:
        """qasync inspects every callback, as asyncio does only when debugging. A stream has several in each frame."""
        handle = asyncio.Handle(callback, args, self, context)
        self._add_callback(handle)
        return handle

    def _add_reader(
        self, fd: int, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> None:
        super()._add_reader(fd, callback, *args)

    def _add_writer(
        self, fd: int, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> None:
        super()._add_writer(fd, callback, *args)
