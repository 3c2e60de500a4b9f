"""The searchable text of a chat, in compressed passages of several messages each."""

import re
from collections.abc import Iterable, Iterator

import msgspec
import zstandard

from loop_desktop.conversation.messages import File, Message, Role, Text, Thinking, ToolCall, ToolResult
from loop_desktop.conversation.output import end_of
from loop_desktop.host.decoding import mended
from loop_desktop.library.snippets import snippet
from loop_desktop.library.words import composed, folded

Searchable = tuple[int, str, bool]
"""A part's index, a text of it, and whether that is Markdown."""
Said = tuple[str, int, list[Searchable]]
"""A message's key, its time or 0, and its texts."""
ENDS = 1500
"""How many characters are searched at the start, and at the end, of a tool's output or a piece of thinking."""

_PASSAGE = 8_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FOLDS_TO_ASCII = tuple(letter.encode() for letter in "\u0130\u0131ßẞ")
_DECODER = msgspec.msgpack.Decoder(list[Said])


def passages(messages: Iterable[Message]) -> Iterator[list[Said]]:
    """A passage depends only on the messages before its end, so a chat that grows keeps its earlier ones."""
    passage: list[Said] = []
    size = 0
    for message in messages:
        if texts := [(index, composed(text), marked) for index, text, marked in _texts(message)]:
            passage.append((message.key, message.time or 0, texts))
            size += sum([len(text) for _, text, _ in texts])
        if size > _PASSAGE:
            yield passage
            passage = []
            size = 0
    if passage:
        yield passage


def _texts(message: Message) -> Iterator[Searchable]:
    for index, part in enumerate(message.parts):
        if type(part) is Text:
            yield index, part.text, message.role is Role.ASSISTANT
        elif type(part) is ToolCall:
            text = " ".join([part.name, *(_values(part.arguments) or [part.title, part.target])])
            text = " ".join([text, *(f"{asked.question} {asked.answer}" for asked in part.questions)])
            if part.proposal and part.proposal.text not in text:
                text += " " + part.proposal.text
            yield index, text, part.proposal is not None
            if part.result and part.result.text:
                yield index, _output(part.result), False
        elif type(part) is Thinking:
            yield index, _ends(part.text), True
        elif type(part) is ToolResult:
            yield index, _output(part), False
        elif type(part) is File and message.role is Role.USER:
            yield index, part.name, False


def _output(result: ToolResult) -> str:
    text = _ends(result.text + end_of(result, ENDS) if result.rest else result.text)
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _ends(text: str) -> str:
    return text if len(text) <= 2 * ENDS else f"{text[:ENDS]} … {text[-ENDS:]}"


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


def _may_fold_to_ascii(data: bytes) -> bool:
    """Looking for one byte is many times faster than for two, and most text lacks these first bytes."""
    return any(letter[:1] in data and letter in data for letter in _FOLDS_TO_ASCII)


def pack(passage: list[Said]) -> bytes:
    try:
        data = msgspec.msgpack.encode(passage)
    except UnicodeEncodeError:
        return pack(
            [
                (mended(key), time, [(n, mended(text), marked) for n, text, marked in texts])
                for key, time, texts in passage
            ]
        )
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)


def unpack(data: bytes) -> list[Said]:
    return _DECODER.decode(zstandard.decompress(data))


def text_of(passage: list[Said]) -> str:
    return "\n".join([text for _, _, texts in passage for _, text, _ in texts])


class Query:
    """Words that must all be in one message, each taken literally and in any case."""

    def __init__(self, typed: str) -> None:
        self.terms = composed(mended(typed)).split()
        self._folded = [folded(term) for term in self.terms]
        self._plain = [term.lower().encode() for term in self.terms if term.isascii() or term.lower() == term.upper()]
        self._has_case = typed.lower() != typed.upper()
        """Folding a text costs more than searching it, so it is left out for Chinese and for numbers."""
        self._unpacker = zstandard.ZstdDecompressor()
        self._phrase = re.compile(r"\s+".join(map(re.escape, self.terms)), re.I)
        self._any = re.compile("|".join(map(re.escape, sorted(self.terms, key=len, reverse=True))), re.I)

    def narrowed(self, packed: bytes) -> list[Said]:
        """Return a passage's messages, or none if its bytes already show that a term is missing."""
        data = self._unpacker.decompress(packed)
        lowered = data.lower() if self._has_case else data
        if all(map(lowered.__contains__, self._plain)) or _may_fold_to_ascii(data):
            return _DECODER.decode(data)
        return []

    def matches(self, texts: list[Searchable]) -> bool:
        whole = "\n".join([text for _, text, _ in texts])
        caseless = folded(whole) if self._has_case else whole
        return all(map(caseless.__contains__, self._folded))

    def locate(self, texts: list[Searchable]) -> tuple[Searchable, int]:
        """Return the text and the offset there of a message's match: the whole phrase if it has that."""
        # Searching without regard to case is slow, so it begins where a term is known to be.
        for pattern, terms in ((self._phrase, self._folded[:1]), (self._any, self._folded)):
            for searchable in texts:
                text = searchable[1]
                starts = [text.lower().find(term) for term in terms] if text.isascii() else [0]
                start = min((start for start in starts if start >= 0), default=len(text))
                if found := pattern.search(text, start):
                    return searchable, found.start()
        return texts[0], 0

    def snippet(self, searchable: Searchable, offset: int) -> tuple[str, tuple[tuple[int, int], ...]]:
        line = snippet(searchable[1], offset, self._any, is_markdown=searchable[2])
        return line, tuple(found.span() for found in self._any.finditer(line))
