"""Syntax colours for code rows, worked out in short slices after the plain text is on screen."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from msgspec import Struct
from PySide6.QtCore import QObject, QTimer

from loop_desktop.conversation.messages import Ending
from loop_desktop.markup.highlight import Span, highlight
from loop_desktop.timeline.rows import CodeRow, Key
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.base.slices import Slices

SLICE_SECONDS = 0.003
STREAMING_PAUSE_MS = 250
_KEPT_PIECES = 1000
_PIECES_AHEAD = 200


class _Coloured(Struct, frozen=True):
    text: str
    lines: list[list[Span]]
    in_context: bool


class Colouring:
    def __init__(self, timeline: Timeline, ready: Callable[[Key | None], None], parent: QObject) -> None:
        self.slices = Slices(parent, SLICE_SECONDS)
        self._timeline = timeline
        self._ready = ready
        self._done: dict[Key, _Coloured] = {}
        self._growing: dict[Key, CodeRow] = {}
        self._pause = QTimer(parent, singleShot=True, interval=STREAMING_PAUSE_MS)
        self._pause.timeout.connect(self._lex_growing)

    def colours(self, row: CodeRow) -> list[list[Span]] | None:
        """Return what is known of a piece's colours, and see to the rest."""
        message = self._timeline.conversation.message(row.key.message)
        # While a fence streams, each piece is lexed alone; going through all of it each time would be quadratic.
        streaming = message is not None and message.ending is Ending.OPEN
        in_context = not streaming or (row.block.first and row.block.last)
        done = self._done.get(row.key)
        if not done or done.text != row.block.text or done.in_context < in_context:
            if streaming:
                self._growing[row.key] = row
                if not self._pause.isActive():
                    self._pause.start()
            elif (name := (row.key.message, row.key.section, row.group)) not in self.slices:
                self.slices.add(name, self._lex(row, in_context=True))
        if done and row.block.text.startswith(done.text):
            return done.lines
        return None

    def _lex_growing(self) -> None:
        while self._growing:
            key, row = self._growing.popitem()
            self.slices.add(key, self._lex(row, in_context=row.block.first and row.block.last))

    def _lex(self, row: CodeRow, *, in_context: bool) -> Iterator[None]:
        whole = in_context and not (row.block.first and row.block.last)
        if whole:
            pieces = [piece for piece in self._timeline.group(row) if isinstance(piece, CodeRow)]
        else:
            pieces = [row]
        near = pieces[: int(row.key.item) - row.group + _PIECES_AHEAD]
        lines = highlight("".join(piece.code() for piece in near), row.lexer())
        for piece in near:
            text = piece.block.text
            found = []
            # A line that was cut between pieces is too long to colour, and counts where it ends.
            # A lexer that fails leaves the rest plain.
            with suppress(Exception):
                for spans in islice(lines, text.count("\n") + piece.block.last):
                    found.append(spans)
                    yield
            self._done.pop(piece.key, None)
            self._done[piece.key] = _Coloured(text, found, in_context)
            if len(self._done) > _KEPT_PIECES:
                del self._done[next(iter(self._done))]
            self._ready(piece.key)
            yield
        if len(pieces) > _PIECES_AHEAD:
            # The reader may have gone further down in the meantime.
            self._ready(None)
