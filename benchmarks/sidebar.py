"""What a large library costs the window: `python -m benchmarks.sidebar [CHATS [MEGABYTES]]`.

Frames are timed by the clock, from when one was due until it is painted, so they include whatever else held the thread.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.launch import LAUNCHES, probe
from benchmarks.library import OVERRIDES, Writer, write, write_library
from benchmarks.stage import application, new_window, p95
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.sidebar.controller import SidebarController
from loop_desktop.ui.window.window import Window

FRAME_SECONDS = 1 / 60
IDLE_FRAMES = 600


async def scroll(window: Window, goes_on: Callable[[int], bool]) -> list[float]:
    view, frames, steps = window.page.view, [], cycle([-60] * 100 + [60] * 100)
    while goes_on(len(frames)):
        due = time.perf_counter() + FRAME_SECONDS
        await asyncio.sleep(FRAME_SECONDS)
        view.scrolling.by(next(steps))
        view.settle()
        view.viewport().repaint()
        frames.append(1000 * (time.perf_counter() - due))
    return frames


async def scroll_frames(chat: Path, chats: int) -> dict[str, float]:
    window = new_window()
    window.show()
    await window.pages.open(chat)
    await scroll(window, lambda count: count < 200)
    before = await scroll(window, lambda count: count < IDLE_FRAMES)
    window.install_features()
    sidebar = window.findChild(SidebarController)
    directory = window.shell.core.directory
    during = await scroll(window, lambda _: len(sidebar.items) < chats and not directory.listing.problem)
    assert len(sidebar.items) == chats, directory.listing.problem
    await asyncio.sleep(5)
    idle = before + await scroll(window, lambda count: count < IDLE_FRAMES)
    await window.shut_down()
    window.hide()
    return {
        "indexing_frames": p95(during) / p95(idle),
        "indexing_frames_ms": p95(during),
        "indexing_frames_base_ms": p95(idle),
        "indexing_longest_frame_ms": max(during),
        "indexing_frame_count": len(during),
    }


def homes(folder: Path) -> dict[str, str]:
    return {"HOME": str(folder), "USERPROFILE": str(folder), "LOOP_DESKTOP_HOME": str(folder / "ours")}


def measure(chats: int = 2000, megabytes: int = 1000) -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, patch.dict(os.environ):
        for name in (*OVERRIDES, "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        full, empty = Path(folder) / "full", Path(folder) / "empty"
        empty.mkdir()
        write_library(full, chats, megabytes)
        chat = write(Path(folder) / "chat.jsonl", Writer().pi(0), 1e6)
        os.environ.update(homes(full))
        with EventLoop(application()) as loop:
            asyncio.set_event_loop(loop)
            figures = loop.run_until_complete(scroll_frames(chat, chats))
        seconds: dict[Path, list[float]] = {full: [], empty: []}
        for _ in range(LAUNCHES):
            for home, times in seconds.items():
                # Each launch starts at the same place in the chat.
                (home / "ours" / "library.json").unlink(missing_ok=True)
                times.append(probe(chat, homes=homes(home))["seconds"])
    launch, base = median(seconds[full]), median(seconds[empty])
    return figures | {
        "library_launch": launch / base,
        "library_launch_ms": 1000 * launch,
        "library_launch_base_ms": 1000 * base,
    }


if __name__ == "__main__":
    print(json.dumps(measure(*map(int, sys.argv[1:])), indent=2))
