"""Loop's sessions: one file (version 2) or a folder (version 3). Their messages have pi's shape."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.pictures import note_lines
from loop_desktop.backends.transcripts import pi
from loop_desktop.backends.transcripts.lines import PIECE, LineFile
from loop_desktop.backends.transcripts.loop_tools import exit_code_in, with_verdict
from loop_desktop.backends.transcripts.reader import SaveFolder, home_of
from loop_desktop.backends.transcripts.records import RecordReader, mapping, mappings, milliseconds, string
from loop_desktop.conversation.messages import Ending, File, Message, Notice, Part, Role, Text, ToolStatus
from loop_desktop.host.decoding import LineSplitter, parse_json
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

_ATTACHED = "Attached UTF-8 text file (reference content):\n"
ENDINGS = pi.ENDINGS | dict.fromkeys(("length", "deferred"), Ending.FAILED)


class LoopReader(RecordReader[pi.PiMessage]):
    decoder = msgspec.json.Decoder(pi.PiMessage)
    # Loop saves by writing the header again, and the header holds the timings.
    appendable = False

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._head: dict[str, Any] | None = None
        self._index = 0
        self._turn = 0
        self._timings: dict[int, dict[str, Any]] = {}
        self._compactions: dict[int, list[dict[str, Any]]] = defaultdict(list)
        self._plans: list[dict[str, Any]] = []
        self._skills: dict[int, tuple[str, ...]] = {}

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return records[0].get("format") == "loop-session"

    @staticmethod
    def places() -> list[SaveFolder]:
        return [SaveFolder(home_of("LOOP_DATA_DIR", ".loop") / "sessions", ("*/*.jsonl", "*/*/meta.json"))]

    def feed(self, lines: Sequence[bytes]) -> None:
        for line in filter(bytes.strip, lines):
            if self._head is not None:
                super().feed([line])
                self._mark_after(self._index)
                self._index += 1
            elif self.recognises([head := mapping(parse_json(line))]):
                self._read_head(head)

    def read_elsewhere(self) -> Iterator[float]:
        if self._head and self._head["version"] == 3:
            path = self.path.with_name("messages.jsonl")
            offset = self._head.get("start")
            size = self._head.get("bytes")
            if type(offset) is not int or type(size) is not int or min(offset, size) < 0:
                raise _damaged(path)
            # Before that range is superseded history, and after it an unfinished write.
            for pieces in _stored_range, _mended_range:
                digest = hashlib.sha256()
                for piece in pieces(path, offset, size):
                    digest.update(piece)
                    yield 0
                if digest.hexdigest() == self._head.get("generation"):
                    break
            else:
                raise _damaged(path)
            splitter = LineSplitter()
            done = 0
            for piece in pieces(path, offset, size):
                start = offset + done - splitter.tail_length
                lines = splitter.feed(piece)
                note_lines(path, start if pieces is _stored_range else None, lines)
                self.feed(lines)
                done += len(piece)
                yield done / max(1, size)
            self.feed([splitter.tail])

    def _read_head(self, head: dict[str, Any]) -> None:
        if head.get("version") not in (2, 3):
            words = tr(
                "{path} is a Loop session of version {version}. Only versions 2 and 3 are supported.",
                path=self.path,
                version=repr(head.get("version")),
            )
            raise UserError(words)
        self._head = head
        self.is_one_file = head["version"] == 2
        header = mapping(head.get("header")) or head
        title = string(mapping(header.get("title")).get("text"))
        self.history.describe(
            agent="Loop", title=title, project=string(header.get("cwd")), session_id=string(header.get("id"))
        )
        archived = self.history.info.session_id in _archived_beside(self.path)
        self.history.info = replace(self.history.info, pinned=bool(header.get("pinnedAt")), archived=archived)
        self._plans = mappings(mapping(header.get("planning")).get("plans"))
        for timing in mappings(header.get("promptTimings")):
            prompt = timing.get("userMessageIndex")
            start = timing.get("messageStartIndex")
            if type(prompt) is int:
                self._timings[max(prompt, start - 1) if type(start) is int else prompt] = timing
        for compaction in mappings(header.get("compactions")):
            count = compaction.get("historyMessageCount")
            if type(count) is int:
                self._compactions[count - 1].append(compaction)
        for context in mappings(header.get("runtimeContexts")):
            turn = context.get("userTurn")
            if type(turn) is int:
                self._skills[turn] = tuple(string(skill.get("name")) for skill in mappings(context.get("skills")))

    def read(self, message: pi.PiMessage) -> None:
        history = self.history
        time = milliseconds(message.timestamp)
        if message.role == "user":
            parts = tuple(map(with_file, pi.parts_of(message.content)))
            history.add(Message(history.next_key(), Role.USER, parts, time, skills=self._skills.get(self._turn, ())))
            self._turn += 1
        elif message.role == "assistant":
            ending = ENDINGS.get(message.stop_reason or "", Ending.DONE)
            parts = pi.parts_of(
                message.content, ToolStatus.STOPPED if ending is Ending.ABORTED else ToolStatus.NO_RESULT
            )
            error = message.error_message or ""
            requests = pi.requests_of(message.usage, message.model, message.provider, time)
            history.add(Message(history.next_key(), Role.ASSISTANT, parts, time, ending, error, requests=requests))
        elif message.role == "toolResult":
            pi.add_result(history, message)
            self._amend(message.tool_call_id or "")
        elif message.role != "system":
            history.skipped += 1

    def _amend(self, call_id: str) -> None:
        """Put right what differs from pi."""
        history = self.history
        call = history.call(call_id)
        if call and call.result and call.name == "bash":
            code = exit_code_in(call.result.text, failed=call.result.is_error)
            history.update_call(replace(call, result=replace(call.result, exit_code=code)))
        elif call and call.proposal and call.status is ToolStatus.SUCCESS:
            # The run ends with a plan, and has no reply.
            message = history.messages[history.tip]
            parts = tuple(with_verdict(part, self._plans) for part in message.parts)
            history.update(history.tip, replace(message, parts=parts, ending=Ending.DONE))

    def _mark_after(self, index: int) -> None:
        if timing := self._timings.get(index):
            started = milliseconds(timing.get("startedAt"))
            finished = milliseconds(timing.get("finishedAt"))
            if started and finished:
                self.history.time_attempt(started, finished, stopped=bool(timing.get("stopped")))
        for compaction in self._compactions.get(index, ()):
            summary = string(compaction.get("summary"))
            time = milliseconds(compaction.get("timestamp"))
            self.history.add_notice(Notice.COMPACTION, (Text(summary),) if summary else (), time)
            usage = pi.usage_in(compaction.get("usage"))
            pi.add_usage(self.history, usage, compaction.get("model"), compaction.get("provider"), time)


def _archived_beside(path: Path) -> list[object]:
    collection = path.parent.parent if path.name == "meta.json" else path.parent
    try:
        listed = (
            parse_json((collection / "archive.json").read_bytes()) if (collection / "archive.json").is_file() else []
        )
    except OSError:
        return []
    return listed if isinstance(listed, list) else []


def _stored_range(path: Path, start: int, size: int) -> Iterator[bytes]:
    try:
        if path.is_file() and start + size <= path.stat().st_size:
            with path.open("rb") as stored:
                stored.seek(start)
                for done in range(0, size, PIECE):
                    yield stored.read(min(PIECE, size - done))
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error


def _mended_range(path: Path, start: int, size: int) -> Iterator[bytes]:
    """Yield the range as it was before a copy changed the file's encoding or line ends."""
    file = LineFile(path)
    lines = [*(line for piece in file.read() for line in piece), file.tail]
    yield b"".join(line.strip() + b"\n" for line in lines if line.strip())[start : start + size]


def _damaged(path: Path) -> UserError:
    return UserError(tr("{path} is damaged: it does not hold the messages that meta.json describes.", path=path))


def with_file(part: Part) -> Part:
    if isinstance(part, Text) and part.text.startswith(_ATTACHED):
        file = mapping(parse_json(part.text.removeprefix(_ATTACHED).encode()))
        if string(file.get("name")) and isinstance(file.get("text"), str):
            return File(file["name"], file["text"], "text/plain")
    return part
