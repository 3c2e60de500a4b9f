"""What all our processes cost together: a window, its core, and the guards of their children. Agents do not count."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import psutil

from tests.cores import core_processes


def ours(window: int, home: Path) -> list[psutil.Process]:
    tops = [psutil.Process(window), *core_processes(home)]
    found = {process.pid: process for process in tops}
    for child in (child for top in tops for child in top.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            if {"loop_desktop", "loop-desktop-guard"} & set(child.cmdline()):
                found[child.pid] = child
    return list(found.values())


def proportional_megabytes(processes: Iterable[psutil.Process]) -> float:
    return sum(process.memory_full_info().pss for process in processes) / 1e6


def cpu_seconds_of(pid: int) -> float:
    """Linux has a clock for each process, which counts nanoseconds where `cpu_times` has steps of 10 ms."""
    if sys.platform == "linux":
        return time.clock_gettime((~pid << 3) | 2)
    return sum(psutil.Process(pid).cpu_times()[:2])


@cache
def own_core() -> int:
    """Return the process id of the core that this process has started."""
    (core,) = core_processes(Path(os.environ["LOOP_DESKTOP_HOME"]).parent)
    return core.pid


def both_resident_megabytes() -> float:
    return sum(psutil.Process(pid).memory_info().rss for pid in (os.getpid(), own_core())) / 1e6


def cpu_seconds() -> float:
    """Return the CPU time of this process and its core."""
    return time.process_time() + cpu_seconds_of(own_core())
