"""A chat's record of its checkpoints and undos. It is read freely, and written under its folder's lock."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from loop_desktop.changes.store import checkpoints_folder
from loop_desktop.conversation.changes import ChangedFile
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

VERSION = 1
Kind = Literal["undo", "redo", "discard", "bring"]
"""The last brings a worktree's work into the main checkout."""


class Checkpoint(msgspec.Struct, omit_defaults=True):
    """The snapshots around one run. A turn that was tried again has several."""

    id: str
    started: int
    finished: int | None = None
    prompts: tuple[str, ...] = ()
    """The keys of the prompts that the run answered."""
    named: tuple[str, ...] = ()
    """The files that the chat's tools said they would change."""
    before: str = ""
    after: str = ""
    missing: str = ""
    """Why the snapshots are not there."""
    uncertain: bool = False
    """A snapshot was taken late, so others' edits may be among the changes, or some of the run's may not."""
    overlapped: bool = False
    """Another chat worked in the folder meanwhile."""
    head_moved: bool = False
    files: tuple[ChangedFile, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return bool(self.before and self.after)


class Restoration(msgspec.Struct, omit_defaults=True):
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
    complete: bool = False
    told: bool = False
    """The agent has heard of it."""


class Ledger(msgspec.Struct):
    version: int
    chat: str
    folder: str
    checkpoints: list[Checkpoint] = []
    restorations: list[Restoration] = []

    @property
    def standing(self) -> list[Restoration]:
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
        write_atomically(ledger_path(self.chat), json.dumps(msgspec.to_builtins(self)).encode())


def ledger_path(chat: str) -> Path:
    return checkpoints_folder() / "chats" / f"{chat}.json"


def load_ledger(chat: str) -> Ledger | None:
    path = ledger_path(chat)
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise UserError(tr("{path} was saved by a newer Loop Desktop.", path=path))
        return msgspec.convert(stored, Ledger)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(tr("{path} could not be read: {reason}.", path=path, reason=reason(error))) from error
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(tr("The record of this chat's checkpoints is damaged: {path}.", path=path)) from error


def ledger_of(chat: str, folder: Path) -> Ledger:
    return load_ledger(chat) or Ledger(VERSION, chat, str(folder))


def all_ledgers(written_since: int = 0) -> Iterator[Ledger]:
    """Yield those that can be read."""
    for path in (checkpoints_folder() / "chats").glob("*.json"):
        try:
            ledger = load_ledger(path.stem) if path.stat().st_mtime_ns // 1_000_000 >= written_since else None
        except (OSError, UserError):
            continue
        if ledger:
            yield ledger
