"""Whether a usage limit has ended a turn, and until when."""

import re

from loop_desktop.conversation.messages import Ending
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Limit, Usage

_REFUSAL = re.compile(
    r"(?:usage|rate)[ _-]limit|hit your .{0,20}limit|quota|credit balance|\b429\b|too many requests", re.I
)


def ended_at_a_limit(conversation: Conversation) -> bool:
    """Most agents report a limit only in the words of a failure."""
    if conversation.running or not conversation.messages:
        return False
    last = conversation.messages[-1]
    return last.ending is Ending.FAILED and bool(_REFUSAL.search(last.error[:2000]))


def current_limits(usage: Usage, now: int) -> list[Limit]:
    return [limit for limit in usage.limits if limit.resets is None or limit.resets > now]


def limit_resets(conversation: Conversation, now: int) -> int | None:
    """Return when the agent can go on, if a limit has ended its latest turn and the time is known."""
    if not ended_at_a_limit(conversation):
        return None
    times = (limit.resets for limit in current_limits(conversation.usage, now) if limit.reached and limit.resets)
    return max(times, default=None)
