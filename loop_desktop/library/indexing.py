"""Bringing the index up to date: only what has changed is read, newest first."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.backends.acp.journal_files import is_journal
from loop_desktop.backends.pictures import NoShelf, shelving
from loop_desktop.backends.transcripts import kept as kept_format
from loop_desktop.backends.transcripts import opencode, opencode_store
from loop_desktop.backends.transcripts.checksum import QUIET_SECONDS
from loop_desktop.backends.transcripts.history import LONGEST_STEP_SECONDS
from loop_desktop.backends.transcripts.source import is_database
from loop_desktop.conversation.messages import stops_in_a_turn
from loop_desktop.conversation.titles import is_title
from loop_desktop.host.decoding import mended
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import kept_folder
from loop_desktop.host.language import tr
from loop_desktop.library import edits, journals, passages
from loop_desktop.library.bookmarks import SMALLEST, Bookmarks
from loop_desktop.library.counting import request_rows
from loop_desktop.library.discovery import Discovery, size_in
from loop_desktop.library.entries import Entry, Progress
from loop_desktop.library.index import Index
from loop_desktop.library.prices import PriceList
from loop_desktop.library.readings import JournalReading, Reading, SavedReading
from loop_desktop.library.tails import keep_tails
from loop_desktop.library.tallies import RequestRow

_BATCH_SECONDS = 0.4
_MANY_CHATS = 200
_UNSETTLED = 40
"""How many of a chat's last messages its agent may still be adding to."""
_UNCHECKED = " unchecked"
"""Ends the stamp of a file of which only an append was read, until its checksum has been compared."""


class _Job(NamedTuple):
    entry: Entry
    """What is known before reading."""
    stamp: str
    born: int = 0
    earlier: str = ""
    """The stamp of the file as the index holds it."""

    @property
    def is_a_check(self) -> bool:
        return self.earlier == self.stamp + _UNCHECKED


class _Read(NamedTuple):
    entry: Entry
    packed: list[bytes]
    kept: int = 0
    """How many passages before `packed` stay as they are."""
    bookmark: bytes | None = b""
    """None leaves the one in the index."""
    born: int = 0
    start: int = 0
    """How many messages come before those that were read."""
    requests: Sequence[RequestRow] = ()
    turns: Sequence[edits.TurnRow] = ()
    changes: Sequence[edits.EditRow] = ()
    is_unchecked: bool = False


def update(index: Index, discovery: Discovery, bookmarks: Bookmarks, report: Callable[[Progress], None]) -> None:
    """`report` is called whenever the index has changed."""
    if not index.tallies.is_in_this_zone():
        with index.writing():
            index.tallies.move_to_this_zone()
    known = index.file_stamps()
    changed = {file: found for file, found in discovery.files.items() if known.get(file) != found.stamp}
    gone: list[tuple[str, str | None]] = [(file, None) for file in known.keys() - discovery.files.keys()]
    jobs: list[_Job] = []
    databases: dict[str, str] = {}
    for file, found in changed.items():
        if known.get(file) == found.stamp + _UNCHECKED and abs(time.time() - found.modified / 1000) < QUIET_SECONDS:
            discovery.has_unchecked = True
            continue
        if not is_database(Path(file)):
            is_copy = Path(file).is_relative_to(kept_folder())
            entry = Entry(id="", file=file, updated=found.modified, kept=is_copy)
            jobs.append(_Job(entry, found.stamp, found.born, known.get(file, "")))
            continue
        stamps = index.session_stamps(file)
        try:
            sessions = opencode_store.sessions(Path(file))
        except UserError as error:
            # It may only be busy. What it held stays listed, and the next update tries again.
            if not stamps:
                jobs.append(_Job(Entry(id="", file=file, problem=mended(str(error))), ""))
            continue
        databases[file] = found.stamp
        jobs += [_session_job(file, session) for session in sessions if stamps.get(session.id) != session.stamp]
        gone += [(file, session) for session in stamps.keys() - {session.id for session in sessions}]
    jobs.sort(key=lambda job: -job.entry.updated)
    done = 0
    index.prices.load()
    for batch in _batches(jobs, index, bookmarks):
        with index.writing():
            index.prices.save()
            for job, read in batch:
                entry = read.entry
                failed = entry.problem and not job.entry.problem
                _store(index, read, "" if failed else job.stamp)
                if not entry.session:
                    index.stamp_file(entry.file, job.stamp + _UNCHECKED * read.is_unchecked)
                    discovery.has_unchecked |= read.is_unchecked
                elif failed:
                    databases.pop(entry.file, None)
        done += len(batch)
        report(Progress(done, len(jobs)))
    if len(jobs) > _MANY_CHATS:
        index.compact()
    if gone or databases:
        with index.writing():
            for file, session in gone:
                index.remove(file, session)
            for file, stamp in databases.items():
                index.stamp_file(file, stamp)
    if gone:
        report(Progress(done, len(jobs)))
    stamps = index.file_stamps() if changed or gone else known
    # A file that is still growing would need a new tail at once.
    keep_tails({file: size_in(stamp) for file, stamp in stamps.items() if stamp and not stamp.endswith(_UNCHECKED)})


def _store(index: Index, read: _Read, stamp: str) -> None:
    chat = index.put(read.entry, stamp, read.born, read.packed, read.kept)
    index.tallies.put(chat, read.requests, whole=not read.start)
    index.edits.put(chat, read.start, read.turns, read.changes)
    if read.bookmark is not None:
        index.set_bookmark(read.entry.file, read.bookmark)


