"""The index's tables of turns, and of the files that their calls changed."""

import json
import os
import sqlite3
import zlib
from array import array
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from loop_desktop.conversation.branches import ORIGINS
from loop_desktop.conversation.messages import FileChange, Message, Role, ToolCall, ToolKind, ToolStatus, source_text
from loop_desktop.host.decoding import mended
from loop_desktop.workspace.worktrees import project_of

LONGEST_PROMPT = 500
_FRAGMENT = range(4, 201)
"""How long a part of a line may be, to be told by."""

TABLES = (
    """CREATE TABLE turns (
        chat INTEGER, place INTEGER, time INTEGER, message TEXT, prompt TEXT, is_copied INTEGER,
        PRIMARY KEY (chat, place)) WITHOUT ROWID""",
    """CREATE TABLE edits (
        chat INTEGER, place INTEGER, time INTEGER, message TEXT, call TEXT, path TEXT, lines BLOB, fragments TEXT,
        moved_from TEXT)""",
    "CREATE INDEX turns_by_time ON turns (time)",
    "CREATE INDEX edits_by_chat ON edits (chat, place)",
    "CREATE INDEX edits_by_path ON edits (path)",
)


class TurnRow(NamedTuple):
    place: int
    """Which of the chat's messages its prompt is."""
    time: int
    message: str
    prompt: str
    is_copied: bool = False
    """It was made in the chat that this one was branched or handed over from."""


class EditRow(NamedTuple):
    place: int
    time: int
    message: str
    call: str
    path: str
    lines: bytes
    """The `line_mark` of each line that it added."""
    fragments: str
    """The first and last line of a replacement, which may be only parts of the file's lines."""
    moved_from: str = ""

    def added(self, line: str) -> bool:
        return line_mark(line) in array("I", self.lines)

    def added_part_of(self, line: str) -> bool:
        return any(fragment in line for fragment in self.fragments.splitlines())


class EditingTurn(NamedTuple):
    number: int = 0
    """From 1; 0 for what was done before any prompt."""
    message: str = ""
    prompt: str = ""
    is_copied: bool = False


def line_mark(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="replace"))


def comparable(folder: str, path: str) -> str:
    """Return a file's full name, in the main checkout if it lies in a worktree of ours."""
    full = os.path.normpath(os.path.join(folder, path))  # noqa: PTH118
    return mended(os.path.normcase(project_of(full)))


def turn_rows(messages: Sequence[Message], start: int) -> list[TurnRow]:
    own = start + _copied(messages)
    return [
        TurnRow(place, message.time or 0, mended(message.key), _shortened(message), place < own)
        for place, message in enumerate(messages, start)
        if message.role is Role.USER
    ]


def _shortened(prompt: Message) -> str:
    return mended(source_text(prompt).strip()[:LONGEST_PROMPT])


def _copied(messages: Sequence[Message]) -> int:
    """Return how many of the messages were taken over from another chat."""
    return max((index for index, message in enumerate(messages) if message.notice in ORIGINS), default=0)


def edit_rows(messages: Sequence[Message], start: int, folder: str) -> Iterator[EditRow]:
    copied = _copied(messages)
    for place, message in enumerate(messages[copied:], start + copied):
        for call in message.parts:
            if type(call) is ToolCall:
                for change in _changes_of(call):
                    lines, fragments = _added(change)
                    marks = array("I", set(map(line_mark, lines))).tobytes()
                    names = mended(message.key), mended(call.id), comparable(folder, change.path)
                    source = change.moved_from and comparable(folder, change.moved_from)
                    yield EditRow(place, message.time or 0, *names, marks, mended("\n".join(fragments)), source)


def _changes_of(call: ToolCall) -> list[FileChange]:
    changes = [change for child in call.child_calls for change in _changes_of(child)]
    if call.status is not ToolStatus.SUCCESS:
        return changes
    if not call.changes and call.kind in (ToolKind.WRITE, ToolKind.EDIT) and call.target:
        return [FileChange(call.target)]
    return changes + [change for change in call.changes if change.path]


