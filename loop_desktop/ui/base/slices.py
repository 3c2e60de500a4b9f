"""Long work on the window's thread, cut into slices between which input and painting go on."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

from loop_desktop.host.clock import Slice


class Slices(QObject):
    """Runs generators in turn. Its timer runs only while there is work."""

    def __init__(self, parent: QObject, seconds: float) -> None:
        super().__init__(parent)
        self._seconds = seconds
        self._jobs: dict[object, Iterator[object]] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.run)

    def __contains__(self, name: object) -> bool:
        return name in self._jobs

    def add(self, name: object, job: Iterator[object], delay_ms: int = 0) -> None:
        """Queue a job, in place of any with the same name."""
        self._jobs[name] = job
        self._timer.start(delay_ms)

    def clear(self) -> None:
        self._jobs.clear()

    def run(self) -> None:
        """Work for one slice, on the newest job first: it is for what is on screen now."""
        current = Slice(self._seconds)
        while self._jobs:
            name, job = self._jobs.popitem()
            for _ in job:
                if current.is_over:
                    self._jobs.setdefault(name, job)
                    self._timer.start(0)
                    return
