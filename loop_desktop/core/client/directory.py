"""Every chat that is saved, on a server or open, each once."""

import contextlib
import time
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from loop_desktop.conversation.delivery import PullRequest
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import library
from loop_desktop.core.requests.library import Entry, Hit, ListedAttempt, Listing, marks_of
from loop_desktop.core.state import ChatAddress, FileAddress, ServerAddress
from loop_desktop.core.table import Asker
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr, translatable
from loop_desktop.host.signals import Signal

WAITING = translatable("waiting")
RUNNING = translatable("running")
SCHEDULED = translatable("scheduled")
UNREAD = translatable("unread")
BROKEN = translatable("cannot be opened")


class ListedChat(NamedTuple):
    entry: Entry
    chat: ChatReplica | None
    """None unless it is open."""
    active_until: float = 0
    branch: str = ""
    """Its worktree's."""
    pull: PullRequest | None = None
    label: str = ""
    """What its row says in place of its title."""
    attempt: ListedAttempt | None = None

    @property
    def title(self) -> str:
        return self.entry.title or tr("Untitled chat")

    @property
    def is_waiting(self) -> bool:
        if self.chat:
            return self.chat.conversation.is_waiting or self.waits_in_terminal
        return self.entry.waiting

    @property
    def waits_in_terminal(self) -> bool:
        return self.entry.waiting and not self.entry.server

    @property
    def can_be_deleted(self) -> bool:
        return self.entry.ours or self.entry.kept or bool(self.entry.server)

    @property
    def state(self) -> str:
        if self.is_waiting:
            return WAITING
        if self._is_running():
            return RUNNING
        if self.chat and self.chat.state.continues_at:
            return SCHEDULED
        if self.entry.problem:
            return BROKEN
        return UNREAD if self.entry.unread else ""

    def _is_running(self) -> bool:
        if self.chat and self.chat.conversation.running:
            return True
        return self.entry.unfinished and (bool(self.entry.server) or time.time() < self.active_until)


class _Chats(Asker, Protocol):
    machine: str

    @property
    def chats(self) -> list[ChatReplica]: ...

    @property
    def directory(self) -> "ChatDirectory": ...

    def on(self, machine: str) -> "_Chats": ...

    async def open(self, address: ChatAddress) -> ChatReplica: ...

    async def close_chat(self, chat: ChatReplica) -> None: ...


