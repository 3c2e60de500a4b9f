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
from loop_desktop.host.command_words import line_of
from tests import fake_agent
from tests.changes.folders import committed

PROMPT = "run 0 make\nwrite notes.md Noted\nstream 400 15\nwait"
STREAMED_SECONDS = 7


def drive(*, linger: bool) -> dict[str, float]:
    """Start the real program with a prompt. The agent notes when that reaches it."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = committed(Path(folder, "project"), {f"file{n}.py": f"value = {n}\n" for n in range(5)})
        log = Path(folder, "log")
        agent = line_of(fake_agent.command("--log", log))
        command = [sys.executable, "-m", "loop_desktop", str(project), "--agent", agent, "--prompt", PROMPT]
        start = time.time()
        with subprocess.Popen(command, env=os.environ | {"LOOP_DESKTOP_HOME": f"{folder}/ours"}, cwd=ROOT) as window:
            try:
                while not (log.exists() and "session/prompt" in log.read_text()):
                    assert window.poll() is None
                    time.sleep(0.05)
                figures = {"seconds": json.loads(log.read_text().splitlines()[-1])["at"] - start}
                if linger and sys.platform == "linux":
                    time.sleep(STREAMED_SECONDS)
                    figures["rss_mb"] = int(Path(f"/proc/{window.pid}/statm").read_text().split()[1]) * 4096 / 1e6
                return figures
            finally:
                window.kill()


def measure() -> dict[str, float]:
    pairs = [(drive(linger=False)["seconds"], probe("empty")["seconds"]) for _ in range(LAUNCHES)]
    prompt, floor = map(median, zip(*pairs, strict=True))
    figures = {"first_prompt": prompt / floor, "first_prompt_ms": 1000 * prompt, "first_prompt_base_ms": 1000 * floor}
    driving, empty = drive(linger=True), probe("empty", "linger")
    if "rss_mb" in driving:
        figures["driving_memory"] = driving["rss_mb"] / empty["rss_mb"]
        figures |= {"driving_memory_mb": driving["rss_mb"], "driving_memory_base_mb": empty["rss_mb"]}
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
