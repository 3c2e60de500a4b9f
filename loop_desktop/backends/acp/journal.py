"""The record of a chat that we drove: a header line, then the events that built it. Lines are only ever added."""

import json
import mmap
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from loop_desktop.conversation import events
from loop_desktop.conversation.messages import UNFINISHED, Ending, Role, ToolCall, ToolStatus, Value
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.keys import known_keys, without_keys
from loop_desktop.host.language import tr

VERSION = 1
TORN = b" torn\n"
"""Closes a line that a crash left unfinished."""
_STRUCTURE = frozenset({"type", "role", "kind", "status", "ending", "notice"})
_MAGIC = b'{"format":"loop-desktop-journal"'


class Header(Value, frozen=True):
    format: Literal["loop-desktop-journal"]
    version: int
    agent: str
    """The preset's id."""
    arguments: tuple[str, ...]
    label: str
    project: str


class Summary(Value, frozen=True, tag="summary"):
    """Written again with every turn, so that a listing need read only the end of the file."""

    title: str = ""
    session_id: str = ""


class Growth(Value, frozen=True, tag="growth"):
    """More of a call's output or streamed arguments, which saves writing the whole call again."""

    key: str
    call_id: str
    output: str = ""
    arguments: str = ""


Record = events.Event | Summary | Growth
_DECODER: msgspec.json.Decoder[Record] = msgspec.json.Decoder(Record)


class JournalEntry(NamedTuple):
    id: str
    title: str
    agent: str
    project: str
    session_id: str
    updated: int
    path: Path


def journal_folder() -> Path:
    return data_folder() / "journals"


def journal_path(chat_id: str) -> Path:
    return journal_folder() / f"{chat_id}.jsonl"


def is_journal(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def list_journals() -> list[JournalEntry]:
    """Return every readable journal, newest first."""
    entries = filter(None, map(describe_journal, journal_folder().glob("*.jsonl")))
    return sorted(entries, key=lambda entry: entry.updated, reverse=True)


def describe_journal(path: Path) -> JournalEntry | None:
    try:
        header = read_header(path)
        summary = Summary()
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            start = len(data)
            while (start := data.rfind(b'\n{"type":"summary"', 0, start)) >= 0:
                record = _decode(data[start + 1 : data.find(b"\n", start + 1)])
                if isinstance(record, Summary):
                    summary = record
                    break
        updated = path.stat().st_mtime_ns // 1_000_000
    except (OSError, ValueError, UserError):
        return None
    return JournalEntry(path.stem, summary.title, header.label, header.project, summary.session_id, updated, path)


def read_header(path: Path) -> Header:
    try:
        with path.open("rb") as file:
            fields = json.loads(file.readline(1 << 20))
        if fields["version"] > VERSION:
            raise UserError(tr("{path} was saved by a newer Loop Desktop.", path=path))
        return msgspec.convert(fields, Header)
    except OSError as error:
        raise _unreadable(path, error) from error
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(tr("The first line of {path} is damaged.", path=path)) from error


def load_journal(path: Path) -> Conversation:
    """Return the chat as it was last saved, or raise `UserError`."""
    conversation = Conversation()
    for _ in replay(path, conversation, []):
        pass
    return conversation


def replay(path: Path, conversation: Conversation, repairs: list[events.Event]) -> Iterator[float]:
    """Fill `conversation`, yielding the fraction read every few milliseconds.

    A run that was cut off is ended, and the events that end it are added to `repairs`.
    """
    header = read_header(path)
    skipped = 0
    conversation.apply(Info(agent=header.label, project=header.project))
    try:
        status = path.stat()
        with path.open("rb") as file:
            file.readline()
            pause_at = time.monotonic() + 0.008
            for line in file:
                record = _decode(line)
                if record is None:
                    skipped += line.endswith(b"\n") and not line.endswith(TORN)
                elif isinstance(record, Growth):
                    _grow(conversation, record)
                elif not isinstance(record, Summary):
                    conversation.apply(record)
                if time.monotonic() > pause_at:
                    yield min(1, file.tell() / status.st_size)
                    pause_at = time.monotonic() + 0.008
    except OSError as error:
        raise _unreadable(path, error) from error
    conversation.apply(replace(conversation.info, skipped_records=skipped))
    repairs += _endings(conversation, status.st_mtime_ns // 1_000_000)
    for event in repairs:
        conversation.apply(event)


def snapshot(conversation: Conversation) -> list[events.Event]:
    """Return the events that rebuild all that is saved of a conversation."""
    reset = events.Reset(tuple(conversation.messages), tuple(conversation.timings.values()))
    state = conversation.info, conversation.usage, conversation.options, conversation.commands, conversation.plan
    return [reset, *state]


def encode(record: Record | Header) -> bytes:
    """Return one line, with no API key in it."""
    line = _encode(record)
    if any(_encode(key)[1:-2] in line for key in known_keys()) and not isinstance(record, Header):
        return json.dumps(_censored(msgspec.to_builtins(record)), separators=(",", ":")).encode() + b"\n"
    return line


def _censored(value: Any) -> Any:
    if isinstance(value, dict):
        # A placeholder key may happen to be one of the format's own words.
        return {name: item if name in _STRUCTURE else _censored(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_censored, value))
    return without_keys(value) if isinstance(value, str) else value


def _encode(record: Record | Header | str) -> bytes:
    try:
        return msgspec.json.encode(record) + b"\n"
    except UnicodeEncodeError:
        # Half of a surrogate pair, which agents do send.
        return json.dumps(msgspec.to_builtins(record), separators=(",", ":")).encode() + b"\n"


def _decode(line: bytes) -> Record | None:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        try:
            kind: Any = Record
            record: Record = msgspec.convert(parse_json(line, keep_surrogates=True), kind)
        except (ValueError, RecursionError):
            return None
        return record


def _grow(conversation: Conversation, growth: Growth) -> None:
    message = conversation.message(growth.key)
    if message:
        for call in message.parts:
            if isinstance(call, ToolCall) and call.id == growth.call_id:
                if growth.output and call.result:
                    call = replace(call, result=replace(call.result, text=call.result.text + growth.output))
                if growth.arguments and isinstance(call.arguments, str):
                    call = replace(call, arguments=call.arguments + growth.arguments)
                conversation.apply(events.PutCall(growth.key, call))


def _endings(conversation: Conversation, saved_at: int) -> Iterator[events.Event]:
    for timing in conversation.timings.values():
        index = conversation.index_of(timing.after)
        if timing.finished is not None or index is None:
            continue
        last = f"{timing.after}:cut"
        for message in conversation.messages[index + 1 :]:
            if message.role is Role.USER:
                break
            if message.ending is Ending.OPEN:
                last = message.key
            for part in message.parts:
                if isinstance(part, ToolCall) and part.status in UNFINISHED:
                    yield events.PutCall(message.key, replace(part, status=ToolStatus.NO_RESULT))
        yield events.End(last, Ending.FAILED, tr("The run had not finished when this chat was last saved."))
        yield replace(timing, finished=max(saved_at, timing.started))


def _unreadable(path: Path, error: OSError) -> UserError:
    return UserError(tr("{path} could not be read: {reason}.", path=path, reason=reason(error)))
