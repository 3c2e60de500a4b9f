"""OpenCode's live database. It also holds credentials, so a connection can read the conversation tables alone."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from heapq import merge
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.backends.transcripts import opencode
from loop_desktop.backends.transcripts.history import History
from loop_desktop.backends.transcripts.records import mapping, milliseconds
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_READABLE = frozenset({"sqlite_master", "session", "session_v2", "session_message", "message", "part"})
_MESSAGES_AT_ONCE = 40
_DETAILS = "title", "directory", "parent_id", "time_updated", "time_created", "revert"
_TALLY = "session_id, count(*), total(time_updated)"
_TALLIED = "message", "part", "session_message"


class SessionSummary(NamedTuple):
    id: str
    title: str
    project: str
    parent: str
    updated: int
    stamp: str
    """Differs whenever the session does."""
    created: int = 0
    revert: str = ""
    """JSON that names the first message which `/undo` took back."""


def sessions(path: Path, only: str = "") -> list[SessionSummary]:
    """Return a database's sessions, newest first, without reading their messages."""
    with _connect(path) as database:
        tables = _tables(database)
        if not (tables >= {"message", "part"} or "session_message" in tables):
            raise UserError(tr("{path} is a database, but not one of OpenCode's.", path=path))

        def select(table: str, columns: str, key: str, rest: str = "") -> list[tuple[str, ...]]:
            query = f"SELECT {columns} FROM {table} WHERE {f'{key} = ?' if only else '1'} {rest}"
            if table in tables:
                return database.execute(query, (only,) if only else ()).fetchall()
            return []

        details: dict[str, tuple[str, ...]] = {}
        for table in sorted(tables & {"session", "session_v2"}):
            has = _columns(database, table)
            columns = ", ".join(name if name in has else "NULL" for name in _DETAILS)
            for session_id, *row in select(table, f"id, {columns}", "id"):
                # Version 2 copies version 1's sessions, and either may have gone on since.
                known = details.get(session_id)
                if not known or (milliseconds(row[3]) or 0) >= (milliseconds(known[3]) or 0):
                    details[session_id] = tuple(row)
        stamps = [{row[0]: row[1:] for row in select(table, _TALLY, "session_id", "GROUP BY 1")} for table in _TALLIED]
    found = []
    for session_id, (title, project, parent, updated, created, revert) in details.items():
        stamp = repr((title, updated, revert, [table.get(session_id) for table in stamps]))
        named = str(session_id), str(title or ""), str(project or ""), str(parent or "")
        times = milliseconds(updated) or 0, stamp, milliseconds(created) or 0
        found.append(SessionSummary(*named, *times, str(revert or "")))
    return sorted(found, key=lambda session: -session.updated)


class _Listed(NamedTuple):
    """A message of either version, before it is read."""

    id: str
    time: int
    is_newer: bool


class StoredSession:
    def __init__(self, path: Path, session: str) -> None:
        self.history = History()
        self._path = path
        self._session = session
        self._stamp = ""

    def watched(self) -> list[Path]:
        return [self._path, self._path.with_name(self._path.name + "-wal")]

    def read(self) -> Iterator[float]:
        session = self._find()
        if session.stamp == self._stamp:
            return
        history = History()
        opencode.describe(history, session.id, session.title, session.project, session.parent)
        with _connect(self._path) as database:
            # Every statement is fetched whole, so that no read stays open while OpenCode writes.
            listed = _messages(database, session.id)
            reading = opencode.SessionBuilder(history, parse_json(session.revert.encode()))
            for start in range(0, len(listed), _MESSAGES_AT_ONCE):
                _read_messages(database, listed[start : start + _MESSAGES_AT_ONCE], reading)
                yield start / len(listed)
            reading.end()
        self.history = history
        self._session = session.id
        self._stamp = session.stamp

    def _find(self) -> SessionSummary:
        found = sessions(self._path, self._session)
        if not found:
            raise UserError(tr("{path} holds no such session.", path=self._path))
        return min(found, key=lambda session: bool(session.parent))


def _tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {column[0] for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description}


def _messages(database: sqlite3.Connection, session: str) -> list[_Listed]:
    """Return a session's messages in order: version 2's, with any that version 1 added after they were copied."""
    tables = _tables(database)

    def listed(table: str, order: str) -> list[_Listed]:
        query = f"SELECT id, time_created FROM {table} WHERE session_id = ? ORDER BY {order}"
        rows = database.execute(query, (session,)).fetchall()
        return [_Listed(name, milliseconds(time) or 0, table != "message") for name, time in rows]

    older = listed("message", "time_created, id") if tables >= {"message", "part"} else []
    # Late releases of version 1 keep only switches of model and agent in this table.
    query = "SELECT 1 FROM session_message WHERE session_id = ? AND type IN ('user', 'assistant', 'shell') LIMIT 1"
    if "session_message" not in tables or not database.execute(query, (session,)).fetchall():
        return older
    newer = listed("session_message", "seq")
    copied = {message.id for message in newer}
    copied_until = max((message.time for message in older if message.id in copied), default=newer[-1].time)
    return list(merge(newer, [message for message in older if message.time > copied_until], key=lambda m: m.time))


def _read_messages(database: sqlite3.Connection, listed: list[_Listed], session: opencode.SessionBuilder) -> None:
    def select(query: str, *, is_newer: bool) -> list[tuple[str, Any, dict[str, Any]]]:
        ids = [message.id for message in listed if message.is_newer == is_newer]
        rows = database.execute(query.format(",".join("?" * len(ids))), ids).fetchall() if ids else []
        return [(owner, name, mapping(parse_json(data or b""))) for owner, name, data in rows]

    newer = select("SELECT id, type, CAST(data AS BLOB) FROM session_message WHERE id IN ({})", is_newer=True)
    older = select("SELECT id, 0, CAST(data AS BLOB) FROM message WHERE id IN ({})", is_newer=False)
    query = "SELECT message_id, id, CAST(data AS BLOB) FROM part WHERE message_id IN ({}) ORDER BY id"
    parts = select(query, is_newer=False)
    found = {name: data | {"id": name, "type": kind} for name, kind, data in (*older, *newer) if data}
    for message in listed:
        data = found.get(message.id, {})
        if message.is_newer:
            session.add_newer(data)
        else:
            session.add(data, [part | {"id": name} for owner, name, part in parts if owner == message.id])


@contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    def authorise(action: int, table: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and table not in _READABLE:
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    if not path.exists():
        raise UserError(tr("{path} does not exist.", path=path))
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)) as database:
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            database.set_authorizer(authorise)
            yield database
    except sqlite3.Error as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=error)) from error
