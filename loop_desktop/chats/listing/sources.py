"""Where the sidebar's chats come from."""

import asyncio
import contextlib
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.transcripts.backend import Watch
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats, is_driven
from loop_desktop.chats.prompts.drafts import DraftFile
from loop_desktop.host.clock import now_ms
from loop_desktop.host.command_output import delete_output, expire_output
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.library.entries import Entry, Hit, Progress, SearchScope
from loop_desktop.library.index import IndexDamaged
from loop_desktop.library.library import Library
from loop_desktop.library.marks import MarkStore

RELOAD_PAUSE_SECONDS = 0.5
SAVING_LAG_MS = 2000
"""An agent's own record of a turn can be dated a little after ours."""


class ChatSource(ABC):
    """Commands raise `UserError`."""

    progress = Progress()
    problem = ""

    def __init__(self) -> None:
        self.changed: Signal[[]] = Signal()
        """`entries`, `progress` or `problem` may have changed."""

    @abstractmethod
    def entries(self) -> list[tuple[Entry, Chat | None]]:
        """Return at once every chat, with its `Chat` if it is open."""

    @abstractmethod
    async def keep_current(self) -> None:
        """Follow changes until cancelled."""

    @abstractmethod
    async def open(self, entry: Entry) -> Chat: ...

    @abstractmethod
    async def mark(self, entry: Entry, **fields: object) -> None:
        """Change `pinned`, `archived` or `name`."""

    def counterpart(self, entry: Entry) -> Entry | None:
        """Return this source's own entry for a chat that another source lists too, if it should take its place."""
        return None

    def can_delete(self, entry: Entry) -> bool:
        return entry.ours or entry.kept

    async def delete(self, entry: Entry) -> None:
        raise UserError(tr("This chat cannot do that."))

    async def search(self, query: str, scope: SearchScope, *, counted: bool = False) -> list[Hit]:
        return []

    async def key_in(self, chat: Chat, hit: Hit) -> str:
        """Return the key of one of this source's hits in another source's copy of the chat, loading that far back."""
        return hit.message

    def note_read(self, entry: Entry) -> None:  # noqa: B027 (a source need not keep unread marks)
        """The user has seen all that this chat holds."""


