"""JSON files that people edit by hand, with comments, last commas and mistakes."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.host.decoding import encoding_of
from loop_desktop.host.patterns import lazy_pattern

_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = lazy_pattern(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/")
_LAST_COMMA = lazy_pattern(rf"({_STRING})|,(?=\s*[}}\]])")
_TOKEN = lazy_pattern(rf"(?P<key>{_STRING})\s*:\s*|{_STRING}|[\[\]{{}}]")
_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}
_NOT_A_LINE_END = lazy_pattern(r"[^\n]")


class JsonEntry(NamedTuple):
    """A member of an object, or an item of a list, whose `name` is empty, with its place in the text."""

    name: str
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
        self._members = {member.name: member for member in _members_of(self._plain)}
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
            if member.name in values and values[member.name] != member.value:
                text = text[: member.start] + _indented(values[member.name]) + text[member.end :]
        inside = self._plain.index("{") + 1
        return (text[:inside] + "".join(additions) + text[inside:]).encode()

    def entries(self, key: str) -> list[JsonEntry]:
        """Return each object that can be read in the list or object at `key`, even beside one that cannot."""
        start = self._start_of(key)
        if start is None:
            return []
        entries = []
        depth = 0
        position = start
        named = None
        while token := _TOKEN.search(self._plain, position):
            position = token.end()
            if token[0] == "{" and depth == 1:
                with contextlib.suppress(ValueError, RecursionError):
                    name = json.loads(named["key"]) if named else ""
                    value, position = json.JSONDecoder().raw_decode(self._plain, token.start())
                    entries.append(JsonEntry(name, value, (named or token).start(), position))
                    named = None
                    continue
            named = token if token["key"] else None
            depth += _NESTING.get(token[0], 0)
            if not depth:
                break
        return entries

    def with_entry(self, key: str, old: JsonEntry | None, name: str, value: object) -> "EditedObject":
        """Put a value in the place of an entry at `key`, or after the last. None removes it. The file must be valid."""
        written = _indented(value).replace("\n", "\n  ")
        if isinstance(self.values[key], dict):
            written = f"{json.dumps(name)}: {written}"
        text = self._text
        if old is None:
            end = len(self._plain[: self._members[key].end - 1].rstrip())
            addition = f",\n    {written}" if self.values[key] else f"\n    {written}"
            if end == self._members[key].end - 1:
                addition += "\n  "
            return EditedObject(text[:end] + addition + text[end:])
        if value is not None:
            return EditedObject(text[: old.start] + written + text[old.end :])
        # Its comma goes too: the one after it, or for the last entry the one before.
        commas = _blanked(text, _COMMENT)
        after = len(commas) - len(commas[old.end :].lstrip())
        before = len(commas[: old.start].rstrip()) - 1
        if commas[after] == ",":
            return EditedObject(_joined(text[: old.start], text[old.end : after] + text[after + 1 :]))
        if commas[before] == ",":
            return EditedObject(_joined(text[:before] + text[before + 1 : old.start], text[old.end :]))
        return EditedObject(_joined(text[: old.start], text[old.end :]))

    def _start_of(self, key: str) -> int | None:
        """Return where the list or object at `key` begins."""
        depth = 0
        for token in _TOKEN.finditer(self._plain):
            depth += _NESTING.get(token[0], 0)
            if depth == 1 and token["key"] == json.dumps(key) and self._plain.startswith(("[", "{"), token.end()):
                return token.end()
        return None


def _joined(before: str, after: str) -> str:
    """Join the text around something that was removed, without leaving its line empty."""
    if after.startswith(("\n", "\r\n")):
        return before.rstrip() + after
    return before + after


def _indented(value: object) -> str:
    return json.dumps(value, indent=2).replace("\n", "\n  ")


def _plain_json(text: str) -> str:
    """Blank out comments and last commas, so that all else stays in its place."""
    return _blanked(_blanked(text, _COMMENT), _LAST_COMMA)


def _blanked(text: str, unwanted: re.Pattern[str]) -> str:
    return unwanted.sub(lambda found: found[1] or _NOT_A_LINE_END.sub(" ", found[0]), text)


def _members_of(text: str) -> Iterator[JsonEntry]:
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
                yield JsonEntry(json.loads(token["key"]), value, token.end(), position)
            except (ValueError, RecursionError):
                continue
