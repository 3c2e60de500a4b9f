"""Noticing, before a prompt goes, that another agent is at work in the chat's folder."""

import asyncio
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from loop_desktop.changes.runs import at_work
from loop_desktop.chats.changes.terminal_agents import terminal_agent_in
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.state import Objection
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.library.entries import Entry


class OtherAgentCheck:
    """A `TurnHook` that warns once for each chat. A first prompt from the command line does not wait for an answer."""

    def __init__(self, chat: Chat, saved_chats: Callable[[], list[Entry]], say: Callable[[str], None]) -> None:
        self._chat = chat
        self._saved_chats = saved_chats
        self._say = say
        self._has_warned = False
        self._is_first = True

    async def before_turn(self) -> None:
        chat = self._chat
        can_ask = chat.queue.turns.waived is not None
        if self._has_warned or not (can_ask or self._is_first):
            return
        other = await asyncio.to_thread(lambda: other_agent_beside(chat, self._saved_chats()))
        if other is None:
            return
        self._has_warned = True
        title = tr("Another agent is at work in {folder}", folder=folder_name(chat.conversation.info.project))
        if can_ask:
            chat.queue.turns.hold_for(Objection("other agent", title, _advice(other), tr("Send here"), True))
        else:
            self._say(tr("{warning}. --worktree gives a chat its own copy.", warning=title))

    async def after_turn(self) -> None:
        self._is_first = False


def other_agent_beside(chat: Chat, listed: Sequence[Entry]) -> Entry | None:
    """Return another chat that is at work in this one's folder. This looks at the disk.

    One that we do not drive is known by its saved session, which it is in the middle of writing.
    """
    if not chat.workspace.exists():
        return None
    folder = Path(os.path.realpath(chat.workspace.folder))
    if driven := set(at_work(folder)) - {chat.id}:
        return next((entry for entry in listed if entry.id in driven), Entry(id=min(driven), file=""))
    return terminal_agent_in(folder, chat.conversation.info.session_id, listed)


def _advice(other: Entry) -> str:
    text = tr(
        "Two agents that edit the same files can spoil each other’s work. A worktree gives this chat its own copy."
    )
    if not other.title:
        return text
    who = tr("{agent} is working on “{title}”.", agent=agent_name(other.agent), title=other.title)
    return f"{who}\n\n{text}"
