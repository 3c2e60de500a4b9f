"""OpenCode's live database. It also holds credentials, so a connection can read the conversation tables alone."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.transcripts import opencode
from loop_desktop.backends.transcripts.history import History
from loop_desktop.backends.transcripts.records import mapping, milliseconds
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_READABLE = frozenset({"sqlite_master", "session", "session_v2", "session_message", "message", "part"})
_MESSAGES_AT_ONCE = 40
_DETAILS = "title", "directory", "parent_id", "time_updated", "time_created"


class SessionSummary(NamedTuple):
    id: str
    title: str
    project: str
    parent: str
    updated: int
    supported: bool
    stamp: str
    """Differs whenever the session does."""
    created: int = 0


def sessions(path: Path, only: str = "") -> list[SessionSummary]:
    """Return a database's sessions, newest first, without reading their messages."""
    with _connect(path) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        if not (tables >= {"message", "part"} or "session_message" in tables):
            raise UserError(tr("{path} is a database, but not one of OpenCode's.", path=path))

        def select(table: str, columns: str, key: str, rest: str = "") -> list[tuple[str, ...]]:
            query = f"SELECT {columns} FROM {table} WHERE {f'{key} = ?' if only else '1'} {rest}"
            if table in tables:
                return database.execute(query, (only,) if only else ()).fetchall()
            return []

        details: dict[str, tuple[str, ...]] = {}
        for table in sorted(tables & {"session", "session_v2"}):
            has = {column[0] for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description}
            columns = ", ".join(name if name in has else "NULL" for name in _DETAILS)
            details |= {row[0]: row[1:] for row in select(table, f"id, {columns}", "id")}
        newer = select("session_message", "DISTINCT session_id", "session_id", "AND type IN ('user', 'assistant')")
        unsupported = {row[0] for row in newer}
        stamps = [
            {row[0]: row[1:] for row in select(table, "session_id, count(*), total(time_updated)", "session_id", by)}
            for table, by in (("message", "GROUP BY 1"), ("part", "GROUP BY 1"))
        ]
    found = []
    for session_id, (title, project, parent, updated, created) in details.items():
        supported = session_id not in unsupported and "part" in tables
        stamp = repr((title, updated, supported, [table.get(session_id) for table in stamps]))
        named = str(session_id), str(title or ""), str(project or ""), str(parent or "")
        found.append(SessionSummary(*named, milliseconds(updated) or 0, supported, stamp, milliseconds(created) or 0))
    return sorted(found, key=lambda session: -session.updated)


def unsupported_words() -> str:
    return tr("This session was saved by OpenCode 2, which is not supported yet.")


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
            query = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id"
            ids = [row[0] for row in database.execute(query, (session.id,)).fetchall()]
            for start in range(0, len(ids), _MESSAGES_AT_ONCE):
                _read_messages(database, ids[start : start + _MESSAGES_AT_ONCE], history)
                yield start / len(ids)
        self.history = history
        self._session = session.id
        self._stamp = session.stamp

    def _find(self) -> SessionSummary:
        found = sessions(self._path, self._session)
        if not found:
            raise UserError(tr("{path} holds no such session.", path=self._path))
        session = min(found, key=lambda session: (not session.supported, bool(session.parent)))
        if not session.supported:
            raise UserError(unsupported_words())
        return session


def _read_messages(database: sqlite3.Connection, ids: list[str], history: History) -> None:
    among = f"IN ({','.join('?' * len(ids))})"
    messages = dict(database.execute(f"SELECT id, CAST(data AS BLOB) FROM message WHERE id {among}", ids).fetchall())
    query = f"SELECT message_id, CAST(data AS BLOB) FROM part WHERE message_id {among} ORDER BY id"
    parts = database.execute(query, ids).fetchall()
    for message_id in filter(messages.__contains__, ids):
        own = [mapping(parse_json(data or b"")) for owner, data in parts if owner == message_id]
        opencode.add_message(history, mapping(parse_json(messages[message_id] or b"")), own)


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
