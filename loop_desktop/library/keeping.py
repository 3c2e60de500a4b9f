"""Our own copies of the agents' saved chats, which outlive the originals. Unlike the index, they cannot be made again.

`kept/copies.sqlite` says what each copy is of, and how much of it is whole. A copy is a series of Zstandard frames
that `zstd -d` unpacks, so it can be read without that list.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import kept_folder
from loop_desktop.host.language import tr

VERSION = 1
_TABLE = """CREATE TABLE IF NOT EXISTS copies (
    name BLOB PRIMARY KEY, original BLOB, session TEXT, stamp TEXT, size INTEGER, packed INTEGER, witness BLOB)"""


class Copy(NamedTuple):
    name: str
    """Its path within the kept folder."""
    original: str
    session: str = ""
    stamp: str = ""
    """The original's, when it was last copied."""
    size: int = 0
    """How many of the original's bytes it holds."""
    packed: int = 0
    """How many of its own bytes are whole. Any more were left by an interrupted append."""
    witness: bytes = b""
    """Tells whether the original still begins with what was copied."""

    @property
    def path(self) -> Path:
        return kept_folder() / self.name


class KeptCopies:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One process at a time changes the copies."""
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def copies(self, name: str | None = None) -> list[Copy]:
        if name is None:
            rows = self._database.execute("SELECT * FROM copies")
        else:
            rows = self._database.execute("SELECT * FROM copies WHERE name = ?", (os.fsencode(name),))
        return [Copy(os.fsdecode(own), os.fsdecode(original), *rest) for own, original, *rest in rows]

    def put(self, copy: Copy) -> None:
        row = os.fsencode(copy.name), os.fsencode(copy.original), *copy[2:]
        self._database.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def delete(self, copy: Copy) -> None:
        stem = copy.path.name.partition(".json")[0]
        copy.path.unlink(missing_ok=True)
        for other in copy.path.parent.glob("*"):
            if other.name.startswith(f"{copy.path.name}.before-"):
                other.unlink()
            elif stem and other.name == stem and other.is_dir():
                shutil.rmtree(other)
        self._database.execute("DELETE FROM copies WHERE name = ?", (os.fsencode(copy.name),))


def has_copies() -> bool:
    return (kept_folder() / "copies.sqlite").exists()


@contextmanager
def open_kept() -> Iterator[KeptCopies]:
    folder = kept_folder()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / "copies.sqlite", timeout=60, isolation_level=None)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise UserError(tr("{path} was saved by a newer Loop Desktop.", path=folder))
            if version == 0:
                database.execute(_TABLE)
                database.execute(f"PRAGMA user_version = {VERSION}")
            yield KeptCopies(database)
    except (OSError, sqlite3.Error) as error:
        cause = reason(error) if isinstance(error, OSError) else str(error)
        raise UserError(
            tr("The chat backups at {path} cannot be used: {reason}.", path=folder, reason=cause)
        ) from error


def kept_size() -> int:
    """Return the bytes that the copies take."""
    files = (path for path in kept_folder().glob("*/**/*") if path.is_file())
    return sum(path.stat().st_size for path in files)


def delete_copies(files: Iterable[str] | None = None) -> None:
    """Delete these copies, or all of them."""
    wanted = None if files is None else set(files)
    with open_kept() as kept, kept.writing():
        for copy in kept.copies():
            if wanted is None or str(copy.path) in wanted:
                kept.delete(copy)
        if wanted is None:
            for folder in filter(Path.is_dir, kept_folder().iterdir()):
                shutil.rmtree(folder)
