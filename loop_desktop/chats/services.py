"""What a process that has chats makes once."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from loop_desktop.backends.address import ServerAddress
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.chats.releasing import Releaser
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import hook_script
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.signals import Signal
from loop_desktop.host.task_set import TaskSet
from loop_desktop.host.watching import Watch

if TYPE_CHECKING:
    from loop_desktop.chats.attempts.attempts import Attempts
    from loop_desktop.chats.changes.chat_ledger import ChatLedger
    from loop_desktop.chats.changes.trackers import Trackers
    from loop_desktop.chats.delivery.deliveries import Deliveries
    from loop_desktop.chats.history.bisections import Bisections
    from loop_desktop.chats.installing import Installer
    from loop_desktop.chats.listing.saved_chats import SavedChats
    from loop_desktop.chats.loop.servers import Servers
    from loop_desktop.conversation.messages import Message
    from loop_desktop.library.entries import Entry
    from loop_desktop.library.library import Library


class Services:
    """`saved_chats` and `servers` start work when first asked for, so nothing asks before the first paint."""

    def __init__(self, settings: SettingsStore, watch: Watch) -> None:
        self.settings = settings
        self.watch = watch
        self.chats = OpenChats(watch, self._open_on_server)
        self.releaser = Releaser(self.chats)
        self.failed: Signal[[str]] = Signal()
        """Trouble that no command of the user's is waiting to hear of."""
        self._following = TaskSet()
        self._chores = TaskSet()
        self._listing = 0
        self._follows_terminals = False
        self._listed = asyncio.Event()
        self._closers: list[Callable[[], Awaitable[None]]] = [self.chats.close_all, self.releaser.close]
        self.chats.added.connect(self._add_hooks)
        self.chats.closing.connect(self._keep_unread)
        self.chats.completers.append(self._complete)

    @cached_property
    def library(self) -> "Library":
        """Making it reads a file, so the first to ask should be a thread."""
        from loop_desktop.library.library import Library

        return Library()

    @cached_property
    def saved_chats(self) -> "SavedChats":
        from loop_desktop.chats.listing.saved_chats import SavedChats

        saved_chats = SavedChats(self.library, self.watch)
        saved_chats.changed.connect(self._list_again)
        self._following.start(saved_chats.keep_current())
        return saved_chats

    @cached_property
    def servers(self) -> "Servers":
        from loop_desktop.chats.loop.servers import Servers

        servers = Servers(self.settings, self.chats, self.failed.emit)
        servers.changed.connect(self._list_again)
        self._closers.append(servers.close)
        return servers

    @cached_property
    def installer(self) -> "Installer":
        from loop_desktop.chats.installing import Installer

        installer = Installer()
        self._closers.append(installer.close)
        return installer

    @property
    def is_indexing(self) -> bool:
        return "saved_chats" in vars(self)

    @cached_property
    def bisections(self) -> "Bisections":
        from loop_desktop.chats.history.bisections import Bisections

        bisections = Bisections()
        self._closers.append(bisections.close)
        return bisections

    @cached_property
    def deliveries(self) -> "Deliveries":
        from loop_desktop.chats.delivery.deliveries import Deliveries

        deliveries = Deliveries(self.chats, self.failed.emit)
        self._closers.append(deliveries.close)
        return deliveries

    @cached_property
    def attempts(self) -> "Attempts":
        """Making it starts to finish what a killed process left half done, so only the one that drives may."""
        from loop_desktop.chats.attempts.attempts import Attempts

        attempts = Attempts(self.chats, lambda chat: self.library.marks.change(chat, archived=True), self.failed.emit)
        self._closers.append(attempts.close)
        return attempts

    async def next_listing(self, known: int) -> int:
        """Wait until the saved chats or the servers' may differ from those of a revision, and return the new one."""
        while self._listing == known:
            self._listed.clear()
            await self._listed.wait()
        return self._listing

    def tracker_of(self, chat: Chat) -> "ChatLedger | None":
        if chat.backend.driving or self._follows_terminals:
            return self._trackers.of(chat)
        return None

    async def follow_terminal(self, chat: Chat) -> None:
        """Give a chat the checkpoints that its agent's hooks have taken, and those that they will take."""
        from loop_desktop.hooks.events import AGENT_NAMES

        info = chat.conversation.info
        if info.session_id and info.agent in AGENT_NAMES.values() and (chat.backend.saved or chat.backend.driving):
            self._follows_terminals = True
            await self._trackers.follow_terminal(chat)

    async def close(self) -> None:
        """Stop following, then stop every run and save everything."""
        self._following.cancel()
        await self._following.wait()
        while self._closers:
            await self._closers.pop()()
        await self._chores.wait()

    @cached_property
    def _trackers(self) -> "Trackers":
        from loop_desktop.chats.changes.trackers import Trackers

        trackers = Trackers(self.chats, self.settings, self.watch, self.failed.emit, self._indexed, self._settle)
        self._closers.insert(0, trackers.close)
        return trackers

    def _list_again(self) -> None:
        self._listing += 1
        self._listed.set()

    def _indexed(self) -> list["Entry"]:
        with contextlib.suppress(UserError):
            return self.library.entries()
        return []

    def _settle(self, chat: str, messages: Sequence["Message"] | None) -> None:
        from loop_desktop.library.terminal_turns import settle_chat

        settle_chat(self.library, chat, messages)

    def _add_hooks(self, chat: Chat) -> None:
        hooks = chat.queue.turns.hooks
        if chat.backend.prompting:
            from loop_desktop.chats.changes.other_agents import OtherAgentCheck

            hooks.append(OtherAgentCheck(chat, self._indexed, self.failed.emit))
        if chat.backend.driving:
            from loop_desktop.chats.recent import Remembering
            from loop_desktop.chats.saved.mending import Mending

            self._trackers.track(chat)
            hooks += [Remembering(chat), Mending(chat)]
            if chat.workspace.listed_under:
                hooks.append(_Judging(self, chat))

    async def _complete(self, chat: Chat) -> None:
        if chat.backend.driving and chat.conversation.messages:
            from loop_desktop.chats.branching.links import show_branches

            await show_branches(chat)
            await self.deliveries.of(chat)
            await self._trackers.loaded(chat)
        elif chat.backend.saved:
            has_checkpoints = await asyncio.to_thread(_has_checkpoints, chat)
            if has_checkpoints:
                await self.follow_terminal(chat)

    def _keep_unread(self, chat: Chat) -> None:
        """Have the list of chats go on marking one that nobody has seen finish."""

        def mark() -> None:
            with contextlib.suppress(UserError):
                self.library.marks.change(chat.id, seen=1)

        if chat.unread and chat.backend.driving:
            self._chores.start(asyncio.to_thread(mark))

    async def _open_on_server(self, address: ServerAddress) -> Chat:
        return await self.servers.open(address)


class _Judging:
    """The `TurnHook` that fills in the row of a worktree's chat, if that is one of several attempts."""

    def __init__(self, services: Services, chat: Chat) -> None:
        self._services = services
        self._chat = chat

    async def before_turn(self) -> None:
        """Nothing comes before a turn."""

    async def after_turn(self) -> None:
        await self._services.attempts.after_turn(self._chat)


def _has_checkpoints(saved: Chat) -> bool:
    """A launch waits for this, so it loads nothing for someone who has no hooks."""
    if not hook_script().exists():
        return False
    from loop_desktop.changes.ledger import TerminalSession, ledger_path

    info = saved.conversation.info
    return ledger_path(TerminalSession(info.agent, info.session_id).chat).exists()
