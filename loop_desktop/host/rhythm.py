"""One beat for all that changes through a run, since a frame costs far more than what is in it."""

import time

QUICKEST_MS = 50
SLOWEST_MS = 80
SHARE = 0.1
"""How much of a core the beats may take. Where frames are dear they come less often, down to `SLOWEST_MS`."""
BEATS_JUDGED = 10
_BREAK_SECONDS = 0.5


class Rhythm:
    def __init__(self) -> None:
        self.beat_ms = QUICKEST_MS
        self._last_beat = 0.0
        self._used: list[float] = []

    def until_beat(self, *, early_ms: int = 0) -> int:
        """Return the milliseconds until the next beat, or until the next moment that is so much ahead of one."""
        return self.beat_ms - (int(time.monotonic() * 1000) + early_ms) % self.beat_ms

    def note_beat(self, now: float, used: float) -> None:
        """Take the time of a beat, and the processor time of the painting thread until then."""
        if now - self._last_beat > _BREAK_SECONDS:
            self._used = []
        self._last_beat = now
        self._used.append(used)
        if len(self._used) > BEATS_JUDGED:
            frame_ms = 1000 * (used - self._used[0]) / BEATS_JUDGED
            self.beat_ms = min(max(QUICKEST_MS, round(frame_ms / SHARE)), SLOWEST_MS)
            self._used = [used]


RHYTHM = Rhythm()