class ChatDirectory:
    """It lists one machine's chats. A method that takes an entry takes that of any machine."""

    def __init__(self, core: _Chats) -> None:
        self.listing = Listing()
        self.changed: Signal[[]] = Signal()
        self._core = core
        self._begun: dict[str, int] = {}
        self._pulls: dict[str, PullRequest | None] = {}
        """Those of the chats that have been open, which may be newer than the listing's."""
        self._unread: set[str] = set()
        """The chats that were unread when last open. The core marks one as it closes it, unknown to the listing."""

    @property
    def is_indexing(self) -> bool:
        return self.listing.progress.done < self.listing.progress.total

    async def keep_current(self) -> None:
        """Follow changes until cancelled."""
        while True:
            self.listing = await library.listing(self._core, self.listing.revision)
            self.changed.emit()

    def listed(self) -> list[ListedChat]:
        on_servers = {(entry.agent, entry.session_id) for entry in self.listing.on_servers}
        # A server's chat is on disk too, and then the server's word counts.
        saved = [item for item in self._saved() if (item.entry.agent, item.entry.session_id) not in on_servers]
        opened = {chat.id: chat for chat in self._core.chats}
        for entry in self.listing.on_servers:
            if chat := opened.get(entry.id):
                # By itself it would be named after the first prompt that happens to be loaded.
                chat.rename(entry.title)
            saved.append(ListedChat(entry, chat))
        return saved

    def on_server(self, entry: Entry) -> Entry | None:
        """Return a server's own entry for a chat that is saved on this computer."""
        listing = self._core.on(entry.machine).directory.listing
        theirs = (other for other in listing.on_servers if other.session_id == entry.session_id)
        return next((other for other in theirs if other.agent == entry.agent), None)

    async def open(self, entry: Entry) -> ChatReplica:
        if entry.problem:
            raise UserError(entry.problem)
        core = self._core.on(entry.machine)
        if entry.server:
            return await core.open(ServerAddress(entry.server, entry.session_id))
        chat = await core.open(FileAddress(entry.file, entry.session))
        if entry.saved and chat.state.is_driven and not chat.is_offline:
            await library.add_turns_from(chat, entry.saved)
        return chat

    async def open_hit(self, hit: Hit) -> tuple[ChatReplica, str]:
        """Return the chat, loaded as far back as the match, and the key of the match's message."""
        theirs = self.on_server(hit.entry)
        chat = await self.open(theirs or hit.entry)
        if theirs is None:
            await chat.load_all(until=hit.message)
            return chat, hit.message
        place = await library.place_of(self._core.on(hit.entry.machine), hit)
        if place is None:
            return chat, ""
        await chat.load_all()
        role, number = place
        keys = [message.key for message in chat.conversation.messages if message.role == role]
        return chat, next(iter(keys[number:]), "")

    async def delete(self, entry: Entry) -> None:
        core = self._core.on(entry.machine)
        for chat in core.chats:
            if chat.id == entry.id and chat.state.is_driven:
                # The list may be from before its agent had started, or was cleared.
                info = chat.conversation.info
                entry = replace(entry, session_id=info.session_id, earlier_sessions=info.earlier_sessions)
                await self._core.close_chat(chat)
        await library.delete(core, entry)

    async def note_read(self, entry: Entry) -> None:
        """The user has seen all that this chat holds. A mark that cannot be saved costs only a dot in the sidebar."""
        core = self._core.on(entry.machine)
        core.directory._unread.discard(entry.id)
        if not entry.server:
            with contextlib.suppress(UserError):
                await library.note_read(core, entry)

    def _saved(self) -> list[ListedChat]:
        """Return the indexed chats, and the driven ones that the index does not have yet."""
        listing = self.listing
        opened = {chat.state.record: chat for chat in self._core.chats if chat.state.record}
        pairs = [(entry, opened.pop(FileAddress(entry.file, entry.session), None)) for entry in listing.saved]
        fresh = [(self._entry_of(chat, record.file), chat) for record, chat in opened.items() if chat.state.is_driven]
        continued = {entry.session_id for entry, _ in fresh if entry.session_id}
        items = []
        for entry, chat in (*fresh, *(pair for pair in pairs if pair[0].session_id not in continued)):
            branch = listing.worktree_branches.get(entry.folder, "")
            if chat and chat.folder.worktree:
                branch = branch or chat.folder.branch
            if chat:
                self._pulls[entry.id] = chat.state.delivery.pull
            pull = self._pulls.get(entry.id, listing.pulls.get(entry.id))
            until = listing.active_until.get(entry.id, 0)
            attempt = listing.attempts.get(entry.id)
            items.append(ListedChat(self._marked(entry, chat), chat, until, branch, pull, attempt=attempt))
        return items

    def _marked(self, entry: Entry, chat: ChatReplica | None) -> Entry:
        marks = marks_of(entry, self.listing.marks)
        if chat:
            chat.rename(marks.name or _agents_title(entry))
            entry = replace(entry, title=chat.title or entry.title, unread=chat.state.unread)
            self._unread.discard(entry.id)
            if entry.unread:
                self._unread.add(entry.id)
        elif entry.id in self._unread:
            entry = replace(entry, unread=True)
        elif marks.seen:
            entry = replace(entry, unread=marks.seen < entry.updated)
        pinned = marks.pinned or entry.pinned_by_agent
        archived = marks.archived or entry.archived_by_agent
        if (pinned, archived) != (entry.pinned, entry.archived):
            entry = replace(entry, pinned=pinned, archived=archived)
        return entry

    def _entry_of(self, chat: ChatReplica, file: str) -> Entry:
        info = chat.conversation.info
        indexed: Sequence[Entry] = self.listing.saved if info.session_id else ()
        return Entry(
            id=chat.id,
            file=file,
            title=tr("New chat"),
            agent=info.agent,
            project=chat.folder.project,
            folder=chat.folder.path if chat.folder.worktree else "",
            session_id=info.session_id,
            updated=self._begun.setdefault(file, now_ms()),
            ours=True,
            machine=chat.machine,
            saved=next((entry for entry in indexed if entry.session_id == info.session_id), None),
        )


def on_machine(entry: Entry, machine: str) -> Entry:
    """Mark an entry that a machine has sent, whatever it says of itself."""
    return entry if entry.machine == machine else replace(entry, machine=machine)


def _agents_title(entry: Entry) -> str:
    """Return the title in the agent's own record of a chat that we drove."""
    if entry.saved and entry.saved.has_own_title:
        return entry.saved.title
    return ""
