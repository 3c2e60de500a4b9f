"""A saved conversation as a backend: read in short slices, and followed while it is written."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.interface import Backend, Emit, SavedFile
from loop_desktop.backends.pictures import DiskShelf, shelving
from loop_desktop.backends.transcripts.checksum import QUIET_SECONDS, Checksum
from loop_desktop.backends.transcripts.history import LONGEST_STEP_SECONDS
from loop_desktop.backends.transcripts.source import TranscriptFile, TranscriptSource, find_child, open_source
from loop_desktop.conversation.messages import stops_in_a_turn
from loop_desktop.conversation.state import Elsewhere, Loading, Problem
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import kept_folder
from loop_desktop.host.language import tr
from loop_desktop.host.slices import read_in_slices
from loop_desktop.host.watching import Watch


class TranscriptBackend(Backend, SavedFile):
    def __init__(self, path: Path, watch: Watch | None = None, session: str = "", *, chat_id: str = "") -> None:
        """`session` picks one conversation of a database; the default is its newest."""
        self.path = path.absolute()
        self.id = chat_id
        self.session = session
        self.saved = self
        self.record = FileAddress(str(self.path), session)
        self._watch = watch
        self._shelf = DiskShelf()
        self._changed = asyncio.Event()
        self._unwatches: list[Callable[[], None]] = []
        self._was_read = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._giving_up: asyncio.TimerHandle | None = None

    async def open(self, emit: Emit) -> None:
        source, watched = await asyncio.to_thread(self._find_source)
        if self._watch:
            # Before the first read, so that nothing written during it is missed.
            self._unwatches = [self._watch(path, self._changed.set) for path in watched]
        with shelving(self._shelf):
            await _read(source, emit, lambda fraction: emit(Loading(fraction)))
        emit(Loading())
        if self._watch:
            self._tell_whether_working(source, emit)
            self._tasks.append(asyncio.create_task(self._follow(source, emit)))
            if isinstance(source, TranscriptFile):
                self._tasks.append(asyncio.create_task(self._look_for_edits(source)))

    async def close(self) -> None:
        if self._giving_up:
            self._giving_up.cancel()
        while self._unwatches:
            self._unwatches.pop()()
        while self._tasks:
            self._tasks.pop().cancel()

    def find_child(self, session: str) -> FileAddress | None:
        return find_child(self.path, session)

    def _find_source(self) -> tuple[TranscriptSource, list[Path]]:
        self.is_kept_copy = self.path.is_relative_to(kept_folder())
        source = open_source(self.path, self.session)
        return source, source.watched()

    def _tell_whether_working(self, source: TranscriptSource, emit: Emit) -> None:
        was_working = self._giving_up is not None
        if self._giving_up:
            self._giving_up.cancel()
            self._giving_up = None
        last = source.history.last()
        if last and last.time and stops_in_a_turn(last) and not self.is_kept_copy:
            left = last.time / 1000 + LONGEST_STEP_SECONDS - time.time()
            if 0 < left < 2 * LONGEST_STEP_SECONDS:
                self._giving_up = asyncio.get_running_loop().call_later(left, self._tell_whether_working, source, emit)
        if was_working != (self._giving_up is not None):
            emit(Elsewhere(not was_working))

    async def _follow(self, source: TranscriptSource, emit: Emit) -> None:
        shown = Problem()
        while await self._changed.wait():
            self._changed.clear()
            try:
                with shelving(self._shelf):
                    await _read(source, emit, lambda _: None)
                problem = Problem()
                self._tell_whether_working(source, emit)
            except UserError as error:
                problem = Problem(tr("{cause} You are seeing the last version that could be read.", cause=error))
            if problem != shown:
                shown = problem
                emit(shown)
            self._was_read.set()

    async def _look_for_edits(self, source: TranscriptFile) -> None:
        """Have the file read again if, when it has grown and is quiet, it is no longer what was read."""
        (path,) = source.watched()
        history = None
        checksum = Checksum()
        while True:
            self._was_read.clear()
            trusted = checksum if source.history is history else Checksum()
            history = source.history
            checksum = await asyncio.to_thread(trusted.extended, path, source.trusted_size)
            if trusted.size and await self._is_quiet() and not await asyncio.to_thread(checksum.holds_for, path):
                source.start_again()
                self._changed.set()
            await self._was_read.wait()

    async def _is_quiet(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(QUIET_SECONDS):
                await self._was_read.wait()
            return False
        return True


async def _read(source: TranscriptSource, emit: Emit, report: Callable[[float], None]) -> None:
    earlier = source.history
    await read_in_slices(source.read(), report)
    if source.history is not earlier:
        source.history.take_over(earlier)
    for event in source.history.events():
        emit(event)
