"""Keeping the index current while the window is open, for a small and steady share of the processor."""

import asyncio
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

from loop_desktop.backends.transcripts.checksum import QUIET_SECONDS
from loop_desktop.host.errors import UserError
from loop_desktop.host.watching import Watch
from loop_desktop.library.entries import Progress
from loop_desktop.library.indexer import Indexer
from loop_desktop.library.sweeping import sweeping

PAUSE_SECONDS = 1.0
"""A running agent changes its file all the time. The pause starts at this, and doubles with each update in a row."""
LONGEST_STREAK = 4
SHARE = 0.005
"""The indexer's own. Listing what it found costs the window as much again."""
LONGEST_PAUSE_SECONDS = 20
"""Where updates are costly, as for a format that is rewritten whole, the pause grows until they take only `SHARE`."""
STREAK_SECONDS = 8
LINGER_SECONDS = 60


class Following:
    def __init__(self, watch: Watch, report: Callable[[Progress], None], complain: Callable[[str], None]) -> None:
        """`complain` is told after each update why it failed, or nothing."""
        self._watch = watch
        self._report = report
        self._complain = complain
        self._loop = asyncio.get_running_loop()
        self._indexer = Indexer()
        self._stale = asyncio.Event()
        self._urgent = asyncio.Event()
        self._watches: dict[str, Callable[[], None]] = {}
        self._has_new_watches = False

    def refresh(self) -> None:
        """Update soon, in a new process that reads the settings again. Any thread may ask."""
        self._wake(self._urgent)
        self._wake(self._stale)

    async def run(self) -> None:
        streak = 0
        try:
            succeeded = await self._update()
            await self._indexer.rest()
            while True:
                ended = time.monotonic()
                await self._wait_for_a_change(sweep=succeeded)
                waited = time.monotonic() - ended
                streak = streak + 1 if waited < STREAK_SECONDS else 1
                await self._pause(self._pause_after(streak) - waited)
                succeeded = await self._update()
        finally:
            for unwatch in self._watches.values():
                unwatch()
            await self._indexer.rest()

    def _pause_after(self, streak: int) -> float:
        steady = PAUSE_SECONDS * 2 ** (min(streak, LONGEST_STREAK) - 1)
        # One costly update says nothing of the next.
        costly = self._indexer.seconds / SHARE if streak > 2 else 0
        return min(max(steady, costly), LONGEST_PAUSE_SECONDS)

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        if seconds > PAUSE_SECONDS:
            await _wait(self._urgent, seconds - PAUSE_SECONDS)
        if self._urgent.is_set():
            self._urgent.clear()
            await self._indexer.rest()

    async def _update(self) -> bool:
        self._stale.clear()
        digest = self._indexer.digest
        steps: list[Progress] = []

        def report(progress: Progress) -> None:
            steps.append(progress)
            self._report(progress)

        try:
            await self._indexer.update(report)
        except UserError as error:
            self._complain(str(error))
            return False
        if not steps and digest not in (0, self._indexer.digest):
            # A command in a terminal may have indexed the change first.
            self._report(Progress())
        paths = set(self._indexer.paths["watched"])
        self._has_new_watches = not paths <= self._watches.keys()
        for path in self._watches.keys() - paths:
            self._watches.pop(path)()
        for path in paths - self._watches.keys():
            self._watches[path] = self._watch(Path(path), self._stale.set)
        self._complain(self._indexer.problem)
        return True

    async def _wait_for_a_change(self, *, sweep: bool) -> None:
        """A sweep at once finds what changed between being read and being watched."""
        indexer = self._indexer
        if self._stale.is_set():
            return
        paths = tuple(indexer.paths["everything"])
        sweeps = sweeping(paths, indexer.digest, lambda: self._wake(self._stale), at_once=self._has_new_watches)
        with sweeps if sweep else nullcontext():
            if sweep and indexer.has_unchecked:
                await _wait(self._stale, QUIET_SECONDS)
                return
            if indexer.is_running and not await _wait(self._stale, LINGER_SECONDS):
                await indexer.rest()
            await self._stale.wait()

    def _wake(self, event: asyncio.Event) -> None:
        # The loop may have closed.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(event.set)


async def _wait(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
