"""The terminal pane: a flood of output, Ctrl+C, a key's echo, and an idle shell."""

import asyncio
import gc
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest

from benchmarks.changes import longest_block
from benchmarks.processes import both_resident_megabytes
from benchmarks.stage import application, in_a_window
from loop_desktop.core.client.socket_link import ANSWER_SECONDS
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.terminal.ghostty import Emulator
from loop_desktop.ui.terminal.tabs import TerminalTabs
from loop_desktop.ui.window.window import Window
from tests import fake_agent

LINES = 3_000_000
RUNS = 3
IDLE_SECONDS = 3


class Events(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.ticks = 0
        self.painted_at = 0.0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.ticks += event.type() in (QEvent.Type.Timer, QEvent.Type.Paint)
        if event.type() == QEvent.Type.Paint:
            self.painted_at = time.perf_counter()
        return False


async def seconds_until(condition: Callable[[], object]) -> float:
    start = time.perf_counter()
    while not condition():
        await asyncio.sleep(0.001)
    return time.perf_counter() - start


async def measure(window: Window, project: str) -> dict[str, float]:
    def last_lines() -> list[str]:
        lines = ("".join(line.cells()).rstrip() for line in view.visible.lines.values())
        return list(filter(None, lines))[-2:]

    def at_prompt_after(text: str) -> bool:
        cursor = view.visible.cursor
        return cursor.column == 2 and last_lines()[-1] == "$" and text in last_lines()[0]

    # As the program does once its window is up.
    gc.freeze()
    window.resize(1280, 900)
    await window.pages.carry_out(LaunchRequest(path=project, agent=("custom", *fake_agent.command())))
    tabs = window.findChild(TerminalTabs)
    await tabs.open(window.page.chat)
    window.run("fill_with_terminal")
    view = tabs.view
    await asyncio.sleep(1)
    output = subprocess.check_output(["seq", "1", str(LINES)]).replace(b"\n", b"\r\n")
    floods, parses, blocks = [], [], []
    for run in range(RUNS):
        emulator = Emulator(view.emulator.size)
        start = time.perf_counter()
        for offset in range(0, len(output), 1 << 16):
            emulator.feed(output[offset : offset + (1 << 16)])
        parses.append(time.perf_counter() - start)
        start = time.perf_counter()
        view.replica.type(b"seq 1 %d; echo end$((%d))\r" % (LINES, run))
        blocks.append(await longest_block(lambda run=run: at_prompt_after(f"end{run}")))
        floods.append(time.perf_counter() - start)
    figures = {"flood_ms": median(floods) * 1000, "flood_base_ms": median(parses) * 1000, "block_ms": max(blocks)}
    figures["flood"] = figures["flood_ms"] / figures["flood_base_ms"]

    view.replica.type(b"yes 'a line of output that never ends'\r")
    await asyncio.sleep(5)
    early = both_resident_megabytes()
    await asyncio.sleep(15)
    figures["memory"] = both_resident_megabytes() / early
    QTest.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    figures["interrupt_ms"] = 1000 * await seconds_until(lambda: at_prompt_after(""))

    events = Events()
    view.viewport().installEventFilter(events)
    echoes = []
    for _ in range(21):
        await asyncio.sleep(0.1)
        start = time.perf_counter()
        column = view.visible.cursor.column
        QTest.keyClick(view, Qt.Key.Key_X)
        await seconds_until(lambda column=column: view.visible.cursor.column > column)
        await seconds_until(lambda start=start: events.painted_at > start)
        echoes.append(events.painted_at - start)
    figures["echo_ms"] = median(echoes) * 1000
    await asyncio.sleep(1)
    idle = Events()
    application().installEventFilter(idle)

    def count_ticks() -> int:
        """A wait on the window's own loop would itself be a timer. The link's timeouts for the last keys end first."""
        time.sleep(2 * ANSWER_SECONDS + 1)
        before = idle.ticks
        time.sleep(IDLE_SECONDS)
        return idle.ticks - before

    return figures | {"idle": await asyncio.to_thread(count_ticks)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SHELL="/bin/bash", HOME=folder)
        Path(folder, ".bashrc").write_text("PS1='$ '; unset HISTFILE\n")
        project = Path(folder, "project")
        project.mkdir()
        print(json.dumps(in_a_window(lambda window: measure(window, str(project))), indent=2))
