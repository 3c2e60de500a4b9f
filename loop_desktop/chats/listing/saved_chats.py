"""The chats that are saved on this computer, kept current from the library's index."""

import asyncio
import contextlib
import shutil

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.listing.waiting import WaitingTerminals
from loop_desktop.conversation.unsent import UnsentFile, drafts_folder, queues_folder
from loop_desktop.host.command_output import delete_output, expire_output
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.signals import Signal
from loop_desktop.host.watching import Watch
from loop_desktop.library.entries import Entry, Hit, Progress, SearchScope
from loop_desktop.library.index import IndexDamaged
from loop_desktop.library.library import Library
from loop_desktop.workspace.attempts import attempts_folder

RELOAD_PAUSE_SECONDS = 0.5
SAVING_LAG_MS = 2000
"""An agent's own record of a turn can be dated a little after ours."""


class SavedChats:
    """Commands raise `UserError`."""

    def __init__(self, library: Library, watch: Watch) -> None:
        self.progress = Progress()
        self.problem = ""
        self.changed: Signal[[]] = Signal()
        self._library = library
        self._watch = watch
        self._indexed: list[Entry] = []
        self._deleted: set[str] = set()
        self._stale = asyncio.Event()
        self._waiting = WaitingTerminals(watch, self._waiting_changed)

    def entries(self) -> list[Entry]:
        return [self._waiting.marked(entry) for entry in self._indexed if entry.id not in self._deleted]

    async def keep_current(self) -> None:
        """Follow changes until cancelled."""
        updating = asyncio.create_task(self._library.keep_current(self._watch, self._stale.set))
        waiting = asyncio.create_task(self._waiting.keep_current())
        attempts = asyncio.create_task(self._follow_attempts())
        try:
            await asyncio.to_thread(expire_output)
            while True:
                self._stale.clear()
                await self.reload()
                # Listing costs a frame at some thousands of chats, and by then the newest are there.
                indexing = self.progress.done < self.progress.total
                await asyncio.sleep(RELOAD_PAUSE_SECONDS + indexing * min(2.5, len(self._indexed) / 400))
                await self._stale.wait()
        finally:
            updating.cancel()
            waiting.cancel()
            attempts.cancel()
            await asyncio.wait([updating, waiting, attempts])

    async def reload(self) -> None:
        problem = ""
        try:
            await asyncio.to_thread(self._library.marks.reload)
            self._indexed = await asyncio.to_thread(self._library.entries)
        except IndexDamaged:
            pass
        except UserError as error:
            problem = str(error)
        self.progress = self._library.progress
        self.problem = problem or self._library.problem
        self.changed.emit()

    async def mark(self, entry: Entry, **fields: object) -> None:
        """Change fields of a chat's `Marks`."""
        unpins = fields.get("pinned") is False and entry.pinned_by_agent
        if unpins or (fields.get("archived") is False and entry.archived_by_agent):
            raise UserError(
                tr(
                    "This chat was pinned or archived in {agent}. Change it there, or connect to its server.",
                    agent=entry.agent,
                )
            )
        await asyncio.to_thread(self._library.mark, entry, **fields)
        await self.reload()

    async def pin(self, entry: Entry, pinned: bool) -> None:
        await self.mark(entry, pinned=pinned)

    async def archive(self, entry: Entry, archived: bool) -> None:
        await self.mark(entry, archived=archived)

    async def rename(self, entry: Entry, name: str) -> None:
        await self.mark(entry, name=name)

    async def delete(self, entry: Entry) -> None:
        """Delete a chat that is not open."""
        if not (entry.kept or entry.ours):
            raise UserError(tr("You can delete only chats that you started in Loop Desktop."))
        if entry.kept or (entry.saved and entry.saved.kept):
            await asyncio.to_thread(self._library.delete_kept, entry)
        if not entry.kept:
            await asyncio.to_thread(self._delete_driven, entry)
        self._deleted.add(entry.id)
        self._library.refresh()
        await self.reload()

    async def search(self, query: str, scope: SearchScope, *, counted: bool) -> list[Hit]:
        hits = await asyncio.to_thread(self._library.search, query, scope=scope, counted=counted)
        return [hit for hit in hits if hit.entry.id not in self._deleted]

    async def _follow_attempts(self) -> None:
        """A check's result is in no chat's file. Only a folder that exists can be watched."""
        with contextlib.suppress(OSError):
            await asyncio.to_thread(attempts_folder().mkdir, mode=0o700, parents=True, exist_ok=True)
        stop = self._watch(attempts_folder(), self._stale.set)
        try:
            await asyncio.Event().wait()
        finally:
            stop()

    def _waiting_changed(self) -> None:
        """The index may be resting for many seconds, and a new chat often waits in its first turn."""
        if self._waiting.lacks_chat(self._indexed):
            self._library.refresh()
        self.changed.emit()

    def _delete_driven(self, entry: Entry) -> None:
        from loop_desktop.backends.handover.papers import folder_of
        from loop_desktop.changes.upkeep import forget_chat
        from loop_desktop.delivery.records import record_path

        files = [entry.path, *(UnsentFile(folder, entry.id).path for folder in (drafts_folder(), queues_folder()))]
        files.append(record_path(entry.id))
        if entry.session_id.replace("-", "").isalnum():
            files.append(data_folder() / "agent" / f"{entry.session_id}.jsonl")
            delete_output(entry.session_id)
        for file in files:
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                words = tr("{path} could not be deleted: {reason}.", path=file, reason=reason(error))
                raise UserError(words) from error
        self._library.hide_sessions([entry.session_id, *entry.earlier_sessions])
        shutil.rmtree(folder_of(entry.id), ignore_errors=True)
        forget_chat(entry.id)


async def add_turns_made_elsewhere(library: Library, chat: Chat, theirs: Entry) -> None:
    """Add to a driven chat what its agent's own record has gained since our last turn."""
    driving = chat.backend.driving
    ended = max((timing.finished or 0 for timing in chat.conversation.timings.values()), default=0)
    if driving and ended and theirs.updated > ended + SAVING_LAG_MS and not chat.conversation.running:
        with contextlib.suppress(UserError):
            conversation = await asyncio.to_thread(library.read, theirs)
            driving.add_turns_since(ended, conversation.messages)
