"""Timers for streamed text and for the small marks that move all through a run."""

from collections.abc import Callable
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from shiboken6 import isValid

from loop_desktop.host.rhythm import until_beat

_waiting: WeakSet["AnimationTimer"] = WeakSet()


class AnimationTimer(QTimer):
    """All of these fire together, so that Qt paints their changes in one frame."""

    ticked = Signal()

    def __init__(self, parent: QObject, on_tick: Callable[[], object]) -> None:
        super().__init__(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self.ticked.connect(on_tick)
        self.timeout.connect(self.ticked)
        self.timeout.connect(_fire_the_others)

    def request_tick(self) -> None:
        """Fire once, on the next beat. Ask while painting, and a mark that is hidden or gone costs nothing."""
        if not self.isActive():
            self.start(until_beat())
            _waiting.add(self)


def _fire_the_others() -> None:
    """They are due within a millisecond, but Qt would paint in between."""
    others = list(_waiting)
    _waiting.clear()
    for timer in others:
        if isValid(timer) and timer.isActive():
            timer.stop()
            timer.ticked.emit()
