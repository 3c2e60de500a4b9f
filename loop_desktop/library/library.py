"""The library as the window and the command line use it."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loop_desktop.conversation.messages import Request
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.library import keeping
from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.entries import MOST_HITS, Entry, Hit, Progress, SearchScope
from loop_desktop.library.index import Index, IndexDamaged, open_index
from loop_desktop.library.marks import Marks, MarkStore, marks_of, session_key
from loop_desktop.library.passages import Query
from loop_desktop.library.searching import hits
from loop_desktop.library.tallies import Use
from loop_desktop.library.usage import uses_in

if TYPE_CHECKING:
    from loop_desktop.host.watching import Watch
    from loop_desktop.library.bookmarks import Bookmarks
    from loop_desktop.library.discovery import Discovery
    from loop_desktop.library.history import HistoryFilter, HistoryPage, HistoryRow
    from loop_desktop.library.trace import Trace

_EVERYWHERE = SearchScope()
_LAST_WRITE_MS = 5000
"""An agent may add to its file while it is being ended."""
Report = Callable[[Progress], None]


class Library:
    """Queries answer from the index, read no transcript, and may be made from any thread.

    One that finds the index damaged raises `IndexDamaged`; the next update, which it asks for, builds a new one.
    """

    def __init__(self, marks: MarkStore | None = None, index_path: Path | None = None) -> None:
        self.marks = marks or MarkStore(data_folder() / "library.json")
        self.index_path = index_path or data_folder() / "cache" / "index.sqlite"
        self.progress = Progress()
        self.problem = ""
        """Why the last update in the background failed."""
        self._merged: tuple[int, object, Catalogue] = 0, None, Catalogue({})
        self._wake: Callable[[], object] | None = None

    def entries(self) -> list[Entry]:
        """Return each chat once, newest first, archived ones too. A sub-agent is left out if its parent is there."""
        with self._index() as index:
            catalogue = self._catalogue(index)
        return [entry for entry in catalogue.listed() if not self._was_deleted(entry)]

    def unreadable(self) -> list[Entry]:
        """Return the files that were found but are no chat that we can read. Each has a `problem`."""
        with self._index() as index:
            return [entry for entry in index.entries().values() if entry.problem and not entry.id]

    def find(self, name: str) -> Entry:
        """Return the chat with this id, or with this session id of its agent's, which may be a sub-agent's."""
        with self._index() as index:
            chats = self._catalogue(index).chats.values()
        found = [entry for entry in chats if name in (entry.id, entry.saved and entry.saved.id)]
        if not (found := found or [entry for entry in chats if name and entry.session_id == name]):
            raise UserError(tr("{name} does not exist, as a file or as the id of a chat.", name=name))
        return found[0]

    def search(
        self, query: str, limit: int | None = MOST_HITS, scope: SearchScope = _EVERYWHERE, *, counted: bool = False
    ) -> list[Hit]:
        """Return, newest chat first, each chat's latest message that holds every word of `query`.

        To have the others `counted` takes reading all of their passages.
        """
        wanted = Query(query)
        if not wanted.terms:
            return []
        with self._index() as index:
            found = hits(index, self._catalogue(index), wanted, scope, counted=counted)
            return list(islice((hit for hit in found if not self._was_deleted(hit.entry)), limit))

    def uses(self, since: date | None = None, chat: Entry | None = None) -> list[Use]:
        """Return what all chats used, or one with its sub-agents. No request is in it twice."""
        with self._index() as index:
            catalogue = self._catalogue(index)
            uses = uses_in(
                catalogue, index.tallies.sums(since), index.tallies.paying_chats() if catalogue.has_journals else ()
            )
        if chat is None:
            return uses
        return [use for use in uses if chat.id in (use.entry.id, catalogue.files[use.chat].id)]

    def entry_at(self, file: str, session: str = "") -> Entry | None:
        with self._index() as index:
            catalogue = self._catalogue(index)
        number = catalogue.numbers.get((os.path.realpath(file), session))
        return None if number is None else catalogue.chats.get(number)

    def priced_requests(self, entry: Entry, since: int = 0) -> list[Request]:
        """Return a chat's own requests in order of time, from its agent's file if that has any."""
        with self._index() as index:
            numbers = self._catalogue(index).numbers
            records = (numbers.get((record.file, record.session)) for record in (entry.saved, entry) if record)
            rows = next(filter(None, (index.tallies.requests(number, since) for number in records if number)), [])
        return [
            Request(
                row.model,
                row.time,
                row.input,
                row.cache_read,
                row.cache_write,
                row.output,
                row.recorded or None,
                listed=row.listed,
            )
            for row in rows
        ]

    def trace(self, path: Path, line: str | None = None) -> "Trace":
        """Return the turns that changed a file, or that added a line with this text. It may wait for git."""
        from loop_desktop.library.trace import Trace, trace

        self.settle(Path(os.path.realpath(path)))
        with self._index() as index:
            found = trace(index.edits, self._catalogue(index), path, line)
        return Trace([turn for turn in found.turns if not self._was_deleted(turn.entry)], found.limits)

    def history(self, folder: Path, before: int, count: int, wanted: "HistoryFilter") -> "HistoryPage":
        """Return at least `count` of a real folder's turns and edits from before a time. It waits for git."""
        from loop_desktop.library.history import FolderHistory

        self.settle(folder)
        with self._index() as index:
            history = FolderHistory(index.edits, self._catalogue(index), folder, self._was_deleted)
            return history.page(before, count, wanted)

    def whole_history(self, folder: Path) -> list["HistoryRow"]:
        from loop_desktop.library.history import LATEST, HistoryFilter

        return self.history(folder, LATEST, LATEST, HistoryFilter()).rows

    def settle(self, near: Path) -> None:
        """Join the turns that hooks have recorded in or around a path to their transcripts. It waits for git."""
        from loop_desktop.library.terminal_turns import settle

        settle(self, near, {})

    def ledger_name(self, entry: Entry, conversation: Conversation) -> str:
        """Return the name of the ledger of a chat that has been read."""
        from loop_desktop.backends.acp.journal_files import is_journal
        from loop_desktop.changes.ledger import TerminalSession

        if is_journal(entry.path):
            return entry.path.stem
        return TerminalSession(conversation.info.agent, conversation.info.session_id).chat

    def delete_kept(self, entry: Entry) -> None:
        """Delete our copies of a chat and of its sub-agents, whose originals are gone."""
        with self._index() as index:
            catalogue = self._catalogue(index)
        rows = (row for row, owner in catalogue.owners.items() if catalogue.chats[owner].id == entry.id)
        keeping.delete_copies(catalogue.files[row].file for row in rows if catalogue.files[row].kept)

    def hide_sessions(self, sessions: Iterable[str]) -> None:
        """Stop listing and searching the agent's own files of a chat that was deleted, which are not ours to remove."""
        for session in filter(None, sessions):
            self.marks.change(session_key(session), deleted=now_ms() + _LAST_WRITE_MS)

    def _was_deleted(self, entry: Entry) -> bool:
        marks = self.marks.chats.get(session_key(entry.parent or entry.session_id))
        return marks is not None and not entry.ours and entry.updated <= marks.deleted

    def marks_of(self, entry: Entry) -> Marks:
        return marks_of(entry, self.marks.chats)

    def mark(self, entry: Entry, **fields: object) -> None:
        """Change fields of the chat's `Marks`: `pinned`, `archived`, `name`, `place` or `seen`."""
        inherits = entry.saved and entry.id not in self.marks.chats and entry.saved.id in self.marks.chats
        self.marks.change(entry.saved.id if entry.saved and inherits else entry.id, **fields)

    def read(self, entry: Entry) -> Conversation:
        """Read a whole chat at once. The window opens a backend instead."""
        from loop_desktop.backends.acp.journal import load_journal
        from loop_desktop.backends.acp.journal_files import is_journal
        from loop_desktop.backends.transcripts.source import read_history
        from loop_desktop.changes.cards import add_cards
        from loop_desktop.delivery.records import load_record
        from loop_desktop.library.terminal_turns import settle_chat

        if is_journal(entry.path):
            conversation = load_journal(entry.path)
            for milestones in load_record(entry.path.stem).by_turn():
                conversation.apply(milestones)
        else:
            conversation = Conversation()
            for event in read_history(entry.path, entry.session).events():
                conversation.apply(event)
        # A damaged ledger must not keep the chat itself from being read.
        with suppress(UserError):
            chat = self.ledger_name(entry, conversation)
            if not is_journal(entry.path):
                settle_chat(self, chat, conversation.messages)
            add_cards(chat, conversation)
        conversation.info = replace(conversation.info, title=entry.title or conversation.info.title)
        return conversation

    def update(self, report: Report = lambda _: None) -> "Discovery":
        """Bring the index, and any kept copies, up to date in this process. Return what was found."""
        from loop_desktop.library import copying, journals
        from loop_desktop.library.discovery import Discovery, agents_places

        places = agents_places(self.marks.folders)
        discovery = Discovery([*places, journals.place()])
        keeps = self._keeps_chats
        copies = []
        try:
            if keeping.has_copies():
                with keeping.open_kept() as kept:
                    copies = kept.copies()
        except UserError as error:
            discovery.problem = str(error)
        self._add_orphans(discovery, copies)
        self.take_in(discovery, report)
        # Only now is it known which sessions a database has lost.
        if self._add_orphans(discovery, [copy for copy in copies if copy.session]):
            self.take_in(discovery, report)
        if keeps:
            with self._index() as index:
                stamps = index.stamps()
                chats = [(entry, stamps.get(number, "")) for number, entry in index.entries().items()]
            try:
                with keeping.open_kept() as kept:
                    copying.keep_up(kept, reversed(chats), places)
            except UserError as error:
                discovery.problem = str(error)
        return discovery

    def take_in(self, discovery: "Discovery", report: Report = lambda _: None) -> None:
        """Make the index hold these files, and no others."""
        from loop_desktop.library import indexing

        try:
            with open_index(self.index_path) as index:
                indexing.update(index, discovery, self._bookmarks, report)
        except IndexDamaged:
            with open_index(self.index_path) as index:
                indexing.update(index, discovery, self._bookmarks, report)

    async def keep_current(self, watch: "Watch", changed: Callable[[], None]) -> None:
        """Update in a child process, now and whenever files change, until cancelled. `watch` is given folders too.

        `changed` is called when `entries`, `progress` or `problem` may differ.
        """
        from loop_desktop.library.following import Following

        def report(progress: Progress) -> None:
            self.progress = progress
            changed()

        def complain(problem: str) -> None:
            if problem != self.problem:
                self.problem = problem
                report(Progress())

        following = Following(watch, report, complain)
        self._wake = following.refresh
        try:
            await following.run()
        finally:
            self._wake = None

    @cached_property
    def _keeps_chats(self) -> bool:
        """A change of the setting is followed by `refresh`, which starts a new indexer."""
        return SettingsStore().current.keep_chats

    @cached_property
    def _bookmarks(self) -> "Bookmarks":
        from loop_desktop.library.bookmarks import Bookmarks

        return Bookmarks()

    def refresh(self) -> None:
        """Have `keep_current` update now, as after `marks.set_folders`."""
        if self._wake:
            self._wake()

    @contextmanager
    def _index(self) -> Iterator[Index]:
        try:
            with open_index(self.index_path) as index:
                yield index
        except IndexDamaged:
            self.refresh()
            raise

    def _catalogue(self, index: Index) -> Catalogue:
        revision, marks, catalogue = self._merged
        if revision != index.revision() or marks is not self.marks.chats:
            revision = index.revision()
            marks = self.marks.chats
            catalogue = Catalogue(index.entries(), self.marks_of if marks else None)
            self._merged = revision, marks, catalogue
        return catalogue

    def _add_orphans(self, discovery: "Discovery", copies: list[keeping.Copy]) -> bool:
        """Add the copies whose originals are gone. Return whether any is new."""
        count = len(discovery.files)
        sessions: dict[str, dict[str, str]] = {}
        with suppress(IndexDamaged):
            for database in {copy.original for copy in copies if copy.session}:
                with open_index(self.index_path) as index:
                    if index.file_stamps().get(database):
                        sessions[database] = index.session_stamps(database)
        for copy in copies:
            if copy.original not in discovery.files:
                is_gone = not os.path.lexists(copy.original)
            else:
                left = sessions.get(copy.original)
                is_gone = bool(copy.session) and left is not None and copy.session not in left
            if is_gone:
                discovery.add(copy.path)
        return len(discovery.files) > count
