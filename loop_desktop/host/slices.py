"""Long work on the event loop's thread, in slices between which the loop goes on."""

import asyncio
import os
import time
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import TypeVar

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

T = TypeVar("T")

SLICE_SECONDS = 0.008
_BATCH = 1 << 20


async def in_slices(work: Generator[None, None, T]) -> T:
    """Return what the generator returns. It yields wherever it can pause."""
    pause_at = time.monotonic() + SLICE_SECONDS
    while True:
        try:
            next(work)
        except StopIteration as finished:
            result: T = finished.value
            return result
        if time.monotonic() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.monotonic() + SLICE_SECONDS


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
                    await asyncio.to_thread(file.write, b"".join(batch))
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error
