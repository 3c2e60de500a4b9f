"""The user's MCP servers, and their answers about those of projects, kept in `mcp.json`. It holds no secret."""

import contextlib
import json
import re
from itertools import chain
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.edited_json import EditedObject, JsonEntry, json_with_comments
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

VERSION = 2
_LISTS = "servers", "mcpServers", "mcp"
"""Our own list is the first. Each may also name servers as other programs do."""
Transport = Literal["stdio", "http", "sse"]


class McpServer(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Any of its texts but the name may hold `${VARIABLE}` or `${keyring:ID}`."""

    name: str
    transport: Transport
    command: tuple[str, ...] = ()
    url: str = ""
    values: dict[str, str] = {}
    """A program's variables, or the headers for an address."""
    enabled: bool = True
    folder: str = ""
    """Where a program starts, if not in the project."""
    only_tools: tuple[str, ...] = ("*",)
    without_tools: tuple[str, ...] = ()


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
    problems: list[str] = []
    """What is wrong with the rest of the file."""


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


def servers_in(text: str) -> list[McpServer]:
    """Read the usual `mcpServers` JSON, or any part of it that still names its servers."""
    text = text.strip()
    try:
        named = json_with_comments(f"{{{text}\n}}" if text.startswith('"') else text)
    except ValueError as error:
        raise UserError(tr("This is not valid JSON. Look at line {n}.", n=getattr(error, "lineno", 1))) from None
    for wrapper in reversed(_LISTS):
        if isinstance(named, dict) and isinstance(inner := named.get(wrapper), dict) and not _is_entry(inner):
            named = inner
    if not (isinstance(named, dict) and named and all(isinstance(entry, dict) for entry in named.values())):
        raise UserError(tr("This JSON holds no server. It should look like {example}", example='{"mcpServers": {…}}'))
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
    cwd: str = ""


_ONLY_TOOLS = "includeTools", "tools", "allowedTools", "enabledTools", "enabled_tools"
_WITHOUT_TOOLS = "excludeTools", "disabledTools", "disabled_tools"


def server_from(name: str, given: object) -> McpServer:
    try:
        entry = msgspec.convert(given, _Entry)
        only_tools = _tool_lists(given, _ONLY_TOOLS)
        without_tools = _tool_lists(given, _WITHOUT_TOOLS)
    except msgspec.ValidationError as error:
        raise UserError(tr("The server {name} is not valid: {reason}", name=name, reason=error)) from None
    server = McpServer(_usable_name(name), "stdio", enabled=entry.enabled and not entry.disabled)
    if only_tools:
        server = replace(server, only_tools=min(only_tools, key=lambda names: "*" in names))
    server = replace(server, without_tools=tuple(chain(*without_tools)))
    if url := entry.url or entry.http_url or entry.server_url:
        is_sse = entry.type == "sse" or (not entry.type and url.endswith("/sse"))
        return checked(replace(server, transport="sse" if is_sse else "http", url=url, values=_texts(entry.headers)))
    program = [entry.command] if isinstance(entry.command, str) else entry.command
    command = (*program, *map(str, entry.args)) if program else ()
    return checked(replace(server, command=command, values=_texts(entry.environment | entry.env), folder=entry.cwd))


def _usable_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name.strip())


def _tool_lists(given: Any, keys: tuple[str, ...]) -> list[tuple[str, ...]]:
    lists: list[tuple[str, ...]] = []
    for key in keys:
        match given.get(key):
            case str(name):
                lists.append((name,))
            case list(names) if all(isinstance(name, str) for name in names):
                lists.append(tuple(names))
            case None:
                pass
            case _:
                raise msgspec.ValidationError(tr("{key} must be a list of names.", key=key))
    return lists


def _as_others_write(server: McpServer, earlier: dict[str, Any]) -> dict[str, Any]:
    """What was there and means nothing to us, such as a time limit, stays."""
    if server.transport == "stdio":
        fields = {"command": server.command[0], "args": server.command[1:], "env": server.values, "cwd": server.folder}
    else:
        fields = {"type": server.transport, "url": server.url, "headers": server.values}
    entry = fields | {"disabled": not server.enabled, "excludeTools": server.without_tools}
    entry = {key: value for key, value in entry.items() if value}
    known = {*_Entry.__struct_encode_fields__, *_ONLY_TOOLS, *_WITHOUT_TOOLS}
    others = {key: value for key, value in earlier.items() if key not in known}
    if server.only_tools != ("*",):
        others["includeTools"] = server.only_tools
    return entry | others


