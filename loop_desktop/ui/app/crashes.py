"""An unexpected exception is written to a file and mentioned, and the window stays."""

import asyncio
import contextlib
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from loop_desktop import __version__
from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.patterns import lazy_pattern

LARGEST_LOG = 1 << 20
LONGEST_ENTRY = 1 << 16
REPEAT_SECONDS = 60
UNCLAIMED_SECONDS = 0.2
_LIKE_A_KEY = lazy_pattern(r"\bsk-[\w-]{8,}|(?<=Bearer )[\w.~+/=-]{8,}")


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
        words = str(error) if isinstance(error, UserError) else _logged(error)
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


def _logged(error: Exception) -> str:
    """Write the traceback down, and return what to tell the user."""
    from loop_desktop.host.keys import without_keys

    trace = _LIKE_A_KEY.sub("[key]", without_keys("".join(traceback.format_exception(error))))[:LONGEST_ENTRY]
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(trace)
    path = data_folder() / "errors.log"
    kind = type(error).__name__
    try:
        _append(path, f"{time.strftime('%Y-%m-%d %H:%M:%S')} Loop Desktop {__version__} on {sys.platform}\n{trace}\n")
    except OSError as failure:
        return tr(
            "Something went wrong ({kind}), and could not be logged: {reason}.", kind=kind, reason=reason(failure)
        )
    return tr("Something went wrong ({kind}). The details are in {path}.", kind=kind, path=path)


def _append(path: Path, entry: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > LARGEST_LOG:
        path.replace(path.with_suffix(".old.log"))
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(entry.encode(errors="backslashreplace"))
