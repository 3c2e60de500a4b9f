"""Rate limits, in words."""

import re

from PySide6.QtCore import QDateTime, QLocale

from loop_desktop.conversation.messages import Ending
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Limit, Usage
from loop_desktop.host.language import tr, translatable

_NAMES = {
    "five_hour": translatable("5-hour limit"),
    "seven_day": translatable("Weekly limit"),
    "overage": translatable("Extra usage limit"),
}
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


def limit_text(limit: Limit, now: int) -> str:
    kind = next((kind for kind in _NAMES if limit.name.startswith(kind)), "")
    name = tr(_NAMES[kind]) if kind else tr("Rate limit")
    if model := limit.name.removeprefix(kind).replace("_", " ").strip():
        name = f"{name} ({model})"
    if limit.reached:
        name = tr("{limit} reached", limit=name)
    elif limit.used is not None:
        name = tr("{limit}: {n}% used", limit=name, n=round(100 * limit.used))
    elif limit.near:
        name = tr("{limit} almost reached", limit=name)
    if limit.resets is None:
        return name
    resets = QDateTime.fromMSecsSinceEpoch(min(limit.resets, 1 << 45))
    when = QLocale().toString(resets.time(), QLocale.FormatType.ShortFormat)
    if resets.date() != QDateTime.fromMSecsSinceEpoch(now).date():
        when = f"{QLocale().toString(resets.date(), 'ddd d MMM')} {when}"
    return tr("{limit} · resets {when}", limit=name, when=when)
