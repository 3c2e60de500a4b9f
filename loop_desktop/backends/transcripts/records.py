"""Decoding JSON lines quickly, and forgivingly where the quick way refuses."""

import json
import re
from abc import abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

import msgspec

from loop_desktop.backends.transcripts.reader import Reader

Record = TypeVar("Record")

_SURROGATE = re.compile("[\ud800-\udfff]")
_LAST_TIME = 32_503_680_000_000


def parse_leniently(line: bytes) -> Any:
    """Return a line's JSON value, or None. Invalid UTF-8 and lone surrogates become U+FFFD."""
    try:
        text = line.decode("utf-8", "replace").strip("\ufeff\0")
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None


def milliseconds(time: object) -> int | None:
    """Return an ISO or Unix-millisecond time as Unix milliseconds, or None if it is neither."""
    if isinstance(time, str):
        try:
            time = round(datetime.fromisoformat(time).timestamp() * 1000)
        except (ValueError, OverflowError, OSError):
            return None
    return int(time) if isinstance(time, int | float) and 0 < time < _LAST_TIME else None


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


class RecordReader(Reader, Generic[Record]):
    """A format with one JSON record on each line."""

    decoder: msgspec.json.Decoder[Record]

    @abstractmethod
    def read(self, record: Record) -> None: ...

    def feed(self, lines: Sequence[bytes]) -> None:
        decode, read = self.decoder.decode, self.read
        for line in lines:
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                self._recover(line)
            else:
                read(record)

    def finish(self, tail: bytes) -> bool:
        # A record that is still being written is not damaged: it is left for the next time.
        whole = tail.rstrip().endswith(b"}") and parse_leniently(tail) is not None
        if whole:
            self.feed([tail])
        return whole

    def _recover(self, line: bytes) -> None:
        if line.strip():
            try:
                record = msgspec.convert(parse_leniently(line), self.decoder.type)
            except (ValueError, RecursionError):
                self.history.skipped += 1
            else:
                self.read(record)
