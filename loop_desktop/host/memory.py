"""Returning freed memory to the system."""

import sys


def give_back() -> None:
    """glibc keeps the holes in its heap, which adds tens of megabytes over a day of laying out text."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
