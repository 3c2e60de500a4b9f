"""A chat's record of its checkpoints and undos. It is read freely, and written under its folder's lock."""

import hashlib
import json
from collections.abc import Collection, Iterator
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from loop_desktop.changes.store import checkpoints_folder
from loop_desktop.conversation.changes import ChangedFile
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import DamagedFile, read_stored

VERSION = 2
_LONGEST_INLINE = 200
Kind = Literal["undo", "redo", "discard", "bring"]
"""The last brings a worktree's work into the main checkout."""


class DamagedLedger(UserError):
    """A ledger's file makes no sense."""


class Hooked(msgspec.Struct, omit_defaults=True):
    """What hooks have told of a run in the user's own terminal. The rest comes from its transcript, later."""

    text: str = ""
    """The start of its prompt."""
    turn: str = ""
    """The agent's own id for the turn, if it has one."""
    process: int = 0
    """The agent's, if that is known."""
    has_queue: bool = False
    """A prompt was sent meanwhile, which may become a turn that no hook announces."""
    has_sub_agents: bool = False
    is_guess: bool = False
    """It was opened in case such a turn follows."""
    is_sequel: bool = False
    """It holds what went on in the background after a turn."""
    is_late: bool = False
    """No hook marked its end, so `finished` is too late until it is settled."""
    was_quit: bool = False
    """The session was closed at `finished`."""
    waiting_since: int = 0
    """When it asked for a permission, if no hook has told of the answer."""
    waits: tuple[tuple[int, int], ...] = ()
    """From when to when it may have been waiting for the earlier ones."""
    writes: tuple[tuple[str, int], ...] = ()
    """The files that changed after it had asked for a permission, each with the time of its first such change."""
    times: dict[str, int] = {}
    """When each file had last changed as the run was closed."""
    stand_in: "Checkpoint | None" = None
    """The run as it would be closed by the first snapshot after its transcript last grew."""
    is_settled: bool = False
    """Its transcript has been read, and its files have been judged."""
    prompt_times: tuple[int, ...] = ()
    """These tell its prompts in a record that has other keys for them."""

    def may_have_waited_for(self, paths: Collection[str], last_change: int) -> bool:
        """Tell whether a file changed, at last or earlier, while the agent may have been waiting for permission."""
        earlier = (time for path, time in self.writes if path in paths)
        return any(map(self._may_have_waited_at, (last_change, *earlier)))

    def _may_have_waited_at(self, time: int) -> bool:
        return 0 < self.waiting_since < time or any(start < time <= end for start, end in self.waits)


class Checkpoint(msgspec.Struct, omit_defaults=True):
    """The snapshots around one run. A turn that was tried again has several."""

    id: str
    started: int
    finished: int | None = None
    prompts: tuple[str, ...] = ()
    """The keys of the prompts that the run answered."""
    named: tuple[str, ...] = ()
    """The files that the chat's tools said they would change."""
    commands: tuple[tuple[int, int], ...] | None = None
    """From when to when something ran that can change files without naming them. None where that is not known."""
    before: str = ""
    after: str = ""
    missing: str = ""
    """Why the snapshots are not there."""
    uncertain: bool = False
    """A snapshot was taken late, so others' edits may be among the changes, or some of the run's may not."""
    overlapped: bool = False
    """Another agent worked in the folder meanwhile."""
    head_moved: bool = False
    files: tuple[ChangedFile, ...] = ()
    left_out: tuple[str, ...] = ()
    apart: dict[str, str] = {}
    """The names of the files that hold its long lists."""
    closed: int = 0
    """When `after` was taken, if that was long after `finished`."""
    hooked: Hooked | None = None

    @property
    def after_time(self) -> int:
        return self.closed or self.finished or self.started

    @property
    def is_whole(self) -> bool:
        return bool(self.before and self.after)

    @property
    def lacks_end(self) -> bool:
        """The run is over, but the snapshot after it has yet to succeed."""
        return bool(self.finished and self.before and not self.after)


class UndoRecord(msgspec.Struct, omit_defaults=True):
    """An undo, a redo or a discard. Its two commits hold only the paths that it touches."""

    id: str
    kind: Kind
    time: int
    before: str
    after: str
    paths: tuple[str, ...]
    undoes: dict[str, tuple[str, ...]] = {}
    """The paths that it takes back, by checkpoint."""
    takes_back: str = ""
    """The restoration that a redo reverses."""
    prompt: str = ""
    """The chat's latest prompt at the time."""
    is_one_hunk: bool = False
    """A discard that took only that out of its file."""
    complete: bool = False
    told: bool = False
    """The agent has heard of it."""
    holders: dict[str, str] = {}
    """Where it concerns several ledgers: each that has a copy of it, with its `prompt` there."""
    apart: dict[str, str] = {}

    @property
    def deed(self) -> str:
        return "revert" if self.is_one_hunk else self.kind


class TerminalSession(msgspec.Struct, frozen=True):
    """A chat in the user's own terminal, as its agent names it."""

    agent: str
    session: str
    transcript: str = ""

    @property
    def chat(self) -> str:
        """The name of its ledger."""
        return "terminal-" + hashlib.sha256(ascii((self.agent, self.session)).encode()).hexdigest()[:20]


