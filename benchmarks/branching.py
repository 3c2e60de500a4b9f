"""Branching a chat of 100 MB against one of 1 MB, and its longest stall: `python -m benchmarks.branching`."""

import asyncio
import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.library import Writer, write
from benchmarks.stage import in_a_window
from benchmarks.stalls import at_rest, watching
from loop_desktop.core.requests import branches
from loop_desktop.ui.branching.dialog import BranchDialog
from loop_desktop.ui.window.window import Window
from tests import fake_agent

ROUNDS = 3
WAYS = "hand_over", "retry_turn"
"""The first branches the saved chat. The second branches that branch, which is in the background process."""


class Seconds(NamedTuple):
    until_shown: float
    until_brief: float


async def fill_in_dialog(window: Window, command: str) -> BranchDialog:
    window.run(command)
    while not (shown := [dialog for dialog in window.findChildren(BranchDialog) if dialog.isVisible()]):
        await asyncio.sleep(0.01)
    shown[0].folder.setText(str(Path.home()))
    shown[0].agent.setCurrentText(" ".join(fake_agent.command()))
    return shown[0]


async def branch(window: Window, command: str) -> Seconds:
    """Go from the command, through the dialog, to the new chat on show. Time counts from the dialog's button."""
    source = window.page.chat
    dialog = await fill_in_dialog(window, command)
    started = time.monotonic()
    dialog.yes.click()
    while window.page.chat is source:
        await asyncio.sleep(0.01)
    await at_rest(window)
    until_shown = time.monotonic() - started
    size = source.state.size
    del source, dialog
    chat = window.page.chat
    assert chat.state.size > size / 2
    assert await branches.brief_of(chat, chat.id)
    until_brief = time.monotonic() - started
    # The source is closed and freed a moment later, which counts as a stall too.
    await asyncio.sleep(3)
    return Seconds(until_shown, until_brief)


async def branch_both_ways(window: Window, saved: Path, stalls: list[float]) -> list[Seconds]:
    await window.pages.open(saved)
    await at_rest(window)
    times = []
    for way in WAYS:
        async with watching(stalls):
            times.append(await branch(window, way))
    for chat in window.shell.core.chats:
        if chat is not window.page.chat:
            await window.shell.core.close_chat(chat)
    return times


async def measure(window: Window, small_file: Path, large_file: Path) -> dict[str, float]:
    window.context.change(agent_commands=(" ".join(fake_agent.command()),), checkpoints=False)
    gc.freeze()
    # This starts the background process, so that neither size pays for that.
    await branch_both_ways(window, small_file, [])
    stalls: list[float] = []
    small = [await branch_both_ways(window, small_file, []) for _ in range(ROUNDS)]
    large = [await branch_both_ways(window, large_file, stalls) for _ in range(ROUNDS)]
    pairs = zip(_medians_by_way(small), _medians_by_way(large), strict=True)
    small_seconds, large_seconds = max(pairs, key=lambda pair: pair[1] - pair[0])
    return {
        "stall": max(stalls),
        "seconds_more": large_seconds - small_seconds,
        "small_seconds": small_seconds,
        "large_seconds": large_seconds,
        "brief_seconds": median(way.until_brief for ways in large for way in ways),
    }


def _medians_by_way(rounds: list[list[Seconds]]) -> list[float]:
    return [median(each.until_shown for each in way) for way in zip(*rounds, strict=True)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = write(Path(folder) / "sessions/small.jsonl", Writer().pi(0), 1e6)
        large = write(Path(folder) / "sessions/large.jsonl", Writer().pi(1), 100e6)
        os.environ["PI_CODING_AGENT_DIR"] = folder
        subprocess.run([sys.executable, "-m", "loop_desktop", "index"], stdout=subprocess.DEVNULL, check=True)
        print(json.dumps(in_a_window(lambda window: measure(window, small, large)), indent=2))


if __name__ == "__main__":
    main()
