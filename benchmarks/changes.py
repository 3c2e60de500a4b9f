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

import pytest

from benchmarks.stage import application, new_window
from loop_desktop.changes.git import Git
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.changes.controller import ChangesController
from loop_desktop.ui.changes.delivery_watch import POLLING_MS
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.rows import DiffLine
from loop_desktop.ui.window.window import Window
from tests import fake_agent
from tests.changes.folders import Runs, committed, fill, git
from tests.core.clients import turn
from tests.driving import until
from tests.github import GitHub

FILES = 30_000
DEPENDENCY_FILES = 40_000
LARGE_TURN = 20_000
RUNS = 7
IDLE_SECONDS = 3
PAGES = 20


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


async def side_by_side(window: Window, project: Path, rng: random.Random) -> dict[str, float]:
    """Processor time to open a diff of 20,000 lines, half of them removed, and to page through some of it."""
    controller = window.findChild(ChangesController)
    chat = window.page.chat
    fill(project, {"rewritten.py": source(rng, 10_000)})
    count = len(chat.conversation.turn_changes)
    await chat.send_prompt(Prompt("wait"))
    fill(project, {"rewritten.py": source(rng, 10_000)})
    await chats.stop(chat)
    await until(lambda: len(chat.conversation.turn_changes) > count)
    size = window.size()
    window.resize(1440, 900)
    times: dict[bool, list[float]] = {False: [], True: []}
    for is_split in (False, True) * 3:
        window.context.change(side_by_side=is_split)
        await asyncio.sleep(0.3)
        start = time.process_time()
        view = controller.open().view
        await until(lambda view=view, rows=20_000 // (1 + is_split): len(view.timeline.rows) > rows)
        assert view.review.is_split == is_split
        # The same lines go by in both.
        for _ in range(PAGES // (1 + is_split)):
            view.scrolling.by(view.viewport().height())
            await asyncio.sleep(0.01)
        times[is_split].append((time.process_time() - start) * 1000)
        controller.close()
    window.resize(size)
    unified, split = map(median, times.values())
    return {"split": split / unified, "split_ms": split, "split_base_ms": unified}


async def idle_with_a_pull_request(project: Path) -> dict[str, float]:
    """Count what is started for over a minute, which is longer than the wait between two looks at running checks."""
    with pytest.MonkeyPatch.context() as patch:
        github = GitHub(project.with_name("hub"), project, patch)
        git(project, "switch", "-c", "work")
        git(project, "commit", "--allow-empty", "-m", "Work")
        git(project, "push", "origin", "work")
        create = [
            "gh",
            "pr",
            "create",
            "--repo=example/project",
            "--head=work",
            "--base=main",
            "--title=Work",
            "--body=",
        ]
        subprocess.run(create, cwd=project, input=b"", capture_output=True, check=True)
        github.do("pass")
        window = new_window()
        window.show()
        await window.pages.carry_out(LaunchRequest(path=str(project), agent=("custom", *fake_agent.command())))
        window.install_features()
        window.run("changes")
        await until(lambda: window.page.chat.state.delivery.pull)
        await asyncio.sleep(IDLE_SECONDS)
        before = github.requests
        await asyncio.sleep(POLLING_MS / 1000 + IDLE_SECONDS)
        asked = github.requests - before
        await window.shut_down()
        github.do("down")
    return {"idle_gh_commands": asked}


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

    def is_shown() -> bool:
        view = controller.panel.view if controller.panel else None
        return bool(view) and any(isinstance(drawn.layout.row, DiffLine) for drawn in view.drawn.values())

    for count, (name, files) in enumerate(cases.items(), 1):
        await chat.send_prompt(Prompt("wait"))
        fill(project, files)
        await chats.stop(chat)
        await until(lambda count=count: len(chat.conversation.turn_changes) == count)
        await asyncio.sleep(1)

        start = time.perf_counter()
        asyncio.get_running_loop().call_soon(window.run, "changes")
        shown = await longest_block(is_shown)
        figures[f"{name}_total_ms"] = (time.perf_counter() - start) * 1000
        until_then = time.monotonic() + 1
        figures[f"{name}_block_ms"] = max(shown, await longest_block(lambda end=until_then: time.monotonic() > end))
        controller.close()
    figures |= await side_by_side(window, project, rng)
    start = time.perf_counter()
    controller.open().scopes.setCurrentIndex(2)
    await longest_block(is_shown)
    figures["uncommitted_ms"] = (time.perf_counter() - start) * 1000
    await asyncio.sleep(IDLE_SECONDS)
    commands = []
    call = Git.call
    Git.call = lambda *arguments, **options: commands.append(arguments) or call(*arguments, **options)
    await asyncio.sleep(IDLE_SECONDS)
    Git.call = call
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
            figures |= loop.run_until_complete(panel(project, rng))
            figures |= loop.run_until_complete(idle_with_a_pull_request(small))
    status = figures["later_base_ms"]
    total = figures["many_files_total_ms"]
    figures |= {"uncommitted": figures["uncommitted_ms"] / status, "uncommitted_base_ms": status}
    return figures | {"first_screen": total / status, "first_screen_ms": total, "first_screen_base_ms": status}


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
