"""A saved conversation as a backend: read in short slices, and followed while it is written."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

from loop_desktop.backends.interface import Backend, Emit
from loop_desktop.backends.transcripts.formats import detect
from loop_desktop.backends.transcripts.lines import LineFile
from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.conversation.state import Loading, Problem
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

Watch = Callable[[Path, Callable[[], None]], Callable[[], None]]
"""Calls back whenever a file may have changed, until the function that it returns is called."""

SLICE_SECONDS = 0.012


class TranscriptBackend(Backend):
    def __init__(self, path: Path, watch: Watch | None = None) -> None:
        self.path = path.absolute()
        self._watch = watch
        self._file = LineFile(self.path)
        self._reader: Reader | None = None
        self._changed = asyncio.Event()
        self._unwatch: Callable[[], None] | None = None
        self._following: asyncio.Task[None] | None = None

    async def open(self, emit: Emit) -> None:
        if self._watch:
            # Before the first read, so that nothing written during it is missed.
            self._unwatch = self._watch(self.path, self._changed.set)
        await self._read(emit, lambda fraction: emit(Loading(fraction)))
        emit(Loading())
        if self._watch:
            self._following = asyncio.create_task(self._follow(emit))

    async def close(self) -> None:
        if self._unwatch:
            self._unwatch()
            self._unwatch = None
        if self._following:
            self._following.cancel()

    async def _follow(self, emit: Emit) -> None:
        shown = Problem()
        while await self._changed.wait():
            self._changed.clear()
            try:
                if self._reader is None or self._file.was_rewritten():
                    self._file, self._reader = LineFile(self.path), None
                await self._read(emit, lambda _: None)
                problem = Problem()
            except UserError as error:
                problem = Problem(tr("{cause} This is what it held when last read.", cause=error))
            if problem != shown:
                emit(shown := problem)

    async def _read(self, emit: Emit, report: Callable[[float], None]) -> None:
        file, undetected = self._file, []
        pause_at = time.monotonic() + SLICE_SECONDS
        for lines in file.read():
            if self._reader is None:
                undetected += lines
                self._reader = detect(self.path, undetected, complete=False) if lines else None
                lines = undetected
            if self._reader:
                self._reader.feed(lines)
            if time.monotonic() > pause_at:
                report(file.position / max(file.size, file.position))
                await asyncio.sleep(0)
                pause_at = time.monotonic() + SLICE_SECONDS
        if self._reader is None:
            self._reader = detect(self.path, [*undetected, file.tail], complete=True)
            assert self._reader
            self._reader.feed(undetected)
        if self._reader.finish(file.tail):
            file.drop_tail()
        for event in self._reader.history.events():
            emit(event)
