"""Launch, memory, opening 100 MB, and idleness: the real program in fresh processes, against an empty window."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.library import Writer, write

ROOT = Path(__file__).resolve().parent.parent
RECORDED = ROOT.parent / "shared/data/transcripts/public/pi/large-session.jsonl"
LAUNCHES = 7


def probe(subject: object, mode: str = "leave", homes: dict[str, str] | None = None) -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command = [sys.executable, "-m", "benchmarks.probe", str(subject), mode]
        environment, start = os.environ | (homes or {"LOOP_DESKTOP_HOME": home}), time.time()
        output = subprocess.run(command, stdout=subprocess.PIPE, env=environment, cwd=ROOT, check=True, timeout=120)
    report = json.loads(output.stdout)
    return report | {"seconds": report["painted_at"] - start}


def sessions(folder: Path) -> tuple[Path, Path]:
    """Return a 1 MB session and a 100 MB one: the recorded one and its repetition, else generated ones."""
    huge = folder / "huge.jsonl"
    if not RECORDED.exists():
        return write(folder / "large.jsonl", Writer().pi(0), 1e6), write(huge, Writer().pi(0), 1e8)
    header, _, records = RECORDED.read_bytes().partition(b"\n")
    huge.write_bytes(header + b"\n" + records * (10**8 // len(records) + 1))
    return RECORDED, huge


def index(home: Path) -> dict[str, str]:
    """Index the chats in a home folder, as the window would. Return the variables that lead there."""
    homes = {"HOME": str(home), "USERPROFILE": str(home), "LOOP_DESKTOP_HOME": str(home / "ours")}
    command = [sys.executable, "-m", "loop_desktop", "index"]
    subprocess.run(command, env=os.environ | homes, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
    return homes


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        saved = Path(home) / ".pi/agent/sessions"
        saved.mkdir(parents=True)
        large, huge = sessions(saved)
        indexed = index(Path(home))
        empty, idle = probe("empty", "linger"), probe(large, "linger")
        subjects = ("empty", None), (large, None), (large, indexed), (huge, indexed), (huge, None)
        runs = [[probe(subject, homes=homes)["seconds"] for subject, homes in subjects] for _ in range(LAUNCHES)]
    floor, launch, small, opening, unindexed = map(median, zip(*runs, strict=True))
    figures = {
        "launch": launch / floor,
        "launch_ms": 1000 * launch,
        "launch_base_ms": 1000 * floor,
        "opening": opening / small,
        "opening_ms": 1000 * opening,
        "opening_base_ms": 1000 * small,
        "opening_unindexed_ms": 1000 * unindexed,
        "idle_events": idle["idle_events"],
    }
    if "rss_mb" in idle:
        figures |= {"memory": idle["rss_mb"] / empty["rss_mb"], "memory_mb": idle["rss_mb"]}
        figures["memory_base_mb"] = empty["rss_mb"]
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
