"""JSON files that people edit by hand, with comments, last commas and mistakes."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.host.decoding import encoding_of
from loop_desktop.host.patterns import lazy_pattern

_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = lazy_pattern(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/")
_LAST_COMMA = lazy_pattern(rf"({_STRING})|,(?=\s*[}}\]])")
_TOKEN = lazy_pattern(rf"(?P<key>{_STRING})\s*:\s*|{_STRING}|[\[\]{{}}]")
_NOT_A_LINE_END = lazy_pattern(r"[^\n]")


class _Member(NamedTuple):
    key: str
    value: Any
    start: int
    end: int


def json_with_comments(text: str) -> Any:
    """Parse JSON that may hold comments and last commas. Raise `ValueError`, whose `lineno` names the line."""
    try:
        return json.loads(_plain_json(text.removeprefix("\ufeff")))
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, 0) from None


class EditedObject:
    """A JSON object as its file has it. A mistake costs only the value that it is in."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._plain = _plain_json(text)
        self._members = {member.key: member for member in _members_of(self._plain)}
        self.values = {key: member.value for key, member in self._members.items()}
        self.mistaken_line = 0
        """The first line that is not valid, or 0."""
        try:
            if text.strip() and not isinstance(json_with_comments(text), dict):
                self.mistaken_line = 1
        except ValueError as error:
            self.mistaken_line = getattr(error, "lineno", 1)

    @classmethod
    def read(cls, path: Path) -> "EditedObject":
        """Read a file, of which a missing one is empty. Raise `OSError`."""
        try:
            data = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            data = b""
        return cls(data.decode(encoding_of(data, surely_text=True), "replace"))

    def updated(self, values: Mapping[str, object]) -> bytes:
        """Return the file with these values, and with its comments and all else as they were. It must be valid."""
        if not self._members:
            return json.dumps(values, indent=2).encode() + b"\n"
        additions = [f"\n  {json.dumps(key)}: {_indented(values[key])}," for key in values if key not in self._members]
        text = self._text
        for member in sorted(self._members.values(), key=lambda member: -member.start):
            if member.key in values and values[member.key] != member.value:
                text = text[: member.start] + _indented(values[member.key]) + text[member.end :]
        inside = self._plain.index("{") + 1
        return (text[:inside] + "".join(additions) + text[inside:]).encode()


def _indented(value: object) -> str:
    return json.dumps(value, indent=2).replace("\n", "\n  ")


def _plain_json(text: str) -> str:
    """Blank out comments and last commas, so that all else stays in its place."""
    for unwanted in (_COMMENT, _LAST_COMMA):
        text = unwanted.sub(lambda found: found[1] or _NOT_A_LINE_END.sub(" ", found[0]), text)
    return text


def _members_of(text: str) -> Iterator[_Member]:
    """Yield each member of the outermost object whose value can be read."""
    decoder = json.JSONDecoder()
    depth = 0
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token[0] in "[{":
            depth += 1
        elif token[0] in "]}":
            depth -= 1
        elif token["key"] and depth == 1:
            try:
                value, position = decoder.raw_decode(text, position)
                yield _Member(json.loads(token["key"]), value, token.end(), position)
            except (ValueError, RecursionError):
                continue
