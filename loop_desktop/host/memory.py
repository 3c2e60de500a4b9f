"""Returning freed memory to the system."""

import gc
import sys
import weakref
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

Flat = TypeVar("Flat", bound=tuple[str | int, ...])

WORTH_FREEING = 1_000_000
"""The bytes of a chat from which `free_later` is worth a collection."""
_FREED_AT_ONCE = 4000
_FREEING_PAUSE_SECONDS = 0.002
_COLLECTING_DELAYS = 0.2, 0.8, 3, 12


def give_back() -> None:
    """glibc keeps the holes in its heap, which adds tens of megabytes over a day of laying out text."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def untracked(value: Flat) -> Flat:
    """Take a named tuple of strings and numbers off the collector's lists, as Python does by itself for a plain one.

    Tens of thousands that last would otherwise set off a collection of everything.
    """
    _untrack()(value)
    return value


@cache
def _untrack() -> Callable[[object], None]:
    import ctypes

    return ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_GC_UnTrack", ctypes.pythonapi))


def free_later(owner: object, items: list[Any]) -> None:
    """Collect a large object that is now cyclic garbage. The collector counts objects rather than their megabytes.

    Its items outlive it and go a few at a time, since freeing 100 MB at once would be felt.
    """
    _collect_later(weakref.ref(owner), list(items), _COLLECTING_DELAYS)


def _collect_later(owner: Callable[[], object], items: list[Any], delays: tuple[float, ...]) -> None:
    import asyncio

    loop = asyncio.get_event_loop()

    def collect(later: tuple[float, ...]) -> None:
        if owner():
            gc.collect()
        # Whatever used it may not have let go yet.
        if owner() and later:
            loop.call_later(later[0], collect, later[1:])
        else:
            loop.call_later(_FREEING_PAUSE_SECONDS, free)

    def free() -> None:
        if items:
            del items[-_FREED_AT_ONCE:]
            loop.call_later(_FREEING_PAUSE_SECONDS, free)
        else:
            give_back()

    loop.call_later(delays[0], collect, delays[1:])
