"""An unexpected exception is written to a file and mentioned, and the window stays."""

import asyncio
import contextlib
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.error_log import logged
from loop_desktop.host.errors import UserError

REPEAT_SECONDS = 60
UNCLAIMED_SECONDS = 0.2


class Crashes(QObject):
    """Takes over the hooks for slots, overrides, threads and the running event loop."""

    _met = Signal(str)

    def __init__(self, parent: QObject, say: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._last: dict[object, float] = {}
        # The exception may come from another thread, or from the middle of a paint.
        self._met.connect(say, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _kind, error, _trace: self.report(error)
        threading.excepthook = lambda failure: self.report(failure.exc_value)
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, context: self.report(context.get("exception")))
        loop.set_task_factory(self._watched_task)

    def report(self, error: BaseException | None) -> None:
        if not isinstance(error, Exception):
            return
        if isinstance(error, UserError):
            place: object = str(error)
        else:
            place = type(error), *((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
        # A fault in painting comes back with every frame, including the one that shows this message.
        if time.monotonic() < self._last.get(place, -REPEAT_SECONDS) + REPEAT_SECONDS:
            return
        self._last[place] = time.monotonic()
        words = str(error) if isinstance(error, UserError) else logged(error)
        # The window may have gone by now.
        with contextlib.suppress(RuntimeError):
            self._met.emit(words)

    @contextlib.contextmanager
    def survived(self) -> Iterator[None]:
        """Report what is unexpected and go on. Otherwise a chat that fails on opening would end every launch."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            self.report(error)

    def _watched_task(self, loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> asyncio.Task[Any]:
        """asyncio reports a failed task only once it is collected, which is never while its owner keeps it."""
        task = asyncio.Task(work, loop=loop, **options)
        task.add_done_callback(self._task_ended)
        return task

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        if _is_unclaimed(task):
            task.get_loop().call_later(UNCLAIMED_SECONDS, self._report_unclaimed, task)

    def _report_unclaimed(self, task: asyncio.Task[Any]) -> None:
        if _is_unclaimed(task):
            self.report(task.exception())


@contextlib.contextmanager
def explained(request: LaunchRequest, say: Callable[[str], object]) -> Iterator[None]:
    """Hand a refusal to `say` if the request came from the desktop. One from a shell is left to the shell."""
    try:
        yield
    except UserError as error:
        if not request.from_desktop:
            raise
        say(str(error))


def _is_unclaimed(task: asyncio.Task[Any]) -> bool:
    """Tell whether the task failed and nobody has looked. Every public way of asking counts as looking."""
    return bool(getattr(task, "_log_traceback", False))
