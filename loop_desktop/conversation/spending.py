"""Adding up tokens and cost."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loop_desktop.conversation.messages import Message, Request
from loop_desktop.conversation.reducer import Conversation


class Spending(NamedTuple):
    """The sum of some requests."""

    models: tuple[str, ...] = ()
    """In the order of their first use."""
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    cost: float | None = None
    """What the agent recorded; None if it recorded nothing."""
    unpriced: int = 0
    """How many requests used tokens and have no recorded cost or list price."""
    listed: float = 0
    """The list price of those without a recorded cost."""

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output


def spending_of(requests: Sequence[Request]) -> Spending:
    costs = [request.cost for request in requests if request.cost]
    return Spending(
        models=tuple(dict.fromkeys(request.model for request in requests if request.model)),
        input=sum(request.input for request in requests),
        cache_read=sum(request.cache_read for request in requests),
        cache_write=sum(request.cache_write for request in requests),
        output=sum(request.output for request in requests),
        cost=sum(costs) if costs else None,
        unpriced=sum(1 for request in requests if _is_unpriced(request)),
        listed=sum(request.listed or 0 for request in requests),
    )


def _is_unpriced(request: Request) -> bool:
    return not request.cost and request.listed is None and bool(request.input or request.output)


def spending_in_turn(conversation: Conversation, messages: Sequence[Message]) -> Spending | None:
    """The indexer's requests are priced, but may lag behind a turn that has gone on."""
    requests = requests_in(messages)
    own = spending_of(requests) if requests else None
    if indexed := conversation.turn_requests.get(messages[0].key):
        priced = spending_of(indexed.requests)
        if own is None or (priced.tokens >= own.tokens and (priced.cost or not own.cost)):
            return priced
    return own


def requests_in(messages: Iterable[Message]) -> list[Request]:
    return [request for message in messages for request in message.requests]


def all_requests(conversation: Conversation) -> list[Request]:
    """Return every request of a chat, whether or not its reply is still on show."""
    return [*requests_in(conversation.messages), *conversation.unshown.requests]
