"""`loop-desktop hook`: the process that an agent waits for. It prints nothing, never fails, and returns in time.

A child does the work, and lets its parent go as soon as the files have been read.
"""

import contextlib
import gc
import os
import select
import sys
import time
from collections.abc import Sequence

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


def main(arguments: Sequence[str]) -> int:
    """The arguments are the agent, the kind of event, the seconds that it may take, and the agent's process."""
    with contextlib.suppress(Exception, KeyboardInterrupt):
        agent, kind, seconds, *process = arguments
        caller = Caller(int(next(iter(process), 0)), float(seconds))
        payload = sys.stdin.buffer.read()
        if sys.platform != "win32" and not os.fork():
            try:
                _work_apart(agent, kind, payload, caller)
            finally:
                os._exit(0)
        caller.wait()
    return 0


def _work_apart(agent: str, kind: str, payload: bytes, caller: Caller) -> None:
    """An agent waits for its hook's pipes too, and may end the hook's whole group."""
    if sys.platform != "win32":
        os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    gc.disable()
    from loop_desktop.hooks.recording import record

    record(agent, kind, payload, caller)