def _session_job(file: str, session: opencode_store.SessionSummary) -> _Job:
    entry = Entry(
        id=_identity(opencode.AGENT, session.id, ""),
        file=file,
        session=session.id,
        title=session.title,
        agent=opencode.AGENT,
        project=session.project,
        session_id=session.id,
        parent=session.parent,
        updated=session.updated,
    )
    return _Job(entry, session.stamp, session.created or session.updated)


def _batches(jobs: list[_Job], index: Index, bookmarks: Bookmarks) -> Iterator[list[tuple[_Job, _Read]]]:
    """Files are read between transactions, so that another process never waits long for the index."""
    batch = []
    ends = time.monotonic() + _BATCH_SECONDS / 8
    for job in jobs:
        batch.append((job, _read(job, index, bookmarks)))
        if time.monotonic() > ends or job is jobs[-1]:
            yield batch
            batch = []
            ends = time.monotonic() + _BATCH_SECONDS


def _read(job: _Job, index: Index, bookmarks: Bookmarks) -> _Read:
    entry = job.entry
    if entry.problem:
        return _Read(entry, [])
    has_grown = job.earlier and size_in(job.earlier) < size_in(job.stamp)
    marked = None
    if has_grown or job.is_a_check:
        marked = bookmarks.find(index, entry.file, job.earlier.removesuffix(_UNCHECKED))
    if marked and job.is_a_check and not marked.checksum.holds_for(entry.path):
        marked = None
    try:
        with shelving(NoShelf()):
            reading = _caught_up(entry, marked)
            read = _digest(job, reading, bookmarks, index.prices)
            return read._replace(is_unchecked=reading is marked and not job.is_a_check)
    except UserError as error:
        problem = str(error)
    except Exception as error:
        # Whatever one file does to its reader, the others are still listed.
        problem = tr("{path} cannot be read: {reason}.", path=entry.file, reason=repr(error))
    bookmarks.drop(entry.file)
    return _Read(replace(entry, problem=mended(problem)), [])


def _caught_up(entry: Entry, marked: Reading | None) -> Reading:
    if marked:
        # Whatever is wrong with a bookmark, the file itself can still be read.
        with suppress(Exception):
            marked.read()
            return marked
    reading = JournalReading(entry.path) if is_journal(entry.path) else SavedReading(entry.path, entry.session)
    reading.read()
    return reading


def _digest(job: _Job, reading: Reading, bookmarks: Bookmarks, prices: PriceList) -> _Read:
    """Take all that the index holds from `reading.messages`, before the earlier of them are forgotten."""
    entry = _described(job.entry, reading)
    found = list(passages.passages(reading.messages))
    read = _Read(
        entry,
        [passages.pack(passage) for passage in found],
        reading.finished,
        born=reading.started or job.born,
        start=reading.start,
        requests=request_rows(entry, reading, prices) if entry.id else (),
        turns=edits.turn_rows(reading.messages, reading.start),
        changes=list(edits.edit_rows(reading.messages, reading.start, entry.project)),
    )
    if not reading.can_be_kept or size_in(job.stamp) < SMALLEST:
        bookmarks.drop(entry.file)
        return read
    settled = {message.key: count for count, message in enumerate(reading.messages[:-_UNSETTLED], 1)}
    ends = [settled[key] for passage in found[:-1] if (key := passage[-1][0]) in settled]
    reading.checksum = reading.checksum.extended(entry.path, size_in(job.stamp))
    reading.forget(max(ends, default=0), len(ends))
    return read._replace(bookmark=bookmarks.keep(entry.file, reading, job.stamp, size_in(job.stamp)))


def _described(entry: Entry, reading: Reading) -> Entry:
    info = reading.info
    path = entry.path
    last = reading.messages[-1] if reading.messages else None
    # The window looks at the file of each unfinished chat, so one that was given up long ago does not count.
    is_fresh = time.time() - entry.updated / 1000 < LONGEST_STEP_SECONDS
    if isinstance(reading, JournalReading):
        entry = replace(entry, id=path.stem, ours=journals.is_ours(path))
    elif last is None:
        entry = replace(entry, id="")
    elif entry.kept and kept_format.chat_id_in(path.name):
        entry = replace(entry, id=kept_format.chat_id_in(path.name))
    elif not reading.is_one_file and info.agent == opencode.AGENT:
        entry = replace(entry, id=_identity(info.agent, info.session_id, ""))
    elif not entry.id:
        # One session's forms share a name: plain and compressed, a Loop folder and the file that it replaced.
        name = path.parent.name if path.name == "meta.json" else path.name.partition(".json")[0]
        entry = replace(entry, id=_identity(info.agent, info.session_id or entry.file, reading.first_name or name))
    return replace(
        entry,
        title=mended(reading.title),
        has_own_title=is_title(reading.info.title),
        agent=mended(entry.agent or info.agent),
        project=mended(entry.project or info.project),
        session_id=mended(entry.session_id or info.session_id),
        earlier_sessions=tuple(map(mended, info.earlier_sessions)),
        pinned=info.pinned,
        archived=info.archived,
        pinned_by_agent=info.pinned,
        archived_by_agent=info.archived,
        parent=mended(reading.parent),
        updated=reading.time or entry.updated,
        is_one_file=reading.is_one_file,
        unfinished=last is not None and stops_in_a_turn(last) and is_fresh and not entry.kept,
    )


def _identity(*names: str) -> str:
    return hashlib.sha256("\0".join(names).encode(errors="replace")).hexdigest()[:12]
