"""Telling the window's own process of changes to a file, at once and without polling."""

import atexit
import contextlib
import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QThread, Signal, Slot

from loop_desktop.host import signals

_CLOCK_STEP_SECONDS = 0.02
"""A file's time can lag the clock by this much."""


class _Disk(QObject):
    """The half that touches the disk, and so lives on a thread of its own."""

    changed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._wanted: set[str] = set()
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._notice)
        self._watcher.directoryChanged.connect(self._notice)

    @Slot(str, float)
    def add(self, name: str, asked_at: float) -> None:
        self._wanted.add(name)
        self._attach(name)
        with contextlib.suppress(OSError):
            if Path(name).stat().st_mtime > asked_at - _CLOCK_STEP_SECONDS:
                self.changed.emit(name)

    @Slot(str)
    def remove(self, name: str) -> None:
        self._wanted.discard(name)
        if unwanted := {name, _folder_of(name)} - self._wanted - set(map(_folder_of, self._wanted)):
            self._watcher.removePaths(list(unwanted))

    def _attach(self, name: str) -> None:
        """A file that is replaced or deleted drops out of the watcher; its folder tells when it is back."""
        if Path(name).exists():
            self._watcher.addPath(name)
        if not Path(name).is_dir() and Path(name).parent.exists():
            self._watcher.addPath(_folder_of(name))

    @Slot(str)
    def _notice(self, changed: str) -> None:
        for name in [name for name in self._wanted if changed in (name, _folder_of(name))]:
            self._attach(name)
            if name == changed or not Path(name).is_dir():
                self.changed.emit(name)


class _Watcher(QObject):
    """One for the whole program: each costs an inotify instance, of which a user has 128."""

    added = Signal(str, float)
    removed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.listeners: dict[str, signals.Signal[[]]] = {}
        self._thread = QThread()
        self._disk = _Disk()
        self._disk.moveToThread(self._thread)
        self.added.connect(self._disk.add)
        self.removed.connect(self._disk.remove)
        self._disk.changed.connect(self._tell)
        self._thread.finished.connect(self._disk.deleteLater)
        self._thread.start()
        atexit.register(self._end)

    @Slot(str)
    def _tell(self, name: str) -> None:
        if name in self.listeners:
            self.listeners[name].emit()

    def _end(self) -> None:
        self._thread.quit()
        self._thread.wait()


@cache
def _watcher() -> _Watcher:
    return _Watcher()


def watch(path: Path, changed: Callable[[], object]) -> signals.Undo:
    """Call `changed` whenever the file may have changed. Return the function that ends this."""
    watcher = _watcher()
    name = str(path)
    if name not in watcher.listeners:
        watcher.listeners[name] = signals.Signal()
        watcher.added.emit(name, time.time())
    listeners = watcher.listeners[name]
    disconnect = listeners.connect(changed)

    def stop() -> None:
        disconnect()
        if not listeners and watcher.listeners.get(name) is listeners:
            del watcher.listeners[name]
            watcher.removed.emit(name)

    return stop


def _folder_of(name: str) -> str:
    return os.fspath(Path(name).parent)
