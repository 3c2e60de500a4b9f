"""A JSON result as a summary of its top level, or as a tree of all of it."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from loop_desktop.host.language import plural

LARGEST = 300_000
"""Longer results are shown only as text, which needs no parsing."""
_SUMMARY_LINES = 50
_SUMMARY_WIDTH = 120
_DEEPEST = 40


class _Number(str):
    """Kept as it was written: a float would round it."""


Data = dict[str, object] | list[object]


@lru_cache(maxsize=16)
def parsed(text: str) -> Data | None:
    if len(text) > LARGEST or not text[:80].lstrip().startswith(("{", "[")):
        return None
    try:
        data = json.loads(text, parse_int=_Number, parse_float=_Number, parse_constant=_Number)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict | list) and data else None


Branch = tuple[object, ...]
"""The names and indexes that lead to an object or a list."""


class Fork(NamedTuple):
    """The line of a tree that opens or closes a branch."""

    start: int
    end: int
    branch: Branch


class Tree(Struct, frozen=True):
    text: str
    forks: list[Fork]


def summary(data: Data) -> str:
    """A wrapper with one member says nothing, so the summary is of what it holds."""
    path = []
    value: object = data
    while isinstance(value, dict | list) and len(value) == 1:
        name, value = next(_members(value))
        path.append(str(name))
    if not isinstance(value, dict | list) or not value:
        return _encodable(f"{'.'.join(path)}: {value if type(value) is str else _brief(value)}")
    prefix = "".join(f"{name}." for name in path)
    lines = [f"{prefix}{name}: {_brief(member)}" for name, member in islice(_members(value), _SUMMARY_LINES)]
    if (more := len(value) - len(lines)) > 0:
        lines.append(plural(more, "and {n} more item", "and {n} more items"))
    return _encodable("\n".join(_shortened(line) for line in lines))


def tree(text: str, folded: frozenset[Branch] = frozenset()) -> Tree:
    lines = []
    forks = []
    offset = 0
    for line, branch in _branches(parsed(text) or [], (), folded):
        lines.append(line)
        if branch:
            forks.append(Fork(offset + 2 * (len(branch) - 1), offset + len(line), branch))
        offset += len(line) + 1
    return Tree(_encodable("\n".join(lines)), forks)


def _members(data: Data) -> Iterator[tuple[object, object]]:
    if isinstance(data, dict):
        return iter(data.items())
    return enumerate(data)


def _scalar(value: object) -> str:
    if isinstance(value, _Number):
        return value
    return json.dumps(value, ensure_ascii=False)


def _size(data: Data) -> str:
    if isinstance(data, dict):
        return plural(len(data), "{n} field", "{n} fields")
    return plural(len(data), "{n} item", "{n} items")


def _brief(value: object, depth: int = 0) -> str:
    if not isinstance(value, dict | list):
        return _scalar(value)
    if not value or depth > _DEEPEST or (len(value) > 1 and (depth or isinstance(value, list))):
        return _size(value)
    if isinstance(value, list):
        return f"[{_brief(value[0], depth + 1)}]"
    return ", ".join(f"{name} {_brief(member, depth + 1)}" for name, member in islice(value.items(), 8))


def _shortened(line: str) -> str:
    if len(line) <= _SUMMARY_WIDTH:
        return line
    return line[: _SUMMARY_WIDTH - 1] + "…"


def _branches(data: Data, stem: Branch, folded: frozenset[Branch]) -> Iterator[tuple[str, Branch]]:
    """Yield each line, with the branch that it opens, if any."""
    indent = "  " * len(stem)
    for name, value in _members(data):
        branch = (*stem, name)
        if not isinstance(value, dict | list):
            yield f"{indent}  {name}: {_scalar(value)}", ()
        elif not value or len(stem) >= _DEEPEST:
            yield f"{indent}  {name} ({_size(value)})", ()
        elif branch in folded:
            yield f"{indent}▸ {name} ({_size(value)})", branch
        else:
            yield f"{indent}▾ {name} ({_size(value)})", branch
            yield from _branches(value, branch, folded)


def _encodable(text: str) -> str:
    """JSON escapes can spell half of a surrogate pair."""
    return text.encode(errors="replace").decode()
