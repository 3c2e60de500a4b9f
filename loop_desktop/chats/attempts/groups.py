"""The groups of attempts that a process has in hand, and the news of them."""

import asyncio
import copy

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.conversation.outcome import failure_in, was_stopped
from loop_desktop.workspace.attempts import Attempt, AttemptGroup, attempts_by_chat, load_group, save_group


class Groups:
    """Only the process that drives chats changes a group, so what it holds is the truth."""

    def __init__(self, chats: OpenChats) -> None:
        self.chats = chats
        self._held: dict[str, AttemptGroup] = {}
        self._saving = asyncio.Lock()
        self._news = asyncio.Event()
        chats.changed.connect(self.announce)

    async def named(self, group: str) -> AttemptGroup:
        if group not in self._held:
            loaded = await asyncio.to_thread(load_group, group)
            self._held.setdefault(group, loaded)
        return self._held[group]

    async def holding(self, chat: str) -> AttemptGroup | None:
        listed = (await asyncio.to_thread(attempts_by_chat)).get(chat)
        return await self.named(listed.group) if listed else None

    async def save(self, group: AttemptGroup) -> None:
        self._held[group.id] = group
        self.announce()
        async with self._saving:
            await asyncio.shield(asyncio.to_thread(save_group, copy.deepcopy(group)))

    def open_chat(self, attempt: Attempt) -> Chat | None:
        return next((chat for chat in self.chats.chats if chat.id == attempt.chat and not attempt.is_original), None)

    def announce(self) -> None:
        self._news.set()
        self._news.clear()

    async def next_news(self) -> None:
        await self._news.wait()

    def as_it_stands(self, group: AttemptGroup) -> AttemptGroup:
        """Return a copy, with the state of each open chat."""
        present = copy.copy(group)
        present.attempts = list(map(copy.copy, group.attempts))
        for attempt in present.attempts:
            if (chat := self.open_chat(attempt)) and attempt.has_worktree:
                note_state(attempt, chat, is_working=chat.is_working)
        return present


def note_state(attempt: Attempt, chat: Chat, *, is_working: bool) -> None:
    conversation = chat.conversation
    refusal = attempt.problem if chat.returned.text else ""
    attempt.problem = ""
    if conversation.is_waiting:
        attempt.state = "waiting"
    elif is_working:
        attempt.state = "running"
    elif problem := failure_in(conversation) or chat.queue_problem or refusal:
        attempt.state = "failed"
        attempt.problem = problem
    elif was_stopped(conversation):
        attempt.state = "stopped"
    else:
        attempt.state = "idle"
