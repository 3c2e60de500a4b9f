"""Taking in a program's output, and putting keys, pastes and clicks as it wants them."""

import weakref
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from pyghostty import Terminal, ffi, lib
from pyghostty._ffi import GhosttyError, check, union_fn
from pyghostty.core import init_sized

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.terminal.ghostty.bindings import constant_named, new_object
from loop_desktop.terminal.screen import (
    MOST_CELLS,
    Cell,
    KeyStroke,
    Modifiers,
    MouseReport,
    Palette,
    ScrollPosition,
    Size,
)

VERSION: str = version("pyghostty")
SCROLLBACK_LINES = 10_000
FOCUS_REPORTS = 1004
BRACKETED_PASTE = 2004
HELD_FRAME = 2026
_WHOLE_EMOJI = 2027
_LIMITS = {
    # Lines are dropped a page at a time, so a limit of exactly 10,000 would keep fewer.
    "SCROLLBACK_MAX_LINES": SCROLLBACK_LINES + 1000,
    "SCROLLBACK_MAX_BYTES": 48 << 20,
    # Otherwise it tells programs that it shows pictures.
    "KITTY_IMAGE_STORAGE_LIMIT": 0,
    # This lets a snapshot be taken in the middle of an escape sequence.
    "CONTINUATION_MAX_BYTES": 1 << 20,
}
# cffi cannot pass a union by value, but can pass a struct of the same layout.
ffi.cdef("typedef struct { int tag; int64_t value; uint64_t padding; } LoopScroll;")


def _written(write: Callable[[Any, int, Any], int], room: int = 256) -> bytes:
    """Return what a function puts into a buffer, which grows if the function asks for more room."""
    length = ffi.new("size_t*")
    buffer = ffi.new("char[]", room)
    outcome = write(buffer, room, length)
    if outcome == lib.GHOSTTY_OUT_OF_SPACE:
        return _written(write, length[0] + 1)
    check(outcome, "write")
    return bytes(ffi.buffer(buffer, length[0]))


