"""How Qt is started to draw without a window."""

import sys

# On Windows the offscreen platform knows none of the system's fonts.
QT_ARGUMENTS = ("loop-desktop", "-platform", "windows" if sys.platform == "win32" else "offscreen")
