"""The index's tables of requests, and their sums by chat, local day and model.

Every file's requests are stored. Of those with one key, all but the oldest chat's are marked as copies, and a trigger
keeps the sums to the rest. So an append costs only its own rows, and a copy counts as soon as its original is gone.
"""

import sqlite3
import time
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import msgspec

from loop_desktop.library.entries import Entry

_NO_ENTRY = Entry(id="", file="")


class RequestRow(NamedTuple):
    key: int
    """The same for every copy of a request."""
    twin: int | None
    """The key that it has in the session that this one was forked from, if it was replayed from there."""
    time: int
    model: str
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    recorded: float = 0
    listed: float | None = None
    prompts: int = 0
    """A prompt is a row too, since a fork copies it in the same way. It has its reply's model, and no tokens."""
    is_replay: bool = False
    """It was written as the fork began. So it is its parent's even if that is gone, and a sibling's is the same one."""


class Use(msgspec.Struct, gc=False, array_like=True):
    """What one listed chat, or one of its sub-agents, used of one model in one day."""

    chat: int
    day: str
    model: str
    input: int
    cache_read: int
    cache_write: int
    output: int
    recorded: float
    listed: float
    priced: int
    unpriced: int
    """How many requests have a cost, and how many have none."""
    prompts: int
    entry: Entry = _NO_ENTRY
    by_sub_agent: bool = False
    """`usage.uses_in` fills in these two. A second object for each of thousands of rows would cost more."""


def _adding(row: str, sign: str, source: str = "WHERE 1") -> str:
    counts = {name: f"{row}.{name}" for name in ("input", "cache_read", "cache_write", "output", "recorded")}
    counts |= {
        "listed": f"coalesce({row}.listed, 0)",
        "priced": f"({row}.recorded > 0 OR {row}.listed NOTNULL)",
        "unpriced": f"({row}.recorded = 0 AND {row}.listed ISNULL AND NOT {row}.prompts)",
        "prompts": f"{row}.prompts",
    }
    amounts = ", ".join(f"total({n})" if row == "stored" else sign + n for n in counts.values())
    day = f"coalesce(date({row}.time / 1000, 'unixepoch', 'localtime'), '1970-01-01')"
    return f"""INSERT INTO sums SELECT {row}.chat, {day}, {row}.model, {amounts}
        {source} AND NOT {row}.is_copy {"GROUP BY 1, 2, 3" if row == "stored" else ""}
        ON CONFLICT DO UPDATE SET {", ".join(f"{name} = {name} + excluded.{name}" for name in counts)};"""


# Tokens are added as floats, which no file can make overflow. JSON has no infinity.
_PACKED = """json_array(
    chat, day, model, CAST(input AS INTEGER), CAST(cache_read AS INTEGER), CAST(cache_write AS INTEGER),
    CAST(output AS INTEGER), coalesce(max(0, min(recorded, 1e300)), 0), coalesce(max(0, min(listed, 1e300)), 0),
    CAST(priced AS INTEGER), CAST(unpriced AS INTEGER), CAST(prompts AS INTEGER))"""
_SUMS = msgspec.json.Decoder(list[Use])
TABLES = (
    """CREATE TABLE requests (
        chat INTEGER, key INTEGER, twin INTEGER, time INTEGER, model TEXT, input INTEGER, cache_read INTEGER,
        cache_write INTEGER, output INTEGER, recorded REAL, listed REAL, prompts INTEGER, is_replay INTEGER,
        is_copy INTEGER, PRIMARY KEY (chat, time, key)) WITHOUT ROWID""",
    "CREATE UNIQUE INDEX requests_by_key ON requests (key, chat)",
    "CREATE INDEX requests_by_twin ON requests (twin) WHERE twin NOTNULL",
    f"""CREATE TABLE sums (
        chat INTEGER, day TEXT, model TEXT, input REAL, cache_read REAL, cache_write REAL, output REAL,
        recorded REAL, listed REAL, priced INTEGER, unpriced INTEGER, prompts INTEGER,
        packed TEXT AS ({_PACKED}) STORED,
        PRIMARY KEY (chat, day, model)) WITHOUT ROWID""",
    "CREATE TABLE zone AS SELECT '' AS name",
    f"CREATE TRIGGER request_changed AFTER UPDATE ON requests BEGIN {_adding('old', '-')} {_adding('new', '')} END",
)
_FIELDS = ", ".join(RequestRow._fields)
_OFFERED = ", ".join(f"excluded.{name}" for name in RequestRow._fields)
_PUT = f"""INSERT INTO requests (chat, is_copy, {_FIELDS}) VALUES ({", ".join("?" * (len(RequestRow._fields) + 2))})
    ON CONFLICT (key, chat) DO UPDATE SET ({_FIELDS}) = ({_OFFERED}) WHERE ({_FIELDS}) IS NOT ({_OFFERED})"""
