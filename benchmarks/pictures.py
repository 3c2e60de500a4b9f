"""Scrolling through 200 large photos and 50 diagrams against plain text: `python -m benchmarks.pictures`.

Times are the CPU time of the window's thread for one scroll step, with whatever arrives before the next.
"""

import asyncio
import json
import os
import random
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from benchmarks.stage import SIZE, application, p95, prose
from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Message, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info
from loop_desktop.files.local import local_files
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.desktop import Desktop
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.timeline.view import TimelineView

ROUNDS, PHOTOS_EACH, PHOTO = 50, 4, (4000, 3000)
STEP, FRAME_SECONDS, PASSES = 120, 0.016, 4


def _write_photos(folder: Path) -> None:
    noise = random.Random(1).randbytes(800 * 600 * 4)
    image = QImage(noise, 800, 600, QImage.Format.Format_RGB32)
    image.scaled(*PHOTO, mode=Qt.TransformationMode.SmoothTransformation).save(str(folder / "photo.jpg"), quality=80)
    for number in range(ROUNDS * PHOTOS_EACH):
        os.link(folder / "photo.jpg", folder / f"{number}.jpg")


def _view(folder: Path, *, pictures: bool) -> TimelineView:
    messages = []
    for number in range(ROUNDS):
        rng = random.Random(number)
        photos = " ".join(f"![]({number * PHOTOS_EACH + n}.jpg)" for n in range(PHOTOS_EACH))
        plain = "\n\n".join(prose(rng, 60) for _ in range(5))
        edges = "\n".join(f"N{n // 2} --> N{n + 1}[Step {number}.{n}]" for n in range(6))
        text = f"{prose(rng, 40)} {photos}\n\n```mermaid\nflowchart TD\n{edges}\n```" if pictures else plain
        messages.append(Message(f"q{number}", Role.USER, (Text(prose(rng, 12)),)))
        messages.append(Message(f"a{number}", Role.ASSISTANT, (Text(text),)))
    conversation = Conversation()
    conversation.apply(Reset(tuple(messages)))
    conversation.apply(Info(project=str(folder)))
    view = TimelineView(Context(SettingsStore(folder / "settings.json"), Desktop()), conversation, files=local_files)
    view.resize(*SIZE)
    view.show()
    return view


async def _frame(view: TimelineView, distance: int) -> float:
    start = time.thread_time()
    view.scrolling.by(distance)
    await asyncio.sleep(FRAME_SECONDS)
    return (time.thread_time() - start) * 1000


def _pictures_kept(view: TimelineView) -> set[int]:
    caches = view.media.thumbnails.cache, view.media.figures.cache
    return {kept.image.cacheKey() for cache in caches for kept in cache._kept.values()}


async def _scroll(view: TimelineView, arrivals: list[float]) -> list[float]:
    """Go from top to bottom, never faster than pictures arrive, so that every one is loaded and painted.

    While it waits, the view rocks by a step, so that every frame scrolls. Those in which a picture came are `arrivals`.
    """
    with view.changing() as port:
        port.to_start()
    await asyncio.sleep(0.1)
    frames = []
    while view.port.below > 0:
        frames.append(await _frame(view, STEP))
        while any(part.task and not part.task.done() for part in view.media.in_use):
            for distance in (-STEP, STEP):
                before = _pictures_kept(view)
                spent = await _frame(view, distance)
                if _pictures_kept(view) - before:
                    arrivals.append(spent)
    return frames


def _resident_megabytes() -> float:
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20 if status.exists() else float("nan")


async def _measure(folder: Path) -> dict[str, float]:
    _write_photos(folder)
    plain = _view(folder, pictures=False)
    text = await _scroll(plain, [])
    plain.hide()
    view, frames, arrivals, memory = _view(folder, pictures=True), [], [], []
    for _ in range(PASSES):
        frames.append(await _scroll(view, arrivals))
        memory.append(_resident_megabytes())
    view.hide()
    await view.media.figures.renderer.close()
    return {
        "text p95 ms": p95(text),
        "first pass p95 / text p95": p95(frames[0]) / p95(text),
        "last pass p95 / text p95": p95(frames[-1]) / p95(text),
        "frames in which pictures arrive": len(arrivals),
        "arrival frames p95 / text p95": p95(arrivals) / p95(text),
        **{f"MB after pass {number}": size for number, size in enumerate(memory, 1)},
        "memory after pass 4 / after pass 2": memory[3] / memory[1],
    }


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, EventLoop(application()) as loop:
        asyncio.set_event_loop(loop)
        return {name: round(value, 2) for name, value in loop.run_until_complete(_measure(Path(folder))).items()}


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(json.dumps(measure(), indent=2))