def _added(change: FileChange) -> tuple[list[str], list[str]]:
    if change.patch:
        _, header, hunks = change.patch.partition("@@")
        lines = (hunks if header else change.patch).split("\n")
        return [line[1:] for line in lines if line.startswith("+")], []
    new = (change.new_text or "").split("\n")
    if change.old_text is None:
        return new, []
    added = added_lines(change.old_text.split("\n"), new)
    ends = {line.strip() for line in (new[0], new[-1]) if line in added}
    return added, sorted(end for end in ends if len(end) in _FRAGMENT)


def added_lines(old: list[str], new: list[str]) -> list[str]:
    """Return the lines of which `new` has more than `old`."""
    unmatched: dict[str, int] = {}
    for line in old:
        unmatched[line] = unmatched.get(line, 0) + 1
    added = []
    for line in new:
        if unmatched.get(line):
            unmatched[line] -= 1
        else:
            added.append(line)
    return added


class Edits:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def put(self, chat: int, start: int, turns: Sequence[TurnRow], edits: Sequence[EditRow]) -> None:
        """Replace a chat's rows from the message at `start` on."""
        execute = self._database.execute
        # Most of what is read again after an append is as it was.
        query = "SELECT place, time, message, prompt, is_copied FROM turns WHERE chat = ? AND place >= ?"
        stored = set(execute(query, (chat, start)))
        for place, *_ in stored.difference(turns):
            execute("DELETE FROM turns WHERE chat = ? AND place = ?", (chat, place))
        new = [(chat, *row) for row in turns if row not in stored]
        self._database.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", new)
        execute("DELETE FROM edits WHERE chat = ? AND place >= ?", (chat, start))
        query = "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._database.executemany(query, [(chat, *row) for row in edits])

    def of_files(self, paths: Collection[str]) -> list[tuple[int, EditRow]]:
        """Return each with its chat, the oldest chat first. Those made before a call moved the file follow."""
        rows = self._of_names(paths)
        seen = set(paths)
        for _, move in rows:
            if move.moved_from and move.moved_from not in seen:
                seen.add(move.moved_from)
                rows += [row for row in self._of_names([move.moved_from]) if row[1].time <= move.time]
        return rows

    def _of_names(self, paths: Collection[str]) -> list[tuple[int, EditRow]]:
        query = f"""SELECT edits.* FROM edits JOIN chats ON number = chat
            WHERE edits.path IN ({", ".join("?" * len(paths))})
            ORDER BY born, chat, place, edits.rowid"""
        return [(chat, EditRow(*row)) for chat, *row in self._database.execute(query, tuple(paths))]

    def turns_between(self, chats: Collection[int], since: int, before: int, limit: int) -> list[tuple[int, TurnRow]]:
        """Return these chats' own turns, newest first, each with its chat. A negative limit is none."""
        query = """SELECT chat, place, time, message, prompt FROM turns INDEXED BY turns_by_time
            WHERE time >= ? AND time < ? AND NOT is_copied AND +chat IN (SELECT value FROM json_each(?))
            ORDER BY time DESC LIMIT ?"""
        rows = self._database.execute(query, (since, before, json.dumps(list(chats)), limit))
        return [(chat, TurnRow(*row)) for chat, *row in rows]

    def files_of_turn(self, chat: int, place: int) -> list[str]:
        """Return the files that the calls of the turn whose prompt is at `place` changed."""
        query = """SELECT DISTINCT path FROM edits WHERE chat = ?1 AND place >= ?2
            AND place < coalesce((SELECT min(place) FROM turns WHERE chat = ?1 AND place > ?2), 1 << 62)"""
        return [path for (path,) in self._database.execute(query, (chat, place))]

    def turn_holding(self, chat: int, place: int) -> EditingTurn:
        return self._last_turn(chat, "place <= ?2", place)

    def turn_during(self, chat: int, time: int) -> EditingTurn:
        return self._last_turn(chat, "time <= ?2", time)

    def turn_of_prompt(self, chat: int, key: str) -> EditingTurn:
        return self._last_turn(chat, "place <= (SELECT place FROM turns WHERE chat = ?1 AND message = ?2)", key)

    def _last_turn(self, chat: int, condition: str, value: object) -> EditingTurn:
        # SQLite takes the other columns from the row that has the maximum.
        query = f"SELECT count(*), message, prompt, is_copied, max(place) FROM turns WHERE chat = ?1 AND {condition}"
        number, message, prompt, is_copied, _ = self._database.execute(query, (chat, value)).fetchone()
        return EditingTurn(number, message or "", prompt or "", bool(is_copied))
