"""The script of both frozen executables."""

import os
import sys

from loop_desktop.cli import main

if sys.platform == "linux":
    # The loader has read it by now. Left set, it would make a browser that Qt starts load our copy of Qt.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

sys.exit(main())
