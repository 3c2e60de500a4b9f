"""The longest that branching a 100 MB chat holds the window's thread: `python -m benchmarks.branching`."""

import asyncio
import gc
import json
import tempfile
import time
from pathlib import Path

from benchmarks.library import Writer, write
from benchmarks.stage import in_a_window
from benchmarks.stalls import at_rest, watching
from loop_desktop.ui.branching.dialog import BranchDialog
from loop_desktop.ui.window.window import Window
from tests import fake_agent


async def branch(window: Window, command: str) -> float:
    """Go from the command, through the dialog, to the new chat on show. Return the seconds taken."""
    source = window.page.chat
    window.run(command)
    while not ((dialog := window.findChild(BranchDialog)) and dialog.isVisible()):
        await asyncio.sleep(0.01)
    dialog.folder.setText(str(Path.home()))
    dialog.agent.setCurrentText(" ".join(fake_agent.command()))
    started = time.monotonic()
    dialog.yes.click()
    while window.page.chat is source:
        await asyncio.sleep(0.01)
    await at_rest(window)
    seconds = time.monotonic() - started
    await window.page.chat.load_all()
    assert len(window.page.chat.conversation.messages) >= len(source.conversation.messages) - 100
    # The source is closed and freed a moment later, which counts too.
    del source
    await asyncio.sleep(3)
    return seconds


async def measure(window: Window) -> dict[str, float]:
    window.context.change(agent_commands=(" ".join(fake_agent.command()),), checkpoints=False)
    gc.freeze()
    stalls: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        await window.pages.open(write(Path(folder) / "large.jsonl", Writer().pi(1), 100e6))
        await at_rest(window)
        async with watching(stalls):
            seconds = await branch(window, "hand_over")
        async with watching(stalls):
            await branch(window, "retry_turn")
    return {"stall": max(stalls), "saved_ms": stalls[0], "driven_ms": stalls[1], "seconds": seconds}


if __name__ == "__main__":
    print(json.dumps(in_a_window(measure), indent=2))
