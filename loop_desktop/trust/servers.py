"""The MCP servers that a project's own files name. Some agents start them as soon as a session opens."""

import hashlib
import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.host.edited_json import json_with_comments
from loop_desktop.trust.risks import Effect, Risk, as_json, text_of

_SAID_BY_THE_COMMAND = "type", "command", "args", "url"


class ProjectServer(NamedTuple):
    name: str
    file: Path
    definition: Any

    @property
    def fingerprint(self) -> str:
        """An answer holds only while the definition stays the same."""
        return hashlib.sha256(json.dumps(self.definition, sort_keys=True, default=str).encode()).hexdigest()

    @property
    def risk(self) -> Risk:
        return Risk(self.file, Effect.SERVER, f"{self.name} = {self._in_words()}", self.fingerprint, self.name)

    def _in_words(self) -> str:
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
                return as_json(self.definition)
        others = {key: value for key, value in rest.items() if key not in _SAID_BY_THE_COMMAND and value}
        if others:
            return f"{first} {as_json(others)}"
        return first


def folders_above(folder: Path) -> list[Path]:
    """Return a real folder and those above it, nearest first. What is in the home folder itself is the user's own."""
    home = Path.home().resolve()
    return [each for each in (folder, *folder.parents) if each != home]


def project_servers(project: str, files: Mapping[str, str]) -> list[ProjectServer]:
    """Return the servers in a project's files and those above it. `files` gives the key that holds them in each."""
    folders = folders_above(Path(project).resolve())
    return [server for each in folders for name, key in files.items() for server in servers_named_in(each / name, key)]


def servers_named_in(file: Path, key: str) -> list[ProjectServer]:
    try:
        content = configuration_in(file)
    except (OSError, ValueError):
        return []
    if key not in content and file.name.endswith("mcp.json"):
        # A file that holds nothing else may leave out the key.
        return list(servers_among(content, file))
    return list(servers_among(content.get(key), file))


def servers_among(named: object, file: Path) -> Iterator[ProjectServer]:
    """OpenCode also takes them one level down, under `servers`, unless that is a server itself."""
    if not isinstance(named, dict):
        return
    for name, entry in named.items():
        if not isinstance(entry, dict):
            continue
        inner = {key: value for key, value in entry.items() if name == "servers" and isinstance(value, dict)}
        yield from (ProjectServer(key, file, value) for key, value in inner.items())
        if len(inner) < len(entry):
            yield ProjectServer(name, file, entry)


def configuration_in(file: Path) -> dict[str, Any]:
    """Parse a JSON or TOML file, of which a missing one is empty. Raise `OSError` or `ValueError`."""
    if not file.is_file():
        return {}
    text = text_of(file)
    if file.suffix == ".toml":
        import tomllib

        try:
            return tomllib.loads(text)
        except RecursionError:
            raise ValueError from None
    content = json_with_comments(text.strip() or "{}")
    if not isinstance(content, dict):
        raise ValueError
    return content
