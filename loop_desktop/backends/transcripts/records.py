"""Decoding JSON lines quickly, and forgivingly where the quick way refuses."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from loop_desktop.backends.pictures import saved_image
from loop_desktop.backends.transcripts.reader import Reader
from loop_desktop.conversation.messages import Image
from loop_desktop.host.decoding import parse_json

Record = TypeVar("Record")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)] | None
"""A number of tokens, as a field of a record."""
ABSENT = msgspec.Raw(b"null")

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


def count(value: object) -> int:
    return value if type(value) is int and 0 <= value <= 2**53 else 0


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
        return saved_image(head.removeprefix("data:").partition(";")[0], data, name)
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
        whole = tail.rstrip().endswith(b"}") and None not in _values(tail)
        if whole:
            self.feed([tail])
        return whole

    def _recover(self, line: bytes) -> None:
        for value in _values(line):
            try:
                self.read(self._decoded(value))
            except _MISSHAPEN:
                self.history.skipped += 1

    def _decoded(self, value: object) -> Record:
        try:
            return self.decoder.decode(msgspec.json.encode(value))
        except msgspec.ValidationError:
            # Odd token counts must not cost the message.
            for holder in (mapping(value), mapping(mapping(value).get("message"))):
                holder.pop("usage", None)
            return self.decoder.decode(msgspec.json.encode(value))


def _values(line: bytes) -> list[Any]:
    """Return a line's records, then None if the rest is damaged. Two writers can leave several on one line."""
    if (value := parse_json(line)) is not None:
        return [value]
    text = line.decode("utf-8", "replace").strip()
    decoder = json.JSONDecoder(strict=False)
    values: list[Any] = []
    while text:
        try:
            value, end = decoder.raw_decode(text)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            return [*values, None]
        values.append(parse_json(text[:end].encode()))
        text = text[end:].lstrip()
    return values
