"""Bringing the index up to date: only what has changed is read, newest first."""

import hashlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.backends.transcripts import opencode, opencode_store
from loop_desktop.backends.transcripts.source import is_database, read_history
from loop_desktop.conversation.messages import Ending, Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.decoding import mended
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.library import journals, passages
from loop_desktop.library.discovery import Discovery
from loop_desktop.library.entries import Entry, Progress
from loop_desktop.library.index import Index

_BATCH_SECONDS = 0.4
_MANY_CHATS = 200


class _Job(NamedTuple):
    entry: Entry
    """What is known before reading."""
    stamp: str


def update(index: Index, discovery: Discovery, report: Callable[[Progress], None]) -> None:
    """`report` is called whenever the index has changed."""
    known = index.file_stamps()
    changed = {file: found for file, found in discovery.files.items() if known.get(file) != found.stamp}
    gone: list[tuple[str, str | None]] = [(file, None) for file in known.keys() - discovery.files.keys()]
    jobs: list[_Job] = []
    databases: dict[str, str] = {}
    for file, found in changed.items():
        if not is_database(Path(file)):
            jobs.append(_Job(Entry(id="", file=file, updated=found.modified), found.stamp))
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
    for batch in _batches(jobs):
        with index.writing():
            for job, entry, packed in batch:
                failed = entry.problem and not job.entry.problem
                index.put(entry, "" if failed else job.stamp, packed)
                if not entry.session:
                    index.stamp_file(entry.file, job.stamp)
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
        problem="" if session.supported else opencode_store.unsupported_words(),
    )
    return _Job(entry, session.stamp)


def _batches(jobs: list[_Job]) -> Iterator[list[tuple[_Job, Entry, list[bytes]]]]:
    """Files are read between transactions, so that another process never waits long for the index."""
    batch = []
    ends = time.monotonic() + _BATCH_SECONDS / 8
    for job in jobs:
        batch.append((job, *_read(job.entry)))
        if time.monotonic() > ends or job is jobs[-1]:
            yield batch
            batch = []
            ends = time.monotonic() + _BATCH_SECONDS


def _read(entry: Entry) -> tuple[Entry, list[bytes]]:
    if entry.problem:
        return entry, []
    try:
        entry, conversation = journals.read(entry) if journals.is_journal(entry.path) else _read_saved(entry)
        messages = conversation.messages
        info = conversation.info
        last = messages[-1] if messages else None
        entry = replace(
            entry,
            title=mended(conversation.title),
            agent=mended(entry.agent or info.agent),
            project=mended(entry.project or info.project),
            session_id=mended(entry.session_id or info.session_id),
            updated=next((message.time for message in reversed(messages) if message.time), entry.updated),
            unfinished=last is not None and (last.role is Role.USER or last.ending is Ending.CONTINUES),
        )
        return entry, [passages.pack(passage) for passage in passages.passages(messages)]
    except UserError as error:
        problem = str(error)
    except Exception as error:
        # Whatever one file does to its reader, the others are still listed.
        problem = tr("{path} cannot be read: {reason}.", path=entry.file, reason=repr(error))
    return replace(entry, problem=mended(problem)), []


def _read_saved(entry: Entry) -> tuple[Entry, Conversation]:
    history = read_history(entry.path, entry.session)
    conversation = Conversation()
    path = entry.path
    conversation.messages = history.shown()
    conversation.info = history.info
    # One session's forms share a name: plain and compressed, a Loop folder and the file that it replaced.
    if path.name == "meta.json":
        name = path.parent.name
    else:
        name = path.name.partition(".json")[0]
    identity = entry.id or _identity(history.info.agent, history.info.session_id or entry.file, name)
    return replace(entry, id=identity if conversation.messages else "", parent=mended(history.parent)), conversation


def _identity(*names: str) -> str:
    return hashlib.sha256("\0".join(names).encode(errors="replace")).hexdigest()[:12]
