"""The index's files as chats: each once, under its project, with the user's marks, and knowing what belongs to it."""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from loop_desktop.library.entries import Entry
from loop_desktop.library.marks import UNMARKED, Marks
from loop_desktop.workspace.worktrees import project_of


class Catalogue:
    def __init__(self, files: dict[int, Entry], marks_of: Callable[[Entry], Marks] | None = None) -> None:
        self.files = files
        """Every row of the index by its number, newest first."""
        self.chats = _joined(files)
        """Each chat once, newest first. Sub-agents are among them."""
        if marks_of:
            self.chats = {number: _marked(entry, marks_of(entry)) for number, entry in self.chats.items()}

    @cached_property
    def owners(self) -> dict[int, int]:
        """For each row, the listed chat that it is a form of, a record of, or a sub-agent of."""
        by_id = {entry.id: number for number, entry in self.chats.items()}
        by_id |= {entry.saved.id: number for number, entry in self.chats.items() if entry.saved}
        by_session = {
            session: number
            for number, entry in self.chats.items()
            for session in (entry.session_id, *entry.earlier_sessions)
            if session
        }
        owners = {}
        for row, entry in self.files.items():
            number = by_id.get(entry.id, by_session.get(entry.session_id)) if entry.id else None
            passed = set()
            while number is not None and number not in passed:
                passed.add(number)
                owners[row] = number
                number = by_session.get(self.chats[number].parent)
        return owners

    @cached_property
    def owning_entries(self) -> dict[int, Entry]:
        return {row: self.chats[owner] for row, owner in self.owners.items()}

    @cached_property
    def numbers(self) -> dict[tuple[str, str], int]:
        """Each row's number, by its file and session."""
        return {(entry.file, entry.session): number for number, entry in self.files.items()}

    def listed(self) -> list[Entry]:
        """A sub-agent is left out if its parent is there."""
        chats = self.chats.values()
        sessions = {session for entry in chats for session in (entry.session_id, *entry.earlier_sessions)}
        return [entry for entry in chats if not (entry.parent and entry.parent in sessions)]

    @cached_property
    def sub_agents(self) -> set[int]:
        """The rows that count for a parent."""
        files = self.files
        return {
            row for row, owner in self.owners.items() if files[row].parent and self.chats[owner].id != files[row].id
        }

    @cached_property
    def has_journals(self) -> bool:
        return any(entry.ours for entry in self.chats.values())


def _joined(files: dict[int, Entry]) -> dict[int, Entry]:
    best: dict[str, int] = {}
    for number, entry in files.items():
        if entry.id and (entry.id not in best or _rank(entry) < _rank(files[best[entry.id]])):
            best[entry.id] = number
    chats = {number: _under_its_project(entry) for number, entry in files.items() if best.get(entry.id) == number}
    driven = {entry.session_id: number for number, entry in chats.items() if entry.ours and entry.session_id}
    left_behind = {session for entry in chats.values() if entry.ours for session in entry.earlier_sessions}
    if left_behind:
        chats = {n: entry for n, entry in chats.items() if entry.ours or entry.session_id not in left_behind}
    if not driven:
        return chats
    for number, entry in list(chats.items()):
        if not entry.ours and (own := driven.pop(entry.session_id, None)):
            updated = max(entry.updated, chats[own].updated)
            chats[own] = replace(chats[own], saved=chats.pop(number), updated=updated)
            if entry.has_own_title:
                chats[own] = replace(chats[own], title=entry.title)
    return dict(sorted(chats.items(), key=lambda pair: -pair[1].updated))


def _marked(entry: Entry, marks: Marks) -> Entry:
    if marks is UNMARKED:
        return entry
    return replace(
        entry,
        title=marks.name or entry.title,
        pinned=marks.pinned or entry.pinned_by_agent,
        archived=marks.archived or entry.archived_by_agent,
        unread=0 < marks.seen < entry.updated,
    )


def _under_its_project(entry: Entry) -> Entry:
    project = project_of(entry.project)
    return entry if project == entry.project else replace(entry, project=project, folder=entry.project)


def _rank(entry: Entry) -> int:
    """Of one session's forms, a database or folder beats the file that it replaced, and lines beat other files."""
    if entry.kept:
        return 3
    if entry.session or entry.path.name == "meta.json":
        return 0
    return 1 if entry.path.suffix == ".jsonl" else 2
