"""What another agent's writing costs: `python -m benchmarks.appending`. It reads its figures from Linux's /proc."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable
from itertools import islice
from pathlib import Path

from benchmarks.library import Writer, write, write_library
from benchmarks.stage import in_a_window
from loop_desktop.library.library import Library
from loop_desktop.ui.window.window import Window

SECONDS = 60
CHATS = 2000


def seconds_used() -> float:
    """Return the CPU time of this process and of its children, ended or not."""
    ticks = 0
    for children in Path("/proc/self/task").glob("*/children"):
        for child in children.read_text().split():
            ticks += sum(map(int, Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")


def bytes_read() -> int:
    return int(Path("/proc/self/io").read_text().split()[1])


def append(path: Path, record: object) -> None:
    with path.open("ab") as file:
        file.write(json.dumps(record).encode() + b"\n")


async def share_of_a_core(work: Awaitable[None]) -> float:
    started = time.monotonic()
    used = seconds_used()
    await work
    return 100 * (seconds_used() - used) / (time.monotonic() - started)


def measure() -> dict[str, float]:
    # Files that were just written would all be listed as running, each with a mark that turns.
    files = write_library(Path.home(), CHATS, CHATS // 100)
    for number, file in enumerate(files):
        os.utime(file, (1.7e9 + number,) * 2)
    old = files[0]
    records = Writer().claude_code(CHATS)
    session = write(Path.home() / ".claude/projects/p/large.jsonl", records, 50e6)
    Library().update()
    append(session, next(records))
    before = bytes_read()
    Library().update()
    figures = {"restart_read": 100 * (bytes_read() - before) / session.stat().st_size}
    os.utime(session, (1.75e9,) * 2)
    Library().update()

    async def keep_appending() -> None:
        for record in islice(records, SECONDS):
            append(session, record)
            await asyncio.sleep(1)

    async def watch(window: Window) -> dict[str, float]:
        directory = window.shell.core.directory
        await asyncio.sleep(5)
        figures["idle"] = await share_of_a_core(asyncio.sleep(SECONDS))
        append(old, {"type": "session_info", "name": "Renamed"})
        started = time.monotonic()
        while not any(item.title == "Renamed" for item in directory.listed()):
            await asyncio.sleep(0.5)
        figures["old_seconds"] = time.monotonic() - started
        # Long enough for the indexer to end, so that starting it again is counted.
        os.utime(old, (1.7e9,) * 2)
        await asyncio.sleep(70)
        figures["appending"] = await share_of_a_core(keep_appending())
        return figures

    return in_a_window(watch)


if __name__ == "__main__":
    print(json.dumps(measure() if sys.platform == "linux" else {}, indent=2))
