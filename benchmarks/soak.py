"""Whether memory levels off over a long day: 500 streamed turns in four chats, with 200 switches between them."""

import asyncio
import gc
import json
import tempfile

from PySide6.QtCore import QCoreApplication, QEvent
from qasync import QEventLoop

from benchmarks.live import until
from benchmarks.pictures import _resident_megabytes
from benchmarks.stage import application, new_window
from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.conversation.state import Prompt
from tests import fake_agent

TURNS, SWITCHES, CHATS, WARM = 500, 200, 4, 50
TURN = "say I'll look.\nrun 0 make test\nsay ## Result\\n\\n```python\\nprint('done')\\n```\\n\\n\nstream 40 1"


def settled_memory() -> float:
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return _resident_megabytes()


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
            await chat.send(Prompt(TURN))
            await until(chat, lambda chat=chat: not chat.conversation.running)
            await asyncio.sleep(0.02)
            if turn + 1 == WARM:
                warm = settled_memory()
        final = settled_memory()
    finally:
        await window.shut_down()
    return {"soak": final / warm, "soak_mb": final, "soak_base_mb": warm}


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as project, QEventLoop(application()) as loop:
        asyncio.set_event_loop(loop)
        return loop.run_until_complete(drive(project))


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
