"""Keeping one client's replica of one chat up to date. It reads from the stream, so a slow client holds up no one."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator

from loop_desktop.conversation import events
from loop_desktop.conversation.pages import events_about, page_start
from loop_desktop.conversation.records import Growth, Record, Revision, records_of
from loop_desktop.conversation.state import TurnRequests
from loop_desktop.conversation.withheld import without_bulk
from loop_desktop.core.messages import Alerted, ChatUpdate, StreamPosition
from loop_desktop.core.server.machine import Machine
from loop_desktop.core.server.served_chat import ServedChat
from loop_desktop.core.state import ChatState, QueueState
from loop_desktop.host.signals import Signal


class Follower:
    def __init__(
        self,
        machine: Machine,
        served: ServedChat,
        send: Callable[[ChatUpdate], Awaitable[None]],
        position: StreamPosition | None,
    ) -> None:
        self.machine = machine
        self.services = machine.services
        self.served = served
        self.chat = served.chat
        self.has_seen = False
        """Its client last said that the chat is on show in an active window."""
        self.left: Signal[[]] = Signal()
        """Its client has closed a chat that stays open for another."""
        self._send = send
        self._held = position
        self._number = -1
        self._first = ""
        if position and position.stream == served.stream:
            self._number = position.number
            self._first = position.first
        self._state: ChatState | None = None
        self._queue: QueueState | None = None
        self._rest: Iterator[ChatUpdate] = iter(())
        self._in_order = asyncio.Lock()
        self._stale = asyncio.Event()
        served.followers += 1
        self._stop_listening = served.changed.connect(self._stale.set)
        self._following = asyncio.create_task(self._follow())

    async def begin(self) -> None:
        """Send a snapshot, or what the client has missed. A running command's long output follows later."""
        async with self._in_order:
            await self._send_news()
        self._stale.set()

    async def catch_up(self) -> None:
        """Return once all that has happened is on its way to the client."""
        async with self._in_order:
            await self._send_rest()
            await self._send_news()
            await self._send_rest()

    async def send_earlier(self) -> bool:
        """Send the page before the client's first message. Return False if it has all that the core has."""
        async with self._in_order:
            await self._reach_present()
            end = self._held_from()
            if end:
                await self._send_page(events.Prepend, end)
                await self._send_rest()
            return bool(end)

    async def send_call(self, key: str, call_id: str) -> None:
        """Send a call with the output and pictures that its page left out."""
        async with self._in_order:
            await self._reach_present()
            call = self.chat.conversation.call(key, call_id)
            if call and not self._is_earlier(key):
                self._rest = self._updates_of(deque(records_of(events.PutCall(key, call))), self._position())
                await self._send_rest()

    def set_shown(self, is_shown: bool) -> None:
        self.services.releaser.note_shown(self.chat, self, is_shown=is_shown)

    def stop(self) -> None:
        self.set_shown(False)
        self.served.followers -= 1
        self._stop_listening()
        self._following.cancel()
        if self.has_seen:
            self.chat.set_seen(False)

    async def _follow(self) -> None:
        with contextlib.suppress(ConnectionError):
            while await self._stale.wait():
                self._stale.clear()
                await self.catch_up()

    async def _reach_present(self) -> None:
        """What is sent outside the stream must be of the very moment that the replica has reached."""
        while await self._send_rest() or self._number != self.served.number:
            await self._send_news()

    async def _send_rest(self) -> bool:
        has_sent = False
        for update in self._rest:
            has_sent = True
            await self._send(update)
        return has_sent

    async def _send_news(self) -> None:
        records = self.served.records_after(self._number) if self._number >= 0 else None
        held = self._held
        self._held = None
        if records is None or not self._can_take(records):
            await self._send_page(events.Reset, len(self.chat.conversation.messages), self._kept_of(held))
            return
        self._number = self.served.number
        update = self._update(filter(self._concerns_replica, records), self._position())
        if records or update.state or update.queue:
            await self._send(update)

    async def _send_page(self, kind: type[events.Reset | events.Prepend], end: int, kept: range | None = None) -> None:
        """`kept` are the messages that the client has, and that a snapshot goes on from."""
        conversation = self.chat.conversation
        is_snapshot = kind is events.Reset
        start = 0
        if kept is not None:
            start = kept.stop
        elif not self.machine.is_in_window:
            start = page_start(conversation.messages, end, only_latest=is_snapshot)
        messages = tuple(conversation.messages[start:end])
        if not self.machine.is_in_window:
            messages = tuple(map(without_bulk, messages))
        first = start if kept is None else kept.start
        self._first = conversation.messages[first].key if first else ""
        self._number = self.served.number
        page = kind(messages, has_earlier=bool(first) or conversation.has_earlier)
        long_output: deque[Record] = deque([page] if self.machine.is_in_window else records_of(page))
        records = [long_output.popleft(), *events_about(conversation, conversation.messages[first:end])]
        if is_snapshot:
            records += conversation.standing_events()
        position = self._position()
        self._rest = self._updates_of(long_output, position)
        update = self._update(records, None if long_output else position)
        update.is_snapshot = is_snapshot
        update.keeps_earlier = kept is not None
        await self._send(update)

    def _kept_of(self, held: StreamPosition | None) -> range | None:
        """Return which messages a returning client holds before its last prompt, if they are still the chat's."""
        index_of = self.chat.conversation.index_of
        if held is None or (end := index_of(held.prompt)) is None:
            return None
        start = index_of(held.first) if held.first else 0
        if start is None or end - start != held.before_prompt:
            return None
        return range(start, end)

    def _updates_of(self, records: deque[Record], position: StreamPosition) -> Iterator[ChatUpdate]:
        while records:
            record = records.popleft()
            yield ChatUpdate(self.served.handle, (record,), None if records else position)

    def _update(self, records: Iterable[Record | Alerted], position: StreamPosition | None) -> ChatUpdate:
        update = ChatUpdate(self.served.handle, tuple(records), position)
        if (state := self.served.state()) != self._state:
            self._state = state
            update.state = state
        if (queue := self.served.queue_state()) != self._queue:
            self._queue = queue
            update.queue = queue
        return update

    def _position(self) -> StreamPosition:
        return StreamPosition(self.served.stream, self._number, self._first)

    def _held_from(self) -> int:
        return self.chat.conversation.index_of(self._first) or 0

    def _can_take(self, records: list[Record | Alerted]) -> bool:
        """A replica that lacks the earlier messages cannot follow a change in their order."""
        if not self._first:
            return True
        for record in records:
            if isinstance(record, events.Truncate | events.Prepend | events.PutResult):
                return False
            if isinstance(record, events.Insert) and self._is_earlier(record.message.key):
                return False
        return True

    def _concerns_replica(self, record: Record | Alerted) -> bool:
        if isinstance(record, events.Put | Revision):
            return not self._is_earlier(record.message.key)
        if isinstance(record, events.Extend | events.End | events.PutCall | Growth):
            return not self._is_earlier(record.key)
        if isinstance(record, TurnRequests):
            # A whole chat is priced at once. Each page brings its own.
            return not self._is_earlier(record.prompt)
        return True

    def _is_earlier(self, key: str) -> bool:
        index = self.chat.conversation.index_of(key)
        return index is not None and index < self._held_from()