class Emulator:
    """A terminal's screen, history and modes. It has no way to the clipboard, and never reports its title."""

    def __init__(self, size: Size, snapshot: bytes = b"") -> None:
        """With a snapshot it goes on where another left off. Raise `UserError` if that cannot be read."""
        self._terminal = Terminal(size.columns, size.rows)
        if snapshot:
            self._restore(snapshot)
        else:
            self.set_option("MODE_DEFAULT", ffi.new("GhosttyTerminalModeConfig*", [_WHOLE_EMOJI, True]))
        # Qt still sends events while Python exits, and those must not find the terminal freed.
        self._terminal._free.atexit = False
        for name, limit in _LIMITS.items():
            self.set_option(name, ffi.new("size_t*", limit))
        self._mark = ffi.new("GhosttyTrackedGridRef*")

    @property
    def handle(self) -> Any:
        return self._terminal._t[0]

    @property
    def size(self) -> Size:
        return Size(*self._terminal.size)

    @property
    def is_full_screen(self) -> bool:
        """A program such as vim shows its own screen, which has no history."""
        return bool(self._terminal.get("active_screen", "GhosttyTerminalScreen"))

    @property
    def wants_mouse(self) -> bool:
        return bool(self._terminal.get("mouse_tracking", "bool"))

    @property
    def has_kitty_keys(self) -> bool:
        return bool(self._terminal.get("kitty_keyboard_flags", "uint8_t"))

    @property
    def scroll_position(self) -> ScrollPosition:
        bar = self._terminal.get("scrollbar", "GhosttyTerminalScrollbar")
        return ScrollPosition(bar.total, bar.offset, bar.len)

    def has_mode(self, number: int) -> bool:
        return bool(self._terminal.mode(number))

    def feed(self, output: bytes) -> None:
        self._terminal.feed(output)

    def answer_queries(self, reply: Callable[[bytes], None]) -> None:
        self._terminal.on_reply(reply)

    def resize(self, size: Size) -> None:
        self._terminal.resize(size.columns, size.rows)

    def set_palette(self, palette: Palette) -> None:
        numbered = ffi.new("GhosttyColorRgb[256]")
        lib.ghostty_color_palette_default(numbered)
        for number, colour in enumerate(palette.numbered[:16]):
            numbered[number] = colour
        self.set_option("COLOR_PALETTE", numbered)
        self.set_option("COLOR_FOREGROUND", ffi.new("GhosttyColorRgb*", palette.ink))
        self.set_option("COLOR_BACKGROUND", ffi.new("GhosttyColorRgb*", palette.paper))

    def snapshot(self) -> bytes:
        data = ffi.new("uint8_t**")
        length = ffi.new("size_t*")
        if lib.ghostty_snapshot_encode_alloc(self.handle, ffi.NULL, data, length):
            # A program is in the middle of an endless escape sequence, which this cancels.
            self.feed(b"\x18")
            check(lib.ghostty_snapshot_encode_alloc(self.handle, ffi.NULL, data, length), "snapshot")
        try:
            return bytes(ffi.buffer(data[0], length[0]))
        finally:
            lib.ghostty_free(ffi.NULL, data[0], length[0])

    def scroll_to(self, row: int) -> None:
        """Put a row of the history at the top. At the end, the view follows the output."""
        position = self.scroll_position
        way = "BOTTOM" if row >= position.total - position.visible else "ROW"
        scroll = union_fn("ghostty_terminal_scroll_viewport", "void(*)(GhosttyTerminal, LoopScroll)")
        scroll(self.handle, ffi.new("LoopScroll*", [constant_named(f"SCROLL_VIEWPORT_{way}"), max(0, row)])[0])

    def contents(self) -> str:
        return str(self._terminal.contents())

    def link_at(self, cell: Cell) -> str:
        """Return the address that a program has put behind a cell's text."""
        place = self._place(cell)
        address = _written(lambda *room: lib.ghostty_grid_ref_hyperlink_uri(place, *room))
        return address.decode(errors="replace")

    def mark(self, cell: Cell) -> None:
        """Remember a cell, wherever output and resizing move it."""
        if self._mark[0]:
            lib.ghostty_tracked_grid_ref_free(self._mark[0])
        track = union_fn(
            "ghostty_terminal_grid_ref_track",
            "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyTrackedGridRef*)",
        )
        point = ffi.new("GhosttyPointS*", [lib.GHOSTTY_POINT_TAG_VIEWPORT, cell])
        check(track(self.handle, point[0], self._mark), "mark")

    def mark_cursor(self) -> None:
        self.mark(self._terminal.cursor)

    def text_since_mark(self, *, with_cursor_line: bool) -> str:
        """Return the lines from the marked one to the cursor's, or all if that has left the history."""
        if self.is_full_screen:
            return str(self._terminal.text())
        start = self._marked()
        if start is None:
            start = self._terminal.ref(0, 0, "screen")
        row = self._terminal.cursor[1] + self._terminal.get("scrollback_rows", "size_t")
        cursor = self._terminal.ref(0, row, "screen")
        selection = init_sized("GhosttySelection")
        selection.start = self._unit("line", start).start
        selection.end = self._unit("line", cursor).end
        text = self._text_of(selection)
        return text if with_cursor_line else text.rpartition("\n")[0]

    def select_from_mark(self, cell: Cell, unit: str = "") -> None:
        """Select from the marked cell to another: whole words or lines, if `unit` is `word` or `line`."""
        if (marked := self._marked()) is None:
            return
        place = self._place(cell)
        selection = init_sized("GhosttySelection")
        selection.start = marked[0]
        selection.end = place[0]
        if unit:
            order = ffi.new("GhosttySelectionOrder*")
            lib.ghostty_terminal_selection_order(self.handle, selection, order)
            first, last = (place, marked) if order[0] == lib.GHOSTTY_SELECTION_ORDER_REVERSE else (marked, place)
            selection.start = self._unit(unit, first).start
            selection.end = self._unit(unit, last).end
        self.set_option("SELECTION", selection)

    def select_all(self) -> None:
        selection = init_sized("GhosttySelection")
        if lib.ghostty_terminal_select_all(self.handle, selection) == lib.GHOSTTY_SUCCESS:
            self.set_option("SELECTION", selection)

    def clear_selection(self) -> None:
        self.set_option("SELECTION", ffi.NULL)

    def selected_text(self) -> str:
        selection = init_sized("GhosttySelection")
        if lib.ghostty_terminal_get(self.handle, lib.GHOSTTY_TERMINAL_DATA_SELECTION, selection):
            return ""
        return self._text_of(selection)

    def pasted(self, text: str) -> bytes:
        """Return the input for a paste, without the control characters that could end it or act as keys."""
        data = bytearray(text.replace("\r\n", "\n").encode(errors="replace"))
        is_bracketed = self.has_mode(BRACKETED_PASTE)

        def encode(*room: object) -> int:
            return int(lib.ghostty_paste_encode(ffi.from_buffer(data), len(data), is_bracketed, *room))

        return _written(encode, len(data) + 16)

    def typed(self, stroke: KeyStroke) -> bytes:
        """Return the input for a key, as the program's modes want it."""
        text = stroke.text.encode(errors="replace")
        encoder = new_object("KeyEncoder", "key_encoder")
        event = new_object("KeyEvent", "key_event")
        lib.ghostty_key_encoder_setopt_from_terminal(encoder[0], self.handle)
        # Where Option types a character, the window has taken Alt out already.
        option = ffi.new("GhosttyOptionAsAlt*", lib.GHOSTTY_OPTION_AS_ALT_TRUE)
        lib.ghostty_key_encoder_setopt(encoder[0], lib.GHOSTTY_KEY_ENCODER_OPT_MACOS_OPTION_AS_ALT, option)
        lib.ghostty_key_event_set_action(event[0], constant_named(f"KEY_ACTION_{stroke.action}"))
        lib.ghostty_key_event_set_key(event[0], constant_named(f"KEY_{stroke.name or 'UNIDENTIFIED'}"))
        lib.ghostty_key_event_set_mods(event[0], stroke.modifiers)
        lib.ghostty_key_event_set_consumed_mods(event[0], stroke.modifiers & Modifiers.SHIFT if text else 0)
        lib.ghostty_key_event_set_utf8(event[0], text, len(text))
        lib.ghostty_key_event_set_unshifted_codepoint(event[0], ord(stroke.unshifted[:1] or "\0"))
        return _written(lambda *room: lib.ghostty_key_encoder_encode(encoder[0], event[0], *room))

    def pointed(self, report: MouseReport) -> bytes:
        """Return the input for a click, a move or the wheel. It is empty unless the program asked for those."""
        encoder = new_object("MouseEncoder", "mouse_encoder")
        event = new_object("MouseEvent", "mouse_event")
        size = init_sized("GhosttyMouseEncoderSize")
        size.screen_width, size.screen_height = self._terminal.size
        size.cell_width = size.cell_height = 1
        is_held = ffi.new("bool*", bool(report.button))
        lib.ghostty_mouse_encoder_setopt_from_terminal(encoder[0], self.handle)
        lib.ghostty_mouse_encoder_setopt(encoder[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_SIZE, size)
        lib.ghostty_mouse_encoder_setopt(encoder[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_ANY_BUTTON_PRESSED, is_held)
        lib.ghostty_mouse_event_set_action(event[0], constant_named(f"MOUSE_ACTION_{report.action}"))
        lib.ghostty_mouse_event_set_mods(event[0], report.modifiers)
        lib.ghostty_mouse_event_set_position(event[0], ffi.new("GhosttyMousePosition*", report.cell)[0])
        if report.button:
            lib.ghostty_mouse_event_set_button(event[0], constant_named(f"MOUSE_BUTTON_{report.button}"))
        return _written(lambda *room: lib.ghostty_mouse_encoder_encode(encoder[0], event[0], *room))

    def set_option(self, option: str, value: object) -> None:
        check(lib.ghostty_terminal_set(self.handle, constant_named(f"TERMINAL_OPT_{option}"), value), option)

    def _restore(self, snapshot: bytes) -> None:
        restored = ffi.new("GhosttyTerminal*")
        decoder = ffi.new("GhosttySnapshotDecoder*")
        try:
            check(lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, snapshot, len(snapshot)), "decode")
            check(lib.ghostty_snapshot_decoder_decode(decoder[0], restored), "decode")
        except GhosttyError as error:
            raise UserError(tr("This terminal’s screen arrived damaged.")) from error
        finally:
            lib.ghostty_snapshot_decoder_free(decoder[0])
        self._terminal.close()
        self._terminal._t = restored
        self._terminal._free = weakref.finalize(self._terminal, lib.ghostty_terminal_free, restored[0])
        if max(self._terminal.size) > MOST_CELLS:
            raise UserError(tr("This terminal’s screen arrived damaged."))

    def _place(self, cell: Cell) -> Any:
        columns, rows = self._terminal.size
        return self._terminal.ref(min(cell[0], columns - 1), min(cell[1], rows - 1), "viewport")

    def _marked(self) -> Any:
        point = ffi.new("GhosttyPointCoordinate*")
        if not self._mark[0] or lib.ghostty_tracked_grid_ref_point(self._mark[0], lib.GHOSTTY_POINT_TAG_SCREEN, point):
            return None
        try:
            return self._terminal.ref(point.x, point.y, "screen")
        except GhosttyError:
            # The mark is on the screen that is not on show.
            return None

    def _unit(self, unit: str, place: Any) -> Any:
        """Return the word or the line around a place, or only the place if that is blank."""
        options = init_sized(f"GhosttyTerminalSelect{unit.title()}Options")
        options.ref = place[0]
        selection = init_sized("GhosttySelection")
        if getattr(lib, f"ghostty_terminal_select_{unit}")(self.handle, options, selection):
            selection.start = selection.end = place[0]
        return selection[0]

    def _text_of(self, selection: Any) -> str:
        return str(self._terminal._format_sel(selection, unwrap=True))
