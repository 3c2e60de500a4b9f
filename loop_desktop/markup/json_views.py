"""A JSON result as a summary of its top level, or as a tree of all of it."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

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


def summary(data: Data) -> str:
    lines = [f"{name}: {_brief(value)}" for name, value in islice(_members(data), _SUMMARY_LINES)]
    if (more := len(data) - len(lines)) > 0:
        lines.append(plural(more, "and {n} more item", "and {n} more items"))
    return _encodable("\n".join(_shortened(line) for line in lines))


def tree(data: Data) -> str:
    return _encodable("\n".join(_branches(data, "")))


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


def _brief(value: object) -> str:
    if isinstance(value, dict) and value:
        members = islice(value.items(), 8)
        return ", ".join(f"{name} {_size(v) if isinstance(v, dict | list) else _scalar(v)}" for name, v in members)
    if isinstance(value, dict | list):
        return _size(value)
    return _scalar(value)


def _shortened(line: str) -> str:
    if len(line) <= _SUMMARY_WIDTH:
        return line
    return line[: _SUMMARY_WIDTH - 1] + "…"


def _branches(data: Data, stem: str) -> Iterator[str]:
    for number, (name, value) in enumerate(_members(data), 1):
        last = number == len(data)
        lead = f"{stem}{'└' if last else '├'} {name}"
        if isinstance(value, dict | list):
            yield f"{lead} ({_size(value)})"
            if len(stem) < 2 * _DEEPEST:
                yield from _branches(value, stem + ("  " if last else "│ "))
        else:
            yield f"{lead}: {_scalar(value)}"


def _encodable(text: str) -> str:
    """JSON escapes can spell half of a surrogate pair."""
    return text.encode(errors="replace").decode()
