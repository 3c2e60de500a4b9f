"""Checkpoints and undo against `git status` in a large repository, and the Changes panel's first screen."""

import asyncio
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.stage import application, new_window
from loop_desktop.changes.git import Git
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.changes.controller import ChangesController
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.rows import DiffLine
from tests import fake_agent
from tests.changes.folders import Runs, committed, fill, git
from tests.core.clients import turn
from tests.driving import until

FILES = 30_000
DEPENDENCY_FILES = 40_000
LARGE_TURN = 20_000
RUNS = 7
IDLE_SECONDS = 3


def source(rng: random.Random, lines: int) -> str:
    return "".join(f"value_{n} = compute({rng.getrandbits(48)}, 'item')\n" for n in range(lines))


def name_of(number: int) -> str:
    return f"part{number % 40}/module{number % 1500}/file{number}.py"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def checkpoints(project: Path, rng: random.Random) -> dict[str, float]:
    def status() -> float:
        return seconds(lambda: subprocess.run(["git", "status"], cwd=project, capture_output=True, check=True))

    def edit_ten() -> None:
        fill(project, {name_of(number): source(rng, 100) for number in rng.sample(range(FILES), 10)})

    status()
    runs = Runs(project)
    times: dict[str, list[float]] = {"first": [seconds(runs.checkpoints.snapshot)], "later": [], "undo": []}
    statuses = []
    for _ in range(RUNS):
        statuses.append(status())
        edit_ten()
        times["later"].append(seconds(runs.checkpoints.snapshot))
        with runs.turn():
            edit_ten()
        times["undo"].append(seconds(runs.undo))
    figures = {}
    for name, taken in times.items():
        figures[name] = median(taken) / median(statuses)
        figures[f"{name}_ms"] = median(taken) * 1000
        figures[f"{name}_base_ms"] = median(statuses) * 1000
    return figures


async def history(project: Path, rng: random.Random) -> dict[str, float]:
    """A one-line turn of a real chat, before and after an undone turn of very many files; and that undo's dialog."""

    async def one_line_turns() -> float:
        taken = []
        for number in range(RUNS):
            start = time.perf_counter()
            await turn(chat, f"write line.txt {rng.random()}{number}")
            taken.append(time.perf_counter() - start)
        return median(taken) * 1000

    window = new_window()
    window.show()
    await window.pages.carry_out(LaunchRequest(path=str(project), agent=("custom", *fake_agent.command())))
    window.install_features()
    chat = window.page.chat
    await one_line_turns()
    figures = {"history_base_ms": await one_line_turns()}
    await turn(chat, f"really os.mkdir('many'); [Path(f'many/{{n}}').write_text(str(n)) for n in range({LARGE_TURN})]")
    await asyncio.sleep(1)
    window.run("undo_turn")
    figures["large_undo_block_ms"] = await longest_block(lambda: window.findChild(PlanDialog))
    window.findChild(PlanDialog).yes.click()
    blocked = await longest_block(lambda: is_undone(chat))
    figures["large_undo_block_ms"] = max(figures["large_undo_block_ms"], blocked)
    figures["history_ms"] = await one_line_turns()
    figures["history"] = figures["history_ms"] / figures["history_base_ms"]
    await window.shut_down()
    return figures


def is_undone(chat: ChatReplica) -> bool:
    return any(done.complete for card in chat.conversation.turn_changes.values() for done in card.restored)


async def longest_block(done: Callable[[], object]) -> float:
    """Return the longest time for which the event loop did not turn."""
    longest = 0.0
    while not done():
        start = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    return longest * 1000


async def panel(project: Path, rng: random.Random) -> dict[str, float]:
    window = new_window()
    window.resize(1280, 900)
    window.show()
    await window.pages.carry_out(LaunchRequest(path=str(project), agent=("custom", *fake_agent.command())))
    window.install_features()
    controller = window.findChild(ChangesController)
    chat = window.page.chat
    cases = {
        "many_files": {name_of(number): source(rng, 20) for number in range(2000)},
        "long_diff": {"long.py": source(rng, 20_000)},
    }
    figures = {}
    for count, (name, files) in enumerate(cases.items(), 1):
        await chat.send_prompt(Prompt("wait"))
        fill(project, files)
        await chats.stop(chat)
        await until(lambda count=count: len(chat.conversation.turn_changes) == count)
        await asyncio.sleep(1)

        def is_shown() -> bool:
            view = controller.panel.view if controller.panel else None
            return bool(view) and any(isinstance(drawn.layout.row, DiffLine) for drawn in view.drawn.values())

        start = time.perf_counter()
        asyncio.get_running_loop().call_soon(window.run, "changes")
        shown = await longest_block(is_shown)
        figures[f"{name}_total_ms"] = (time.perf_counter() - start) * 1000
        until_then = time.monotonic() + 1
        figures[f"{name}_block_ms"] = max(shown, await longest_block(lambda end=until_then: time.monotonic() > end))
        controller.close()
    controller.open().scopes.setCurrentIndex(2)
    await until(lambda: controller.panel.review.files)
    await asyncio.sleep(IDLE_SECONDS)
    commands = []
    call = Git.call
    Git.call = lambda *arguments, **options: commands.append(arguments) or call(*arguments, **options)
    await asyncio.sleep(IDLE_SECONDS)
    figures["idle_git_commands"] = len(commands)
    await window.shut_down()
    return figures


def measure() -> dict[str, float]:
    rng = random.Random(1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Path(folder).resolve() / "large"
        small = committed(project.with_name("small"), {name_of(number): source(rng, 20) for number in range(50)})
        fill(project, {name_of(number): source(rng, rng.randrange(10, 400)) for number in range(FILES)})
        # A commit of so many files would pack them in the background, as a clone's are.
        os.environ.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="gc.auto", GIT_CONFIG_VALUE_0="0")
        git(committed(project, {".gitignore": "node_modules/\n"}), "repack", "-a", "-d", "-q", "--window=0")
        library = rng.randbytes(2**30 // DEPENDENCY_FILES + 1)
        fill(project, {f"node_modules/p{n % 1000}/lib/{n}.js": library for n in range(DEPENDENCY_FILES)})
        figures = checkpoints(project, rng)
        loop = EventLoop(application())
        tasks.use_loop(loop)
        with loop:
            figures |= loop.run_until_complete(history(small, rng))
            return figures | loop.run_until_complete(panel(project, rng))


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
