"""A command that prints 30 MB, and a batch of 5,000 calls: `python -m benchmarks.output [CASE]`.

Each case runs in a process of its own, since memory that one has freed would hide the next one's growth.
"""

import asyncio
import gc
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.library import cpu, load_lines
from benchmarks.live import until
from benchmarks.processes import both_resident_megabytes, cpu_seconds, own_core
from benchmarks.stage import in_a_window, resident_megabytes
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.conversation.output import whole_text
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.export.formats import encoded
from loop_desktop.timeline.display import Display
from loop_desktop.timeline.rows import Disclosure, PanelsRow, ToolRow
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.window.window import Window
from tests import fake_agent

KILOBYTES = 30_000
CALLS = 5000


async def begin(window: Window, project: str, prompt: str) -> ChatReplica:
    """Run a small turn first, so that what is loaded once is not counted."""
    await window.pages.carry_out(LaunchRequest(path=project, agent=("custom", *fake_agent.command()), prompt=prompt))
    chat = window.page.chat
    await until(chat, lambda: not chat.conversation.running)
    await asyncio.sleep(1)
    gc.freeze()
    return chat


async def expand(window: Window, until_kind: type) -> None:
    view = window.page.view
    while not any(isinstance(placed.row, until_kind) for placed in view.port.placed):
        await asyncio.sleep(0.05)
        closed = [p.row for p in view.port.placed if isinstance(p.row, Disclosure) and p.row.expanded is False]
        if closed and closed[-1].key.message == window.page.chat.conversation.messages[-1].key:
            view.toggle(closed[-1].key)


async def clocks_at(chat: ChatReplica, progress: Callable[[], int], *marks: int) -> list[float]:
    clocks = []
    for mark in marks:
        await until(chat, lambda mark=mark: progress() >= mark)
        clocks.append(cpu_seconds())
    await until(chat, lambda: not chat.conversation.running)
    return clocks


async def printing(window: Window, project: str, *, opened: bool) -> dict[str, float]:
    chat = await begin(window, project, "print 100 100")
    before = both_resident_megabytes()
    await chat.send_prompt(Prompt(f"print {KILOBYTES} 30000"))
    if opened:
        await expand(window, PanelsRow)

    def kilobytes() -> int:
        result = next((getattr(part, "result", None) for part in chat.conversation.messages[-1].parts), None)
        return (len(result.text) + sum(map(len, result.rest))) // 1000 if result else 0

    clocks = await clocks_at(chat, kilobytes, 1000, 5000, KILOBYTES - 4500, KILOBYTES - 500)
    await asyncio.sleep(1)
    growth = resident_megabytes("VmHWM") + resident_megabytes("VmHWM", own_core()) - before
    assert whole_text(chat.conversation.messages[-1].parts[0].result) == fake_agent.printed(KILOBYTES)
    figures = {"memory": growth * 1000 / KILOBYTES, "memory_mb": growth}
    figures["time"] = (clocks[3] - clocks[2]) / (clocks[1] - clocks[0])
    return figures if opened else figures | reopening(chat.state.record.path)


def reopening(journal: Path) -> dict[str, float]:
    def against_json(action: Callable[[], object]) -> float:
        return median(cpu(action) / cpu(lambda: load_lines([journal])) for _ in range(5))

    def export(name: str, *, tools: bool) -> bytes:
        return encoded(name, Timeline(load_journal(journal), Display(all_tools=tools)))

    text = whole_text(load_journal(journal).messages[-1].parts[0].result)

    def against_reading_and_writing(name: str, write: Callable[[], object]) -> float:
        """`write` is the least that puts the output into that format."""

        def allowance() -> float:
            return 2 * cpu(lambda: load_lines([journal])) + cpu(write)

        return median(cpu(lambda: export(name, tools=True)) / allowance() for _ in range(5))

    return {
        "reopening": against_json(lambda: load_journal(journal)),
        "exporting": against_json(lambda: export("txt", tools=False)),
        "exporting_tools": against_reading_and_writing("txt", text.encode),
        "exporting_json": against_reading_and_writing("json", lambda: json.dumps(text, ensure_ascii=False).encode()),
    }


async def batch(window: Window, project: str, *, opened: bool) -> dict[str, float]:
    chat = await begin(window, project, "calls 50 2")
    await chat.send_prompt(Prompt(f"calls {CALLS + 100} 5"))
    if opened:
        await expand(window, ToolRow)
        window.page.view.commands.run("follow")
    marks = 100, 1100, CALLS - 900, CALLS + 100
    clocks = await clocks_at(chat, lambda: len(chat.conversation.messages[-1].parts), *marks)
    first = clocks[1] - clocks[0]
    last = clocks[3] - clocks[2]
    return {"time": last / first, "time_ms": 1000 * last, "time_base_ms": 1000 * first}


CASES = {
    "print": (printing, False),
    "print_open": (printing, True),
    "batch": (batch, False),
    "batch_open": (batch, True),
}


def measure(case: str) -> dict[str, float]:
    run, opened = CASES[case]
    with tempfile.TemporaryDirectory() as project:
        figures = in_a_window(lambda window: run(window, project, opened=opened))
    return {f"{case}_{name}": value for name, value in figures.items()}


def measure_all() -> dict[str, float]:
    figures = {}
    for case in CASES:
        figures |= json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.output", case]))
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1]) if sys.argv[1:] else measure_all(), indent=2))
