"""Finding and ending the processes that a child of ours has started, and those that use a file or a folder."""

import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

MARK = "LOOP_DESKTOP_AGENT"
"""A variable that a child is given and its own children inherit, which tells them even once they are orphans."""


class Process(NamedTuple):
    pid: int
    parent: int
    started: float
    """By `time.monotonic`."""
    command: str
    marked: bool


def offspring(pid: int, mark: str) -> list[Process]:
    """Return the living processes that come from a child whose `MARK` is `mark`. This blocks.

    On Windows it finds none.
    """
    if sys.platform == "win32":
        return []
    now = time.monotonic()
    listed = []
    for facts in _processes("ppid", "create_time", "cmdline", "environ"):
        # A zombie has no command.
        if facts["cmdline"]:
            started = now - _age(facts["create_time"])
            is_marked = (facts["environ"] or {}).get(MARK) == mark
            listed.append(Process(facts["pid"], facts["ppid"], started, " ".join(facts["cmdline"]), is_marked))
    return [each for each in with_descendants(listed, lambda p: p.marked or p.pid == pid) if each.pid != pid]


def is_alive(pid: int) -> bool:
    """Tell whether a process may still be there. One whose id is not known, and so is 0, may."""
    if pid <= 0:
        return True
    if sys.platform == "win32":
        import psutil

        return psutil.pid_exists(pid)
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True


def with_descendants(processes: list[Process], wanted: Callable[[Process], bool]) -> list[Process]:
    found = {process.pid for process in processes if wanted(process)}
    while added := {process.pid for process in processes if process.parent in found} - found:
        found |= added
    return [process for process in processes if process.pid in found]


def standard_output(process: Process) -> str:
    """Return a path by which to read its output, should that be a file. Only Linux has one."""
    return f"/proc/{process.pid}/fd/1" if sys.platform == "linux" else ""


def signal_all(processes: Iterable[Process], *, force: bool) -> None:
    if sys.platform != "win32":
        for process in processes:
            with contextlib.suppress(OSError):
                os.kill(process.pid, signal.SIGKILL if force else signal.SIGTERM)


def program_working_in(folder: Path) -> str:
    """Return the name of a program, such as a terminal's shell, whose current folder is inside this one."""
    for facts in _processes("cwd"):
        if facts["cwd"] and Path(facts["cwd"]).is_relative_to(folder):
            return _name_of(facts["pid"])
    return ""


def is_open_for_writing(file: str) -> bool:
    """Tell whether another process holds a file open to write it. Only Linux says how a file was opened."""
    if sys.platform != "linux":
        return False
    others = (facts for facts in _processes("open_files") if facts["pid"] != os.getpid())
    opened = (each for facts in others for each in facts["open_files"] or ())
    return any(each.path == file and each.mode != "r" for each in opened)


def _processes(*wanted: str) -> Iterator[dict[str, Any]]:
    """Yield these facts and the `pid` of each process. A fact that we may not know is None."""
    import psutil

    for pid in psutil.pids():
        # For a process that Windows will not describe, psutil may pass the system's own error on.
        with contextlib.suppress(psutil.Error, OSError):
            yield psutil.Process(pid).as_dict(["pid", *wanted])


def _name_of(pid: int) -> str:
    import psutil

    try:
        return psutil.Process(pid).name()
    except (psutil.Error, OSError):
        return f"PID {pid}"


def _age(created: float) -> float:
    if sys.platform == "linux":
        import psutil

        # psutil counts from a boot time in whole seconds, which would be up to a second off.
        return time.clock_gettime(time.CLOCK_BOOTTIME) - (created - psutil.boot_time())
    return time.time() - created
