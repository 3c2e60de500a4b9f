"""Telling of changes to files and folders, in a process that has no Qt."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

from loop_desktop.host.signals import Signal, Undo

Watch = Callable[[Path, Callable[[], object]], Undo]
"""Calls back whenever a file or a folder may have changed, until the function that it returns is called."""

_STEP_MS = 250
"""How often the watching thread wakes, which is all that an idle process does."""


class FileWatcher:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._signals: dict[Path, Signal[[]]] = {}
        self._stop = threading.Event()
        self._restarting: asyncio.Handle | None = None
        self._stops: dict[threading.Thread, threading.Event] = {}

    def watch(self, path: Path, changed: Callable[[], object]) -> Undo:
        path = path.absolute()
        if path not in self._signals:
            self._signals[path] = Signal()
            self._restart_soon()
        signal = self._signals[path]
        disconnect = signal.connect(changed)

        def stop() -> None:
            disconnect()
            if not signal and self._signals.get(path) is signal:
                del self._signals[path]
                self._restart_soon()

        return stop

    def close(self) -> None:
        """Stop, and wait for the threads: one that is still in the library when Python ends aborts the process."""
        if self._restarting:
            self._restarting.cancel()
        for stop in self._stops.values():
            stop.set()
        for thread in self._stops:
            thread.join()

    def _restart_soon(self) -> None:
        if self._restarting is None:
            self._restarting = self._loop.call_soon(self._restart)

    def _restart(self) -> None:
        """The old thread goes on for a moment, so that no change falls between the two."""
        self._restarting = None
        self._loop.call_later(_STEP_MS / 1000, self._stop.set)
        self._stop = threading.Event()
        thread = threading.Thread(target=self._follow, args=(list(self._signals), self._stop), daemon=True)
        self._stops = {old: stop for old, stop in self._stops.items() if old.is_alive()} | {thread: self._stop}
        thread.start()

    def _follow(self, paths: list[Path], stop: threading.Event) -> None:
        # A file that is replaced would drop out of a watch on itself.
        folders = {next(filter(Path.is_dir, (path, path.parent)), None) for path in paths} - {None}
        if not folders:
            return
        from watchfiles import watch

        # A folder may have gone by now, and the loop may have closed.
        with contextlib.suppress(OSError, RuntimeError):
            names = map(str, folders)
            for changes in watch(*names, watch_filter=None, step=_STEP_MS, stop_event=stop, recursive=False):
                self._loop.call_soon_threadsafe(self._tell, {Path(name) for _, name in changes})

    def _tell(self, changed: set[Path]) -> None:
        for path in changed | {path.parent for path in changed}:
            if signal := self._signals.get(path):
                signal.emit()
