"""Telling backends of changes to a file, without polling."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QFileSystemWatcher

from loop_desktop.host.signals import Signal, Undo


class _Watcher(QFileSystemWatcher):
    """One for the whole program: each costs an inotify instance, of which a user has 128."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.signals: dict[str, Signal[[]]] = {}
        self.fileChanged.connect(self._notice)
        self.directoryChanged.connect(self._notice)

    def attach(self, names: list[str]) -> None:
        for name in filter(os.path.exists, names):
            self.addPath(name)

    def _notice(self, name: str) -> None:
        # A file that is replaced or deleted drops out of the watcher; its folder tells when it is back.
        below = [each for each in self.signals if each.startswith(name)]
        self.attach([each for each in below if name in (each, os.path.dirname(each))])  # noqa: PTH120
        if name in self.signals:
            self.signals[name].emit()


@cache
def _watcher() -> _Watcher:
    return _Watcher()


def watch(path: Path, changed: Callable[[], None]) -> Undo:
    """Call `changed` whenever the file may have changed. Return the function that ends this."""
    watcher = _watcher()
    names = [str(path)] if path.is_dir() else [str(path), str(path.parent)]

    connections = {name: watcher.signals.setdefault(name, Signal()).connect(changed) for name in names}

    def stop() -> None:
        while connections:
            name, disconnect = connections.popitem()
            disconnect()
            if not watcher.signals[name]:
                del watcher.signals[name]
                watcher.removePath(name)

    watcher.attach(names)
    return stop
