"""A folder's History: every turn of every agent there, and the edits between them. It is read a page at a time."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.changes.folder_history import (
    FolderLedgers,
    Step,
    differences_of,
    history_ledger,
    is_shown,
    steps_of,
)
from loop_desktop.changes.ledger import Checkpoint, Ledger, ledger_of
from loop_desktop.changes.runs import at_work
from loop_desktop.changes.settling import is_unsettled
from loop_desktop.changes.snapshots import take_snapshot
from loop_desktop.changes.store import opened, store_path
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.edits import EditingTurn, Edits, TurnRow, comparable
from loop_desktop.library.entries import Entry, SearchScope
from loop_desktop.library.terminal_turns import folder_of, terminal_chat_of

PAGE = 50
LATEST = 1 << 62
_LARGEST_CHUNK = 3200
_SAVING_LAG_MS = 2000


class HistoryRow(Struct, frozen=True, omit_defaults=True):
    id: str
    time: int
    agent: str = ""
    """Edits between turns have none."""
    entry: Entry | None = None
    """A turn has none if its chat is not in the index."""
    turn: int = 0
    message: str = ""
    prompt: str = ""
    files: tuple[str, ...] = ()
    added: int = 0
    removed: int = 0
    step: Step | None = None
    """A turn without a checkpoint has none, and its files are those that its tools reported."""
    in_terminal: bool = False
    is_undone: bool = False
    is_mixed: bool = False
    """These edits between turns include those of a turn that has no checkpoint, or not yet."""
    is_running: bool = False
    """It gets its `step` when it ends."""
    earlier_prompts: tuple[str, ...] = ()
    """Those that share its checkpoint, because `prompt` was sent while they ran."""

    @property
    def all_prompts(self) -> str:
        return " → ".join((*self.earlier_prompts, self.prompt))

    @property
    def remark(self) -> str:
        if self.is_undone:
            return tr("undone")
        if self.is_running:
            return tr("running")
        return "" if self.step else tr("no checkpoint")

    @property
    def author(self) -> str:
        if self.agent:
            return agent_name(self.agent)
        return tr("Other changes") if self.is_mixed else tr("Your edits")


class HistoryFilter(Struct, frozen=True):
    agent: str = ""
    """A name, or one of its words."""
    file: str = ""
    """Any part of a path in the folder."""

    def covers(self, row: HistoryRow) -> bool:
        if self.agent and not SearchScope(agent=self.agent).covers(Entry(id="", file="", agent=row.agent)):
            return False
        return not self.file or any(self.file.casefold() in path.casefold() for path in row.files)


class HistoryPage(Struct, frozen=True):
    rows: list[HistoryRow] = []
    """Newest first."""
    earlier: int = 0
    """What to ask for the next page with, or 0 if this is the last."""
    agents: list[str] = []
    """All that have worked in the folder."""


class _Turn(NamedTuple):
    chat: int
    row: TurnRow


class FolderHistory:
    """It serves one question, and waits for git."""

    def __init__(self, edits: Edits, catalogue: Catalogue, folder: Path, is_hidden: Callable[[Entry], bool]) -> None:
        """Hidden chats are the deleted ones, and the sessions in which an agent reviewed or wrote a message."""
        self._edits = edits
        self._is_hidden = is_hidden
        self._catalogue = catalogue
        self._folder = folder
        self._ledgers = FolderLedgers(folder)
        self._entries: dict[int, Entry] = {}
        """The chats in the folder, by each row of the index that has turns of theirs."""
        self._numbers: dict[str, int] = {}
        """Those rows, by the name of their ledger."""
        self._find_chats()

    def page(self, before: int, count: int, wanted: HistoryFilter) -> HistoryPage:
        """Return at least `count` rows from before a time, if there are so many."""
        rows: list[HistoryRow] = []
        chunk = count
        while before and len(rows) < count:
            found, before = self._chunk(before, chunk)
            rows += filter(wanted.covers, found)
            chunk = max(chunk, min(2 * chunk, _LARGEST_CHUNK))
        agents = {entry.agent for entry in self._entries.values() if not self._is_hidden(entry)}
        return HistoryPage(rows, before, sorted(agents - {""}))

    def _find_chats(self) -> None:
        catalogue = self._catalogue
        real = cache(os.path.realpath)
        places: dict[tuple[str, str], bool] = {}
        for number, entry in catalogue.chats.items():
            place = entry.folder, entry.project
            if place not in places:
                folder = folder_of(entry, real)
                places[place] = bool(folder and folder.is_relative_to(self._folder))
            if not places[place] or entry.parent:
                continue
            self._entries[number] = entry
            self._numbers[entry.id if entry.ours else terminal_chat_of(entry)] = number
            if entry.saved and (theirs := catalogue.numbers.get((entry.saved.file, entry.saved.session))):
                self._entries[theirs] = entry
                self._numbers[terminal_chat_of(entry)] = theirs

    def _chunk(self, before: int, count: int) -> tuple[list[HistoryRow], int]:
        """Return the rows back to the time of `count` turns ago, and that time, or 0 if nothing is earlier."""
        turns = self._turns(0, before, count)
        floor = turns[-1].row.time if len(turns) == count else 0
        has_earlier_run = self._ledgers.reach_back(floor)
        if floor and not (has_earlier_run or self._turns(0, floor, 1)):
            floor = 0
        runs = self._runs()
        steps = steps_of(
            [(ledger.chat, run) for ledger, run in runs.values()], self._now() if before == LATEST else None
        )
        steps = [step for step in steps if floor <= _time_of(step) < before]
        gaps = [step for step in steps if not step.chat]
        covered = {(self._numbers.get(ledger.chat), key) for ledger, run in runs.values() for key in run.prompts}
        turns = self._turns(min([floor, *(gap.started for gap in gaps)]), before, -1)
        loose = [turn for turn in turns if (turn.chat, turn.row.message) not in covered and self._is_listed(turn)]
        hidden = {chat for chat in {turn.chat for turn in loose} if self._is_hidden(self._entries[chat])}
        bare = sorted(turn.row.time for turn in loose if turn.chat not in hidden or self._has_edited(turn))
        rows = [
            *(self._row_of_runs(step, [runs[name][1] for name in step.runs]) for step in steps if step.chat),
            *self._rows_between(gaps, bare),
            *(self._row_of_turn(turn) for turn in loose if turn.row.time >= floor and turn.chat not in hidden),
        ]
        return sorted(rows, key=lambda row: (-row.time, -row.turn)), floor

    def _turns(self, since: int, before: int, count: int) -> list[_Turn]:
        return [_Turn(*found) for found in self._edits.turns_between(self._entries, since, before, count)]

    def _is_listed(self, turn: _Turn) -> bool:
        """The agent's own record of a chat that we drove counts only for the turns made since, in a terminal."""
        if turn.chat in self._catalogue.chats:
            return True
        journal = self._catalogue.files[self._catalogue.owners[turn.chat]]
        return turn.row.time > journal.updated + _SAVING_LAG_MS

    def _has_edited(self, turn: _Turn) -> bool:
        return bool(self._edits.files_of_turn(turn.chat, turn.row.place))

    def _runs(self) -> dict[str, tuple[Ledger, Checkpoint]]:
        """Return each run once, by its id. A branch has copies of those of its source."""
        runs: dict[str, tuple[Ledger, Checkpoint]] = {}
        for ledger in self._ledgers.ledgers.values():
            for run in filter(is_shown, ledger.checkpoints):
                if run.id not in runs or not self._turn_of(ledger.chat, run).is_copied:
                    runs[run.id] = ledger, run
        return runs

    def _now(self) -> Step | None:
        if not self._ledgers.ledgers or not store_path(self._folder).exists():
            return None
        with suppress(UserError), opened(self._folder) as store:
            snapshot = take_snapshot(store)
            return Step(snapshot, snapshot, now_ms(), now_ms())
        return None

    def _turn_of(self, chat: str, run: Checkpoint) -> EditingTurn:
        if chat not in self._numbers:
            return EditingTurn()
        return self._edits.turn_of_prompt(self._numbers[chat], run.prompts[-1])

    def _row_of_runs(self, step: Step, runs: Sequence[Checkpoint]) -> HistoryRow:
        ledger = self._ledgers.ledgers[step.chat]
        entry = self._entries.get(self._numbers.get(step.chat, -1))
        turn = self._turn_of(step.chat, runs[-1])
        keys = dict.fromkeys(key for run in runs for key in run.prompts if key != runs[-1].prompts[-1])
        earlier = (self._edits.turn_of_prompt(self._numbers.get(step.chat, -1), key).prompt for key in keys)
        hooked = runs[0].hooked
        files = [file for run in runs for file in run.files]
        agent = ledger.terminal.agent if ledger.terminal else tr("An agent")
        return HistoryRow(
            step.id,
            _time_of(step),
            entry.agent if entry else agent,
            entry,
            turn.number,
            turn.message,
            turn.prompt or (hooked.text if hooked else ""),
            tuple(dict.fromkeys(path for file in files for path in file.paths)),
            sum(file.added for file in files),
            sum(file.removed for file in files),
            step,
            in_terminal=bool(hooked),
            is_undone=bool(files and ledger.restorations) and not any(map(ledger.remaining, runs)),
            earlier_prompts=tuple(filter(None, earlier)),
        )

    def _rows_between(self, gaps: Sequence[Step], bare: Sequence[int]) -> Iterator[HistoryRow]:
        """`bare` are the times, in order, of the turns that have no checkpoint."""
        if not gaps:
            return
        undos = ledger_of(history_ledger(self._folder), self._folder)
        with opened(self._folder) as store:
            listed = differences_of(store, gaps)
        for gap, differences in zip(gaps, listed, strict=True):
            if differences:
                files = tuple(path for found in differences for path in found.paths)
                row = HistoryRow(gap.id, _time_of(gap), files=files, step=gap)
                yield replace(
                    row,
                    added=sum(found.added for found in differences),
                    removed=sum(found.removed for found in differences),
                    is_undone=undos.undone(Checkpoint(gap.id, gap.started)).issuperset(files),
                    is_mixed=bisect_left(bare, gap.started) < bisect_left(bare, gap.finished),
                )

    def _row_of_turn(self, turn: _Turn) -> HistoryRow:
        entry = self._entries[turn.chat]
        top = comparable(str(self._folder), ".") + os.sep
        paths = self._edits.files_of_turn(turn.chat, turn.row.place)
        return HistoryRow(
            f"{entry.id}:{turn.chat}:{turn.row.place}",
            turn.row.time,
            entry.agent,
            entry,
            self._edits.turn_holding(turn.chat, turn.row.place).number,
            turn.row.message,
            turn.row.prompt,
            tuple(path.removeprefix(top).replace(os.sep, "/") for path in paths),
            in_terminal=not self._catalogue.files[turn.chat].ours,
            is_running=turn.row.time >= self._running.get(turn.chat, LATEST) - _SAVING_LAG_MS,
        )

    @cached_property
    def _running(self) -> dict[int, int]:
        """By row of the index, when a run began whose checkpoint is on its way."""
        working = at_work(self._folder)
        return {
            self._numbers[ledger.chat]: run.started
            for ledger in self._ledgers.ledgers.values()
            for run in ledger.checkpoints[-1:]
            if ledger.chat in self._numbers and run.before
            if is_unsettled(run) or (run.finished is None and ledger.chat in working)
        }


def _time_of(step: Step) -> int:
    """Edits between turns are known only from the snapshot after them."""
    return step.started if step.chat else step.finished - 1
