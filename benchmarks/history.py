"""What a hook adds to a prompt, opening a long History, and how often bisect runs its check."""

import asyncio
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from benchmarks.changes import FILES, RUNS, name_of, seconds, source
from benchmarks.stage import in_a_window
from loop_desktop.changes.ledger import TerminalSession, ledger_path
from loop_desktop.changes.store import locked, store_path
from loop_desktop.host.processes import own_command
from loop_desktop.ui.history.page import HistoryPage
from loop_desktop.ui.window.window import Window
from tests.changes.folders import committed, fill, git
from tests.driving import until
from tests.history.terminal import Terminal

TURNS_A_CHAT = 100
CHATS = 100
BROKEN_TURN = 37


def hook_delay(project: Path, rng: random.Random) -> dict[str, float]:
    fill(project, {name_of(number): source(rng, rng.randrange(10, 400)) for number in range(FILES)})
    os.environ.update(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="gc.auto", GIT_CONFIG_VALUE_0="0")
    git(committed(project, {}), "repack", "-a", "-d", "-q", "--window=0")
    terminal = Terminal(Path.home(), project, "large", through_shell=True)
    terminal.turn("First", {"first.txt": "1\n"})
    command = terminal.hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    hooks, bounds = [], []
    for number in range(RUNS):
        fill(project, {name_of(each): source(rng, 100) for each in rng.sample(range(FILES), 10)})
        fields = {"session_id": "large", "transcript_path": str(terminal.file), "cwd": str(project)}
        payload = json.dumps(fields | {"prompt": "Next", "prompt_id": f"timed-{number}"}).encode()
        start = time.perf_counter()
        subprocess.run(["sh", "-c", command], input=payload, capture_output=True, check=True)
        hooks.append(time.perf_counter() - start)
        terminal.reply()
        with locked(project):
            status = seconds(lambda: subprocess.run(["git", "status"], cwd=project, capture_output=True, check=True))
            bounds.append(3 * status + seconds(lambda: subprocess.run([sys.executable, "-c", ""], check=True)))
    return _against("hook", median(hooks), median(bounds))


def bisect_runs(terminal: Terminal) -> dict[str, float]:
    counter = terminal.project.with_name("runs")
    check = f"echo >> {counter}; test $(cat count.txt) -lt {BROKEN_TURN}"
    done = subprocess.run(own_command("bisect", str(terminal.project), "--check", check), capture_output=True)
    assert f"Turn {BROKEN_TURN}".encode() in done.stdout, done
    runs = len(counter.read_text())
    return {"bisect_runs": runs, "bisect_extra": runs - math.ceil(math.log2(TURNS_A_CHAT))}


def copy_into_the_past(terminal: Terminal, days: int) -> None:
    """Store the chat again, with its checkpoints, as a chat of an earlier day."""
    session = f"earlier-{days}"
    old, new = (TerminalSession("Claude Code", name).chat for name in (terminal.session, session))

    def moved(text: str) -> str:
        text = text.replace(terminal.session, session).replace(old, new)
        text = re.sub(r"\b\d{13}\b", lambda found: str(int(found[0]) - days * 86_400_000), text)
        return re.sub(
            r"\d{4}-\d\d-\d\d(?=T)", lambda day: str((datetime.fromisoformat(day[0]) - timedelta(days)).date()), text
        )

    file = terminal.file.with_stem(session)
    file.write_text(moved(terminal.file.read_text()))
    ledger_path(new).write_text(moved(ledger_path(old).read_text()))
    refs = store_path(terminal.project) / "refs" / "chats" / new
    refs.mkdir()
    for path in (file, ledger_path(new), refs):
        os.utime(path, (time.time() - days * 86_400,) * 2)


def opening(project: Path) -> float:
    """Return the time from asking for the page until its first rows are painted."""

    async def work(window: Window) -> dict[str, float]:
        taken = []
        for _ in range(RUNS):
            start = time.perf_counter()
            page = HistoryPage(window.shell, window.shell.core, str(project))
            page.resize(1000, 800)
            page.begin()
            await until(lambda page=page: page.list.rows)  # type: ignore[misc]
            page.grab()
            taken.append(time.perf_counter() - start)
            page.discard()
            await asyncio.sleep(0.3)
        return {"seconds": median(taken)}

    subprocess.run(own_command("history", str(project), "--limit", "1"), capture_output=True, check=True)
    return in_a_window(work)["seconds"]


def _against(name: str, taken: float, base: float) -> dict[str, float]:
    return {name: taken / base, f"{name}_ms": taken * 1000, f"{name}_base_ms": base * 1000}


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = committed(Path(folder).resolve() / "long", {"count.txt": "0\n"})
        terminal = Terminal(Path.home(), project, "the-latest")
        for number in range(1, TURNS_A_CHAT + 1):
            terminal.turn(f"Turn {number}", {"count.txt": f"{number}\n"})
        figures = bisect_runs(terminal)
        short = opening(project)
        for days in range(1, CHATS):
            copy_into_the_past(terminal, days)
        listing = subprocess.run(own_command("list", "--json"), capture_output=True, check=True)
        assert len(json.loads(listing.stdout)) == CHATS
        figures |= _against("opening", opening(project), short)
        return figures | hook_delay(project.with_name("large"), random.Random(1))


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
