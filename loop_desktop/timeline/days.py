"""The local days on which a conversation's messages fall."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

from loop_desktop.conversation.messages import Message


def local_time(milliseconds: int) -> datetime:
    try:
        return datetime.fromtimestamp(milliseconds / 1000)
    except (OverflowError, OSError, ValueError):
        return datetime.min


def day_of(milliseconds: int) -> date:
    return local_time(milliseconds).date()


def iso_minute(milliseconds: int) -> str:
    """Return a local date and time as every language reads it."""
    return local_time(milliseconds).isoformat(" ", "minutes")


def time_before(messages: Sequence[Message], index: int) -> int | None:
    """Return the time of the latest message before an index that has one."""
    return next((time for n in range(index - 1, max(-1, index - 200), -1) if (time := messages[n].time)), None)


def day_openers(messages: Sequence[Message], earlier: int | None) -> Iterator[Message]:
    """Yield each message that is the first of its day. `earlier` is the time of what came before them."""
    latest = day_of(earlier) if earlier else date.min
    for message in messages:
        if message.time and (day := day_of(message.time)) > latest:
            latest = day
            yield message


def span_of(messages: Sequence[Message]) -> tuple[int, int] | None:
    """Return the times of the first message and of the last."""
    first = next((message.time for message in messages if message.time), None)
    last = next((message.time for message in reversed(messages) if message.time), None)
    return (first, last) if first and last else None


def span_label(messages: Sequence[Message]) -> str:
    span = span_of(messages)
    return " – ".join(dict.fromkeys(map(iso_minute, span or ())))
