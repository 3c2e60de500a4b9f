"""Runs `snapshot` or `undo` in a folder, and at its Nth step is killed or finds the disk full from then on."""

import os
import resource
import signal
import sys
from pathlib import Path

from loop_desktop.host.errors import UserError
from tests.changes.folders import Runs

STEPS = {"subprocess.Popen", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.symlink"}


def attempt(job, folder, step, trouble):
    """Return whether the job got by without reaching that step."""
    child = os.fork()
    if child:
        return os.waitpid(child, 0)[1] == 0
    count = 0

    def interrupt(event, arguments):
        nonlocal count
        is_writing = event == "open" and arguments[2] & os.O_CREAT
        if event in STEPS or is_writing:
            count += 1
            if count == step and trouble == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            elif count == step:
                # No write of ours or git's can add a byte now.
                resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    status = 2
    try:
        sys.addaudithook(interrupt)
        runs = Runs(Path(folder))
        runs.undo() if job == "undo" else runs.checkpoints.snapshot()
        status = int(count >= step)
    except UserError:
        status = 1
    finally:
        if status == 2:
            (Path(folder).parent / "unexpected").mkdir()
        os._exit(status)
