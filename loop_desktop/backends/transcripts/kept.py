"""A kept copy of a session that was no single file: a header, then our own messages, each as often as it changed."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.transcripts.history import History
from loop_desktop.backends.transcripts.records import RecordReader, count, string
from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.state import Info, Timing, UnshownRequests
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

FORMAT = "loop-desktop-kept"
VERSION = 1
_SUFFIX = ".jsonl.zst"
_NAME = re.compile(r"kept-([0-9a-f]{12})-.*")


def file_name(chat_id: str, session_id: str) -> str:
    """The end of the name is how a parent finds its sub-agent."""
    plain = re.sub(r"[^\w-]", "", session_id)[:100]
    return f"kept-{chat_id}-{plain}{_SUFFIX}"


def chat_id_in(name: str) -> str:
    found = _NAME.fullmatch(name)
    return found[1] if found else ""


def records_of(history: History) -> Iterator[bytes]:
    yield _line(format=FORMAT, version=VERSION, info=history.info, parent=history.parent, started=history.started)
    for event in history.events():
        if isinstance(event, Reset):
            timings = {timing.after: timing for timing in event.timings}
            for message in event.messages:
                yield _line(message=message, timing=timings.get(message.key))
        elif isinstance(event, UnshownRequests):
            yield _line(unshown=event)


def _line(**fields: object) -> bytes:
    return json.dumps(msgspec.to_builtins(fields)).encode() + b"\n"


class KeptReader(RecordReader[dict[str, Any]]):
    decoder = msgspec.json.Decoder(dict[str, Any])

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._nodes: dict[str, int] = {}

    @staticmethod
    def recognises(records: Sequence[dict[str, Any]]) -> bool:
        return records[0].get("format") == FORMAT

    def read(self, record: dict[str, Any]) -> None:
        history = self.history
        if "format" in record:
            if record["version"] > VERSION:
                raise UserError(tr("{path} was saved by a newer Loop Desktop.", path=self.path))
            history.info = msgspec.convert(record["info"], Info)
            history.parent = string(record["parent"])
            history.started = count(record["started"])
        elif "unshown" in record:
            for number, request in enumerate(msgspec.convert(record["unshown"], UnshownRequests).requests):
                history.put_loose_request(request, number)
        else:
            self._read_message(
                msgspec.convert(record["message"], Message), msgspec.convert(record["timing"], Timing | None)
            )

    def _read_message(self, message: Message, timing: Timing | None) -> None:
        history = self.history
        if message.key in self._nodes:
            node = self._nodes[message.key]
            history.update(node, replace(message, key=str(node)))
        else:
            node = history.add(replace(message, key=history.next_key()))
            self._nodes[message.key] = node
        if timing and timing.finished is not None:
            tip = history.tip
            history.move_to(node)
            history.time_attempt(timing.started, timing.finished, stopped=timing.stopped)
            history.move_to(tip)