def _texts(values: dict[str, str | int | float | bool]) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}


def _path() -> Path:
    return data_folder() / "mcp.json"


def load() -> Stored:
    """Return all that can be used of the file. One that is unreadable, or from a newer release, raises `UserError`."""
    file = _read()
    stored = Stored(VERSION)
    if file.mistaken_line:
        stored.problems.append(_mistake_in(file))
    for key, value in file.values.items():
        if key in _LISTS:
            is_usable = isinstance(value, list | dict) and len(value) == len(file.entries(key))
        else:
            is_usable = key in ("version", "decisions", "inputs", "$schema")
        if not is_usable:
            stored.problems.append(tr("In {path}, {key} holds something that is no server.", path=_path(), key=key))
    for entry in chain(*map(file.entries, _LISTS)):
        try:
            server = _server_of(entry)
            _require_new_name(server, stored.servers)
            stored.servers.append(server)
        except UserError as error:
            stored.problems.append(f"{_path()}: {error}")
    for entry in file.entries("decisions"):
        with contextlib.suppress(msgspec.ValidationError):
            stored.decisions.append(msgspec.convert(entry.value, Decision))
    return stored


def put_server(server: McpServer | None, replaces: str = "") -> None:
    """Add a server, or put it in the place of the one named. With None, remove that one. All else stays as written."""
    file = _read_to_change()
    if server and server.name != replaces:
        _require_new_name(server, load().servers)
    places = ((key, entry) for key in _LISTS for entry in file.entries(key) if _name_of(entry) == replaces != "")
    key, old = next(places, (_LISTS[0], None))
    if server is None:
        if old:
            _write(file.with_entry(key, old, "", None))
        return
    if not isinstance(file.values.get(key), list | dict):
        file = EditedObject(file.updated({"version": VERSION, key: []}).decode())
    value = msgspec.to_builtins(server)
    if isinstance(file.values[key], dict):
        value = _as_others_write(server, old.value if old else {})
    _write(file.with_entry(key, old, server.name, value))


def forget_decision(decision: Decision) -> None:
    file = _read_to_change()
    for entry in file.entries("decisions"):
        if entry.value == msgspec.to_builtins(decision):
            _write(file.with_entry("decisions", entry, "", None))


def _server_of(entry: JsonEntry) -> McpServer:
    if entry.name:
        return server_from(entry.name, entry.value)
    try:
        return checked(msgspec.convert(entry.value, McpServer))
    except msgspec.ValidationError as error:
        raise UserError(tr("The server {name} is not valid: {reason}", name=_name_of(entry), reason=error)) from None


def _name_of(entry: JsonEntry) -> str:
    return _usable_name(entry.name or str(entry.value.get("name", "")))


def _require_new_name(server: McpServer, others: list[McpServer]) -> None:
    if any(other.name == server.name for other in others):
        raise UserError(tr("There is a server named {name} already.", name=server.name))


def _read() -> EditedObject:
    try:
        file = EditedObject.read(_path())
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=_path(), reason=reason(error))) from error
    version = file.values.get("version")
    if isinstance(version, int | float) and version > VERSION:
        raise UserError(tr("{path} comes from a newer Loop Desktop.", path=_path()))
    return file


def _read_to_change() -> EditedObject:
    file = _read()
    if file.mistaken_line:
        raise UserError(_mistake_in(file))
    return file


def _mistake_in(file: EditedObject) -> str:
    return tr(
        "{path} has a mistake at line {line}. The servers that can be read are in use, "
        "but the list cannot be changed here until you correct it.",
        path=_path(),
        line=file.mistaken_line,
    )


def _write(file: EditedObject) -> None:
    try:
        write_atomically(_path(), file.updated({"version": VERSION}))
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=_path(), reason=reason(error))) from error
