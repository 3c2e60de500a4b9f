"""An open chat's ledger, and the cards that it gives the timeline."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from loop_desktop.changes.cards import cards_of
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.ledger import VERSION, Checkpoint, Ledger
from loop_desktop.chats.changes.terminal_agents import terminal_agent_in
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Message
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.signals import Signal
from loop_desktop.library.entries import Entry

Settle = Callable[[str, Sequence[Message] | None], None]
"""Settles the terminal turns of a ledger, from these messages or else from its transcript. It waits for git."""


@dataclass
class Surroundings:
    """What all trackers share."""

    say_once: Callable[[str], None]
    saved_chats: Callable[[], list[Entry]] = list
    """It waits for the disk."""
    settle: Settle = lambda *_: None
    accepted: set[tuple[Path, str]] = field(default_factory=set)
    """Each folder and cause for which the user has agreed to go without checkpoints."""


def real_folder(chat: Chat) -> Path:
    return Path(os.path.realpath(chat.workspace.folder))


class ChatLedger:
    """What review and undo need of a chat, whoever takes its checkpoints."""

    def __init__(self, chat: Chat, store: Checkpoints, surroundings: Surroundings) -> None:
        self.chat = chat
        self.store = store
        self.ledger = Ledger(VERSION, store.chat, str(store.folder))
        self.running: Checkpoint | None = None
        self.changed_paths: dict[str, set[str]] = {}
        """By prompt, the files whose changes are not undone."""
        self.changed: Signal[[]] = Signal()
        """The ledger has changed."""
        self._surroundings = surroundings
        self._say_once = surroundings.say_once

    @property
    def folder(self) -> Path:
        return self.store.folder

    async def reload(self) -> None:
        try:
            ledger = await self._read()
        except UserError as error:
            self._say_once(str(error))
            return
        if ledger != self.ledger:
            self._show(ledger)

    def warm_up(self) -> None:
        """A prompt is being written."""

    async def terminal_agent(self, since: int | None = None) -> Entry | None:
        """Return another agent that works in the folder from a terminal, or has done `since`."""
        session = self.chat.conversation.info.session_id
        saved_chats = self._surroundings.saved_chats
        return await asyncio.to_thread(lambda: terminal_agent_in(self.folder, session, saved_chats(), since))

    async def agent_at_work(self) -> str:
        """Return the name of an agent in a terminal whose work an undo might spoil."""
        entry = await self.terminal_agent()
        return agent_name(entry.agent) if entry else ""

    async def _read(self) -> Ledger:
        return await asyncio.to_thread(self.store.ledger)

    def _show(self, ledger: Ledger) -> None:
        cards = cards_of(ledger, self.ledger)
        self.ledger = ledger
        for prompt, card in cards.items():
            self.changed_paths[prompt] = {file.path for file in card.files if not file.undone}
            if self.chat.conversation.turn_changes.get(prompt) != card:
                self.chat.apply(card)
        self.changed.emit()
