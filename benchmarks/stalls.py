"""The longest that awkward input holds the window's thread: `python -m benchmarks.stalls [CASE ...]`."""

import asyncio
import gc
import json
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from benchmarks.library import Writer, write
from benchmarks.stage import in_a_window
from loop_desktop.conversation.events import End, Extend, Put
from loop_desktop.conversation.messages import Message, Role, Text, ToolCall, ToolStatus
from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.window.window import Window
from tests import fake_agent
from tests.cores import SilentBackend, open_backend
from tests.samples import prompt

RUNS = " ".join("`" * length for length in range(1, 700))
TEXTS = {
    "backticks": [
        "Run " + "`" * 200_000 + " this",
        "`" * 200_000,
        f"Runs {RUNS}",
        f"| a | b |\n|---|---|\n| {RUNS} | {'`' * 50_000} |\n",
    ],
    "list": [
        "- Modules\n" + "".join(f"  - item **{n}** of the list\n" for n in range(5000)),
        "1. Steps\n" + "".join(f"{'   ' * (1 + n % 4)}{n}. item {n} of the list\n" for n in range(5000)),
        "> - Quoted\n" + "".join(f">   - item {n} of the list\n" for n in range(5000)),
    ],
    "cell": [
        "| a | b |\n|---|---|\n| one | " + "a word, **another** and `code` " * 30_000 + "|\n| two | three |\n",
        "| a | b |\n|---|---|\n| one | " + "x" * 1_000_000 + " |\n",
    ],
}


@asynccontextmanager
async def watching(stalls: list[float]) -> AsyncIterator[None]:
    """Add the most CPU time, in milliseconds, between two ticks of a timer that is always due."""
    ticks = [time.thread_time()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.thread_time()))
    timer.start()
    yield
    await asyncio.sleep(0.05)
    timer.stop()
    stalls.append(1000 * max(later - earlier for earlier, later in pairwise(ticks)))


async def at_rest(window: Window) -> None:
    await asyncio.sleep(0.03)
    while not window.page.is_painted or window.page.view.port.unsettled:
        await asyncio.sleep(0.01)


async def press(window: Window, *keys: Qt.Key) -> None:
    for key in keys:
        QTest.keyClick(window.page.view, key)
        await at_rest(window)


async def shown(window: Window, text: str, pieces: int) -> float:
    """Return the longest stall while a reply arrives in pieces, and is then paged through from both ends."""
    chat = await open_backend(window.shell.core, SilentBackend())
    window.pages.show_chat(chat)
    await at_rest(window)
    window.page.view.port.following = True
    stalls: list[float] = []
    async with watching(stalls):
        size = len(text) // pieces + 1
        for start in range(0, len(text), size):
            chat.apply(Extend("reply", text[start : start + size]))
            await at_rest(window)
        chat.apply(End("reply"))
        await at_rest(window)
        await press(window, Qt.Key.Key_Home, Qt.Key.Key_PageDown, Qt.Key.Key_End, Qt.Key.Key_PageUp)
    return stalls[0]


async def home(window: Window, folder: Path) -> float:
    await window.pages.open(write(folder / "large.jsonl", Writer().pi(1), 100e6))
    await at_rest(window)
    stalls: list[float] = []
    async with watching(stalls):
        await press(window, Qt.Key.Key_Home)
        assert (window.page.view.timeline.start, window.page.view.port.offset) == (0, 0)
        await press(window, Qt.Key.Key_End)
    return stalls[0]


async def jumps(window: Window) -> dict[str, float]:
    """Go far into a reply of 2 MB that has not been parsed, in each way there is."""
    reply = "".join(f"Paragraph **{n}** has a few `words` in it, and then some more.\n\n" for n in range(32_000))
    failed = ToolCall("c", "bash", status=ToolStatus.ERROR)
    messages = prompt("q", "Go on"), Message("a", Role.ASSISTANT, (Text(reply), failed, Text("Done")))
    later = [prompt(f"later{n}", "Next\n" * 9) for n in range(12)]

    async def find(page: ChatPage) -> None:
        page.reading.find_text("Paragraph 31000", "a")
        while page.view.attention.focused != Key("a", "text0", 31_000):
            await asyncio.sleep(0.01)

    async def place(page: ChatPage) -> None:
        page.view.restore(ReadingPlace("a", "text0:31000"))

    async def scroll(page: ChatPage) -> None:
        await press(window, Qt.Key.Key_Home)
        bar = page.view.verticalScrollBar()
        bar.setSliderPosition(bar.maximum() * 9 // 10)

    async def failure(page: ChatPage) -> None:
        page.view.commands.run("previous_failure")

    figures = {}
    for jump in find, place, scroll, failure:
        chat = await open_backend(window.shell.core, SilentBackend())
        for message in (*messages, *later):
            chat.apply(Put(message))
        window.pages.show_chat(chat)
        await at_rest(window)
        stalls: list[float] = []
        async with watching(stalls):
            await jump(window.page)
            await at_rest(window)
        assert "a" in {placed.row.key.message for placed in window.page.view.port.placed}
        figures[f"jump[{jump.__name__}]"] = stalls[0]
    return figures | {"jump": max(figures.values())}


async def typing(window: Window, folder: Path) -> float:
    await window.pages.carry_out(LaunchRequest(path=str(folder), agent=("custom", *fake_agent.command())))
    await at_rest(window)
    editor = window.page.dock.composer.editor
    QGuiApplication.clipboard().setText("word " * 200_000)
    stalls: list[float] = []
    async with watching(stalls):
        editor.paste()
        for key in "typing on":
            await asyncio.sleep(0.1)
            QTest.keyClicks(editor, key)
    assert editor.text() == "typing on"
    return stalls[0]


async def measure(window: Window) -> dict[str, float]:
    wanted = sys.argv[1:] or [*TEXTS, "home", "paste", "jump"]
    await shown(window, "- A `warm` **start**\n\n| a |\n|---|\n| b |\n\n```\nc\n```\n", 1)
    gc.freeze()
    figures = {}
    for name in filter(TEXTS.__contains__, wanted):
        for number, text in enumerate(TEXTS[name]):
            figures[f"{name}[{number}]"] = await shown(window, text, 1)
            figures[f"{name}[{number}, streamed]"] = await shown(window, text, 20)
        figures[name] = max(value for key, value in figures.items() if key.startswith(name))
    if "jump" in wanted:
        figures |= await jumps(window)
    with tempfile.TemporaryDirectory() as folder:
        if "paste" in wanted:
            figures["paste"] = await typing(window, Path(folder))
        if "home" in wanted:
            figures["home"] = await home(window, Path(folder))
    return figures


if __name__ == "__main__":
    print(json.dumps(in_a_window(measure), indent=2))
