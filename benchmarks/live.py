"""What a streaming agent costs the window and the core: `python -m benchmarks.live`."""

import asyncio
import gc
import json
import os
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer

from benchmarks.processes import cpu_seconds
from benchmarks.stage import application, new_window
from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.window.window import Window
from tests import fake_agent

PIECES, PAUSE_MS, BURST = 20 * 1024 // 24, 15, 20_000


async def until(chat: ChatReplica, condition: Callable[[], object]) -> None:
    """Wait without polling, which would be counted."""
    met = asyncio.Event()
    disconnect = chat.changed.connect(lambda _: met.set() if condition() else None)
    if not condition():
        await asyncio.wait_for(met.wait(), 120)
    disconnect()


async def stream(window: Window, *, follow: bool) -> tuple[float, float]:
    """Return the percentage of one core, and the frames with new text in a second.

    Out of view, the stream follows two screens of text.
    """
    chat, view = window.page.chat, window.page.view
    await chat.send_prompt(Prompt(f"burst {0 if follow else 300}\nsleep 1000\nstream {PIECES} {PAUSE_MS}"))
    if follow != view.port.following:
        view.commands.run("follow")
    await asyncio.sleep(1)
    frames = []
    counting = view.synced.connect(lambda: frames.append(time.monotonic()))
    started, used = time.monotonic(), cpu_seconds()
    await until(chat, lambda: not chat.conversation.running)
    share = 100 * (cpu_seconds() - used) / (time.monotonic() - started)
    view.disconnect(counting)
    assert source_text(chat.conversation.messages[-1]).endswith(fake_agent.streamed(PIECES))
    assert view.port.following == follow
    assert follow or view.port.below > 0
    return share, (len(frames) - 1) / (frames[-1] - frames[0])


async def burst(window: Window) -> dict[str, float]:
    """Input is blocked for as long as a timer that is always due cannot fire."""
    chat, ticks, timer = window.page.chat, [], QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append((time.monotonic(), time.thread_time())))
    timer.start()
    await asyncio.sleep(0.05)
    await chat.send_prompt(Prompt(f"burst {BURST}"))
    window.page.view.commands.run("follow")
    await until(chat, lambda: not chat.conversation.running)
    seconds = time.monotonic() - ticks[0][0]
    await asyncio.sleep(2)
    timer.stop()
    return {
        "burst_block_ms": 1000 * max(later[0] - earlier[0] for earlier, later in pairwise(ticks)),
        # Unlike the figure above, this leaves out the time that other processes held the core.
        "burst_block_cpu_ms": 1000 * max(later[1] - earlier[1] for earlier, later in pairwise(ticks)),
        "burst_seconds": seconds,
        "burst_text_right": float(source_text(chat.conversation.messages[-1]) == fake_agent.streamed(BURST)),
    }


async def drive(project: str) -> dict[str, float]:
    window = new_window()
    window.restore_layout()
    window.resize(1280, 900)
    window.show()
    try:
        await window.pages.carry_out(LaunchRequest(path=project, agent=("custom", *fake_agent.command())))
        window.install_features()
        window.activateWindow()
        gc.freeze()
        await until(window.page.chat, lambda: window.page.chat.conversation.options.options)
        in_view, frame_rate = await stream(window, follow=True)
        out_of_view, _ = await stream(window, follow=False)
        figures = {"stream_in_view": in_view, "frame_rate": frame_rate, "stream_out_of_view": out_of_view}
        return figures | await burst(window)
    finally:
        await window.shut_down()


def measure() -> dict[str, float]:
    """Run in a scratch home, since the sidebar indexes whatever is there."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home, EventLoop(application()) as loop:
        os.environ.update(HOME=home, USERPROFILE=home, LOOP_DESKTOP_HOME=f"{home}/ours")
        application().setStyle("Fusion")
        asyncio.set_event_loop(loop)
        try:
            return loop.run_until_complete(drive(home))
        finally:
            os.environ.clear()
            os.environ.update(before)


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