_IS_COPY = """(
    EXISTS (SELECT 1 FROM requests AS original WHERE original.key = requests.twin)
    OR EXISTS (
        SELECT 1 FROM requests AS other JOIN chats AS theirs ON theirs.number = other.chat, chats AS own
        WHERE other.key = requests.key AND own.number = requests.chat
        AND (theirs.born, theirs.path, theirs.session) < (own.born, own.path, own.session))
    OR (requests.is_replay AND EXISTS (
        SELECT 1 FROM requests AS other JOIN chats AS theirs ON theirs.number = other.chat, chats AS own
        WHERE other.twin = requests.twin AND other.is_replay AND own.number = requests.chat
        AND (theirs.born, theirs.path) < (own.born, own.path))))"""


class Tallies:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def put(self, chat: int, rows: Sequence[RequestRow], *, whole: bool) -> None:
        """Add or change some of a chat's rows. If they are the `whole` chat's, the others go."""
        execute = self._database.execute
        keys = [row.key for row in rows]
        keys += [row.twin for row in rows if row.is_replay and row.twin is not None]
        if whole:
            query = (
                "SELECT key FROM requests WHERE chat = ?1 UNION SELECT twin FROM requests WHERE chat = ?1 AND is_replay"
            )
            keys += [key for (key,) in execute(query, (chat,))]
            execute("DELETE FROM requests WHERE chat = ?", (chat,))
            execute("DELETE FROM sums WHERE chat = ?", (chat,))
        # An appended row comes in as a copy, and is added to the sums below when it is found to be none.
        self._database.executemany(_PUT, [(chat, not whole, *row) for row in rows])
        if whole:
            execute(_adding("stored", "", "FROM requests AS stored WHERE chat = ?"), (chat,))
        query = """SELECT r.key FROM json_each(?1) CROSS JOIN requests AS r ON r.key = value WHERE chat != ?2
            UNION SELECT r.key FROM json_each(?1) CROSS JOIN requests AS r ON twin = value"""
        shared = [key for (key,) in execute(query, (_as_json(keys), chat))]
        if doubtful := shared + [row.key for row in rows if row.twin is not None or not whole]:
            execute(
                f"""UPDATE requests SET is_copy = NOT is_copy
                WHERE key IN (SELECT value FROM json_each(?)) AND is_copy != {_IS_COPY}""",
                (_as_json(doubtful),),
            )

    def is_in_this_zone(self) -> bool:
        return bool(self._database.execute("SELECT name = ? FROM zone", (_zone(),)).fetchone()[0])

    def move_to_this_zone(self) -> None:
        execute = self._database.execute
        execute("DELETE FROM sums")
        execute(_adding("stored", "", "FROM requests AS stored WHERE 1"))
        execute("UPDATE zone SET name = ?", (_zone(),))

    def sums(self, since: date | None) -> list[Use]:
        # As one value, since fetching thousands of rows would take several times as long.
        query = "SELECT group_concat(packed) FROM sums WHERE day >= ? AND (priced OR unpriced OR prompts)"
        (joined,) = self._database.execute(query, (str(since or ""),)).fetchone()
        return _SUMS.decode(f"[{joined or ''}]")

    def paying_chats(self) -> list[int]:
        return [chat for (chat,) in self._database.execute("SELECT DISTINCT chat FROM sums WHERE priced OR unpriced")]

    def requests(self, chat: int, since: int) -> list[RequestRow]:
        """Return a chat's requests in order of time, with those that it copied."""
        query = f"SELECT {_FIELDS} FROM requests WHERE chat = ? AND time >= ? AND NOT prompts ORDER BY time"
        return list(map(RequestRow._make, self._database.execute(query, (chat, since))))


def _as_json(keys: list[int]) -> str:
    return msgspec.json.encode(keys).decode()


def _zone() -> str:
    return repr((time.timezone, time.altzone, time.tzname))
