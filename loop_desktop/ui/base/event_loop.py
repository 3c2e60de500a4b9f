"""The asyncio loop that runs inside Qt's."""

from collections.abc import Callable
from contextvars import Context

import qasync


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    """From Python 3.15 on, a socket names the context of its callbacks, which qasync 0.28 refuses. Ours need none."""

    def _add_reader(
        self, fd: int, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> None:
        super()._add_reader(fd, callback, *args)

    def _add_writer(
        self, fd: int, callback: Callable[..., object], *args: object, context: Context | None = None
    ) -> None:
        super()._add_writer(fd, callback, *args)
