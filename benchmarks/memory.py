"""What large chats and hostile files leave in memory: `python -m benchmarks.memory [CASE]`, on Linux.

Each case runs in a process and a home of its own.
"""

import asyncio
import base64
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import zstandard

from benchmarks.library import Writer, write
from benchmarks.processes import both_resident_megabytes
from benchmarks.stage import in_a_window, resident_megabytes
from benchmarks.stalls import at_rest
from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.journal_files import journal_folder, journal_path
from loop_desktop.library.entries import Entry
from loop_desktop.library.library import Library
from loop_desktop.ui.window.window import Window
from tests import fake_agent

CHATS = 50
PEAK = "from loop_desktop.cli import main; main(['index']); print(open('/proc/self/status').read())"


def sessions() -> Path:
    return Path.home() / ".pi/agent/sessions"


def with_pictures() -> Iterator[dict[str, object]]:
    """Yield turns that each have a picture of about 1 MB."""
    from PySide6.QtCore import QBuffer
    from PySide6.QtGui import QImage

    noise = random.Random(1).randbytes(500 * 500 * 3)
    buffer = QBuffer()
    QImage(noise, 500, 500, QImage.Format.Format_RGB888).save(buffer, "PNG")
    for number, record in enumerate(Writer().pi(1)):
        if record.get("message", {}).get("role") == "user":
            data = base64.b64encode(buffer.data().data() + str(number).encode()).decode()
            record["message"]["content"].append({"type": "image", "mimeType": "image/png", "data": data})
        yield record


def indexer_peak() -> float:
    said = subprocess.check_output([sys.executable, "-c", PEAK], text=True)
    return int(said.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def write_journals(count: int, megabytes: float, project: str) -> list[Path]:
    """Return driven chats of that size, which the scripted agent can continue."""
    with tempfile.TemporaryDirectory() as folder:
        saved = write(Path(folder) / "a.jsonl", Writer().pi(1), 1.2e6 * megabytes)
        conversation = Library().read(Entry(id="", file=str(saved)))
    header = journal.JournalHeader(
        "loop-desktop-journal", 1, "custom", tuple(fake_agent.command()), "Scripted", project
    )
    data = b"".join(map(journal.encode, [header, *journal.snapshot(conversation)[:-5]]))
    assert len(data) > 0.95e6 * megabytes
    journal_folder().mkdir(parents=True, exist_ok=True)
    paths = [journal_path(f"large{number}") for number in range(count)]
    for path in paths:
        path.write_bytes(data)
    return paths


async def show(window: Window, path: Path) -> None:
    await window.pages.open(path)
    await at_rest(window)
    await asyncio.sleep(0.3)


async def pictures(window: Window) -> dict[str, float]:
    await show(window, write(Path.home() / "empty.jsonl", Writer().pi(1), 1000))
    empty = resident_megabytes()
    await show(window, Path.home() / "pictures.jsonl")
    await asyncio.sleep(2)
    assert window.page.view.media.thumbnails.cache.size
    return {"pictures_window": resident_megabytes("VmHWM") - empty}


async def visits(window: Window) -> dict[str, float]:
    sizes = []
    for path in sorted(journal_folder().iterdir()):
        await show(window, path)
        sizes.append(both_resident_megabytes())
    early = max(sizes[5:15])
    late = max(sizes[-10:])
    return {"visits": late / early, "visits_mb": late, "visits_base_mb": early}


def bombs() -> dict[str, float]:
    """Return how long `export` takes, in 2 GB, to show the start of a file that expands to 8 GB."""
    start = write(Path.home() / "start.jsonl", Writer().pi(1), 10_000).read_bytes()
    capped = ["prlimit", f"--data={2 << 30}", sys.executable, "-m", "loop_desktop", "export"]
    seconds = []
    for filling in (b"x", b"\n"):
        path = Path.home() / "bomb.jsonl.zst"
        path.write_bytes(zstandard.compress(start) + zstandard.compress(filling * (32 << 20)) * 256)
        started = time.monotonic()
        assert b"The rest of this file is not shown" in subprocess.check_output([*capped, path])
        seconds.append(time.monotonic() - started)
    return {"bombs": max(seconds)}


def run(case: str) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.memory", case]))


def measure() -> dict[str, float]:
    figures = bombs()
    write(sessions() / "empty.jsonl", Writer().pi(1), 1000)
    empty = indexer_peak()
    large = write(sessions() / "pictures.jsonl", with_pictures(), 500e6)
    figures["pictures_indexer"] = indexer_peak() - empty
    large = large.rename(Path.home() / large.name)
    figures |= run("pictures")
    large.unlink()
    write_journals(CHATS, 10, os.fspath(Path.home()))
    return figures | run("visits")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(in_a_window({"pictures": pictures, "visits": visits}[sys.argv[1]])))
    else:
        print(json.dumps(measure() if sys.platform == "linux" else {}, indent=2))
