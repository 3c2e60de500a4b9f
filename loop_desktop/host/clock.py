"""The time as chats and stored files keep it, and stretches of it."""

import time

SLICE_SECONDS = 0.008

UNNOTICED_SECONDS = 0.4
"""A wait for a command that is shorter than this needs no words."""


def now_ms() -> int:
    """Return the milliseconds since 1970."""
    return time.time_ns() // 1_000_000


class Slice:
    """A stretch of work, after which others get their turn."""

    def __init__(self, seconds: float = SLICE_SECONDS) -> None:
        self._end = time.monotonic() + seconds

    @property
    def is_over(self) -> bool:
        return time.monotonic() > self._end
