"""Whether time and memory grow in line with the input: each job at a large size, and at ten times that."""

import asyncio
import json
import random
import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.library import Writer, cpu, write
from benchmarks.stage import markdown
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import FileChange
from loop_desktop.markup.diffs import diff_of
from loop_desktop.markup.document import parse
from loop_desktop.markup.terminal import Terminal

Job = Callable[[], object]


def jobs(folder: Path, scale: int) -> dict[str, Job]:
    rng = random.Random(scale)
    session = write(folder / f"{scale}.jsonl", Writer().pi(0), scale * 1e7)
    text = "".join(markdown(rng) for _ in range(200 * scale))
    output = "".join(f"step {n}  5%\r\x1b[32mstep {n} done\x1b[0m\x1b[K\n" for n in range(12_000 * scale))
    old = [f"value_{n} = load({n})" for n in range(10_000 * scale)]
    change = FileChange("big.py", "\n".join(old), "\n".join(line + "!" * (rng.random() < 0.1) for line in old))
    return {
        "transcript": lambda: asyncio.run(Chat(TranscriptBackend(session)).open()),
        "markdown": lambda: parse(text),
        # A different start moves every block's boundary, so that no run is served from the one before.
        "terminal": lambda: Terminal("." * rng.randrange(100, 40_000) + output).whole(),
        "diff": lambda: diff_of.__wrapped__(change),
    }


def peak(job: Job) -> int:
    tracemalloc.start()
    job()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def time_ratio(usual: Job, large: Job) -> float:
    """Set one large run between ten usual ones, so that a machine whose speed drifts treats both sides alike."""
    before, middle, after = (sum(map(cpu, runs)) for runs in ([usual] * 5, [large], [usual] * 5))
    return middle / (before + after)


def measure() -> dict[str, float]:
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        usual, large = jobs(Path(folder), 1), jobs(Path(folder), 10)
        for name in usual:
            figures[f"{name}_time"] = median(time_ratio(usual[name], large[name]) for _ in range(5))
            figures[f"{name}_memory"] = peak(large[name]) / peak(usual[name]) / 10
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
