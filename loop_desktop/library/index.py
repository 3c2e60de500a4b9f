"""The SQLite file that lists and searches the chats. It is only a cache: if in doubt, it is thrown away."""

import sqlite3
import unicodedata
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

import msgspec
import zstandard

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.library import edits, passages, prices, tallies
from loop_desktop.library.entries import Entry
from loop_desktop.library.words import forget_words, index_words

FORMAT = 18
"""Raise this when the tables change, or what a reader makes of a file, or the state that it keeps."""

# A passage is removed by giving its words again, so the rules that made them are part of the version.
_VERSION = zlib.crc32(f"{FORMAT} {unicodedata.unidata_version}".encode()) >> 1
_SHIFT = 20
"""A passage's row id is its chat's number, then this many bits of its place in that chat."""
_SHARDS = tuple(f"words{number}" for number in range(8))
"""Runs of chats have their words in separate tables, so a search that is soon satisfied asks only the newest."""
_FTS = "text, content='', detail=none, columnsize=0, tokenize=ascii"
_LATER = 1 << 50
"""Added to a journal's birth, so that a request which it copied from an agent's file is that file's."""
_TABLES = (
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT)",
    """CREATE TABLE chats (
        number INTEGER PRIMARY KEY, updated INTEGER, path BLOB, session TEXT, stamp TEXT, entry BLOB, born INTEGER,
        UNIQUE (path, session))""",
    "CREATE TABLE bookmarks (path BLOB PRIMARY KEY, data BLOB)",
    "CREATE TABLE revision AS SELECT random() AS value",
    "CREATE TABLE passages (id INTEGER PRIMARY KEY, data BLOB)",
    *(f"CREATE VIRTUAL TABLE {shard} USING fts5({_FTS})" for shard in _SHARDS),
    *(f"INSERT INTO {shard} ({shard}, rank) VALUES ('hashsize', 16000000)" for shard in _SHARDS),
    *tallies.TABLES,
    *edits.TABLES,
    *prices.TABLES,
    f"PRAGMA user_version = {_VERSION}",
)
_NOT_DAMAGE = "SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR"
_ENTRY = msgspec.msgpack.Decoder(Entry)


class IndexDamaged(UserError):
    def __init__(self) -> None:
        super().__init__(tr("The search index was damaged, and is being built again."))


