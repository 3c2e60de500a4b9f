"""A real timeline in a real window, and a stopwatch for the thread that paints it."""

import asyncio
import math
import random
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from statistics import quantiles

from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.events import Event, Reset
from loop_desktop.conversation.messages import Message, Role, Text, ToolCall, ToolKind, ToolResult, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.core.client.core import Core
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.desktop import Desktop
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.base.file_watcher import watch
from loop_desktop.ui.timeline.view import TimelineView
from loop_desktop.ui.window.window import Window

SIZE = 900, 800
WORDS = "the a cache retry request **server** `send()` returns when history page and of is keeps *after* each to in"


def application() -> QApplication:
    QApplication.setDesktopFileName("loop-desktop")
    return QApplication.instance() or QApplication([])


def new_window() -> Window:
    settings = SettingsStore()
    return Window(Context(settings, Desktop()), Core(settings, watch))


def in_a_window(work: Callable[[Window], Awaitable[dict[str, float]]], chat: Path | None = None) -> dict[str, float]:
    """Return what is measured in a whole window, as the program shows it."""

    async def run() -> dict[str, float]:
        window = new_window()
        window.restore_layout()
        window.show()
        if chat:
            await window.pages.open(chat)
        window.install_features()
        window.activateWindow()
        try:
            return await work(window)
        finally:
            window.quitting.stops_work = True
            await window.shut_down()

    with EventLoop(application()) as loop:
        application().setStyle("Fusion")
        asyncio.set_event_loop(loop)
        return loop.run_until_complete(run())


def resident_megabytes(field: str = "VmRSS", process: int | str = "self") -> float:
    """`VmHWM` gives the peak. Only Linux is asked."""
    if sys.platform != "linux":
        return math.nan
    return int(Path(f"/proc/{process}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def milliseconds(action: Callable[[], object]) -> float:
    """Return the CPU time that an action and the painting that follows from it take."""
    start = time.thread_time()
    action()
    QApplication.processEvents()
    return (time.thread_time() - start) * 1000


def p95(samples: Iterable[float]) -> float:
    return quantiles(samples, n=20)[-1]


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS.split(), k=words)).capitalize() + "."


def markdown(rng: random.Random) -> str:
    """Return about 1 KB with the blocks that replies usually have."""
    code = "\n".join(f"total_{n} = compute({rng.randrange(999)}, 'x')" for n in range(5))
    items = "\n".join(f"- {prose(rng, 8)}" for _ in range(4))
    return f"## {prose(rng, 3)}\n\n{prose(rng, 60)}\n\n{items}\n\n```python\n{code}\n```\n\n{prose(rng, 40)}\n\n"


def round_of(number: int) -> list[Message]:
    """Return a prompt, a tool batch and a reply: 13 rows."""
    rng, name = random.Random(number), f"call{number}"
    call = ToolCall(name, "read", ToolKind.READ, "a.py", {}, ToolStatus.SUCCESS, ToolResult(name, text="done"))
    return [
        Message(f"q{number}", Role.USER, (Text(prose(rng, 12)),)),
        Message(f"t{number}", Role.ASSISTANT, (Text(prose(rng, 14)), call)),
        Message(f"a{number}", Role.ASSISTANT, (Text(markdown(rng)),)),
    ]


class Stage:
    def __init__(self, messages: Iterable[Message]) -> None:
        application()
        self.conversation = Conversation()
        self.conversation.apply(Reset(tuple(messages)))
        self.view = TimelineView(Context(SettingsStore(), Desktop()), self.conversation)
        self.view.resize(*SIZE)
        self.view.show()
        self.front()

    def front(self) -> None:
        """Uncover the window: a covered one is not painted."""
        self.view.raise_()
        self.view.viewport().update()
        painted = []
        connection = self.view.painted.connect(lambda: painted.append(True))
        while not painted or self.view.port.unsettled:
            QApplication.processEvents()
        self.view.disconnect(connection)

    def send(self, event: Event) -> None:
        self.view.notice(self.conversation.apply(event))
        self.view.settle()
