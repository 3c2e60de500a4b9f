"""Telling backends of changes to a file, without polling."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QFileSystemWatcher


class _Watcher(QFileSystemWatcher):
    """One for the whole program: each costs an inotify instance, of which a user has 128."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.listeners: dict[str, list[Callable[[], None]]] = {}
        self.fileChanged.connect(self._notice)
        self.directoryChanged.connect(self._notice)

    def attach(self, names: list[str]) -> None:
        for name in filter(os.path.exists, names):
            self.addPath(name)

    def _notice(self, name: str) -> None:
        # A file that is replaced or deleted drops out of the watcher; its folder tells when it is back.
        self.attach([each for each in self.listeners if name in (each, os.path.dirname(each))])  # noqa: PTH120
        for listener in list(self.listeners.get(name, ())):
            listener()


@cache
def _watcher() -> _Watcher:
    return _Watcher()


def watch(path: Path, changed: Callable[[], None]) -> Callable[[], None]:
    """Call `changed` whenever the file may have changed. Return the function that ends this."""
    watcher = _watcher()
    names = [str(path)] if path.is_dir() else [str(path), str(path.parent)]

    def stop() -> None:
        while names:
            watcher.listeners[name := names.pop()].remove(changed)
            if not watcher.listeners[name]:
                del watcher.listeners[name]
                watcher.removePath(name)

    for name in names:
        watcher.listeners.setdefault(name, []).append(changed)
    watcher.attach(names)
    return stop