def _stored(file: str) -> bytes:
    """A file's name need not be valid text."""
    return file.encode(errors="surrogatepass")


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.tallies = tallies.Tallies(database)
        self.edits = edits.Edits(database)
        self.prices = prices.PriceList(database)
        self._word_changes: list[tuple[str, int, bytes]] = []
        """They end the transaction, since FTS5 writes a segment whenever another kind of statement follows."""

    @contextmanager
    def writing(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        self._word_changes.clear()
        with self._database:
            yield
            for statement, row, packed in self._word_changes:
                self._database.execute(statement, (row, _words(packed)))
            self._database.execute("UPDATE revision SET value = random()")

    def revision(self) -> int:
        """Return a number that differs after every change."""
        return int(self._database.execute("SELECT value FROM revision").fetchone()[0])

    def file_stamps(self) -> dict[str, str]:
        rows = self._database.execute("SELECT path, stamp FROM files")
        return {path.decode(errors="surrogatepass"): stamp for path, stamp in rows}

    def session_stamps(self, file: str) -> dict[str, str]:
        return dict(self._database.execute("SELECT session, stamp FROM chats WHERE path = ?", (_stored(file),)))

    def stamp_file(self, file: str, stamp: str) -> None:
        self._database.execute("REPLACE INTO files VALUES (?, ?)", (_stored(file), stamp))

    def bookmark(self, file: str) -> bytes:
        found = self._database.execute("SELECT data FROM bookmarks WHERE path = ?", (_stored(file),)).fetchone()
        return bytes(found[0]) if found else b""

    def set_bookmark(self, file: str, data: bytes) -> None:
        self._database.execute("DELETE FROM bookmarks WHERE path = ?", (_stored(file),))
        if data:
            self._database.execute("INSERT INTO bookmarks VALUES (?, ?)", (_stored(file), data))

    def put(self, entry: Entry, stamp: str, born: int, packed: list[bytes], kept: int = 0) -> int:
        """Return the chat's number. `packed` replaces its passages after the first `kept`.

        `born` is when the session began, as far as can be told. It tells a fork from its parent, so it stays as it is.
        """
        execute = self._database.execute
        place = (_stored(entry.file), entry.session)
        data = msgspec.msgpack.encode(msgspec.structs.replace(entry, file=""))
        execute(
            """INSERT INTO chats (path, session, updated, stamp, entry, born) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT (path, session) DO UPDATE SET updated = ?3, stamp = ?4, entry = ?5,
            born = CASE WHEN born >= ?7 AND ?6 < ?7 THEN ?6 ELSE born END""",
            (*place, entry.updated, stamp, data, born + _LATER * (entry.ours or not entry.id), _LATER),
        )
        (number,) = execute("SELECT number FROM chats WHERE path = ? AND session = ?", place).fetchone()
        self._set_passages(number, packed, kept)
        execute("INSERT OR IGNORE INTO files VALUES (?, '')", place[:1])
        return int(number)

    def remove(self, file: str, session: str | None = None) -> None:
        """Forget one session of a file, or the whole file."""
        execute = self._database.execute
        for number, own in execute("SELECT number, session FROM chats WHERE path = ?", (_stored(file),)).fetchall():
            if session in (None, own):
                self._set_passages(number, [])
                self.tallies.put(number, [], whole=True)
                self.edits.put(number, 0, [], [])
                execute("DELETE FROM chats WHERE number = ?", (number,))
        if session is None:
            self.set_bookmark(file, b"")
            execute("DELETE FROM files WHERE path = ?", (_stored(file),))

    def _set_passages(self, number: int, packed: list[bytes], kept: int = 0) -> None:
        execute = self._database.execute
        shard = _shard_of(number)
        adding = f"INSERT INTO {shard} (rowid, text) VALUES (?, ?)"
        removing = f"INSERT INTO {shard} ({shard}, rowid, text) VALUES ('delete', ?, ?)"
        first = (number << _SHIFT) + kept
        query = "SELECT data FROM passages WHERE id >= ? AND id < ? ORDER BY id"
        stored = [data for (data,) in execute(query, (first, (number + 1) << _SHIFT))]
        for row, (old, new) in enumerate(zip_longest(stored, packed), first):
            if old and old != new:
                self._word_changes.append((removing, row, old))
                execute("DELETE FROM passages WHERE id = ?", (row,))
            if new and old != new:
                self._word_changes.append((adding, row, new))
                execute("INSERT INTO passages VALUES (?, ?)", (row, new))

    def entries(self) -> dict[int, Entry]:
        """Return every chat by its number, newest first."""
        rows = self._database.execute("SELECT number, path, entry FROM chats").fetchall()
        replace = msgspec.structs.replace
        found = [(n, replace(_ENTRY.decode(data), file=path.decode(errors="surrogatepass"))) for n, path, data in rows]
        return dict(sorted(found, key=lambda pair: -pair[1].updated))

    def stamps(self) -> dict[int, str]:
        return dict(self._database.execute("SELECT number, stamp FROM chats"))

    def candidates(self, expression: str, chats: Iterable[int]) -> Iterator[tuple[int, list[int]]]:
        """Yield each of these chats with its passages that have the words of an FTS5 query. An empty one takes all."""
        by_shard: dict[str, list[int]] = {} if expression else dict.fromkeys(_SHARDS, self._rows("passages"))
        for chat in chats:
            shard = _shard_of(chat)
            rows = by_shard.get(shard)
            if rows is None:
                rows = by_shard[shard] = self._rows(f"{shard} WHERE {shard} MATCH ?", expression)
            start = bisect_left(rows, chat << _SHIFT)
            if start < len(rows) and rows[start] >> _SHIFT == chat:
                yield chat, rows[start : bisect_left(rows, (chat + 1) << _SHIFT, start)]

    def _rows(self, source: str, *values: str) -> list[int]:
        # As one value, since fetching thousands of rows would cost more than finding them.
        (joined,) = self._database.execute(f"SELECT group_concat(rowid) FROM {source}", values).fetchone()
        return sorted(msgspec.json.decode(f"[{joined or ''}]", type=list[int]))

    def compact(self) -> None:
        """Merge what many transactions wrote, which makes searching faster, and free what the writing took."""
        for shard in _SHARDS:
            self._database.execute(f"INSERT INTO {shard} ({shard}) VALUES ('optimize')")
        forget_words()

    def passage(self, row: int) -> bytes | None:
        found = self._database.execute("SELECT data FROM passages WHERE id = ?", (row,)).fetchone()
        return bytes(found[0]) if found else None


def _shard_of(chat: int) -> str:
    return _SHARDS[(chat >> 8) % len(_SHARDS)]


def _words(packed: bytes) -> str:
    return index_words(passages.text_of(passages.unpack(packed)))


@contextmanager
def open_index(path: Path) -> Iterator[Index]:
    """Raises `IndexDamaged`, having removed the file, if it turns out to be damaged or of another version."""
    try:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            index = Index(database)
            _prepare(database, index)
            yield index
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unusable(path, reason(error)) from error
    except (sqlite3.DatabaseError, zstandard.ZstdError, msgspec.DecodeError, IndexDamaged) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
            raise _unusable(path, str(error)) from error
        for suffix in ("-wal", "-shm", ""):
            with suppress(OSError):
                path.with_name(path.name + suffix).unlink()
        raise IndexDamaged from error


def _unusable(path: Path, cause: str) -> UserError:
    return UserError(tr("The search index at {path} cannot be used: {reason}.", path=path, reason=cause))


def _prepare(database: sqlite3.Connection, index: Index) -> None:
    def version() -> int:
        return int(database.execute("PRAGMA user_version").fetchone()[0])

    if version() == 0:
        # Two processes may get here together, and this statement does not wait. Either one's success is enough.
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
        with index.writing():
            if version() == 0:
                for statement in _TABLES:
                    database.execute(statement)
    if version() != _VERSION:
        raise IndexDamaged
    database.execute("PRAGMA synchronous = NORMAL")
    # Requests' keys are random, so each batch of a first indexing changes pages all over their index.
    database.execute("PRAGMA cache_size = -16000")
    database.execute("PRAGMA wal_autocheckpoint = 10000")
    # Each row that fires a trigger would otherwise be journalled in a file.
    database.execute("PRAGMA temp_store = MEMORY")
