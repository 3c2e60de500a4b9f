"""Long work on the event loop's thread, in slices between which the loop goes on."""

import asyncio
import contextvars
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from loop_desktop.host.clock import Slice
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

T = TypeVar("T")
DISK_SLICE_SECONDS = 0.02
REPORT_SECONDS = 0.1
"""Each report of progress repaints much of the window."""
_BATCH = 4 << 20


async def in_slices(work: Generator[None, None, T]) -> T:
    """Return what the generator returns. It yields wherever it can pause."""
    current = Slice()
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: T = finished.value
            return result
        if current.is_over:
            await asyncio.sleep(0)
            current = Slice()


async def read_in_slices(steps: Iterator[float], report: Callable[[float], object] = lambda _: None) -> None:
    """Run a reading that yields the fraction done, on a thread, since it waits for the disk.

    Parsing holds the interpreter's lock. So the thread rests after each slice until the loop has had its turn.
    """

    def read_a_slice() -> float | None:
        current = Slice(DISK_SLICE_SECONDS)
        return next((fraction for fraction in steps if current.is_over), None)

    loop = asyncio.get_running_loop()
    context = contextvars.copy_context()
    # SQLite wants a connection to stay on one thread.
    thread = ThreadPoolExecutor(1, "reading")
    quiet = Slice(0)
    try:
        while (fraction := await loop.run_in_executor(thread, context.run, read_a_slice)) is not None:
            if quiet.is_over:
                report(fraction)
                quiet = Slice(REPORT_SECONDS)
    finally:
        thread.shutdown(wait=False)


async def write_in_slices(path: Path, pieces: Iterable[bytes]) -> None:
    """Make a private file, which appears whole or not at all. Raise `UserError` if that fails."""
    remaining = iter(pieces)

    def gather() -> Generator[None, None, list[bytes]]:
        batch = []
        size = 0
        for piece in remaining:
            batch.append(piece)
            size += len(piece)
            if size >= _BATCH:
                break
            yield
        return batch

    scratch = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        scratch.touch(mode=0o600)
        try:
            with scratch.open("wb") as file:
                while batch := await in_slices(gather()):
                    await asyncio.to_thread(file.writelines, batch)
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error
