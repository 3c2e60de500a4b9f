"""The user's MCP servers, and their answers about those of projects, kept in `mcp.json`. It holds no secret."""

import json
import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

VERSION = 1
Transport = Literal["stdio", "http", "sse"]
_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?\*/", re.S)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])", re.S)


class McpServer(msgspec.Struct, frozen=True, omit_defaults=True):
    """Any of its texts but the name may hold `${VARIABLE}` or `${keyring:ID}`."""

    name: str
    transport: Transport
    command: tuple[str, ...] = ()
    url: str = ""
    values: dict[str, str] = {}
    """A program's variables, or the headers for an address."""
    enabled: bool = True


class Decision(msgspec.Struct, frozen=True):
    """Whether a server that a project's own file names may start."""

    project: str
    name: str
    fingerprint: str
    allowed: bool


class Stored(msgspec.Struct):
    version: int
    servers: list[McpServer] = []
    decisions: list[Decision] = []


def checked(server: McpServer) -> McpServer:
    # Agents put the name into the names of tools, where models allow nothing else.
    if not re.fullmatch(r"[A-Za-z0-9_-]+", server.name):
        raise UserError(tr("A server’s name is made of the letters A to Z, digits, - and _."))
    if server.transport == "stdio":
        if not (server.command and server.command[0].strip()):
            raise UserError(tr("{name} has no command.", name=server.name))
    elif not server.url.startswith("${") and not _is_web_address(server.url):
        raise UserError(tr("The address of {name} must start with http:// or https://.", name=server.name))
    return server


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def json_with_comments(text: str) -> Any:
    """Editors and agents allow comments and last commas in these files. Raise `ValueError`."""
    bare = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text.removeprefix("\ufeff"))
    try:
        return json.loads(_LAST_COMMA.sub(lambda found: found[1] or "", bare))
    except RecursionError as error:
        raise ValueError(str(error)) from None


def servers_in(text: str) -> list[McpServer]:
    """Read the usual `mcpServers` JSON, or any part of it that still names its servers."""
    text = text.strip()
    try:
        named = json_with_comments(f"{{{text}\n}}" if text.startswith('"') else text)
    except ValueError as error:
        raise UserError(tr("This is not valid JSON. Look at line {n}.", n=getattr(error, "lineno", 1))) from None
    for wrapper in ("mcp", "mcpServers", "servers"):
        if isinstance(named, dict) and isinstance(inner := named.get(wrapper), dict) and not _is_entry(inner):
            named = inner
    if not (isinstance(named, dict) and named and all(isinstance(entry, dict) for entry in named.values())):
        raise UserError(tr("This names no server. It should look like {example}", example='{"mcpServers": {…}}'))
    return [server_from(name, entry) for name, entry in named.items()]


def _is_entry(entry: dict[str, Any]) -> bool:
    return any(isinstance(entry.get(key), str | list) for key in ("command", "url"))


class _Entry(msgspec.Struct, rename="camel"):
    """A server as other programs write it."""

    type: str = ""
    command: str | list[str] = []
    args: list[str | int | float] = []
    env: dict[str, str | int | float | bool] = {}
    environment: dict[str, str | int | float | bool] = {}
    url: str = ""
    http_url: str = ""
    server_url: str = ""
    headers: dict[str, str | int | float | bool] = {}
    enabled: bool = True
    disabled: bool = False


def server_from(name: str, given: object) -> McpServer:
    try:
        entry = msgspec.convert(given, _Entry)
    except msgspec.ValidationError as error:
        raise UserError(tr("The server {name} is not valid: {reason}", name=name, reason=error)) from None
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", name.strip())
    enabled = entry.enabled and not entry.disabled
    if url := entry.url or entry.http_url or entry.server_url:
        is_sse = entry.type == "sse" or (not entry.type and url.endswith("/sse"))
        return checked(McpServer(name, "sse" if is_sse else "http", (), url, _texts(entry.headers), enabled))
    program = [entry.command] if isinstance(entry.command, str) else entry.command
    command = (*program, *map(str, entry.args)) if program else ()
    return checked(McpServer(name, "stdio", command, "", _texts(entry.environment | entry.env), enabled))


def _texts(values: dict[str, str | int | float | bool]) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}


def _path() -> Path:
    return data_folder() / "mcp.json"


def load() -> Stored:
    """A file that cannot be used raises, so it is never overwritten."""
    try:
        stored = json.loads(_path().read_bytes())
        if stored["version"] > VERSION:
            raise UserError(tr("{path} comes from a newer Loop Desktop.", path=_path()))
        return msgspec.convert(stored, Stored)
    except FileNotFoundError:
        return Stored(VERSION)
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=_path(), reason=reason(error))) from error
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(tr("{path} is damaged. Mend it or delete it.", path=_path())) from error


def put_server(server: McpServer | None, replaces: str = "") -> None:
    """Add a server, or put it in the place of the one named. With None, remove that one."""
    stored = load()
    names = [each.name for each in stored.servers]
    if server and server.name != replaces and server.name in names:
        raise UserError(tr("There is a server named {name} already.", name=server.name))
    start = names.index(replaces) if replaces in names else len(names)
    stored.servers[start : start + 1] = [server] if server else []
    _store(stored)


def forget_decision(decision: Decision) -> None:
    stored = load()
    stored.decisions = [each for each in stored.decisions if each != decision]
    _store(stored)


def _store(stored: Stored) -> None:
    try:
        write_atomically(_path(), msgspec.json.format(msgspec.json.encode(stored)))
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=_path(), reason=reason(error))) from error
