"""Reading an agent's JSON, in which any field may be missing or of the wrong type."""

from typing import Any

Json = dict[str, Any]


def at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def string(value: Any, *path: str) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def integer(value: Any, *path: str) -> int | None:
    found = at(value, *path)
    return found if type(found) is int else None


def objects(value: Any, *path: str) -> list[Json]:
    found = at(value, *path)
    if isinstance(found, list):
        return [item for item in found if isinstance(item, dict)]
    return []


def text_of(blocks: list[Json]) -> str:
    return "\n".join(filter(None, (string(block, "text") or string(block, "resource", "text") for block in blocks)))
