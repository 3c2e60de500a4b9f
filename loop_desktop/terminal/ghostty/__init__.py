"""All that knows pyghostty. It uses that library's C interface and cell layout, so the version is pinned.

Importing it takes a quarter of a second.
"""

from loop_desktop.terminal.ghostty.emulator import BRACKETED_PASTE, FOCUS_REPORTS, HELD_FRAME, VERSION, Emulator
from loop_desktop.terminal.ghostty.search import ScreenSearch
from loop_desktop.terminal.ghostty.visible_screen import VisibleScreen

__all__ = ["BRACKETED_PASTE", "FOCUS_REPORTS", "HELD_FRAME", "VERSION", "Emulator", "ScreenSearch", "VisibleScreen"]
