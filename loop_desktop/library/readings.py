"""A chat as the indexer reads it: a reader that can be kept, and later go on with what was appended.

A kept reading has forgotten the messages that are in finished passages. If a later record needs one of those, as a
rewind does, `Forgotten` is raised and the chat is read from its start. So no format has to know about any of this.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn, cast

from msgspec.structs import replace

from loop_desktop.backends.acp.journal import JournalReader
from loop_desktop.backends.transcripts.checksum import Checksum
from loop_desktop.backends.transcripts.source import TranscriptFile, open_source
from loop_desktop.conversation.messages import Message, Part, Request, Role, Text, ToolCall
from loop_desktop.conversation.output import end_of
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info
from loop_desktop.conversation.titles import title_of

OUTPUT_ENDS = 8 * 1024
"""How much of the start, and of the end, of a long result is remembered."""
_WITNESS = 1024


class Forgotten(Exception):
    pass


class _Gap:
    def __getattr__(self, name: str) -> NoReturn:
        raise Forgotten

    def __reduce__(self) -> str:
        return "_GAP"


_GAP = cast(Message, _Gap())


class Reading(ABC):
    def __init__(self) -> None:
        self.messages: list[Message] = []
        """The chat from its first unfinished passage on."""
        self.finished = 0
        """How many passages come before `messages`."""
        self.checksum = Checksum()
        """Of what has been read, in a reading that is kept."""
        self._before: list[Message] = []
        self._opening: list[Message] = []
        self._time: int | None = None

    @property
    @abstractmethod
    def info(self) -> Info: ...

    @property
    @abstractmethod
    def can_be_kept(self) -> bool: ...

    @property
    def parent(self) -> str:
        return ""

    @property
    def forked_from(self) -> str:
        return ""

    @property
    def first_name(self) -> str:
        return ""

    @property
    def started(self) -> int:
        return 0

    @property
    def is_one_file(self) -> bool:
        return True

    @property
    def start(self) -> int:
        """How many messages come before `messages`."""
        return len(self._before)

    def requests(self) -> Iterator[tuple[str, Request]]:
        """Yield those that are not forgotten, on whichever branch, each after a name for its place."""
        for node, message in enumerate(self._held()):
            if message is not _GAP:
                for number, request in enumerate(message.requests):
                    yield f"{node} {number}", request
        for number, request in enumerate(self._loose()):
            yield str(number), request

    @property
    def title(self) -> str:
        return title_of(self.info.title, self._opening + self.messages)

    @property
    def time(self) -> int | None:
        return next((message.time for message in reversed(self.messages) if message.time), self._time)

    def read(self) -> None:
        """Bring `messages` up to date. Raises `Forgotten` or `UserError`, after which the reading is of no use."""
        shown = self._read()
        count = len(self._before)
        if shown[:count] != self._before:
            raise Forgotten
        self.messages = shown[count:]

    def forget(self, count: int, passages: int) -> None:
        """Drop that many of `messages`, which fill that many passages, and the middle of each long result."""
        gone = self.messages[:count]
        self._time = self.time
        if title := title_of("", self._opening + gone):
            self._opening = [Message("", Role.USER, (Text(title),))]
        earlier = self._before + gone
        # A reader looks back at a turn's prompt when the turn ends.
        prompts = [n for n, message in enumerate(earlier) if message is not _GAP and message.role is Role.USER]
        recent = min(prompts[-2:], default=0)
        self._before = [_GAP] * recent + [
            _GAP if message is _GAP or message.role is Role.ASSISTANT else message for message in earlier[recent:]
        ]
        later = list(map(_shortened, self.messages[count:]))
        pairs = zip(earlier + self.messages[count:], self._before + later, strict=True)
        stand_ins = {id(old): new for old, new in pairs if old is not new}
        held = self._held()
        held[:] = [message if message is _GAP else stand_ins.get(id(message), message) for message in held]
        self.messages = later
        self.finished += passages

    @abstractmethod
    def _read(self) -> list[Message]:
        """Read on, and return the whole chat."""

    @abstractmethod
    def _held(self) -> list[Message]:
        """Return the reader's own list of messages."""

    @abstractmethod
    def _loose(self) -> list[Request]:
        """Return the requests that belong to none of them."""


class SavedReading(Reading):
    def __init__(self, path: Path, session: str) -> None:
        super().__init__()
        self._source = open_source(path, session)

    @property
    def info(self) -> Info:
        return self._source.history.info

    @property
    def parent(self) -> str:
        return self._source.history.parent

    @property
    def forked_from(self) -> str:
        return self._source.history.forked_from or self.parent

    @property
    def first_name(self) -> str:
        return self._source.history.first_name

    @property
    def started(self) -> int:
        return self._source.history.started

    @property
    def is_one_file(self) -> bool:
        return isinstance(self._source, TranscriptFile) and self._source.is_one_file

    @property
    def can_be_kept(self) -> bool:
        return isinstance(self._source, TranscriptFile) and self._source.can_be_kept

    def _read(self) -> list[Message]:
        source = self._source
        if isinstance(source, TranscriptFile) and source.can_be_kept and source.was_rewritten():
            raise Forgotten
        for _ in source.read():
            pass
        return self._source.history.shown()

    def _held(self) -> list[Message]:
        return self._source.history.messages

    def _loose(self) -> list[Request]:
        return self._source.history.loose_requests()


class JournalReading(Reading):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._reader = JournalReader(path, Conversation())
        self._ends = b""

    @property
    def info(self) -> Info:
        reader = self._reader
        info = reader.conversation.info
        session_id = reader.summary.session_id or info.session_id
        return replace(info, agent=reader.header.label, project=reader.header.project, session_id=session_id)

    @property
    def can_be_kept(self) -> bool:
        return True

    def _read(self) -> list[Message]:
        if self._ends != self._read_ends():
            raise Forgotten
        for _ in self._reader.read():
            pass
        self._ends = self._read_ends()
        return self._reader.conversation.messages

    def _held(self) -> list[Message]:
        return self._reader.conversation.messages

    def _loose(self) -> list[Request]:
        return list(self._reader.conversation.unshown.requests)

    def _read_ends(self) -> bytes:
        """Return the first and last bytes of what has been read, which tell whether the file is still the same."""
        length = min(self._reader.position, _WITNESS)
        with self._path.open("rb", buffering=0) as file:
            start = file.read(length)
            file.seek(self._reader.position - length)
            return start + file.read(length)


def _shortened(message: Message) -> Message:
    parts = tuple(map(_shortened_part, message.parts))
    return message if parts == message.parts else replace(message, parts=parts)


def _shortened_part(part: Part) -> Part:
    result = part.result if isinstance(part, ToolCall) else None
    if result is None or len(result.text) <= 2 * OUTPUT_ENDS:
        return part
    end = end_of(result, OUTPUT_ENDS)
    return replace(part, result=replace(result, text=result.text[:OUTPUT_ENDS] + end, rest=()))
