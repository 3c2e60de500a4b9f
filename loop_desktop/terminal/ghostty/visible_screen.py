"""Reading the cells that are in view."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal

from pyghostty import ffi, lib
from pyghostty._ffi import check
from pyghostty.core import init_sized

from loop_desktop.terminal.ghostty.bindings import constant_named, new_object
from loop_desktop.terminal.ghostty.emulator import Emulator
from loop_desktop.terminal.screen import (
    CellRun,
    CellStyle,
    Colour,
    Cursor,
    ScreenLine,
)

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


class VisibleScreen:
    """Keeps the part of a terminal that is in view as lines to draw, reading only those that have changed."""

    def __init__(self, emulator: Emulator) -> None:
        self.lines: dict[int, ScreenLine] = {}
        self.cursor: Cursor | None = None
        """None while it is scrolled out of view."""
        self.plain = CellStyle((0, 0, 0), (0, 0, 0))
        self._emulator = emulator
        self._state = new_object("RenderState", "render_state")
        self._rows = new_object("RenderStateRowIterator", "render_state_row_iterator")
        self._cells = new_object("RenderStateRowCells", "render_state_row_cells")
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
        check(lib.ghostty_render_state_get(self._state[0], constant_named(f"RENDER_STATE_DATA_{name}"), value), name)
        return value

    def _of_row(self, name: str, value: Any) -> Any:
        lib.ghostty_render_state_row_get(self._rows[0], constant_named(f"RENDER_STATE_ROW_DATA_{name}"), value)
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


def _colour(rgb: Any) -> Colour:
    return rgb.r, rgb.g, rgb.b
