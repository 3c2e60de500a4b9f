"""Work on another machine, over a real sshd at a round trip of 80 ms. It takes root, and is skipped without."""

import asyncio
import gc
import json
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from benchmarks.launch import LAUNCHES, probe, sessions
from benchmarks.library import Writer, write
from benchmarks.processes import cpu_seconds_of
from benchmarks.stage import in_a_window, resident_megabytes
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.files import linked_files
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats, undo
from loop_desktop.core.state import FileAddress
from loop_desktop.files.gate import Gate
from loop_desktop.remote.saved import SavedMachine, machines_file, save_machine
from loop_desktop.ui.window.window import Window
from tests import fake_agent
from tests.core.clients import new_chat
from tests.driving import received
from tests.far_host.host import FAR, HOME, FarHost, far_host, is_possible
from tests.machines import install_in

ROUND_TRIP = 0.08
MACHINES = 20
CHATS_ON_EACH = 100
IDLE_SECONDS = 50
"""Two heartbeats."""
RUNS = 5


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.002)


async def turn(chat: ChatReplica, text: str) -> None:
    await chat.send_prompt(Prompt(text))
    await until(lambda: not chat.state.is_working)


def extra_round_trips(name: str, far: list[float], there: list[float]) -> dict[str, float]:
    """A difference of two times doubles their noise, so each side is its least disturbed run."""
    extra = (min(far) - min(there)) / ROUND_TRIP
    return {name: extra, f"{name}_ms": 1000 * min(far), f"{name}_base_ms": 1000 * min(there)}


async def show(window: Window, chat: ChatReplica) -> None:
    await window.pages.show_where_left(chat)
    await until(lambda: window.page.is_painted)


async def typing_and_scrolling(window: Window, pair: list[ChatReplica]) -> dict[str, float]:
    costs: dict[tuple[str, str], list[float]] = {}
    for chat in pair:
        await turn(chat, "burst 3000")
    for chat in pair * RUNS:
        await show(window, chat)
        view = window.page.view
        editor = window.page.dock.composer.editor
        steps = cycle([-60] * 25 + [60] * 25)

        def scroll(view=view, steps=steps) -> None:
            view.scrolling.by(next(steps))
            view.settle()
            view.viewport().repaint()

        for name, action in ("typing", partial(QTest.keyClick, editor, Qt.Key.Key_A)), ("scrolling", scroll):
            for _ in range(50):
                start = time.thread_time()
                action()
                await asyncio.sleep(0.008)
                costs.setdefault((name, chat.machine), []).append(1000 * (time.thread_time() - start))
        window.page.dock.composer.set_draft(Prompt())
    figures = {}
    for name in ("typing", "scrolling"):
        far, here = median(costs[name, "far"]), median(costs[name, ""])
        figures |= {name: far / here, f"{name}_ms": far, f"{name}_base_ms": here}
    return figures


async def undoing(pair: list[ChatReplica]) -> dict[str, float]:
    taken: dict[str, list[float]] = {"": [], "far": []}
    for chat in pair * RUNS:
        await turn(chat, "\n".join(f"write file{number}.txt {time.time()}" for number in range(10)))
        start = time.perf_counter()
        plan = await undo.plan_undo(chat, [await undo.latest_undoable(chat)], "")
        await undo.carry_out(chat, plan.token, {file.path for file in plan.files})
        taken[chat.machine].append(time.perf_counter() - start)
        assert len(plan.files) == 10
    return extra_round_trips("undo", taken["far"], taken[""])


async def stopping(host: FarHost, chat: ChatReplica) -> dict[str, float]:
    """The agent's own log says when Stop reached it."""
    large = Path(tempfile.gettempdir(), f"{host.folder.name}.bin")
    large.write_bytes(os.urandom(100 * 10**6))
    await turn(chat, f"say [It]({large})")
    fractions: list[float] = []
    gate = Gate(linked_files(chat, chat.conversation))
    began = time.perf_counter()
    saving = asyncio.ensure_future(gate.save(str(large), Path.home() / "copy.bin", fractions.append))
    arrivals, answers = [], []
    for _ in range(3):
        await chat.send_prompt(Prompt("wait"))
        if chat.queue.can_resume:
            await chats.resume_queue(chat)
        await until(lambda: fractions and chat.conversation.running)
        await asyncio.sleep(0.3)
        start = time.time()
        await chats.stop(chat)
        answers.append(time.time() - start)
        await until(lambda: not chat.state.is_working)
        arrivals.append(received(host.home / "log", "session/cancel")[-1]["at"] - start)
    assert not saving.done()
    await saving
    large.unlink()
    figures = {"stop": max(arrivals) / ROUND_TRIP, "stop_answered": max(answers) / ROUND_TRIP}
    return figures | {"download_seconds": time.perf_counter() - began}


