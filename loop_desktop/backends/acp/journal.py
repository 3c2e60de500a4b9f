"""The record of a chat that we drove: a header line, then the events that built it. Lines are only ever added."""

import json
import mmap
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.acp.journal_files import journal_folder
from loop_desktop.backends.pictures import SMALLEST, note_lines, shelved
from loop_desktop.conversation import events
from loop_desktop.conversation.messages import (
    UNFINISHED,
    Ending,
    Part,
    Role,
    ToolCall,
    ToolKind,
    ToolStatus,
    Value,
)
from loop_desktop.conversation.output import grown, whole_text
from loop_desktop.conversation.records import Growth, Record, Revision, event_of, with_parts
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info
from loop_desktop.conversation.stored import loaded
from loop_desktop.host.clock import Slice
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.keys import ANSWERS, known_keys, without_keys, without_secrets_of
from loop_desktop.host.language import tr

VERSION = 1
TORN = b" torn\n"
"""Closes a line that a crash left unfinished."""
_STRUCTURE = frozenset({"type", "role", "kind", "status", "ending", "notice"})
_BUFFER = 256 * 1024
_LINES_AT_ONCE = 32


class JournalHeader(Value, frozen=True):
    format: Literal["loop-desktop-journal"]
    version: int
    agent: str
    """The preset's id."""
    arguments: tuple[str, ...]
    label: str
    project: str


class JournalSummary(Value, frozen=True, tag="summary"):
    """Written again with every turn, so that a listing need read only the end of the file."""

    title: str = ""
    session_id: str = ""


Line = Record | JournalSummary
_DECODER: msgspec.json.Decoder[Line] = msgspec.json.Decoder(Line)
_ENCODER = msgspec.json.Encoder(enc_hook=loaded)


class JournalEntry(NamedTuple):
    id: str
    title: str
    agent: str
    project: str
    session_id: str
    updated: int
    path: Path


def list_journals() -> list[JournalEntry]:
    """Return every readable journal, newest first."""
    entries = filter(None, map(describe_journal, journal_folder().glob("*.jsonl")))
    return sorted(entries, key=lambda entry: entry.updated, reverse=True)


def describe_journal(path: Path) -> JournalEntry | None:
    try:
        header = read_header(path)
        summary = JournalSummary()
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            start = len(data)
            while (start := data.rfind(b'\n{"type":"summary"', 0, start)) >= 0:
                record = _decode(data[start + 1 : data.find(b"\n", start + 1)])
                if isinstance(record, JournalSummary):
                    summary = record
                    break
        updated = path.stat().st_mtime_ns // 1_000_000
    except (OSError, ValueError, UserError):
        return None
    return JournalEntry(path.stem, summary.title, header.label, header.project, summary.session_id, updated, path)


def read_header(path: Path) -> JournalHeader:
    try:
        with path.open("rb") as file:
            fields = json.loads(file.readline(1 << 20))
        if fields["version"] > VERSION:
            raise UserError(tr("{path} was saved by a newer Loop Desktop.", path=path))
        return msgspec.convert(fields, JournalHeader)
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


def load_end(path: Path, size: int) -> Conversation:
    """Return what the last `size` bytes hold. They stand alone only in a journal that was written all at once."""
    reader = JournalReader(path, Conversation())
    reader.position = max(0, path.stat().st_size - size)
    for _ in reader.read():
        pass
    return reader.conversation


def replay(path: Path, conversation: Conversation, repairs: list[events.Event]) -> Iterator[float]:
    """Fill `conversation`, yielding the fraction read every few milliseconds.

    A run that was cut off is ended, and the events that end it are added to `repairs`.
    """
    reader = JournalReader(path, conversation)
    yield from reader.read()
    conversation.apply(replace(conversation.info, skipped_records=reader.skipped))
    repairs += _endings(conversation, reader.saved_at)
    for event in repairs:
        conversation.apply(event)


