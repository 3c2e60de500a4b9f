"""Takes away PySide's replacement of `__import__`, which serves only `from __feature__`.

The hook swaps `builtins.__import__` while it inspects a module. When two threads overlap in that it re-enters itself,
and a lazy package such as pydantic is handed a half-made module.
"""

import builtins

import PySide6  # noqa: F401 (importing it installs the hook)


def remove_import_hook() -> None:
    """Call this before any thread starts."""
    vars(builtins)["__import__"] = vars(builtins).get("__orig_import__", __import__)
