"""The trackers of all driven chats, and the upkeep of their stores."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from loop_desktop.backends.address import NewChatAddress
from loop_desktop.changes import git
from loop_desktop.changes.coverage import MEBIBYTE
from loop_desktop.changes.ledger import ledger_path
from loop_desktop.chats.changes.chat_ledger import ChatLedger, Settle, Surroundings
from loop_desktop.chats.changes.tracker import Tracker
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.errors import UserError
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Undo
from loop_desktop.host.task_set import TaskSet
from loop_desktop.host.watching import Watch
from loop_desktop.library.entries import Entry

if TYPE_CHECKING:
    from loop_desktop.chats.changes.terminal_tracker import TerminalTracker

UPKEEP_SECONDS = 3600
"""Upkeep follows a turn, and no more often than this."""
CARDS_SECONDS = 0.5
"""A chat opens without its cards if they take longer, as closing a crashed turn in a large project can."""


class Trackers:
    def __init__(
        self,
        chats: OpenChats,
        settings: SettingsStore,
        watch: Watch,
        say: Callable[[str], None],
        saved_chats: Callable[[], list[Entry]],
        settle: Settle,
    ) -> None:
        self._chats = chats
        self._settings = settings
        self._watch = watch
        self._say = say
        self._said: set[str] = set()
        self._surroundings = Surroundings(self._say_once, saved_chats, settle)
        self._trackers: dict[Chat, Tracker] = {}
        self._in_terminals: dict[Chat, TerminalTracker] = {}
        self._watches: dict[Chat, Undo] = {}
        self._loading: dict[Chat, asyncio.Task[None]] = {}
        self._tasks = TaskSet()
        self._upkeep_due = 0.0
        self._has_driven = False
        chats.changed.connect(self._let_go)

    def of(self, chat: Chat) -> ChatLedger | None:
        return self._trackers.get(chat) or self._in_terminals.get(chat)

    async def follow_terminal(self, chat: Chat) -> None:
        """Show a chat's turns in a terminal with their checkpoints."""
        from loop_desktop.chats.changes.terminal_tracker import TerminalTracker

        if self.of(chat) is None and chat in self._chats.chats:
            self._in_terminals[chat] = TerminalTracker(chat, self._settings, self._surroundings, self._watch)
        if tracker := self.of(chat):
            await asyncio.wait([self._tasks.start(tracker.reload())], timeout=CARDS_SECONDS)

    def track(self, chat: Chat) -> None:
        tracker = Tracker(chat, self._settings, self._surroundings)
        self._trackers[chat] = tracker
        self._has_driven = True
        tracker.changed.connect(lambda: self._ledger_changed(tracker))
        self._loading[chat] = self._tasks.start(tracker.load())
        if isinstance(chat.backend.address, NewChatAddress) and not chat.conversation.messages:
            tracker.warm_up()

    async def loaded(self, chat: Chat) -> None:
        if loading := self._loading.get(chat):
            await asyncio.wait([loading], timeout=CARDS_SECONDS)

    async def close(self) -> None:
        """Every turn has ended by now. A first snapshot or a repack may still be running, and can be done again."""
        self._let_go()
        if self._has_driven:
            git.interrupt_all()
        await self._tasks.wait()

    def _ledger_changed(self, tracker: Tracker) -> None:
        if tracker.chat not in self._trackers:
            return
        if tracker.chat not in self._watches:
            # An undo on the command line shows here too.
            stop = self._watch(ledger_path(tracker.chat.id), lambda: self._reload(tracker))
            self._watches[tracker.chat] = stop
        moment = asyncio.get_running_loop().time()
        if tracker.has_run and not tracker.running and moment >= self._upkeep_due:
            self._upkeep_due = moment + UPKEEP_SECONDS
            self._tasks.start(self._tidy_quietly())

    def _reload(self, tracker: Tracker) -> None:
        self._tasks.start(tracker.reload())

    async def _tidy_quietly(self) -> None:
        from loop_desktop.changes.upkeep import tidy

        settings = self._settings.current
        with contextlib.suppress(UserError):
            await asyncio.to_thread(tidy, settings.checkpoint_days, settings.checkpoint_megabytes * MEBIBYTE)

    def _let_go(self) -> None:
        for chat in self._in_terminals.keys() - self._chats.chats:
            self._in_terminals.pop(chat).stop()
        for chat in self._trackers.keys() - self._chats.chats:
            del self._trackers[chat]
            del self._loading[chat]
            if stop := self._watches.pop(chat, None):
                stop()

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._say(text)
