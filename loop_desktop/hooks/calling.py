"""`loop-desktop hook`: the process that an agent waits for. It prints nothing, never fails, and returns in time.

A child does the work, and lets its parent go as soon as the files have been read.
"""

import contextlib
import gc
import os
import sys
from collections.abc import Sequence

from loop_desktop.hooks.caller import Caller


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
    from loop_desktop.hooks.recording import follow_wait, record

    if asking := record(agent, kind, payload, caller):
        gc.enable()
        follow_wait(asking, caller)
