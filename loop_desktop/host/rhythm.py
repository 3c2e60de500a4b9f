"""One beat for all that changes through a run, since a frame costs far more than what is in it."""

import time

BEAT_MS = 50


def until_beat(*, early_ms: int = 0) -> int:
    """Return the milliseconds until the next beat, or until the next moment that is so much ahead of one.

    All processes of a computer have the same beat.
    """
    return BEAT_MS - (int(time.monotonic() * 1000) + early_ms) % BEAT_MS
