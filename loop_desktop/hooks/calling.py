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

from loop_desktop.hooks.caller import Caller

_CALLED = "LOOP_DESKTOP_HOOK_CALLED"
"""Windows cannot fork, so there the child is this program again. This tells it when its parent was called."""


def main(arguments: Sequence[str]) -> int:
    """The arguments are the agent, the kind of event, the seconds that it may take, and the agent's process."""
    with contextlib.suppress(Exception, KeyboardInterrupt):
        agent, kind, seconds, *rest = arguments
        process = int(next(iter(rest), 0))
        called = time.time_ns() // 1_000_000
        payload = sys.stdin.buffer.read()
        if sys.platform != "win32":
            waited_on, pipe = os.pipe()
            if not os.fork():
                os.close(waited_on)
                os.setsid()
                _work_apart(agent, kind, payload, Caller(process, float(seconds), called, pipe))
            os.close(pipe)
            select.select([waited_on], [], [], _seconds_left(float(seconds), called))
        elif parent_called := os.environ.pop(_CALLED, ""):
            _work_apart(agent, kind, payload, Caller(process, float(seconds), int(parent_called), os.dup(1)))
        else:
            _wait_for_new_process(arguments, payload, float(seconds), called)
    return 0


def _seconds_left(patience: float, called: int) -> float:
    return max(0, called / 1000 + patience - time.time())


def _wait_for_new_process(arguments: Sequence[str], payload: bytes, patience: float, called: int) -> None:
    import threading

    from loop_desktop.host.processes import DEVNULL, child_environment, own_command, start_apart

    def converse() -> None:
        with contextlib.suppress(OSError):
            with os.fdopen(sending, "wb", buffering=0) as pipe:
                pipe.write(payload)
            os.read(waited_on, 1)

    its_input, sending = os.pipe()
    waited_on, its_output = os.pipe()
    environment = child_environment() | {_CALLED: str(called)}
    start_apart(own_command("hook", *arguments), environment, stdin=its_input, stdout=its_output, stderr=DEVNULL)
    os.close(its_input)
    os.close(its_output)
    conversation = threading.Thread(target=converse, daemon=True)
    conversation.start()
    conversation.join(_seconds_left(patience, called))
    # An orderly exit would wait to close the pipe that the thread is still reading.
    os._exit(0)


def _work_apart(agent: str, kind: str, payload: bytes, caller: Caller) -> None:
    """Do the work and exit. An agent waits for its hook's pipes too, and may end the hook's whole group."""
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        gc.disable()
        from loop_desktop.hooks.recording import follow_wait, record

        if asking := record(agent, kind, payload, caller):
            gc.enable()
            follow_wait(asking, caller)
    finally:
        os._exit(0)
