"""The searchable text of a chat, in compressed passages of several messages each."""

import re
from collections.abc import Iterable, Iterator

import msgspec
import zstandard

from loop_desktop.conversation.messages import File, Message, Role, Text, ToolCall
from loop_desktop.host.decoding import mended

Said = tuple[str, list[tuple[int, str]]]
"""A message's key, and the index and text of each searchable part."""

_PASSAGE = 10_000
_BEFORE = 50
_AFTER = 110
_DECODER = msgspec.msgpack.Decoder(list[Said])


def passages(messages: Iterable[Message]) -> Iterator[list[Said]]:
    """A passage depends only on the messages before its end, so a chat that grows keeps its earlier ones."""
    passage: list[Said] = []
    size = 0
    for message in messages:
        texts = []
        for index, part in enumerate(message.parts):
            if type(part) is Text:
                text = part.text
            elif type(part) is ToolCall:
                text = " ".join([part.name, *(_values(part.arguments) or [part.title, part.target])])
                text = " ".join([text, *(f"{asked.question} {asked.answer}" for asked in part.questions)])
                if part.proposal and part.proposal.text not in text:
                    text += " " + part.proposal.text
            elif type(part) is File and message.role is Role.USER:
                text = part.name
            else:
                continue
            texts.append((index, text))
            size += len(text)
        if texts:
            passage.append((message.key, texts))
        if size > _PASSAGE:
            yield passage
            passage = []
            size = 0
    if passage:
        yield passage


def _values(arguments: object) -> list[str]:
    values = []
    pending = [arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            values.append(value)
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)
    return values


def pack(passage: list[Said]) -> bytes:
    try:
        data = msgspec.msgpack.encode(passage)
    except UnicodeEncodeError:
        return pack([(mended(key), [(part, mended(text)) for part, text in texts]) for key, texts in passage])
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)


def unpack(data: bytes) -> list[Said]:
    return _DECODER.decode(zstandard.decompress(data))


def text_of(passage: list[Said]) -> str:
    return "\n".join([text for _, texts in passage for _, text in texts])


class Query:
    """Words that must all be in one message, each taken literally and in any case."""

    def __init__(self, typed: str) -> None:
        self.terms = mended(typed).split()
        self._folded = [term.casefold() for term in self.terms]
        self._plain = [term.lower().encode() for term in self.terms if term.isascii() or term.lower() == term.upper()]
        self._phrase = re.compile(r"\s+".join(map(re.escape, self.terms)), re.I)
        self._any = re.compile("|".join(map(re.escape, sorted(self.terms, key=len, reverse=True))), re.I)

    def narrowed(self, packed: bytes) -> list[Said]:
        """Return a passage's messages, or none if its bytes already show that a term is missing."""
        data = zstandard.decompress(packed)
        if all(map(data.lower().__contains__, self._plain)):
            return _DECODER.decode(data)
        return []

    def locate(self, texts: list[tuple[int, str]]) -> tuple[int, str, int] | None:
        """Return the part, its text and the offset there of a message's match: the whole phrase if it has that."""
        folded = "\n".join([text for _, text in texts]).casefold()
        for term in self._folded:
            if term not in folded:
                return None
        if len(self.terms) == 1:
            for part, text in texts:
                if text.isascii() and (offset := text.lower().find(self._folded[0])) >= 0:
                    return part, text, offset
        for pattern in (self._phrase, self._any):
            for part, text in texts:
                if found := pattern.search(text):
                    return part, text, found.start()
        return *texts[0], 0

    def snippet(self, text: str, offset: int) -> tuple[str, tuple[tuple[int, int], ...]]:
        start = max(0, offset - _BEFORE)
        end = offset + _AFTER + max(map(len, self.terms))
        line = " ".join(text[start:end].split())
        if start > 0:
            line = "…" + line
        if end < len(text):
            line += "…"
        return line, tuple(found.span() for found in self._any.finditer(line))
