"""Cutting a conversation into what a client gets first, and what it gets when it asks for more."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import astuple, replace

from loop_desktop.conversation.branches import Branches
from loop_desktop.conversation.delivery import BEFORE_ANY_PROMPT
from loop_desktop.conversation.events import Event, Reset
from loop_desktop.conversation.messages import Message, Request, Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.stored import StoredData
from loop_desktop.conversation.withheld import without_bulk

LATEST_ROUNDS = 3
LEAST_BYTES = 32 << 10
PAGE_BYTES = 512 << 10
"""A page ends with the message that makes it larger than this."""
_REQUEST_BYTES = 80
"""Pricing a large chat sends tens of thousands of requests, too many to weigh each."""


def weight_of(value: object) -> int:
    """Return roughly how many bytes some plain data takes to send."""
    if isinstance(value, Request):
        return _REQUEST_BYTES
    if isinstance(value, StoredData):
        return value.size
    if isinstance(value, str | bytes):
        return len(value) + 1
    if isinstance(value, Struct):
        return sum(map(weight_of, filter(None, astuple(value))))
    if isinstance(value, dict):
        return sum(map(weight_of, value.items()))
    if isinstance(value, tuple | list):
        return sum(map(weight_of, value))
    return 8


def page_start(messages: Sequence[Message], end: int, *, only_latest: bool) -> int:
    """Return where the page before `end` starts. That is at a prompt, unless one round fills several pages."""
    weight = 0
    rounds = 0
    round_start = None
    for index in reversed(range(end)):
        weight += weight_of(without_bulk(messages[index]))
        if messages[index].role is Role.USER:
            rounds += 1
            round_start = index
            if only_latest and rounds >= LATEST_ROUNDS and weight >= LEAST_BYTES:
                return index
        if weight >= PAGE_BYTES:
            return index if round_start is None else round_start
    return 0


def events_about(conversation: Conversation, messages: Sequence[Message]) -> Iterator[Event]:
    """Yield what the conversation holds beside these messages."""
    keys = {message.key for message in messages} | {BEFORE_ANY_PROMPT}
    for table in (conversation.timings, conversation.turn_changes, conversation.turn_requests, conversation.milestones):
        yield from map(table.__getitem__, keys & table.keys())
    for key in keys & conversation.branches.keys():
        yield Branches(key, conversation.branches[key])


def tail_events(conversation: Conversation) -> list[Event]:
    """Return the events that build the last page, with what is shown around it, for a chat that is yet to be read."""
    start = page_start(conversation.messages, len(conversation.messages), only_latest=False)
    messages = conversation.messages[start:]
    return [
        Reset(tuple(map(without_bulk, messages)), has_earlier=True),
        *events_about(conversation, messages),
        # The prompt that gives the chat its title is not on this page.
        replace(conversation.info, title=conversation.title),
        conversation.usage,
        conversation.options,
        conversation.commands,
        conversation.plan,
    ]
