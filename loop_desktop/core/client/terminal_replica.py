"""A window's copy of one terminal. Importing this loads the emulator."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

import zstandard

from loop_desktop.core.client.link import CoreLink
from loop_desktop.core.client.terminal_directory import repeat_while_linked
from loop_desktop.core.requests import terminals
from loop_desktop.host.clock import Slice
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import SwitchedTask, TaskSet
from loop_desktop.terminal import ghostty
from loop_desktop.terminal.screen import Palette, Size
from loop_desktop.terminal.stream import LARGEST_SNAPSHOT, TerminalUpdate

PARSING_SECONDS = 0.004
LARGEST_INPUT = 16 << 10
"""A long paste goes in pieces of this size."""


class TerminalReplica:
    def __init__(self, link: CoreLink, terminal: str) -> None:
        self.link = link
        self.id = terminal
        self.emulator = ghostty.Emulator(Size())
        """It answers no queries: the core's does. A snapshot replaces it."""
        self.changed: Signal[[]] = Signal()
        self.failed: Signal[[str]] = Signal()
        self._position = -1
        self._following = SwitchedTask(self._follow)
        self._notes = TaskSet()

    def set_shown(self, is_shown: bool) -> None:
        """One that nobody sees costs nothing, and catches up when it is shown again."""
        self._following.run_if(is_shown)

    def type(self, keys: bytes) -> None:
        """Keys are dropped while the link is down, since they might land in another program by the time it is back."""
        if not self.link.problem:
            for start in range(0, len(keys), LARGEST_INPUT):
                self._tell(terminals.type_keys(self.link, self.id, keys[start : start + LARGEST_INPUT]))

    def fit(self, size: Size, palette: Palette) -> None:
        self._tell(terminals.fit(self.link, self.id, size, palette))

    def _tell(self, note: Coroutine[Any, Any, None]) -> None:
        async def send() -> None:
            # The list of terminals says if this one has gone.
            with contextlib.suppress(UserError):
                await note

        self._notes.start(send()).add_done_callback(lambda _: note.close())

    async def _follow(self) -> None:
        async def step() -> None:
            await self._take(await terminals.update_after(self.link, self.id, self._position))

        await repeat_while_linked(self.link, step)

    async def _take(self, update: TerminalUpdate) -> None:
        if update.snapshot:
            try:
                self.emulator = await asyncio.to_thread(_restored, update)
            except UserError as error:
                self.failed.emit(str(error))
                raise
        self._position = update.position - len(update.pieces)
        current = Slice(PARSING_SECONDS)
        for piece in update.pieces:
            if current.is_over:
                self.changed.emit()
                await asyncio.sleep(0)
                current = Slice(PARSING_SECONDS)
            self._position += 1
            if isinstance(piece, Size):
                self.emulator.resize(piece)
            else:
                self.emulator.feed(piece)
        self.changed.emit()


def _restored(update: TerminalUpdate) -> ghostty.Emulator:
    if update.emulator != ghostty.VERSION:
        raise UserError(tr("This terminal belongs to another version of Loop Desktop. Close it and open a new one."))
    try:
        reader = zstandard.ZstdDecompressor().stream_reader(update.snapshot)
        pieces = [reader.read(1 << 20) for _ in range(LARGEST_SNAPSHOT >> 20)]
    except zstandard.ZstdError as error:
        raise UserError(tr("This terminal’s screen arrived damaged.")) from error
    return ghostty.Emulator(Size(), b"".join(pieces))
