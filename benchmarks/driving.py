"""Launching into a new chat: the time until its first prompt is sent, and the memory that driving takes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.launch import LAUNCHES, ROOT, probe
from benchmarks.processes import cpu_seconds_of, ours, proportional_megabytes
from loop_desktop.host.command_words import line_of
from tests import fake_agent
from tests.changes.folders import committed
from tests.core.clients import run
from tests.cores import end_cores

PROMPT = "run 0 make\nwrite notes.md Noted\nstream 400 15\nwait"
STREAMED_SECONDS = 7
SETTLING_SECONDS = 15
IDLE_SECONDS = 30


def drive(*, linger: bool) -> dict[str, float]:
    """Start the real program with a prompt. The agent notes when that reaches it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = committed(Path(folder, "project"), {f"file{n}.py": f"value = {n}\n" for n in range(5)})
        log = Path(folder, "log")
        agent = line_of(fake_agent.command("--log", log))
        command = [sys.executable, "-m", "loop_desktop", str(project), "--agent", agent, "--prompt", PROMPT]
        environment = os.environ | {"LOOP_DESKTOP_HOME": f"{folder}/ours"}
        start = time.time()
        with subprocess.Popen(command, env=environment, cwd=ROOT) as window:
            try:
                while not (log.exists() and "session/prompt" in log.read_text()):
                    assert window.poll() is None
                    time.sleep(0.05)
                figures = {"seconds": json.loads(log.read_text().splitlines()[-1])["at"] - start}
                if linger and sys.platform == "linux":
                    time.sleep(STREAMED_SECONDS)
                    figures["pss_mb"] = proportional_megabytes(ours(window.pid, Path(folder)))
                    run("stop", "--all", env=environment)
                    figures["idle_percent"] = idle_percent(window.pid, Path(folder))
                return figures
            finally:
                window.kill()
                end_cores(Path(folder))


def idle_percent(window: int, home: Path) -> float:
    """Return the share of one core that a window and its core take with a driven chat on show."""
    time.sleep(SETTLING_SECONDS)
    before = {process.pid: cpu_seconds_of(process.pid) for process in ours(window, home)}
    time.sleep(IDLE_SECONDS)
    after = {process.pid: cpu_seconds_of(process.pid) for process in ours(window, home)}
    return 100 * sum(seconds - before.get(pid, 0) for pid, seconds in after.items()) / IDLE_SECONDS


def measure() -> dict[str, float]:
    pairs = [(drive(linger=False)["seconds"], probe("empty")["seconds"]) for _ in range(LAUNCHES)]
    prompt, floor = map(median, zip(*pairs, strict=True))
    figures = {"first_prompt": prompt / floor, "first_prompt_ms": 1000 * prompt, "first_prompt_base_ms": 1000 * floor}
    driving, empty = drive(linger=True), probe("empty", "linger")
    if "pss_mb" in driving:
        figures["driving_memory"] = driving["pss_mb"] / empty["rss_mb"]
        figures |= {"driving_memory_mb": driving["pss_mb"], "driving_memory_base_mb": empty["rss_mb"]}
        figures["driving_idle"] = driving["idle_percent"]
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