class Ledger(msgspec.Struct):
    version: int
    chat: str
    folder: str
    checkpoints: list[Checkpoint] = []
    restorations: list[UndoRecord] = []
    terminal: TerminalSession | None = None

    @property
    def standing(self) -> list[UndoRecord]:
        """The undos and discards that no redo has taken back."""
        redone = {restoration.takes_back for restoration in self.restorations if restoration.complete}
        return [done for done in self.restorations if done.kind != "redo" and done.id not in redone]

    def undone(self, checkpoint: Checkpoint) -> set[str]:
        """Return the paths whose change in this run has been taken back."""
        undos = [undo for undo in self.standing if undo.complete]
        return {path for undo in undos for path in undo.undoes.get(checkpoint.id, ())}

    def remaining(self, checkpoint: Checkpoint) -> list[ChangedFile]:
        undone = self.undone(checkpoint)
        return [file for file in checkpoint.files if not undone.issuperset(file.paths)]

    def of_prompt(self, key: str) -> list[Checkpoint]:
        return [checkpoint for checkpoint in self.checkpoints if key in checkpoint.prompts]

    def save(self) -> None:
        """Long lists are written once, to files of their own, so that one large turn does not slow all later ones."""
        short = copy(self)
        short.version = VERSION
        short.checkpoints = [_shortened(self.chat, run) for run in self.checkpoints]
        short.restorations = [_shortened(self.chat, done) for done in self.restorations]
        write_atomically(ledger_path(self.chat), json.dumps(msgspec.to_builtins(short)).encode())


_Record = TypeVar("_Record", Checkpoint, UndoRecord)
_LISTS: dict[type, dict[str, Any]] = {
    Checkpoint: {"files": tuple[ChangedFile, ...], "left_out": tuple[str, ...]},
    UndoRecord: {"paths": tuple[str, ...], "undoes": dict[str, tuple[str, ...]]},
}


def reference(chat: str, checkpoint: Checkpoint, side: str) -> str:
    return f"refs/chats/{chat}/{checkpoint.id}-{side}"


def lists_folder(chat: str) -> Path:
    return checkpoints_folder() / "lists" / chat


def ledger_path(chat: str) -> Path:
    return checkpoints_folder() / "chats" / f"{chat}.json"


def load_ledger(chat: str) -> Ledger | None:
    path = ledger_path(chat)
    try:
        ledger = read_stored(path, VERSION, Ledger)
    except DamagedFile as error:
        raise DamagedLedger(tr("The record of this chat's checkpoints is damaged: {path}.", path=path)) from error
    if ledger is None:
        return None
    records: list[Checkpoint | UndoRecord] = [*ledger.checkpoints, *ledger.restorations]
    for record in records:
        for field, name in record.apart.items():
            try:
                setattr(record, field, _read_list(lists_folder(chat) / name, _LISTS[type(record)][field]))
            except (OSError, ValueError, LookupError) as error:
                raise DamagedLedger(
                    tr("The record of this chat's checkpoints is damaged: {path}.", path=path)
                ) from error
    return ledger


def ledger_of(chat: str, folder: Path) -> Ledger:
    return load_ledger(chat) or Ledger(VERSION, chat, str(folder))


def all_ledgers(written_since: int = 0, chat: str = "*") -> Iterator[Ledger]:
    """Yield those that can be read."""
    for path in (checkpoints_folder() / "chats").glob(f"{chat}.json"):
        try:
            ledger = load_ledger(path.stem) if path.stat().st_mtime_ns // 1_000_000 >= written_since else None
        except (OSError, UserError):
            continue
        if ledger:
            yield ledger


def unsettled_mark(chat: str) -> Path:
    """Return the file that says that a ledger has runs whose transcript is yet to be read."""
    return checkpoints_folder() / "unsettled" / chat


def unsettled_ledgers() -> Iterator[Ledger]:
    for mark in unsettled_mark("any").parent.glob("terminal-*"):
        yield from all_ledgers(chat=mark.name)


def _shortened(chat: str, record: _Record) -> _Record:
    short = copy(record)
    short.apart = {}
    for field, kind in _LISTS[type(record)].items():
        items = getattr(record, field)
        if _length(items) <= _LONGEST_INLINE:
            continue
        file = lists_folder(chat) / record.apart.get(field, "none")
        if not file.exists() or _read_list(file, kind) != items:
            content = json.dumps(msgspec.to_builtins(items)).encode()
            file = file.with_name(hashlib.sha256(content).hexdigest()[:20] + ".json")
            write_atomically(file, content)
        short.apart[field] = file.name
        setattr(short, field, type(items)())
    return short


def _length(items: tuple[object, ...] | dict[str, tuple[str, ...]]) -> int:
    if isinstance(items, dict):
        return sum(map(len, items.values()))
    return len(items)


@lru_cache(maxsize=256)
def _read_list(file: Path, kind: Any) -> Any:
    """Such a file is named after its content, so it never changes."""
    return msgspec.convert(json.loads(file.read_bytes()), kind)
