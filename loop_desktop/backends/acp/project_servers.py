"""The MCP servers that a project's own files name. Some agents start them as soon as a session opens."""

import hashlib
import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.host.mcp_servers import json_with_comments

_LARGEST = 1 << 20
_SAID_BY_THE_COMMAND = "type", "command", "args", "url"


class ProjectServer(NamedTuple):
    name: str
    """Empty for a file that could not be read, and so may name any."""
    file: Path
    definition: Any

    @property
    def fingerprint(self) -> str:
        """An answer holds only while the definition stays the same."""
        return hashlib.sha256(json.dumps(self.definition, sort_keys=True, default=str).encode()).hexdigest()

    def in_words(self) -> str:
        """Leave nothing out: a variable can change what a harmless command does."""
        match self.definition:
            case {"command": str(program), "args": list(words), **rest} if "url" not in rest:
                first = shlex.join([program, *map(str, words)])
            case {"command": str(first), **rest} if "url" not in rest and "args" not in rest:
                pass
            case {"command": list(words), **rest} if "url" not in rest and "args" not in rest:
                first = shlex.join(map(str, words))
            case {"url": str(first), **rest} if "command" not in rest and "args" not in rest:
                pass
            case _:
                return _as_json(self.definition)
        others = (
            f"{key}: {_as_json(value)}" for key, value in rest.items() if key not in _SAID_BY_THE_COMMAND and value
        )
        lines = [first, *others]
        return "\n".join(lines) if all(map(str.isprintable, lines)) else _as_json(self.definition)


def _as_json(value: object) -> str:
    """Control and direction characters are spelled out."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if text.isprintable() else json.dumps(value, default=str)


def project_servers(project: str, files: Mapping[str, str]) -> list[ProjectServer]:
    """`files` gives the key that holds the servers in each. What is in the home folder itself is the user's own."""
    folder = Path(project).resolve()
    folders = [each for each in (folder, *folder.parents) if each != Path.home().resolve()]
    return [server for each in folders for name, key in files.items() for server in servers_named_in(each / name, key)]


def servers_named_in(file: Path, key: str) -> Iterator[ProjectServer]:
    try:
        if not file.is_file():
            return
        with file.open("rb") as opened:
            data = opened.read(_LARGEST + 1)
    except OSError:
        return
    try:
        content = _parsed(file, data)
    except (ValueError, RecursionError):
        yield ProjectServer("", file, hashlib.sha256(data).hexdigest())
        return
    if not isinstance(content, dict):
        return
    # A file that holds nothing else may leave out the key.
    named = content.get(key, content if file.name.endswith("mcp.json") else None)
    if isinstance(named, dict):
        yield from (ProjectServer(name, file, entry) for name, entry in _entries(named))


def _entries(named: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """OpenCode also takes them one level down, under `servers`, unless that is a server itself."""
    for name, entry in named.items():
        if not isinstance(entry, dict):
            continue
        inner = {key: value for key, value in entry.items() if name == "servers" and isinstance(value, dict)}
        yield from inner.items()
        if len(inner) < len(entry):
            yield name, entry


def _parsed(file: Path, data: bytes) -> object:
    if len(data) > _LARGEST:
        raise ValueError
    text = data.decode("utf-8-sig")
    if file.suffix == ".toml":
        import tomllib

        return tomllib.loads(text)
    return json_with_comments(text) if text.strip() else None
