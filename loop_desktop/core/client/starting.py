"""Starting `loop-desktop serve`, apart from this process so that it outlives it."""

import contextlib
import subprocess

from loop_desktop.host.catalogue import language_environment
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.processes import DEVNULL, PIPE, child_environment, own_command, start_apart

_ahead: list["subprocess.Popen[bytes]"] = []
_started: list["subprocess.Popen[bytes]"] = []
"""Kept so that they are waited for once they have exited."""


def start_core_ahead() -> None:
    """Have the core start while this process loads its window. A failure is left for `start_core` to report."""
    with contextlib.suppress(OSError):
        _ahead.append(_spawn())


def start_core() -> "subprocess.Popen[bytes]":
    """Return the new process, which exits with 0 if another is serving already."""
    _started[:] = [process for process in _started if process.poll() is None]
    try:
        process = _ahead.pop() if _ahead else _spawn()
    except OSError as error:
        words = tr("Loop Desktop’s background process could not be started: {reason}", reason=reason(error))
        raise UserError(words) from error
    _started.append(process)
    return process


def _spawn() -> "subprocess.Popen[bytes]":
    environment = child_environment() | language_environment()
    if "LOOP_DESKTOP_HOME" in environment:
        environment["LOOP_DESKTOP_HOME"] = str(data_folder().absolute())
    return start_apart(own_command("serve"), environment, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE)
