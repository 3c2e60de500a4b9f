"""Finding a text in a terminal."""

from collections.abc import Iterator

from pyghostty import ffi, lib
from pyghostty._ffi import check
from pyghostty.core import init_sized

from loop_desktop.terminal.ghostty.bindings import constant_named, new_object
from loop_desktop.terminal.ghostty.emulator import Emulator


class ScreenSearch:
    """The matches of a text in the screen and its history, whatever their case. The newest is the first."""

    def __init__(self, emulator: Emulator, text: str) -> None:
        self._emulator = emulator
        self._search = new_object("Search", "search", emulator.handle)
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
        self._emulator.set_option("SELECTION", match)
        return self._number("SELECTED_INDEX") + 1, self._number("TOTAL_MATCHES")

    def _number(self, name: str) -> int:
        number = ffi.new("size_t*")
        check(lib.ghostty_search_get(self._search[0], constant_named(f"SEARCH_DATA_{name}"), number), name)
        return int(number[0])
