"""Finding and ending the processes that a child of ours has started. On Windows, none are found."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

MARK = "LOOP_DESKTOP_AGENT"
"""A variable that a child is given and its own children inherit, which tells them even once they are orphans."""


class Process(NamedTuple):
    pid: int
    parent: int
    started: float
    """By `time.monotonic`, to within a second."""
    command: str
    marked: bool


def offspring(pid: int, mark: str) -> list[Process]:
    """Return the living processes that come from a child whose `MARK` is `mark`. This blocks."""
    listed = list(_all_processes(f"{MARK}={mark}"))
    return [each for each in with_descendants(listed, lambda p: p.marked or p.pid == pid) if each.pid != pid]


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


def _all_processes(variable: str) -> Iterator[Process]:
    if sys.platform == "linux":
        booted = time.monotonic() - time.clock_gettime(time.CLOCK_BOOTTIME)
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError, ValueError, IndexError):
                fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
                # A zombie has no command.
                if command := os.fsdecode((folder / "cmdline").read_bytes()).replace("\0", " "):
                    started = booted + int(fields[19]) / os.sysconf("SC_CLK_TCK")
                    yield Process(int(folder.name), int(fields[1]), started, command, _has(folder, variable))
    elif sys.platform == "darwin":
        marked = {line.split()[0] for line in _ps("-E", "-o", "pid=,command=") if variable in line}
        for line in _ps("-o", "pid=,ppid=,etime=,command="):
            if found := re.match(r"\s*(\d+)\s+(\d+)\s+([\d:-]+)\s+(.*)", line):
                units = reversed(re.split("[:-]", found[3]))
                age = sum(int(count) * size for count, size in zip(units, (1, 60, 3600, 86400), strict=False))
                yield Process(int(found[1]), int(found[2]), time.monotonic() - age, found[4], found[1] in marked)


def _has(folder: Path, variable: str) -> bool:
    try:
        return variable.encode() in (folder / "environ").read_bytes()
    except OSError:
        return False


def _ps(*arguments: str) -> list[str]:
    listed = subprocess.run(["/bin/ps", "-Aww", *arguments], capture_output=True, check=False)
    return os.fsdecode(listed.stdout).splitlines()
