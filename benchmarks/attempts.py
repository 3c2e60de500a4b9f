"""What six attempts that stream at once cost the window and the core: `python -m benchmarks.attempts`."""

import asyncio
import gc
import json
import tempfile
from pathlib import Path

from benchmarks.live import PAUSE_MS, PIECES
from benchmarks.processes import cpu_seconds
from benchmarks.stage import application, new_window
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import attempts
from loop_desktop.core.requests.attempts import AttemptsOrder, Contender
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.window.window import Window
from tests import fake_agent
from tests.changes.folders import committed
from tests.core.test_attempts import settled

SECONDS = 8


async def share_of_core(window: Window, project: Path, count: int, *, shows_chat: bool) -> float:
    """The agents start and answer a first prompt before anything is counted."""
    link = await window.shell.core.background()
    launchers = window.shell.core.launchers()
    contenders = [Contender(("custom", *fake_agent.command()))] * count
    name = await attempts.start(link, AttemptsOrder(str(project), Prompt("say Ready"), contenders), launchers)
    chats = [attempt.chat for attempt in (await settled(link, name)).attempts]
    if shows_chat:
        window.pages.show_chat(await window.shell.core.open(await attempts.address_of(link, name, chats[0])))
    else:
        window.context.attempts_requested.emit(name, "")
    assert not await attempts.follow_up(link, name, chats, Prompt(f"stream {PIECES} {PAUSE_MS}"), launchers)
    await asyncio.sleep(2)
    used = cpu_seconds()
    await asyncio.sleep(SECONDS)
    used = cpu_seconds() - used
    assert {attempt.state for attempt in (await attempts.news(link, name, None)).attempts} == {"running"}
    await attempts.stop(link, name)
    await settled(link, name)
    return 100 * used / SECONDS


async def drive(project: Path) -> dict[str, float]:
    window = new_window()
    window.restore_layout()
    window.resize(1280, 900)
    window.show()
    window.install_features()
    gc.freeze()
    figures = {}
    try:
        for name, shows_chat in ("table", False), ("chat", True):
            one = await share_of_core(window, project, 1, shows_chat=shows_chat)
            six = await share_of_core(window, project, 6, shows_chat=shows_chat)
            figures |= {name: six / one, f"{name}_one": one, f"{name}_six": six}
    finally:
        await window.shut_down()
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, EventLoop(application()) as loop:
        asyncio.set_event_loop(loop)
        print(json.dumps(loop.run_until_complete(drive(committed(Path(folder), {"a.txt": "one\n"}))), indent=2))
