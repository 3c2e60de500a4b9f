"""Whether memory levels off over a long day.

First come 500 streamed turns in four chats, with 200 switches between them. Then come 40 visits to ten chats of 10 MB,
in each of which a command prints 4 MB.
"""

import asyncio
import gc
import json
import tempfile

from PySide6.QtCore import QCoreApplication, QEvent

from benchmarks.live import until
from benchmarks.memory import write_journals
from benchmarks.processes import both_resident_megabytes
from benchmarks.stage import application, new_window
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.window.window import Window
from tests import fake_agent

TURNS, SWITCHES, CHATS, WARM = 500, 200, 4, 50
LARGE_CHATS = 10
ROUNDS = 4
TURN = "say I'll look.\nrun 0 make test\nsay ## Result\\n\\n```python\\nprint('done')\\n```\\n\\n\nstream 40 1"


def settled_memory() -> float:
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return both_resident_megabytes()


async def visit_large_chats(window: Window, project: str) -> dict[str, float]:
    """Memory is taken as it is, without a collection of ours. Each chat ends 16 MB larger than it began."""
    paths = write_journals(LARGE_CHATS, 10, project)
    sizes = []
    for path in paths * ROUNDS:
        await window.pages.open(path)
        chat = window.page.chat
        await chat.send_prompt(Prompt("print 4000 300"))
        await until(chat, lambda chat=chat: not chat.conversation.running)
        # The chat before it is still being closed.
        await asyncio.sleep(1.5)
        sizes.append(both_resident_megabytes())
    early = max(sizes[:LARGE_CHATS])
    late = max(sizes[-LARGE_CHATS:])
    return {"heavy": late / early, "heavy_mb": late, "heavy_base_mb": early}


async def drive(project: str) -> dict[str, float]:
    window, chats = new_window(), []
    window.show()
    window.install_features()
    try:
        for number in range(CHATS):
            await window.pages.carry_out(
                LaunchRequest(path=project, agent=("custom", *fake_agent.command()), prompt=f"Chat {number}")
            )
            chats.append(chat := window.page.chat)
            await until(chat, lambda chat=chat: not chat.conversation.running)
        for turn in range(TURNS):
            window.pages.show_chat(chat := chats[turn * SWITCHES // TURNS % CHATS])
            await chat.send_prompt(Prompt(TURN))
            await until(chat, lambda chat=chat: not chat.conversation.running)
            await asyncio.sleep(0.02)
            if turn + 1 == WARM:
                warm = settled_memory()
        final = settled_memory()
        heavy = await visit_large_chats(window, project)
    finally:
        await window.shut_down()
    return {"soak": final / warm, "soak_mb": final, "soak_base_mb": warm} | heavy


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as project, EventLoop(application()) as loop:
        asyncio.set_event_loop(loop)
        return loop.run_until_complete(drive(project))


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