async def catching_up(host: FarHost, chat: ChatReplica) -> dict[str, float]:
    await turn(chat, "print 3000 100")
    await chat.send_prompt(Prompt("sleep 1500\nprint 1000 100"))
    host.do("freeze")
    host.do("cut")
    await asyncio.sleep(5)
    before = host.bytes_moved
    host.do("thaw")
    await until(lambda: not (chat.is_offline or chat.state.is_working))
    await asyncio.sleep(2)
    moved, missed = host.bytes_moved - before, len(fake_agent.printed(1000).encode())
    return {"catching_up": moved / missed, "catching_up_mb": moved / 1e6, "catching_up_base_mb": missed / 1e6}


async def opening(window: Window, host: FarHost) -> dict[str, float]:
    core = window.shell.core
    folder = host.home / ".pi/agent/sessions/large"
    folder.mkdir(parents=True)
    huge = sessions(folder)[1]
    places: list[tuple[MachineCore, str]] = [
        (core, str(huge)),
        (core.on("far"), huge.as_posix().replace(str(host.home), HOME)),
    ]
    await until(lambda: any(entry.file == places[1][1] for entry in core.on("far").directory.listing.saved))
    taken: dict[str, list[float]] = {"": [], "far": []}
    moved = []
    for there, file in places * RUNS:
        window.pages.show_chat(None)
        await asyncio.sleep(1)
        before = host.bytes_moved
        start = time.perf_counter()
        await show(window, await there.open(FileAddress(file)))
        taken[there.machine].append(time.perf_counter() - start)
        await asyncio.sleep(2)
        moved.append(host.bytes_moved - before)
    return extra_round_trips("opening", taken["far"], taken[""]) | {"opening_mb": max(moved) / 1e6}


async def one_machine(host: FarHost, window: Window) -> dict[str, float]:
    core = window.shell.core
    for home in (Path.home(), host.home):
        (home / "project").mkdir()
    here = await new_chat(core, Path.home() / "project")
    far = await new_chat(core.on("far"), f"{HOME}/project", "--log", f"{HOME}/log")
    figures = await typing_and_scrolling(window, [here, far]) | await undoing([here, far])
    figures |= await stopping(host, far) | await catching_up(host, far)
    return figures | await opening(window, host)


async def many_machines(host: FarHost, window: Window) -> dict[str, float]:
    """All names lead to the one host. The first is connected beforehand, which loads the code."""
    machines = window.shell.core.machines

    async def settled(count: int) -> float:
        def is_listed() -> bool:
            listed = [len(core.directory.listing.saved) for core in machines.listed if core.link.is_connected]
            return listed == [CHATS_ON_EACH] * count

        await until(is_listed)
        await asyncio.sleep(3)
        gc.collect()
        return resident_megabytes()

    before = await settled(1)
    for number in range(1, MACHINES):
        save_machine(SavedMachine(f"far {number}", "ssh", "far"))
    memory = (await settled(MACHINES) - before) / (MACHINES - 1)
    assert not any(item.state for item in window.shell.core.listed())
    connections = host.connections
    clients = [child for child in psutil.Process().children() if child.name() == "ssh"]
    assert len(clients) == MACHINES
    pids = [os.getpid(), *(client.pid for client in clients)]
    # The caret of the new chat's composer would blink.
    window.page.view.setFocus()
    await asyncio.sleep(3)
    spent = sum(map(cpu_seconds_of, pids))
    await asyncio.sleep(IDLE_SECONDS)
    idle = 100 * (sum(map(cpu_seconds_of, pids)) - spent) / IDLE_SECONDS
    assert host.connections == connections
    ssh = median(client.memory_full_info().uss for client in clients) / 1e6
    return {"machines_idle": idle, "machine_mb": memory, "ssh_mb": ssh}


def launching(chat: Path) -> dict[str, float]:
    with_them, without = [], []
    for _ in range(LAUNCHES):
        with_them.append(probe(chat, homes={"LOOP_DESKTOP_HOME": str(machines_file().parent)})["seconds"])
        without.append(probe(chat, homes={"LOOP_DESKTOP_HOME": str(Path.home() / "none")})["seconds"])
    far, base = median(with_them), median(without)
    return {"launch": far / base, "launch_ms": 1000 * far, "launch_base_ms": 1000 * base}


def measure(part: str) -> dict[str, float]:
    with far_host(round(1000 * ROUND_TRIP)) as host:
        install_in(host.home)
        save_machine(FAR)
        if part == "one":
            return in_a_window(partial(one_machine, host))
        (folder := host.home / ".pi/agent/sessions/many").mkdir(parents=True)
        for number in range(CHATS_ON_EACH):
            # One that has just been written and ends in mid-turn would be shown as running.
            os.utime(write(folder / f"{number}.jsonl", Writer().pi(number), 5000), (time.time() - 86400,) * 2)
        chat = write(Path.home() / "chat.jsonl", Writer().pi(0), 1e6)
        return in_a_window(partial(many_machines, host), chat) | launching(chat)


def main(part: str) -> None:
    print(json.dumps(measure(part) if is_possible() else {}, indent=2))


if __name__ == "__main__":
    main("one")
