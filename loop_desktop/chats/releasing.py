"""Closing the idle chats that have been out of sight longest, so that memory levels off."""

import asyncio
import contextlib
import gc
import weakref
from collections.abc import Callable

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.conversation.messages import Message
from loop_desktop.host.errors import UserError
from loop_desktop.host.memory import give_back
from loop_desktop.library.marks import MarkStore

KEPT_CHATS = 8
KEPT_BYTES = 24_000_000
"""How many idle chats stay open out of sight, and how large their files may be in all."""
_FREED_AT_ONCE = 4000
_FREEING_PAUSE_SECONDS = 0.002
_WORTH_COLLECTING = 1_000_000
_COLLECTING_DELAYS = 0.2, 0.8, 3, 12


class Releaser:
    """A released chat is read from its journal again, and its draft and reading place are stored anyway."""

    def __init__(self, chats: OpenChats, marks: MarkStore) -> None:
        self._chats = chats
        self._marks = marks
        self._visited: list[Chat] = []
        """The latest first."""
        self._shown: Chat | None = None
        self._closing: dict[Chat, asyncio.Task[None]] = {}
        self._garbage = 0
        self._stop_following: Callable[[], None] = chats.changed.connect(self._review)

    def note_shown(self, chat: Chat | None) -> None:
        self._shown = chat
        if chat:
            self._visited = [chat, *(other for other in self._visited if other is not chat)]
        self._review()

    async def close(self) -> None:
        self._stop_following()
        self._visited = []
        await asyncio.gather(*self._closing.values())

    def _review(self) -> None:
        opened = self._chats.chats
        for chat in [chat for chat in self._visited if chat not in opened]:
            self._visited.remove(chat)
            self._note_garbage(chat)
        for chat in self._surplus():
            if chat not in self._closing:
                self._closing[chat] = asyncio.ensure_future(self._release(chat))

    def _surplus(self) -> list[Chat]:
        surplus = []
        count = 0
        size = 0
        for chat in self._visited:
            if chat is not self._shown and _is_idle(chat):
                own = _size(chat)
                # The badge counts open chats, so one that is unread gives way only if it is large.
                if size + own > KEPT_BYTES or (count >= KEPT_CHATS and not chat.unread):
                    surplus.append(chat)
                else:
                    count += 1
                    size += own
        return surplus

    async def _release(self, chat: Chat) -> None:
        try:
            with contextlib.suppress(UserError):
                if chat in self._surplus():
                    if chat.unread:
                        self._marks.change(chat.id, seen=1)
                    await self._chats.close(chat)
        finally:
            del self._closing[chat]

    def _note_garbage(self, chat: Chat) -> None:
        """A closed chat is cyclic garbage, and the collector counts objects rather than their megabytes."""
        self._garbage += _size(chat)
        if self._garbage >= _WORTH_COLLECTING:
            self._garbage = 0
            _collect_later(weakref.ref(chat), list(chat.conversation.messages), _COLLECTING_DELAYS)


def _collect_later(chat: weakref.ref[Chat], messages: list[Message], delays: tuple[float, ...]) -> None:
    """The messages outlive their chat and go a few at a time, since freeing 100 MB at once would be felt."""
    loop = asyncio.get_event_loop()

    def collect() -> None:
        if chat():
            gc.collect()
        # Its page or its last checkpoint may not have let go yet.
        if chat() and delays[1:]:
            _collect_later(chat, messages, delays[1:])
        else:
            loop.call_later(_FREEING_PAUSE_SECONDS, free)

    def free() -> None:
        if messages:
            del messages[-_FREED_AT_ONCE:]
            loop.call_later(_FREEING_PAUSE_SECONDS, free)
        else:
            give_back()

    loop.call_later(delays[0], collect)


def _is_idle(chat: Chat) -> bool:
    queue = chat.queue
    has_business = queue.turns.starting or queue.prompts or chat.draft_problem or chat.conversation.problem.text
    return not has_business and chat.backend.can_reopen


def _size(chat: Chat) -> int:
    record = chat.backend.record
    try:
        return record.path.stat().st_size if record else 0
    except OSError:
        return 0
