"""What file cards know: each file's size or why it is refused, and which of them is playing."""

import asyncio

from loop_desktop.files.gate import Gate
from loop_desktop.host.errors import UserError
from loop_desktop.host.signals import Signal
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.media.surface import Surface


class Cards:
    def __init__(self, surface: Surface, gate: Gate) -> None:
        self.task: asyncio.Task[None] | None = None
        self.playing: Key | None = None
        self.stopping: Signal[[]] = Signal()
        """Whatever is playing is to stop."""
        self.notes: dict[Key, str] = {}
        """Why playing or previewing failed. Such a file can still be saved."""
        self._surface = surface
        self._gate = gate
        self._known: dict[tuple[Key, str], int | str] = {}
        self._wanted: set[tuple[Key, str]] = set()

    def known(self, row: Key, target: str) -> int | str | None:
        """Return the size, or the reason for refusal, or None until the row is laid out again with either."""
        if (row, target) not in self._known:
            self._wanted.add((row, target))
            if not self.task or self.task.done():
                self.task = asyncio.ensure_future(self._work())
        return self._known.get((row, target))

    def look_again(self, row: Key, target: str) -> None:
        self._known.pop((row, target), None)
        self._surface.lay_out_again([row])

    def note(self, row: Key, problem: str) -> None:
        self.notes[row] = problem
        self._surface.lay_out_again([row])

    def rest(self) -> None:
        self.stopping.emit()
        waiting = self._wanted
        self._wanted = set()
        if self.task:
            self.task.cancel()
            self.task = None
        self._surface.lay_out_again([row for row, _ in waiting])

    async def _work(self) -> None:
        while self._wanted:
            name = next(iter(self._wanted))
            row, target = name
            try:
                self._known[name] = await self._gate.size(target)
            except UserError as error:
                self._known[name] = str(error)
            self._wanted.discard(name)
            self._surface.lay_out_again([row])
