"""Chats and matches as the command line prints them. The JSON's fields may be added to, but not renamed or removed."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from loop_desktop.host.language import plural, tr
from loop_desktop.library.entries import Entry, Hit, SearchScope, Traced

# Titles and snippets come from conversations, and must not reach a terminal as escape sequences.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")


def as_json(items: Sequence[Entry | Hit | Traced]) -> str:
    return json.dumps(list(map(_fields, items)), ensure_ascii=False, indent=2) + "\n"


def _fields(item: Entry | Hit | Traced) -> dict[str, Any]:
    if isinstance(item, Hit):
        return _fields(item.entry) | {name: getattr(item, name) for name in ("snippet", "message", "time", "matches")}
    if isinstance(item, Traced):
        return _fields(item.entry) | {
            name: getattr(item, name) for name in ("turn", "prompt", "time", "call", "undone")
        }
    names = "id", "title", "agent", "project", "updated", "session_id", "pinned", "archived", "problem", "kept"
    return {name: getattr(item, name) for name in names} | {"path": item.file}


def as_lines(items: Sequence[Entry | Hit | Traced]) -> str:
    lines = []
    entries = [item if isinstance(item, Entry) else item.entry for item in items]
    id_width = max((len(entry.id) for entry in entries), default=0)
    agent_width = max((len(entry.agent) for entry in entries), default=0)
    for item, entry in zip(items, entries, strict=True):
        time = item.updated if isinstance(item, Entry) else item.time
        when = datetime.fromtimestamp(max(0, time) / 1000).strftime("%Y-%m-%d %H:%M")
        columns = entry.id.ljust(id_width), when, entry.agent.ljust(agent_width), entry.title or tr("Untitled")
        lines.append("  ".join(columns) + (f"  ({entry.project})" if entry.project else ""))
        if isinstance(item, Hit):
            lines[-1] += "  " + matches_label(item)
            lines.append("    " + item.snippet)
        elif isinstance(item, Traced):
            lines.append(f"    {turn_label(item)}: {' '.join(item.prompt.split())[:160]}")
        elif entry.problem:
            lines.append("    " + entry.problem)
    return printable(lines)


def unmatched_filter(scope: SearchScope, entries: Sequence[Entry]) -> str:
    """Say so if no chat has the agent or the project, which is more likely mistyped than without a match."""
    if entries and not any(map(SearchScope(agent=scope.agent).covers, entries)):
        agents = _CONTROLS.sub(" ", ", ".join(sorted({entry.agent for entry in entries if entry.agent})))
        return tr("No chat has the agent {name}. The agents are: {agents}.", name=scope.agent, agents=agents)
    if entries and not any(map(SearchScope(project=scope.project).covers, entries)):
        return tr("No chat is in the project {name}.", name=scope.project)
    return ""


def matches_label(hit: Hit) -> str:
    return plural(hit.matches, "{n} message", "{n} messages") if hit.matches else ""


def turn_label(traced: Traced) -> str:
    words = [tr("Turn {n}", n=traced.turn)]
    if traced.holder.parent:
        words.append(tr("by a sub-agent"))
    if not traced.call:
        words.append(tr("from a checkpoint"))
    if traced.undone:
        words.append(tr("undone"))
    return ", ".join(words)


def printable(lines: Iterable[str]) -> str:
    return "".join(_CONTROLS.sub(" ", line) + "\n" for line in lines)
