"""One rhythm for the small marks that move all through a run, since a frame costs far more than what is in it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer

TICK_MS = 50


class AnimationTimer(QTimer):
    """All of these fire together, so that Qt paints their marks in one frame."""

    def __init__(self, parent: QObject, on_tick: Callable[[], object]) -> None:
        super().__init__(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self.timeout.connect(on_tick)

    def request_tick(self) -> None:
        """Fire once, on the next tick. Ask while painting, and a mark that is hidden or gone costs nothing."""
        if not self.isActive():
            self.start(TICK_MS - int(time.monotonic() * 1000) % TICK_MS)
