"""The constants and objects of pyghostty's C interface."""

import weakref
from typing import Any

from pyghostty import ffi, lib
from pyghostty._ffi import check


def constant_named(name: str) -> int:
    return int(getattr(lib, f"GHOSTTY_{name}"))


def new_object(kind: str, prefix: str, *arguments: object) -> Any:
    """Return a pointer to a new object of the library's, which is freed with the pointer."""
    pointer = ffi.new(f"Ghostty{kind}*")
    check(getattr(lib, f"ghostty_{prefix}_new")(ffi.NULL, pointer, *arguments), prefix)
    weakref.finalize(pointer, getattr(lib, f"ghostty_{prefix}_free"), pointer[0]).atexit = False
    return pointer
