"""What the user has decided about the library, kept in `library.json`. Unlike the index, it cannot be rebuilt."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.host.errors import UserError
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import DamagedFile, NewerFile, read_stored_with, set_aside, write_stored
from loop_desktop.library.entries import Entry

VERSION = 1


class Marks(msgspec.Struct, frozen=True):
    pinned: bool = False
    archived: bool = False
    name: str = ""
    place: ReadingPlace | None = None
    """None if the user left off at the end."""
    seen: int = 0
    """The chat's `updated` time when it was last read; 0 if it has never been opened here."""
    deleted: int = 0
    """When our record of this session was deleted. Its agent's own is not listed unless it has gone on since."""


def session_key(session_id: str) -> str:
    """Return what marks are kept under for an agent's session, whose file may not have been found yet."""
    return f"session:{session_id}"


UNMARKED = Marks()


class WindowState(msgspec.Struct, frozen=True):
    geometry: str = ""
    sidebar: bool = True
    folded: tuple[str, ...] = ()
    """The sidebar's groups that are closed."""
    recent_commands: tuple[str, ...] = ()
    """Those that were last run from the palette, the latest first."""
    project: str = ""
    project_machine: str = ""
    machine: str = ""
    """That of the chat on show."""
    file: str = ""
    """The chat on show, with `session`."""
    session: str = ""
    agent: tuple[str, ...] = ()
    """The preset and arguments of the chat on show, if nothing has been sent in it."""
    server: str = ""
    """The Loop server that has the chat on show, with `session`; without it, nothing has been sent in the chat."""


class _Stored(msgspec.Struct):
    chats: dict[str, Marks] = {}
    folders: list[str] = []
    window: WindowState = WindowState()


class MarkStore:
    """Reading never raises: trouble is put into words in `problem`. A change that cannot be saved raises."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem = ""
        self._known = _Stored()
        self._load()

    @property
    def chats(self) -> dict[str, Marks]:
        return self._known.chats

    @property
    def folders(self) -> list[str]:
        """Where to look for transcripts besides the agents' usual folders."""
        return self._known.folders

    @property
    def window(self) -> WindowState:
        return self._known.window

    def reload(self) -> None:
        """Take up what another process has saved."""
        with self._locked():
            self._load()

    def change(self, chat_id: str, **fields: object) -> None:
        self._save(lambda raw: raw.setdefault("chats", {}).setdefault(chat_id, {}).update(msgspec.to_builtins(fields)))

    def set_folders(self, folders: list[Path]) -> None:
        self._save(lambda raw: raw.update(folders=list(dict.fromkeys(str(path.absolute()) for path in folders))))

    def set_window(self, **fields: object) -> None:
        self._save(lambda raw: raw.setdefault("window", {}).update(fields))

    def _load(self) -> dict[str, Any] | None:
        """Return the file as it is, with keys that a later release added, or None if it must not be replaced."""
        try:
            return read_stored_with(self.path, VERSION, self._take) or {}
        except NewerFile:
            self.problem = tr("The pins and names come from a newer Loop Desktop, and cannot be changed here.")
        except DamagedFile:
            aside = set_aside(self.path)
            self.problem = tr("The file of pins and names is damaged. It was kept as {path}.", path=aside)
            if aside != self.path:
                return dict(msgspec.to_builtins(self._known))
        except UserError as error:
            self.problem = str(error)
        return None

    def _take(self, raw: dict[str, Any]) -> dict[str, Any]:
        known = msgspec.convert(raw, _Stored)
        # The library knows unchanged marks by their identity.
        if known != self._known:
            self._known = known
        return raw

    def _save(self, alter: Callable[[dict[str, Any]], None]) -> None:
        with self._locked():
            # Read again first: another process may have saved since.
            if (raw := self._load()) is None:
                raise UserError(self.problem)
            alter(raw)
            known = msgspec.convert(raw, _Stored)
            write_stored(self.path, VERSION, raw)
            self._known = known

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self.path.with_suffix(".lock"))
        # Where no lock can be made, the write fails too, and says why.
        with contextlib.suppress(OSError):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def marks_of(entry: Entry, marks: Mapping[str, Marks]) -> Marks:
    """Return a chat's marks. A saved chat that is continued here keeps what it had."""
    if entry.saved and entry.id not in marks:
        return marks.get(entry.saved.id, UNMARKED)
    return marks.get(entry.id, UNMARKED)
