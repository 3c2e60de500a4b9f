"""The script of both frozen executables."""

import inspect
import os
import sys
from types import FrameType, ModuleType

from loop_desktop.cli import main

_search_modules = inspect.getmodule


def _module_of(thing: object, file_name: str | None = None) -> ModuleType | None:
    """Frozen, a frame's file is no module's, so `inspect` would go through all modules each time that it is asked.

    Pydantic asks about every frame on the stack for each model that the built-in agent's libraries define.
    """
    if isinstance(thing, FrameType):
        return sys.modules.get(thing.f_globals.get("__name__", ""))
    return _search_modules(thing, file_name)


inspect.getmodule = _module_of

if sys.platform == "linux":
    # The loader has read it by now. Left set, it would make a browser that Qt starts load our copy of Qt.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = original

    import pyimod02_importers

    # Each import opens the executable again. An upgrade replaces that file while turns are still finishing.
    pyimod02_importers.pyz_archive._filename = "/proc/self/exe"

if sys.platform == "win32":
    import ctypes

    # Every program that we start would inherit this folder, and load our libraries in place of its own.
    os.add_dll_directory(sys._MEIPASS)
    ctypes.windll.kernel32.SetDllDirectoryW(None)

sys.exit(main())
