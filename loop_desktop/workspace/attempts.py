"""The stored record of one prompt that several agents tried: `attempts/ID.json` in the data folder."""

import contextlib
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import read_stored, write_stored

VERSION = 1
MOST_ATTEMPTS = 6
LONGEST_TITLE = 100


class Phase(StrEnum):
    MAKING = "making"
    STARTED = "started"
    NOT_STARTED = "not_started"
    KEEPING = "keeping"
    """Its work is being brought into the main checkout."""
    DISCARDING = "discarding"
    """It has been backed up, and is being deleted."""
    DISCARDED = "discarded"


class Contender(Struct, frozen=True, omit_defaults=True):
    """An agent with its model and mode."""

    choice: tuple[str, ...]
    mode: str = ""
    choices: dict[str, str] = {}
    name: str = ""
    model: str = ""


class Attempt(Struct, omit_defaults=True):
    chat: str
    """The id of its chat and of its ledger."""
    contender: Contender
    folder: str = ""
    phase: Phase = Phase.MAKING
    state: Literal["running", "waiting", "idle", "stopped", "failed"] = "idle"
    problem: str = ""
    check: Literal["", "queued", "running", "passed", "failed"] = ""
    check_output: str = ""
    files: int = 0
    added: int = 0
    removed: int = 0
    milliseconds: int = 0
    cost: float | None = None
    is_cost_estimated: bool = False
    reply: str = ""
    turn: str = ""
    """For the original of a replay, the key of the prompt that is tried again."""
    commit: tuple[str, str] | None = None
    """If it was kept on its own branch, that branch's commit before and after."""

    @property
    def is_original(self) -> bool:
        return bool(self.turn)

    @property
    def has_begun(self) -> bool:
        """One that failed before it had done anything, as when it is not signed in, has not."""
        if self.state == "failed":
            return bool(self.reply or self.files or self.cost)
        return self.phase is not Phase.MAKING

    @property
    def has_worktree(self) -> bool:
        return not self.is_original and self.phase in (Phase.STARTED, Phase.KEEPING)


class Source(Struct, frozen=True):
    """The chat whose first messages the attempts begin with."""

    file: str
    session: str
    cut: int


class ListedAttempt(Struct, frozen=True):
    """What the list of chats knows of an attempt."""

    group: str
    title: str
    check: str


class AttemptGroup(Struct, omit_defaults=True):
    id: str
    project: str
    prompt: Prompt
    time: int
    check: str = ""
    branch: str = ""
    """The one that they began from."""
    commit: str = ""
    snapshot: tuple[str, str] | None = None
    """The folder and the checkpoint whose files they began with, if not the commit's."""
    outside: str = ""
    """The repository's top, if its store holds the uncommitted changes outside the project's folder."""
    source: Source | None = None
    is_replay: bool = False
    attempts: list[Attempt] = []
    winner: str = ""

    @property
    def title(self) -> str:
        return " ".join(self.prompt.text.split())[:LONGEST_TITLE]

    @property
    def is_unfinished(self) -> bool:
        """Something is under way that a crash would leave half done."""
        phases = Phase.MAKING, Phase.KEEPING, Phase.DISCARDING
        return any(each.phase in phases or each.check in ("queued", "running") for each in self.attempts)

    @property
    def can_grow(self) -> bool:
        trying = [each for each in self.attempts if not each.is_original and each.phase is not Phase.NOT_STARTED]
        return len(trying) < MOST_ATTEMPTS and not any(each.phase is Phase.DISCARDED for each in trying)

    def attempt(self, chat: str) -> Attempt:
        for attempt in self.attempts:
            if attempt.chat == chat:
                return attempt
        raise UserError(tr("That chat is no longer there."))


def attempts_folder() -> Path:
    return data_folder() / "attempts"


def load_group(group: str) -> AttemptGroup:
    loaded = read_stored(attempts_folder() / f"{group}.json", VERSION, AttemptGroup) if group.isalnum() else None
    if loaded is None:
        raise UserError(tr("These attempts are no longer there."))
    return loaded


def save_group(group: AttemptGroup) -> None:
    """A mark beside an unfinished group lets the next start find it without reading them all."""
    mark = attempts_folder() / f"{group.id}.unfinished"
    if group.is_unfinished:
        write_stored(mark, VERSION, {})
    write_stored(mark.with_suffix(".json"), VERSION, group)
    if not group.is_unfinished:
        mark.unlink(missing_ok=True)


def unfinished_groups() -> list[str]:
    return [mark.stem for mark in attempts_folder().glob("*.unfinished")]


def all_groups() -> Iterator[AttemptGroup]:
    """Yield those that can be read. They are shared, and must not be changed."""
    for path in attempts_folder().glob("*.json"):
        with contextlib.suppress(OSError, UserError):
            status = path.stat()
            yield _cached(path, status.st_mtime_ns, status.st_size)


def attempts_by_chat() -> dict[str, ListedAttempt]:
    listed: dict[str, ListedAttempt] = {}
    for group in all_groups():
        title = group.title
        own = (each for each in group.attempts if not each.is_original)
        listed |= {each.chat: ListedAttempt(group.id, title, each.check) for each in own}
    return listed


@lru_cache(maxsize=2000)
def _cached(path: Path, modified: int, size: int) -> AttemptGroup:
    return load_group(path.stem)
