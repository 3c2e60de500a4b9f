"""The usage limits that agents note in their files, and mostly keep to themselves while we drive them."""

from typing import Any

from loop_desktop.backends.transcripts.records import mapping, string
from loop_desktop.conversation.state import Limit

_WINDOW_NAMES = {5 * 60: "five_hour", 7 * 24 * 60: "seven_day"}


def claude_code_limit(quota: dict[str, Any]) -> Limit | None:
    """Return the limit behind a refusal, from its record's `quotaLimits`."""
    return _reached(string(quota.get("rateLimitType")), quota.get("resetsAt"))


def codex_limit(windows: dict[str, Any]) -> Limit | None:
    """Return the used-up window of a `token_count` event's `rate_limits` that resets last."""
    reached = []
    for window in (mapping(windows.get("primary")), mapping(windows.get("secondary"))):
        used = window.get("used_percent")
        minutes = window.get("window_minutes")
        if isinstance(used, int | float) and used >= 100:
            name = _WINDOW_NAMES.get(minutes, "") if isinstance(minutes, int) else ""
            reached.append(_reached(name, window.get("resets_at")))
    return max(filter(None, reached), key=lambda limit: limit.resets or 0, default=None)


def _reached(name: str, seconds: object) -> Limit | None:
    if type(seconds) is not int:
        return None
    return Limit(name, 1.0, seconds * 1000, reached=True)
