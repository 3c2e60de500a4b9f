"""Ctrl+N from an open chat, with a long list of chats: `python -m benchmarks.new_chat [CHATS]`."""

import asyncio
import gc
import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.library import OVERRIDES, write_library
from benchmarks.sidebar import homes
from benchmarks.stage import in_a_window
from benchmarks.stalls import at_rest, watching
from loop_desktop.ui.sidebar.controller import SidebarController
from loop_desktop.ui.window.window import Window

PRESSES = 5


class FirstPaint(QObject):
    """Notes when the prompt's field is painted."""

    def __init__(self) -> None:
        super().__init__()
        self.moment = 0.0

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Paint and not self.moment:
            self.moment = time.perf_counter()
        return False


async def press_new_chat(window: Window, stalls: list[float]) -> float:
    """Return the milliseconds until the composer is painted. The watch goes on until its pickers are filled."""
    paint = FirstPaint()
    async with watching(stalls):
        start = time.perf_counter()
        QTest.keyClick(window, Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
        editor = window.focusWidget()
        assert editor.objectName() == "editor"
        editor.viewport().installEventFilter(paint)
        while not (paint.moment and window.pages.welcome.focusProxy().is_ready):
            await asyncio.sleep(0.005)
        await asyncio.sleep(0.3)
    return 1000 * (paint.moment - start)


async def measure(chats: int, window: Window) -> dict[str, float]:
    # As the program does once its features are installed.
    gc.freeze()
    sidebar = window.findChild(SidebarController)
    while len(sidebar.items) < chats or window.shell.core.directory.is_indexing:
        await asyncio.sleep(0.2)
    stalls: list[float] = []
    painted = []
    for item in sidebar.items[:PRESSES]:
        await window.pages.open(item.entry.path)
        await at_rest(window)
        await asyncio.sleep(1)
        assert QApplication.activeWindow() is window
        painted.append(await press_new_chat(window, stalls))
    return {"new_chat_stall": max(stalls), "new_chat_first_stall": stalls[0], "new_chat_painted": max(painted)}


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 5000
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for name in (*OVERRIDES, "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        os.environ.update(homes(Path(home)))
        files = write_library(Path(home), count, count // 250)
        # With a chat on show from the start, the first press has to load and build the page.
        print(json.dumps(in_a_window(partial(measure, count), files[0]), indent=2))
