"""Codex's `hooks.json`, which we share with the user, and whether the user has trusted our part of it."""

import contextlib
import hashlib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from loop_desktop.hooks.agents import TIMEOUT_SECONDS, hook_command
from loop_desktop.hooks.events import ASK, END, GO_ON, QUIT, START, SUB_AGENT_END
from loop_desktop.host.edited_json import EditedObject
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.offspring import MARK

FILE = "hooks.json"
_KINDS = {
    "UserPromptSubmit": START,
    "Stop": END,
    "SubagentStop": SUB_AGENT_END,
    "PermissionRequest": ASK,
    "PostToolUse": GO_ON,
}
_HURRIED = {"Interrupt": END, "SessionEnd": QUIT}
"""Codex gives these 3 seconds at the most."""
_NO_HOOKS = '{\n  "hooks": {}\n}\n'

Handler = dict[str, Any]


def handlers() -> dict[str, Handler]:
    """Return ours, by event."""
    usual = {event: _handler(hook_command("codex", kind), TIMEOUT_SECONDS) for event, kind in _KINDS.items()}
    return usual | {event: _handler(hook_command("codex", kind, 2), 3) for event, kind in _HURRIED.items()}


def with_ours(file: Path, text: str) -> str:
    """Append our groups, since Codex ties its trust to the place of each. All else stays, to the byte."""
    if not text.strip():
        text = _NO_HOOKS
    wanted = handlers()
    if {event: handler for event, _, _, handler in _ours_in(file, text)} == wanted:
        return text
    text = without_ours(file, text)
    if "hooks" not in json.loads(text):
        text = _appended(text, _span_of(text), '"hooks": {}')
    for event, handler in wanted.items():
        group = {"hooks": [handler]}
        if event in json.loads(text)["hooks"]:
            text = _appended(text, _span_of(text, "hooks", event), json.dumps(group))
        else:
            text = _appended(text, _span_of(text, "hooks"), f"{json.dumps(event)}: {json.dumps([group])}")
    return text


def without_ours(file: Path, text: str) -> str:
    """Remove our handlers, and the groups and events that held nothing else."""
    while found := _ours_in(file, text):
        event, group, place, _ = found[-1]
        groups = json.loads(text)["hooks"][event]
        path: list[str | int] = ["hooks", event, group, "hooks", place]
        if len(groups[group]["hooks"]) == 1:
            path = path[:3] if len(groups) > 1 else path[:2]
        text = _removed(text, path)
    return text


def is_empty(text: str) -> bool:
    return text == _NO_HOOKS


def is_trusted(file: Path, text: str) -> bool:
    """Tell whether Codex would run every handler of ours. Its trust is only ever read."""
    states: dict[str, Any] = {}
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        states = dict(tomllib.loads(file.with_name("config.toml").read_text("utf-8"))["hooks"]["state"])
    for event, group, place, handler in _ours_in(file, text):
        label = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
        names = (f"{name}:{label}:{group}:{place}" for name in (file, os.path.realpath(file)))
        state: dict[str, Any] = next((states[name] for name in names if isinstance(states.get(name), dict)), {})
        if state.get("trusted_hash") != _hash_of(label, handler) or state.get("enabled") is False:
            return False
    return True


def _handler(command: str, seconds: int) -> Handler:
    return {"type": "command", "command": command, "timeout": seconds}


def _hash_of(event: str, handler: Handler) -> str:
    """Codex hashes the handler as it has understood it, with its keys in order."""
    identity = {"event_name": event, "hooks": [{"async": False} | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _ours_in(file: Path, text: str) -> list[tuple[str, int, int, Handler]]:
    """Return each with its event, the place of its group, and its place in that."""
    if not text.strip():
        return []
    try:
        events = json.loads(text).get("hooks", {})
        if not all(isinstance(groups, list) for groups in events.values()):
            raise TypeError
        return [
            (event, number, place, handler)
            for event, groups in events.items()
            for number, group in enumerate(groups)
            for place, handler in enumerate(group.get("hooks", ()))
            if str(handler.get("command")).startswith(f'[ -n "${MARK}" ]')
        ]
    except (ValueError, AttributeError, TypeError, RecursionError) as error:
        line = EditedObject(text).mistaken_line or getattr(error, "lineno", 1)
        words = tr("{path} has a mistake at line {line}, so it was left alone.", path=file, line=line)
        raise UserError(words) from error


def _items(text: str, container: range) -> list[tuple[str | int, int, range]]:
    """Return the name or number of each item of an object or a list, where it begins, and where its value is."""
    decoder = json.JSONDecoder()
    items: list[tuple[str | int, int, range]] = []
    position = _skipped(text, container.start + 1)
    while position < container.stop - 1:
        start = position
        name: str | int = len(items)
        if text[container.start] == "{":
            name, position = decoder.raw_decode(text, position)
            position = _skipped(text, position)
        end = decoder.raw_decode(text, position)[1]
        items.append((name, start, range(position, end)))
        position = _skipped(text, end)
    return items


def _skipped(text: str, position: int) -> int:
    while text[position] in " \t\r\n,:":
        position += 1
    return position


def _span_of(text: str, *path: str | int) -> range:
    span = range(text.index("{"), text.rindex("}") + 1)
    for step in path:
        span = {name: value for name, _, value in _items(text, span)}[step]
    return span


def _appended(text: str, container: range, item: str) -> str:
    items = _items(text, container)
    line_end = "\r\n" if "\r\n" in text else "\n"
    if not items:
        return f"{text[: container.start + 1]}{line_end}    {item}{text[container.start + 1 :]}"
    end = items[-1][2].stop
    return f"{text[:end]},{line_end}    {item}{text[end:]}"


def _removed(text: str, path: list[str | int]) -> str:
    """Take out an item together with what joins it to the one before, which undoes `_appended`."""
    container = _span_of(text, *path[:-1])
    items = _items(text, container)
    place = max(number for number, (name, _, _) in enumerate(items) if name == path[-1])
    _, start, value = items[place]
    if place:
        return text[: items[place - 1][2].stop] + text[value.stop :]
    if items[1:]:
        return text[:start] + text[items[1][1] :]
    return text[: container.start + 1] + text[value.stop :]
