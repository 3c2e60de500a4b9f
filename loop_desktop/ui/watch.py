"""Telling backends of changes to a file, without polling."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher


def watch(path: Path, changed: Callable[[], None]) -> Callable[[], None]:
    """Call `changed` whenever the file may have changed. Return the function that ends this."""
    watcher = QFileSystemWatcher()

    def attach() -> None:
        # A file that is replaced or deleted drops out of the watcher; its folder tells when it is back.
        watched = watcher.files() + watcher.directories()
        if missing := [str(p) for p in (path, path.parent) if str(p) not in watched and p.exists()]:
            watcher.addPaths(missing)

    def notice() -> None:
        attach()
        changed()

    def stop() -> None:
        watcher.blockSignals(True)
        watcher.deleteLater()

    watcher.fileChanged.connect(notice)
    watcher.directoryChanged.connect(notice)
    attach()
    return stop
