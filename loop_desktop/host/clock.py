"""The time as chats and stored files keep it."""

import time

UNNOTICED_SECONDS = 0.4
"""A wait for a command that is shorter than this needs no words."""


def now_ms() -> int:
    """Return the milliseconds since 1970."""
    return time.time_ns() // 1_000_000
