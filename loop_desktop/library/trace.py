"""Which turns of which chats changed a file, or added one of its lines."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loop_desktop.changes.ledger import Checkpoint, Ledger, all_ledgers
from loop_desktop.changes.store import opened
from loop_desktop.host.decoding import encoding_of
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import plural, tr
from loop_desktop.library.catalogue import Catalogue
from loop_desktop.library.edits import EditingTurn, EditRow, Edits, added_lines, comparable
from loop_desktop.library.entries import Entry, Traced

_SAVING_LAG_MS = 2000


class Trace(NamedTuple):
    turns: list[Traced]
    """Newest first."""
    limits: list[str]
    """What cannot be known, in words."""


def line_of(path: Path, number: int) -> str:
    try:
        if path.exists() and not path.is_file():
            raise UserError(tr("{path} is not a regular file.", path=path))
        data = path.read_bytes()
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error
    lines = _lines(data)
    if not 1 <= number <= len(lines):
        one = "There is no line {line}: {path} has {n} line."
        raise UserError(
            plural(len(lines), one, "There is no line {line}: {path} has {n} lines.", line=number, path=path)
        )
    return lines[number - 1]


def trace(edits: Edits, catalogue: Catalogue, path: Path, line: str | None) -> Trace:
    if line is not None and not line.strip():
        return Trace([], [tr("This line is blank, so it cannot be told from other blank lines.")])
    names = _names_of(path)
    limits = [
        tr("This leaves out your own edits, commands in chats without checkpoints, and changes from before a rename.")
    ]
    rows = [(chat, edit) for chat, edit in edits.of_files(names) if chat in catalogue.owners]
    if line is not None:
        limits.append(tr("Lines are matched by their text, so an identical line elsewhere in the file also counts."))
        whole = [(chat, edit) for chat, edit in rows if edit.added(line)]
        rows = whole or [(chat, edit) for chat, edit in rows if edit.added_part_of(line)]
        if rows and not whole:
            limits.append(tr("Only part of the line was recorded for these turns."))
    found: dict[tuple[str, int], Traced] = {}
    for traced in _from_calls(edits, catalogue, rows):
        found.setdefault((traced.entry.id, traced.turn), traced)
    for traced in _from_checkpoints(edits, catalogue, names, line, limits):
        called = found.get((traced.entry.id, traced.turn))
        found[traced.entry.id, traced.turn] = replace(called, undone=traced.undone) if called else traced
    turns = sorted(found.values(), key=lambda traced: (-traced.time, -traced.turn))
    return Trace(turns, list(dict.fromkeys(limits)))


def _from_calls(edits: Edits, catalogue: Catalogue, rows: list[tuple[int, EditRow]]) -> Iterator[Traced]:
    files = catalogue.files
    seen = set()
    # A fork's copy of a call is its oldest chat's.
    for row, edit in rows:
        owner = catalogue.owners[row]
        entry = catalogue.chats[owner]
        holder = files[row]
        if row == owner:
            turn = edits.turn_holding(row, edit.place)
            holder = entry
        elif row in catalogue.sub_agents and row in catalogue.chats:
            turn = edits.turn_during(owner, edit.time)
        elif entry.saved and entry.saved.file == holder.file and edit.time > files[owner].updated + _SAVING_LAG_MS:
            turn = edits.turn_holding(row, edit.place)
        else:
            continue
        call = edit.call, edit.time or entry.id, edit.lines
        if call not in seen:
            seen.add(call)
            yield Traced(entry, turn.number, turn.prompt, edit.time or entry.updated, holder, edit.message, edit.call)


def _from_checkpoints(
    edits: Edits, catalogue: Catalogue, names: set[str], line: str | None, limits: list[str]
) -> Iterator[Traced]:
    ledgers = list(all_ledgers())
    rows = _rows_of(ledgers, catalogue)
    last_names = {Path(name).name for name in names}
    for ledger in ledgers:
        if ledger.chat not in rows:
            continue
        for run in ledger.checkpoints:
            changed = (path for file in run.files for path in file.paths if _last_name(path) in last_names)
            path = next((path for path in changed if comparable(ledger.folder, path) in names), "")
            if not path or not run.prompts:
                continue
            try:
                if line is not None and not _added_in(ledger, run, path, line):
                    continue
            except UserError:
                limits.append(tr("Some checkpoints have expired, so their changes are left out."))
                continue
            if run.uncertain or run.overlapped:
                limits.append(tr("A checkpoint may also hold what others changed during its turn."))
            entry = catalogue.owning_entries[rows[ledger.chat]]
            turn = edits.turn_of_prompt(rows[ledger.chat], run.prompts[-1])
            if turn.number and not turn.is_copied:
                yield _traced(entry, turn, run, undone=path in ledger.undone(run))


def _rows_of(ledgers: list[Ledger], catalogue: Catalogue) -> dict[str, int]:
    """Return the row of the index that has each ledger's prompts."""
    rows = {entry.id: number for number, entry in catalogue.chats.items() if entry.ours}
    sessions = {(ledger.terminal.agent, ledger.terminal.session): ledger.chat for ledger in ledgers if ledger.terminal}
    for number, entry in catalogue.chats.items() if sessions else ():
        theirs = entry.saved or entry
        if not theirs.ours and (chat := sessions.get((theirs.agent, theirs.session_id))):
            rows[chat] = catalogue.numbers.get((theirs.file, theirs.session), number)
    return rows


def _traced(entry: Entry, turn: EditingTurn, run: Checkpoint, *, undone: bool) -> Traced:
    return Traced(entry, turn.number, turn.prompt, run.finished or run.started, entry, turn.message, undone=undone)


def _last_name(path: str) -> str:
    return os.path.normcase(path.rpartition("/")[2])


def _added_in(ledger: Ledger, run: Checkpoint, path: str, line: str) -> bool:
    if not run.is_whole:
        raise UserError(run.missing)
    with opened(Path(ledger.folder)) as store:
        change = next((change for change in store.differences(run.before, run.after) if change.path == path), None)
        if change is None or not change.new.is_file:
            return False
        new, *old = store.blobs([version.blob for version in (change.new, change.old) if version.is_file])
    return line.strip() in map(str.strip, added_lines(_lines(b"".join(old)), _lines(new)))


def _lines(data: bytes) -> list[str]:
    text = data.decode(encoding_of(data), "replace")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _names_of(path: Path) -> set[str]:
    """Return what the file is called in each checkout of its repository, as the index has it."""
    places = {comparable("", str(path.absolute())), comparable("", os.path.realpath(path))}
    for place in list(map(Path, places)):
        top = next((folder for folder in place.parents if os.path.lexists(folder / ".git")), None)
        if top:
            places.update(comparable(str(other), str(place.relative_to(top))) for other in _checkouts(top))
    return places


def _checkouts(top: Path) -> Iterator[Path]:
    """Read git's own notes of them, since running git in a repository takes the user's trust."""
    common = top / ".git"
    with suppress(OSError, ValueError):
        if common.is_file():
            own = top / os.fsdecode(common.read_bytes()).removeprefix("gitdir:").strip()
            common = (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
        if common.name == ".git":
            yield common.parent
        for note in common.glob("worktrees/*/gitdir"):
            yield (note.parent / os.fsdecode(note.read_bytes()).strip()).parent
