"""One terminal in the core: its program, the emulator that alone answers its queries, and its latest output."""

import asyncio
import itertools
from collections import deque
from collections.abc import Mapping, Sequence

import zstandard
from msgspec.structs import replace

from loop_desktop.host.signals import Signal
from loop_desktop.terminal import ghostty
from loop_desktop.terminal.pseudo_terminal import PseudoTerminal
from loop_desktop.terminal.screen import Palette, Size
from loop_desktop.terminal.stream import KEPT_BYTES, LARGEST_PIECE, TerminalFacts, TerminalUpdate

MOST_WAITING_REPLIES = 1 << 16
"""A program that asks without end, and never reads the answers, gets no more than this many bytes of them."""
LOOKING_SECONDS = 0.2
BACKGROUND_SECONDS = 30
_PIECE_OVERHEAD = 64


class TerminalSession:
    def __init__(self, facts: TerminalFacts, size: Size) -> None:
        self.facts = facts
        self.changed: Signal[[]] = Signal()
        """`facts` is new."""
        self._emulator = ghostty.Emulator(size)
        self._emulator.answer_queries(self._reply)
        self._pieces: deque[bytes | Size] = deque()
        self._kept_bytes = 0
        self._position = 0
        self._news = asyncio.Event()
        self._has_typed = False
        self._looking: asyncio.TimerHandle | None = None
        self._looks_at = 0.0
        self._is_closed = False

    async def start(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        size = self._emulator.size
        self.variables = env
        self._process = await PseudoTerminal.start(command, self.facts.folder, env, size, self._show)

    async def run(self) -> None:
        """Return when the program has ended, and nothing of it is left."""
        try:
            code = await self._process.exit_code()
            self._set_facts(replace(self.facts, program="", exit_code=code))
        finally:
            self._is_closed = True
            await self._process.close()

    def type(self, keys: bytes) -> None:
        typed, enter, _ = keys.partition(b"\r")
        self._has_typed |= bool(typed)
        if enter and self._has_typed and self._is_at_prompt():
            self._emulator.mark_cursor()
        if enter:
            self._has_typed = False
        self._process.write(keys)
        self._look_after(LOOKING_SECONDS)

    def offer(self, text: str) -> bool:
        """Put a text on the prompt, unless there is any way that this could run it. Return whether it is there."""
        is_safe = self._is_at_prompt() and self._emulator.has_mode(ghostty.BRACKETED_PASTE)
        if not is_safe or self._process.waiting_bytes:
            return False
        self._has_typed = True
        self._process.write(self._emulator.pasted(text.rstrip()))
        return True

    def present_folder(self) -> str:
        return self._process.present_folder() or self.facts.folder

    def last_command(self) -> str:
        """Return the line that was last entered at the prompt, and all that came after it."""
        return self._emulator.text_since_mark(with_cursor_line=not self._is_at_prompt())

    def fit(self, size: Size, palette: Palette) -> None:
        self._emulator.set_palette(palette)
        if size != self._emulator.size:
            self._emulator.resize(size)
            self._keep(size)
            self._process.resize(size)

    async def update_after(self, position: int) -> TerminalUpdate:
        """Wait for something that a window at this position lacks. One that has nothing gives -1."""
        while position == self._position:
            await self._news.wait()
        missing = self._position - position
        if position < 0 or not 0 < missing <= len(self._pieces):
            snapshot = self._emulator.snapshot()
            position = self._position
            packed = await asyncio.to_thread(zstandard.compress, snapshot, 1)
            return TerminalUpdate(position, snapshot=packed, emulator=ghostty.VERSION)
        pieces = tuple(itertools.islice(reversed(self._pieces), missing))[::-1]
        return TerminalUpdate(self._position, pieces)

    def _is_at_prompt(self) -> bool:
        is_open_shell = self.facts.is_shell and not self._is_closed
        return is_open_shell and not self._emulator.is_full_screen and not self._process.foreground_program()

    def _show(self, output: bytes) -> None:
        self._emulator.feed(output)
        for start in range(0, len(output), LARGEST_PIECE):
            self._keep(output[start : start + LARGEST_PIECE])
        self._look_after(LOOKING_SECONDS)

    def _keep(self, piece: bytes | Size) -> None:
        self._pieces.append(piece)
        self._position += 1
        self._kept_bytes += _weight(piece)
        while self._kept_bytes > KEPT_BYTES:
            self._kept_bytes -= _weight(self._pieces.popleft())
        self._news.set()
        self._news.clear()

    def _reply(self, answer: bytes) -> None:
        if self._process.waiting_bytes < MOST_WAITING_REPLIES:
            self._process.write(answer)

    def _look_after(self, seconds: float) -> None:
        """A program starts and ends amid input or output, so an idle shell needs no timer."""
        loop = asyncio.get_running_loop()
        if not self.facts.is_shell or (self._looking and self._looks_at <= loop.time() + seconds):
            return
        if self._looking:
            self._looking.cancel()
        self._looks_at = loop.time() + seconds
        self._looking = loop.call_later(seconds, self._look)

    def _look(self) -> None:
        self._looking = None
        if self._is_closed:
            return
        program = self._process.foreground_program()
        if not program and (program := self._process.background_program()):
            self._look_after(BACKGROUND_SECONDS)
        self._set_facts(replace(self.facts, program=program))

    def _set_facts(self, facts: TerminalFacts) -> None:
        if facts != self.facts:
            self.facts = facts
            self.changed.emit()


def _weight(piece: bytes | Size) -> int:
    return _PIECE_OVERHEAD + (len(piece) if isinstance(piece, bytes) else 0)
