"""The agent that waits for a hook, and for how long."""

import contextlib
import os
import time

PATIENCE_SECONDS = 4.0
_MARGIN_SECONDS = 0.05


class Caller:
    """The agent that waits for this hook. It called at `called`, and goes on when a byte is written to `pipe`."""

    def __init__(self, process: int, patience: float, called: int, pipe: int) -> None:
        self.process = process
        self.time = called
        self.was_kept = True
        """It still waited when it was last released."""
        self._deadline = time.monotonic() + patience - (time.time() - called / 1000)
        self._pipe = pipe
        self._is_released = False

    def release(self) -> None:
        self.was_kept = not self._is_released and time.monotonic() < self._deadline - _MARGIN_SECONDS
        if not self._is_released:
            self._is_released = True
            # Nobody reads it once the time is up.
            with contextlib.suppress(OSError):
                os.write(self._pipe, b"\n")
