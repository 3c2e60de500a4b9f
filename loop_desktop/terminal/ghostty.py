"""The only module that knows pyghostty. It uses that library's C interface and cell layout, so the version is pinned.

Importing it takes a quarter of a second.
"""

import weakref
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import groupby
from typing import Any, Literal

from pyghostty import Terminal, ffi, lib
from pyghostty._ffi import GhosttyError, check, union_fn
from pyghostty.core import init_sized

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.terminal.screen import (
    MOST_CELLS,
    Cell,
    CellRun,
    CellStyle,
    Colour,
    Cursor,
    KeyStroke,
    Modifiers,
    MouseReport,
    Palette,
    ScreenLine,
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
_CURSOR_SHAPES: dict[int, Literal["bar", "underline"]] = {
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_BAR: "bar",
    lib.GHOSTTY_RENDER_STATE_CURSOR_VISUAL_STYLE_UNDERLINE: "underline",
}
# A cell is 64 bits: two for its kind, 24 for its content, 16 for its style and two for its width.
_KIND = 0b11
_CONTENT = 0xFFFFFF << 2
_ASCII = 0x7F << 2
_STYLE_SHIFT = 26
_WIDTH_SHIFT = 42
_DRAWN = (1 << 44) - 1
_NOT_ASCII = _KIND | _CONTENT & ~_ASCII

# cffi cannot pass a union by value, but can pass a struct of the same layout.
ffi.cdef("typedef struct { int tag; int64_t value; uint64_t padding; } LoopScroll;")


def _named(name: str) -> int:
    return int(getattr(lib, f"GHOSTTY_{name}"))


def _new(kind: str, prefix: str, *arguments: object) -> Any:
    """Return a pointer to a new object of the library's, which is freed with the pointer."""
    pointer = ffi.new(f"Ghostty{kind}*")
    check(getattr(lib, f"ghostty_{prefix}_new")(ffi.NULL, pointer, *arguments), prefix)
    weakref.finalize(pointer, getattr(lib, f"ghostty_{prefix}_free"), pointer[0]).atexit = False
    return pointer


def _written(write: Callable[[Any, int, Any], int], room: int = 256) -> bytes:
    """Return what a function puts into a buffer, which grows if the function asks for more room."""
    length = ffi.new("size_t*")
    buffer = ffi.new("char[]", room)
    outcome = write(buffer, room, length)
    if outcome == lib.GHOSTTY_OUT_OF_SPACE:
        return _written(write, length[0] + 1)
    check(outcome, "write")
    return bytes(ffi.buffer(buffer, length[0]))


def _colour(rgb: Any) -> Colour:
    return rgb.r, rgb.g, rgb.b


class Emulator:
    """A terminal's screen, history and modes. It has no way to the clipboard, and never reports its title."""

    def __init__(self, size: Size, snapshot: bytes = b"") -> None:
        """With a snapshot it goes on where another left off. Raise `UserError` if that cannot be read."""
        self._terminal = Terminal(size.columns, size.rows)
        if snapshot:
            self._restore(snapshot)
        else:
            self._set("MODE_DEFAULT", ffi.new("GhosttyTerminalModeConfig*", [_WHOLE_EMOJI, True]))
        # Qt still sends events while Python exits, and those must not find the terminal freed.
        self._terminal._free.atexit = False
        for name, limit in _LIMITS.items():
            self._set(name, ffi.new("size_t*", limit))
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
        self._set("COLOR_PALETTE", numbered)
        self._set("COLOR_FOREGROUND", ffi.new("GhosttyColorRgb*", palette.ink))
        self._set("COLOR_BACKGROUND", ffi.new("GhosttyColorRgb*", palette.paper))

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
        scroll(self.handle, ffi.new("LoopScroll*", [_named(f"SCROLL_VIEWPORT_{way}"), max(0, row)])[0])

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
        self._set("SELECTION", selection)

    def select_all(self) -> None:
        selection = init_sized("GhosttySelection")
        if lib.ghostty_terminal_select_all(self.handle, selection) == lib.GHOSTTY_SUCCESS:
            self._set("SELECTION", selection)

    def clear_selection(self) -> None:
        self._set("SELECTION", ffi.NULL)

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
        encoder = _new("KeyEncoder", "key_encoder")
        event = _new("KeyEvent", "key_event")
        lib.ghostty_key_encoder_setopt_from_terminal(encoder[0], self.handle)
        # Where Option types a character, the window has taken Alt out already.
        option = ffi.new("GhosttyOptionAsAlt*", lib.GHOSTTY_OPTION_AS_ALT_TRUE)
        lib.ghostty_key_encoder_setopt(encoder[0], lib.GHOSTTY_KEY_ENCODER_OPT_MACOS_OPTION_AS_ALT, option)
        lib.ghostty_key_event_set_action(event[0], _named(f"KEY_ACTION_{stroke.action}"))
        lib.ghostty_key_event_set_key(event[0], _named(f"KEY_{stroke.name or 'UNIDENTIFIED'}"))
        lib.ghostty_key_event_set_mods(event[0], stroke.modifiers)
        lib.ghostty_key_event_set_consumed_mods(event[0], stroke.modifiers & Modifiers.SHIFT if text else 0)
        lib.ghostty_key_event_set_utf8(event[0], text, len(text))
        lib.ghostty_key_event_set_unshifted_codepoint(event[0], ord(stroke.unshifted[:1] or "\0"))
        return _written(lambda *room: lib.ghostty_key_encoder_encode(encoder[0], event[0], *room))

    def pointed(self, report: MouseReport) -> bytes:
        """Return the input for a click, a move or the wheel. It is empty unless the program asked for those."""
        encoder = _new("MouseEncoder", "mouse_encoder")
        event = _new("MouseEvent", "mouse_event")
        size = init_sized("GhosttyMouseEncoderSize")
        size.screen_width, size.screen_height = self._terminal.size
        size.cell_width = size.cell_height = 1
        is_held = ffi.new("bool*", bool(report.button))
        lib.ghostty_mouse_encoder_setopt_from_terminal(encoder[0], self.handle)
        lib.ghostty_mouse_encoder_setopt(encoder[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_SIZE, size)
        lib.ghostty_mouse_encoder_setopt(encoder[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_ANY_BUTTON_PRESSED, is_held)
        lib.ghostty_mouse_event_set_action(event[0], _named(f"MOUSE_ACTION_{report.action}"))
        lib.ghostty_mouse_event_set_mods(event[0], report.modifiers)
        lib.ghostty_mouse_event_set_position(event[0], ffi.new("GhosttyMousePosition*", report.cell)[0])
        if report.button:
            lib.ghostty_mouse_event_set_button(event[0], _named(f"MOUSE_BUTTON_{report.button}"))
        return _written(lambda *room: lib.ghostty_mouse_encoder_encode(encoder[0], event[0], *room))

    def _set(self, option: str, value: object) -> None:
        check(lib.ghostty_terminal_set(self.handle, _named(f"TERMINAL_OPT_{option}"), value), option)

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


class ScreenSearch:
    """The matches of a text in the screen and its history, whatever their case. The newest is the first."""

    def __init__(self, emulator: Emulator, text: str) -> None:
        self._emulator = emulator
        self._search = _new("Search", "search", emulator.handle)
        needle = ffi.new("uint8_t[]", text.encode(errors="replace"))
        string = ffi.new("GhosttyString*", [needle, len(needle) - 1])
        check(lib.ghostty_search_set(self._search[0], lib.GHOSTTY_SEARCH_OPT_NEEDLE, string), "search")

    def steps(self) -> Iterator[None]:
        """Search what has not been searched yet, a little at a time."""
        status = ffi.new("GhosttySearchStatus*", lib.GHOSTTY_SEARCH_STATUS_FEED_REQUIRED)
        while status[0] != lib.GHOSTTY_SEARCH_STATUS_COMPLETE:
            if status[0] == lib.GHOSTTY_SEARCH_STATUS_FEED_REQUIRED:
                check(lib.ghostty_search_feed(self._search[0]), "search")
            check(lib.ghostty_search_tick(self._search[0], status), "search")
            yield

    def select(self, *, older: bool) -> tuple[int, int]:
        """Select another match and scroll to it. Return its number and how many there are."""
        way = lib.GHOSTTY_SEARCH_OPT_SELECT_NEXT if older else lib.GHOSTTY_SEARCH_OPT_SELECT_PREV
        lib.ghostty_search_set(self._search[0], way, ffi.NULL)
        match = init_sized("GhosttySelection")
        if lib.ghostty_search_get(self._search[0], lib.GHOSTTY_SEARCH_DATA_SELECTED_MATCH, match):
            self._emulator.clear_selection()
            return 0, 0
        self._emulator._set("SELECTION", match)
        return self._number("SELECTED_INDEX") + 1, self._number("TOTAL_MATCHES")

    def _number(self, name: str) -> int:
        number = ffi.new("size_t*")
        check(lib.ghostty_search_get(self._search[0], _named(f"SEARCH_DATA_{name}"), number), name)
        return int(number[0])


class VisibleScreen:
    """Keeps the part of a terminal that is in view as lines to draw, reading only those that have changed."""

    def __init__(self, emulator: Emulator) -> None:
        self.lines: dict[int, ScreenLine] = {}
        self.cursor: Cursor | None = None
        """None while it is scrolled out of view."""
        self.plain = CellStyle((0, 0, 0), (0, 0, 0))
        self._emulator = emulator
        self._state = _new("RenderState", "render_state")
        self._rows = _new("RenderStateRowIterator", "render_state_row_iterator")
        self._cells = _new("RenderStateRowCells", "render_state_row_cells")
        self._colours = init_sized("GhosttyRenderStateColors")

    def update(self) -> list[int]:
        """Return the rows that have changed."""
        check(lib.ghostty_render_state_update(self._state[0], self._emulator.handle), "render")
        self._of_screen("COLORS", self._colours)
        self.plain = CellStyle(_colour(self._colours.foreground), _colour(self._colours.background))
        cursor = self._of_screen("CURSOR", init_sized("GhosttyRenderStateCursor"))
        self.cursor = None
        if cursor.viewport_has_value:
            shape = _CURSOR_SHAPES.get(cursor.visual_style) or "block"
            self.cursor = Cursor(cursor.viewport_x - cursor.wide_tail, cursor.viewport_y, shape, cursor.visible)
        self._of_screen("ROW_ITERATOR", self._rows)
        row = ffi.new("uint16_t*")
        changed = []
        while lib.ghostty_render_state_row_iterator_next_dirty(self._rows[0], row):
            changed.append(row[0])
            self.lines[row[0]] = self._line()
        lib.ghostty_render_state_clean(self._state[0])
        for gone in range(self._emulator.size.rows, len(self.lines)):
            del self.lines[gone]
        return changed

    def _of_screen(self, name: str, value: Any) -> Any:
        check(lib.ghostty_render_state_get(self._state[0], _named(f"RENDER_STATE_DATA_{name}"), value), name)
        return value

    def _of_row(self, name: str, value: Any) -> Any:
        lib.ghostty_render_state_row_get(self._rows[0], _named(f"RENDER_STATE_ROW_DATA_{name}"), value)
        return value

    def _of_cell(self, column: int, name: int, value: Any) -> Any:
        lib.ghostty_render_state_row_cells_select(self._cells[0], column)
        lib.ghostty_render_state_row_cells_get(self._cells[0], name, value)
        return value

    def _line(self) -> ScreenLine:
        view = self._of_row("CELLS_RAW", ffi.new("GhosttyCellsView*"))
        self._of_row("CELLS", self._cells)
        selection = ffi.new("GhosttyRenderStateRowSelection*", [ffi.sizeof("GhosttyRenderStateRowSelection"), 1, 0])
        self._of_row("SELECTION", selection)
        wraps = ffi.new("bool*")
        lib.ghostty_row_get(self._of_row("RAW", ffi.new("GhosttyRow*"))[0], lib.GHOSTTY_ROW_DATA_WRAP, wraps)
        runs = list(self._runs(ffi.unpack(view.ptr, view.len)))
        return ScreenLine(runs, range(selection.start_x, selection.end_x + 1), wraps[0])

    def _runs(self, cells: list[int]) -> Iterator[CellRun]:
        styles = {0: self.plain}
        column = 0
        for likeness, alike in groupby(cells, _likeness):
            group = list(alike)
            style_id = likeness >> _STYLE_SHIFT & 0xFFFF
            if style_id not in styles:
                styles[style_id] = self._style(column)
            kind = likeness & _KIND
            width = likeness >> _WIDTH_SHIFT
            if width == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL:
                pass
            elif kind >= lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
                paper = ffi.new("GhosttyColorRgb*")
                self._of_cell(column, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_BG_COLOR, paper)
                yield CellRun(column, len(group), "", self.plain._replace(paper=_colour(paper)))
            elif likeness & _NOT_ASCII:
                for each in range(column, column + len(group)):
                    text = self._grapheme(each) if kind else chr((likeness & _CONTENT) >> 2)
                    yield CellRun(each, 1 + (width == lib.GHOSTTY_CELL_WIDE_WIDE), text, styles[style_id])
            else:
                text = bytes([(cell & _ASCII) >> 2 or 32 for cell in group]).decode()
                yield CellRun(column, len(group), text if style_id else text.rstrip(), styles[style_id])
            column += len(group)

    def _grapheme(self, column: int) -> str:
        room = ffi.new("uint8_t[1024]")
        buffer = ffi.new("GhosttyBuffer*", [room, len(room), 0])
        self._of_cell(column, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_GRAPHEMES_UTF8, buffer)
        return bytes(ffi.buffer(room, min(buffer.len, len(room)))).decode(errors="replace")

    def _style(self, column: int) -> CellStyle:
        style = ffi.new("GhosttyStyle*", [ffi.sizeof("GhosttyStyle")])
        self._of_cell(column, lib.GHOSTTY_RENDER_STATE_ROW_CELLS_DATA_STYLE, style)
        ink = self._resolved(style.fg_color) or self.plain.ink
        paper = self._resolved(style.bg_color) or self.plain.paper
        if style.inverse:
            ink, paper = paper, ink
        if style.faint:
            red, green, blue = ((2 * own + other) // 3 for own, other in zip(ink, paper, strict=True))
            ink = red, green, blue
        if style.invisible:
            ink = paper
        return CellStyle(ink, paper, style.bold, style.italic, bool(style.underline), style.strikethrough)

    def _resolved(self, colour: Any) -> Colour | None:
        if colour.tag == lib.GHOSTTY_STYLE_COLOR_PALETTE:
            return _colour(self._colours.palette[colour.value.palette])
        if colour.tag == lib.GHOSTTY_STYLE_COLOR_RGB:
            return _colour(colour.value.rgb)
        return None


def _likeness(cell: int) -> int:
    """Return what cells must share to be drawn together. ASCII ones need not share their letter."""
    if cell & _NOT_ASCII:
        return cell & _DRAWN
    return cell & _DRAWN & ~_CONTENT
