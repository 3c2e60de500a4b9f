"""Giving each turn of a chat its requests as the indexer has them: priced, and from the agent's own file."""

import asyncio
from bisect import bisect_left
from contextlib import suppress

from msgspec.structs import replace

from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Message, Request, Role
from loop_desktop.conversation.spending import requests_in
from loop_desktop.conversation.state import TurnRequests
from loop_desktop.host.errors import UserError
from loop_desktop.library.library import Library

_TURNS_AT_ONCE = 40
_PAUSE_SECONDS = 0.02
"""Early turns are out of sight, so whatever else the user asks for goes first."""
_UNSETTLED_TURNS = 3


class Pricing:
    """Follows one chat. After the first time, only its latest turns are asked about."""

    def __init__(self, library: Library, chat: Chat) -> None:
        self.chat = chat
        self._library = library
        self._settled = ""
        """The key of the prompt before which all turns have been priced."""
        self._prices = chat.conversation.turn_requests

    async def update(self) -> None:
        with suppress(UserError):
            await self._update()

    async def _update(self) -> None:
        record = self.chat.backend.record
        conversation = self.chat.conversation
        if record is None:
            return
        entry = await asyncio.to_thread(self._library.entry_at, record.file, record.session)
        if not entry or conversation.loading.fraction is not None:
            return
        if self._prices is not conversation.turn_requests:
            # The history was replaced, and its prices went with it.
            self._prices = conversation.turn_requests
            self._settled = ""
        start = conversation.index_of(self._settled) or 0
        messages = conversation.messages[start:]
        since = (messages[0].time or 0) if start else 0
        priced = await asyncio.to_thread(self._library.priced_requests, entry, since)
        if not priced:
            return
        times = [request.time or 0 for request in priced]
        prices = await asyncio.to_thread(lambda: {_likeness(request): request.listed for request in priced})
        starts = [index for index, message in enumerate(messages) if message.role is Role.USER or not index]
        ends = [*starts[1:], len(messages)]
        for count, (first, end) in enumerate(reversed(list(zip(starts, ends, strict=False))), 1):
            own = requests_in(messages[first:end])
            requests = [replace(request, listed=prices.get(_likeness(request))) for request in own]
            if entry.saved and not any(request.listed for request in requests):
                requests = priced[_during(times, messages[first], messages[end : end + 1])] or requests
            event = TurnRequests(messages[first].key, tuple(requests))
            if requests != own and conversation.turn_requests.get(event.prompt) != event:
                self.chat.apply(event)
            if count % _TURNS_AT_ONCE == 0:
                await asyncio.sleep(_PAUSE_SECONDS)
        self._settled = messages[starts[-_UNSETTLED_TURNS:][0]].key if starts else ""


def _likeness(request: Request) -> tuple[object, ...]:
    return request.time, request.model, request.input, request.cache_read, request.cache_write, request.output


def _during(times: list[int], prompt: Message, following: list[Message]) -> slice:
    if prompt.time is None or any(message.time is None for message in following):
        return slice(0)
    end = bisect_left(times, following[0].time or 0) if following else len(times)
    return slice(bisect_left(times, prompt.time), end)
