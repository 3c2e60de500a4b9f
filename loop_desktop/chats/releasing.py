"""Closing the idle driven chats that have been out of sight longest, so that memory levels off."""

import asyncio
import contextlib
from collections.abc import Callable

from loop_desktop.backends.interface import required
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.errors import UserError
from loop_desktop.host.memory import WORTH_FREEING, free_later

KEPT_CHATS = 8
KEPT_BYTES = 24_000_000
"""How many idle chats stay open out of sight, and how large their files may be in all."""


class Releaser:
    """A released chat is read from its journal again, and its draft and reading place are stored anyway."""

    def __init__(self, chats: OpenChats) -> None:
        self._chats = chats
        self._visited: list[Chat] = []
        """The latest first."""
        self._shown: set[tuple[Chat, object]] = set()
        self._closing: dict[Chat, asyncio.Task[None]] = {}
        self._garbage = 0
        self._stop_following: Callable[[], None] = chats.changed.connect(self._review)
        chats.opened.connect(self._visit)
        chats.opened.connect(self._tell_whether_shown)

    def note_shown(self, chat: Chat, client: object, *, is_shown: bool) -> None:
        if is_shown:
            self._shown.add((chat, client))
            self._visit(chat)
        else:
            self._shown.discard((chat, client))
        self._tell_whether_shown(chat)
        self._review()

    def _tell_whether_shown(self, chat: Chat) -> None:
        if driving := chat.backend.driving:
            driving.set_shown(any(shown is chat for shown, _ in self._shown))

    def _visit(self, chat: Chat) -> None:
        if chat.backend.driving:
            self._visited = [chat, *(other for other in self._visited if other is not chat)]

    async def close(self) -> None:
        self._stop_following()
        self._visited = []
        await asyncio.gather(*self._closing.values())

    def _review(self) -> None:
        opened = self._chats.chats
        for chat in [chat for chat in self._visited if chat not in opened]:
            self._visited.remove(chat)
            self._free(chat)
        for chat in self._surplus():
            if chat not in self._closing:
                self._closing[chat] = asyncio.ensure_future(self._release(chat))

    def _surplus(self) -> list[Chat]:
        surplus = []
        count = 0
        size = 0
        # The latest may have only just opened.
        wanted = [*self._visited[:1], *(chat for chat, _ in self._shown)]
        for chat in self._visited:
            if chat not in wanted and _is_idle(chat):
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
                    await self._chats.close(chat)
        finally:
            del self._closing[chat]

    def _free(self, chat: Chat) -> None:
        self._garbage += _size(chat)
        if self._garbage >= WORTH_FREEING:
            self._garbage = 0
            free_later(chat, chat.conversation.messages)


def _is_idle(chat: Chat) -> bool:
    has_business = chat.is_in_use or chat.queue.prompts or chat.queue_problem or chat.conversation.problem.text
    return not has_business and required(chat.backend.driving).can_reopen


def _size(chat: Chat) -> int:
    record = chat.backend.record
    try:
        return record.path.stat().st_size if record else 0
    except OSError:
        return 0