class JournalReader:
    """Applies a journal's records to a conversation, and goes on from there when it grows. No limit applies."""

    def __init__(self, path: Path, conversation: Conversation) -> None:
        self.header = read_header(path)
        self.conversation = conversation
        self.summary = JournalSummary()
        self.skipped = 0
        self.saved_at = 0
        self.position = 0
        self._path = path
        self._streamed: list[Growth] = []
        self._texts: list[events.Extend] = []
        conversation.apply(Info(agent=self.header.label, project=self.header.project))

    def read(self) -> Iterator[float]:
        try:
            status = self._path.stat()
            self.saved_at = status.st_mtime_ns // 1_000_000
            with self._path.open("rb", buffering=_BUFFER) as file:
                self.position = self.position or len(file.readline())
                file.seek(self.position)
                current = Slice()
                for line in file:
                    record = _decode(line)
                    if record is not None:
                        self._take(record, line)
                    elif not line.endswith(b"\n"):
                        break
                    elif line != b"\n" and not line.endswith(TORN):
                        self.skipped += 1
                    self.position += len(line)
                    if current.is_over:
                        self._catch_up()
                        yield min(1, self.position / status.st_size)
                        current = Slice()
        except OSError as error:
            raise _unreadable(self._path, error) from error
        self._catch_up()

    def _take(self, record: Line, line: bytes) -> None:
        """What streams is gathered first, since each change to a text copies it."""
        if type(record) is Growth:
            if self._texts or (self._streamed and not _goes_on(self._streamed[-1], record)):
                self._catch_up()
            self._streamed.append(record)
        elif type(record) is events.Extend:
            last = self._texts[-1] if self._texts else record
            if self._streamed or (last.key, last.thinking) != (record.key, record.thinking):
                self._catch_up()
            self._texts.append(record)
        elif isinstance(record, JournalSummary):
            self.summary = record
        elif isinstance(record, Revision):
            self._catch_up()
            self._apply(record)
        elif not isinstance(record, Growth):
            self._catch_up()
            if len(line) > SMALLEST:
                note_lines(self._path, self.position, [line])
                record = with_parts(record, lambda _, part: shelved(part))
            self.conversation.apply(record)

    def _apply(self, record: Growth | Revision) -> None:
        if event := event_of(record, self.conversation):
            self.conversation.apply(event)

    def _catch_up(self) -> None:
        if self._texts:
            self.conversation.apply(replace(self._texts[0], text="".join([each.text for each in self._texts])))
            self._texts.clear()
        if self._streamed:
            output = "".join([each.output for each in self._streamed])
            arguments = "".join([each.arguments for each in self._streamed])
            self._apply(replace(self._streamed[-1], output=output, arguments=arguments))
            self._streamed.clear()


def snapshot(conversation: Conversation, *, replacing: bool = False) -> list[events.Event]:
    """Return the events that rebuild all that is saved of a conversation.

    `replacing` an earlier history takes one event, so that a write that is cut short loses nothing.
    """
    state = conversation.info, conversation.usage, conversation.options, conversation.commands, conversation.plan
    if replacing:
        return [events.Reset(tuple(conversation.messages), tuple(conversation.timings.values())), *state]
    return [*map(events.Put, conversation.messages), *conversation.timings.values(), *state]


def without_own_secrets(event: events.Event) -> events.Event:
    """Mask the secrets that could be ordinary words, but only in the results of the MCP server that they belong to.

    A secret answer is masked in the results of the call that asked for it.
    """

    def masked(_: str, part: Part) -> Part:
        if not (isinstance(part, ToolCall) and part.result and (part.kind is ToolKind.MCP or part.questions)):
            return part
        owner = ANSWERS if part.questions else part.target.partition(": ")[0]
        text = whole_text(part.result)
        if (clean := without_secrets_of(owner, text)) == text:
            return part
        return replace(part, result=grown(replace(part.result, text="", rest=()), clean))

    return with_parts(event, masked)


def encode(record: Line | JournalHeader) -> bytes:
    """Return one line, with no API key in it."""
    line = _encode(record)
    if any(_encode(key)[1:-2] in line for key in known_keys()) and not isinstance(record, JournalHeader):
        return (
            json.dumps(_censored(msgspec.to_builtins(record, enc_hook=loaded)), separators=(",", ":")).encode() + b"\n"
        )
    return line


def encode_many(records: Iterable[Line]) -> Iterator[bytes]:
    """Yield what `encode` would, several lines at a time, which is far quicker."""
    keys = [_encode(key)[1:-2] for key in known_keys()]
    remaining = iter(records)
    while batch := list(islice(remaining, _LINES_AT_ONCE)):
        try:
            lines = _ENCODER.encode_lines(batch)
        except UnicodeEncodeError:
            lines = b""
        if not lines or any(key in lines for key in keys):
            lines = b"".join(map(encode, batch))
        yield lines


def _censored(value: Any) -> Any:
    if isinstance(value, dict):
        # A placeholder key may happen to be one of the format's own words.
        return {name: item if name in _STRUCTURE else _censored(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_censored, value))
    return without_keys(value) if isinstance(value, str) else value


def _encode(record: Line | JournalHeader | str) -> bytes:
    try:
        return _ENCODER.encode(record) + b"\n"
    except UnicodeEncodeError:
        # Half of a surrogate pair, which agents do send.
        return json.dumps(msgspec.to_builtins(record, enc_hook=loaded), separators=(",", ":")).encode() + b"\n"


def _decode(line: bytes) -> Line | None:
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        try:
            kind: Any = Line
            record: Line = msgspec.convert(parse_json(line, keep_surrogates=True), kind)
        except (ValueError, RecursionError):
            return None
        return record


def _goes_on(earlier: Growth, later: Growth) -> bool:
    return earlier.call_id == later.call_id and earlier.key == later.key and earlier.call is None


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
