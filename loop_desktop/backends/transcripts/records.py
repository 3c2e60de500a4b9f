"""Decoding JSON lines quickly, and forgivingly where the quick way refuses."""

from abc import abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

import msgspec

from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.conversation.messages import Image
from loop_desktop.host.decoding import parse_json

Record = TypeVar("Record")

_MISSHAPEN = ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError
_from_iso = datetime.fromisoformat
_NUMBERS = int, float
_LAST_TIME = 32_503_680_000_000


def milliseconds(time: object) -> int | None:
    """Return an ISO or Unix time, in seconds or milliseconds, as Unix milliseconds; None if it is neither."""
    if type(time) is str:
        try:
            if not time.isdigit():
                parsed = round(_from_iso(time).timestamp() * 1000)
                return parsed if 0 < parsed < _LAST_TIME else None
            time = int(time)
        except (ValueError, OverflowError, OSError):
            return None
    if not isinstance(time, _NUMBERS) or not 0 < time < _LAST_TIME:
        return None
    return int(time * 1000 if _LAST_TIME // 30_000 < time < _LAST_TIME // 1000 else time)


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [item for item in value if isinstance(item, dict)]
    return []


def image_at(url: object, name: str = "") -> Image | None:
    """Return the picture in a data URL."""
    if isinstance(url, str) and url.startswith("data:image/"):
        head, _, data = url.partition(",")
        return Image(head.removeprefix("data:").partition(";")[0], data, name)
    return None


class RecordReader(Reader, Generic[Record]):
    """A format with one JSON record on each line."""

    decoder: msgspec.json.Decoder[Record]

    @abstractmethod
    def read(self, record: Record) -> None: ...

    def feed(self, lines: Sequence[bytes]) -> None:
        decode = self.decoder.decode
        read = self.read
        for line in lines:
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                self._recover(line)
                continue
            try:
                read(record)
            except _MISSHAPEN:
                self.history.skipped += 1

    def finish(self, tail: bytes) -> bool:
        # A record that is still being written is not damaged: it is left for the next time.
        whole = tail.rstrip().endswith(b"}") and parse_json(tail) is not None
        if whole:
            self.feed([tail])
        return whole

    def _recover(self, line: bytes) -> None:
        if line.strip():
            try:
                self.read(self.decoder.decode(msgspec.json.encode(parse_json(line))))
            except _MISSHAPEN:
                self.history.skipped += 1
