"""The agent that waits for a hook, and for how long."""

import os
import select
import time

PATIENCE_SECONDS = 4.0
_MARGIN_SECONDS = 0.05


class Caller:
    """The agent that waits for this hook."""

    def __init__(self, process: int, patience: float) -> None:
        self.process = process
        self.time = time.time_ns() // 1_000_000
        self.was_kept = True
        """It still waited when it was last released."""
        self._deadline = time.monotonic() + patience
        self._pipe = os.pipe()
        self._is_released = False

    def wait(self) -> None:
        os.close(self._pipe[1])
        select.select([self._pipe[0]], [], [], max(0, self._deadline - time.monotonic()))

    def release(self) -> None:
        self.was_kept = not self._is_released and time.monotonic() < self._deadline - _MARGIN_SECONDS
        if not self._is_released:
            self._is_released = True
            os.close(self._pipe[1])
