"""The library as the window and the command line use it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loop_desktop.backends.transcripts.backend import Watch
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.library.entries import MOST_HITS, MOST_PER_CHAT, Entry, Hit, Progress
from loop_desktop.library.index import Index, IndexDamaged, open_index
from loop_desktop.library.marks import Marks, MarkStore
from loop_desktop.library.passages import Query
from loop_desktop.library.words import match_expression
from loop_desktop.workspace.worktrees import project_of

if TYPE_CHECKING:
    from loop_desktop.library.bookmarks import Bookmarks
    from loop_desktop.library.discovery import Discovery

_UNMARKED = Marks()


class Library:
    """Queries answer from the index, read no transcript, and may be made from any thread.

    One that finds the index damaged raises `IndexDamaged`; the next update, which it asks for, builds a new one.
    """

    def __init__(self, marks: MarkStore | None = None) -> None:
        self.marks = marks or MarkStore(data_folder() / "library.json")
        self.index_path = data_folder() / "cache" / "index.sqlite"
        self.progress = Progress()
        self.problem = ""
        """Why the last update in the background failed."""
        self._merged: tuple[int, object, dict[int, Entry]] = 0, None, {}
        self._wake: Callable[[], object] | None = None

    def entries(self) -> list[Entry]:
        """Return each chat once, newest first, archived ones too. A sub-agent is left out if its parent is there."""
        with self._index() as index:
            chats = self._chats(index).values()
        sessions = {session for entry in chats for session in (entry.session_id, *entry.earlier_sessions)}
        return [entry for entry in chats if not (entry.parent and entry.parent in sessions)]

    def unreadable(self) -> list[Entry]:
        """Return the files that were found but are no chat that we can read. Each has a `problem`."""
        with self._index() as index:
            return [entry for entry in index.entries().values() if entry.problem and not entry.id]

    def find(self, name: str) -> Entry:
        """Return the chat with this id, or with this session id of its agent's, which may be a sub-agent's."""
        with self._index() as index:
            chats = self._chats(index).values()
        found = [entry for entry in chats if name in (entry.id, entry.saved and entry.saved.id)]
        if not (found := found or [entry for entry in chats if name and entry.session_id == name]):
            raise UserError(tr("{name} does not exist, as a file or as the id of a chat.", name=name))
        return found[0]

    def search(self, query: str, limit: int | None = MOST_HITS, per_chat: int = MOST_PER_CHAT) -> list[Hit]:
        """Return the messages that hold every word of `query`: newest chat first, and in it the latest message."""
        wanted = Query(query)
        if not wanted.terms:
            return []
        with self._index() as index:
            rows = index.candidates(match_expression(wanted.terms))
            hits = (
                hit
                for number, entry in self._chats(index).items()
                if (own := rows(number))
                for hit in islice(_hits(index, entry, own, wanted), per_chat)
            )
            return list(islice(hits, limit))

    def marks_of(self, entry: Entry) -> Marks:
        """A saved chat that is continued here keeps what it had."""
        chats = self.marks.chats
        return chats.get(entry.id) or chats.get(entry.saved.id if entry.saved else "", _UNMARKED)

    def mark(self, entry: Entry, **fields: object) -> None:
        """Change fields of the chat's `Marks`: `pinned`, `archived`, `name`, `place` or `seen`."""
        inherits = entry.saved and entry.id not in self.marks.chats and entry.saved.id in self.marks.chats
        self.marks.change(entry.saved.id if entry.saved and inherits else entry.id, **fields)

    def read(self, entry: Entry) -> Conversation:
        """Read a whole chat at once. The window opens a backend instead."""
        from loop_desktop.backends.acp.journal import is_journal, load_journal
        from loop_desktop.backends.transcripts.source import read_history

        if is_journal(entry.path):
            conversation = load_journal(entry.path)
        else:
            conversation = Conversation()
            for event in read_history(entry.path, entry.session).events():
                conversation.apply(event)
        conversation.info = replace(conversation.info, title=entry.title or conversation.info.title)
        return conversation

    def update(self, report: Callable[[Progress], None] = lambda _: None) -> "Discovery":
        """Bring the index up to date in this process. Return what was found."""
        from loop_desktop.library import indexing, journals
        from loop_desktop.library.discovery import Discovery, agents_places

        discovery = Discovery([*agents_places(self.marks.folders), journals.place()])
        try:
            with open_index(self.index_path) as index:
                indexing.update(index, discovery, self._bookmarks, report)
        except IndexDamaged:
            with open_index(self.index_path) as index:
                indexing.update(index, discovery, self._bookmarks, report)
        return discovery

    async def keep_current(self, watch: Watch, changed: Callable[[], None]) -> None:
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

    def _chats(self, index: Index) -> dict[int, Entry]:
        revision, marks, chats = self._merged
        if revision != index.revision() or marks is not self.marks.chats:
            revision = index.revision()
            marks = self.marks.chats
            chats = self._merge(index.entries())
            self._merged = revision, marks, (chats)
        return chats

    def _merge(self, entries: dict[int, Entry]) -> dict[int, Entry]:
        best: dict[str, int] = {}
        for number, entry in entries.items():
            if entry.id and (entry.id not in best or _rank(entry) < _rank(entries[best[entry.id]])):
                best[entry.id] = number
        chats = {number: _under_its_project(entry) for number, entry in entries.items() if best.get(entry.id) == number}
        driven = {entry.session_id: number for number, entry in chats.items() if entry.ours and entry.session_id}
        left_behind = {session for entry in chats.values() if entry.ours for session in entry.earlier_sessions}
        if left_behind:
            chats = {n: entry for n, entry in chats.items() if entry.ours or entry.session_id not in left_behind}
        if driven:
            for number, entry in list(chats.items()):
                if not entry.ours and (own := driven.pop(entry.session_id, None)):
                    updated = max(entry.updated, chats[own].updated)
                    chats[own] = replace(chats[own], saved=chats.pop(number), updated=updated)
                    if entry.has_own_title:
                        chats[own] = replace(chats[own], title=entry.title)
        if self.marks.chats:
            for number, entry in chats.items():
                if (marks := self.marks_of(entry)) is not _UNMARKED:
                    chats[number] = replace(
                        entry,
                        title=marks.name or entry.title,
                        pinned=marks.pinned or entry.pinned_by_agent,
                        archived=marks.archived or entry.archived_by_agent,
                        unread=0 < marks.seen < entry.updated,
                    )
        if driven:
            return dict(sorted(chats.items(), key=lambda pair: -pair[1].updated))
        return chats


def _under_its_project(entry: Entry) -> Entry:
    project = project_of(entry.project)
    return entry if project == entry.project else replace(entry, project=project, folder=entry.project)


def _rank(entry: Entry) -> int:
    """Of one session's forms, a folder beats the file that it replaced, and lines beat an older or compressed form."""
    if entry.path.name == "meta.json":
        return 0
    return 1 if entry.path.suffix == ".jsonl" else 2


def _hits(index: Index, entry: Entry, rows: list[int], query: Query) -> Iterator[Hit]:
    for row in reversed(rows):
        packed = index.passage(row)
        for key, texts in reversed(query.narrowed(packed) if packed else ()):
            if found := query.locate(texts):
                part, text, offset = found
                yield Hit(entry, key, part, offset, *query.snippet(text, offset))