class LibrarySource(ChatSource):
    """The chats saved on this computer, and those begun here that the index does not have yet."""

    def __init__(self, chats: OpenChats, marks: MarkStore, watch: Watch) -> None:
        super().__init__()
        self.library = Library(marks)
        self._chats = chats
        self._watch = watch
        self._indexed: list[Entry] = []
        self._deleted: set[str] = set()
        self._begun: dict[str, int] = {}
        self._stale = asyncio.Event()

    def entries(self) -> list[tuple[Entry, Chat | None]]:
        opened = {record: chat for chat in self._chats.chats if (record := chat.backend.record)}
        indexed = (entry for entry in self._indexed if entry.id not in self._deleted)
        listed = [(entry, opened.pop(FileAddress(entry.file, entry.session), None)) for entry in indexed]
        fresh = [(self._entry_of(chat, record.file), chat) for record, chat in opened.items() if is_driven(chat)]
        continued = {entry.session_id for entry, _ in fresh if entry.session_id}
        marked = []
        for entry, chat in (*fresh, *(pair for pair in listed if pair[0].session_id not in continued)):
            marks = self.library.marks_of(entry)
            if chat:
                chat.rename(marks.name or _agents_title(entry))
                entry = replace(entry, title=chat.title or entry.title)
            if chat or marks.seen:
                entry = replace(entry, unread=chat.unread if chat else marks.seen < entry.updated)
            pinned = marks.pinned or entry.pinned_by_agent
            archived = marks.archived or entry.archived_by_agent
            if (pinned, archived) != (entry.pinned, entry.archived):
                entry = replace(entry, pinned=pinned, archived=archived)
            marked.append((entry, chat))
        return marked

    async def keep_current(self) -> None:
        updating = asyncio.create_task(self.library.keep_current(self._watch, self._stale.set))
        try:
            await asyncio.to_thread(expire_output)
            while True:
                self._stale.clear()
                await self._reload()
                # Listing costs a frame at some thousands of chats, and by then the newest are there.
                indexing = self.progress.done < self.progress.total
                await asyncio.sleep(RELOAD_PAUSE_SECONDS + indexing * min(2.5, len(self._indexed) / 400))
                await self._stale.wait()
        finally:
            updating.cancel()
            await asyncio.wait([updating])

    async def open(self, entry: Entry) -> Chat:
        if entry.problem:
            raise UserError(entry.problem)
        chat = await self._chats.open(FileAddress(entry.file, entry.session))
        if entry.saved and is_driven(chat) and not chat.conversation.running:
            ended = max((timing.finished or 0 for timing in chat.conversation.timings.values()), default=0)
            if ended and entry.saved.updated > ended + SAVING_LAG_MS:
                with contextlib.suppress(UserError):
                    theirs = await asyncio.to_thread(self.library.read, entry.saved)
                    chat.backend.add_turns_since(ended, theirs.messages)
        return chat

    async def mark(self, entry: Entry, **fields: object) -> None:
        unpins = fields.get("pinned") is False and entry.pinned_by_agent
        if unpins or (fields.get("archived") is False and entry.archived_by_agent):
            raise UserError(
                tr("{agent} keeps that mark itself. Change it there, or connect to its server.", agent=entry.agent)
            )
        self.library.mark(entry, **fields)
        await self._reload()

    async def delete(self, entry: Entry) -> None:
        if entry.kept or (entry.saved and entry.saved.kept):
            await asyncio.to_thread(self.library.delete_kept, entry)
        if entry.kept:
            self._deleted.add(entry.id)
            self.library.refresh()
            self.changed.emit()
            return
        if not entry.ours:
            raise UserError(tr("Only chats that were driven from here can be deleted."))
        for chat in self._chats.chats:
            if chat.id == entry.id:
                # The list may be from before its agent had started, or was cleared.
                info = chat.conversation.info
                entry = replace(entry, session_id=info.session_id, earlier_sessions=info.earlier_sessions)
                await self._chats.close(chat)
        files = [entry.path, DraftFile(entry.id, self.changed.emit).path]
        if entry.session_id.replace("-", "").isalnum():
            files.append(data_folder() / "agent" / f"{entry.session_id}.jsonl")
            await asyncio.to_thread(delete_output, entry.session_id)
        for file in files:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                words = tr("{path} could not be deleted: {reason}.", path=file, reason=reason(error))
                raise UserError(words) from error
        self._deleted.add(entry.id)
        self.library.hide_sessions([entry.session_id, *entry.earlier_sessions])
        self._indexed = [
            other for other in self._indexed if not entry.session_id or other.session_id != entry.session_id
        ]
        self.library.refresh()
        self.changed.emit()
        from loop_desktop.backends.handover.papers import folder_of
        from loop_desktop.changes.upkeep import forget_chat

        await asyncio.to_thread(shutil.rmtree, folder_of(entry.id), ignore_errors=True)
        await asyncio.to_thread(forget_chat, entry.id)

    async def search(self, query: str, scope: SearchScope, *, counted: bool = False) -> list[Hit]:
        hits = await asyncio.to_thread(self.library.search, query, scope=scope, counted=counted)
        return [hit for hit in hits if hit.entry.id not in self._deleted]

    async def key_in(self, chat: Chat, hit: Hit) -> str:
        saved = (await asyncio.to_thread(self.library.read, hit.entry)).messages
        if not (wanted := next((message for message in saved if message.key == hit.message), None)):
            return ""
        await chat.load_all()
        # Keys differ between the two, but both have every prompt and reply in the same order.
        place = [message.key for message in saved if message.role is wanted.role].index(wanted.key)
        theirs = [message.key for message in chat.conversation.messages if message.role is wanted.role]
        return theirs[place] if place < len(theirs) else ""

    def note_read(self, entry: Entry) -> None:
        # A mark that cannot be saved costs only a dot in the sidebar.
        with contextlib.suppress(UserError):
            self.library.mark(entry, seen=max(entry.updated, now_ms()))

    async def _reload(self) -> None:
        problem = ""
        try:
            self._indexed = await asyncio.to_thread(self.library.entries)
        except IndexDamaged:
            pass
        except UserError as error:
            problem = str(error)
        self.progress = self.library.progress
        self.problem = problem or self.library.problem
        self.changed.emit()

    def _entry_of(self, chat: Chat, file: str) -> Entry:
        info = chat.conversation.info
        saved = next((e for e in self._indexed if info.session_id and e.session_id == info.session_id), None)
        return Entry(
            id=Path(file).stem,
            file=file,
            title=tr("New chat"),
            agent=info.agent,
            project=chat.workspace.project,
            folder=chat.workspace.folder if chat.workspace.listed_under else "",
            session_id=info.session_id,
            updated=self._begun.setdefault(file, now_ms()),
            ours=True,
            saved=saved,
        )


def _agents_title(entry: Entry) -> str:
    """Return the title in the agent's own record of a chat that we drove."""
    return entry.saved.title if entry.saved and entry.saved.has_own_title else ""
