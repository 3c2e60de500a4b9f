"""Copilot CLI keeps its to-do list by sending SQL to a table, and reports only the SQL.

The list is what that SQL makes of a table of ours, in memory, where it can reach nothing else and cannot run long.
"""

import sqlite3
from contextlib import closing, suppress

from loop_desktop.conversation.messages import Step

_TABLES = """
CREATE TABLE todos (
    id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT DEFAULT 'pending', created_at, updated_at);
CREATE TABLE todo_deps (todo_id, depends_on)"""
_ALLOWED = {
    sqlite3.SQLITE_INSERT,
    sqlite3.SQLITE_UPDATE,
    sqlite3.SQLITE_DELETE,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_TRANSACTION,
}
_CLOCKS = "datetime", "current_timestamp"
_LONGEST = 50_000
"""Characters of SQL, bytes of a value, and steps of SQLite's machine."""
_MOST_ROWS = 500
_STATUSES = {"done": "completed", "completed": "completed", "in_progress": "in_progress"}


class Todos:
    def __init__(self) -> None:
        self._rows: list[tuple[object, ...]] = []

    def after(self, sql: str) -> tuple[Step, ...] | None:
        """Return the list if this SQL changed it."""
        if "todos" not in sql or len(sql) > _LONGEST:
            return None
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.executescript(_TABLES)
            database.executemany("INSERT INTO todos (id, title, status) VALUES (?, ?, ?)", self._rows)
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST)
            database.set_authorizer(_authorise)
            database.set_progress_handler(lambda: 1, _LONGEST)
            with suppress(sqlite3.Error, ValueError):
                database.executescript(sql)
            database.set_progress_handler(None, 0)
            rows = database.execute("SELECT id, title, status FROM todos ORDER BY rowid").fetchmany(_MOST_ROWS)
        if rows == self._rows:
            return None
        self._rows = rows
        return tuple(Step(str(title or name), _STATUSES.get(status, "pending")) for name, title, status in rows)


def _authorise(action: int, _: str | None, function: str | None, *__: str | None) -> int:
    is_allowed = action in _ALLOWED or (action == sqlite3.SQLITE_FUNCTION and function in _CLOCKS)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY
