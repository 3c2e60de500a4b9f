"""Chats and matches as the command line prints them. The JSON's fields may be added to, but not renamed or removed."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from loop_desktop.host.language import tr
from loop_desktop.library.entries import Entry, Hit

# Titles and snippets come from conversations, and must not reach a terminal as escape sequences.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")


def as_json(items: Sequence[Entry | Hit]) -> str:
    return json.dumps(list(map(_fields, items)), ensure_ascii=False, indent=2) + "\n"


def _fields(item: Entry | Hit) -> dict[str, Any]:
    if isinstance(item, Hit):
        return _fields(item.entry) | {"snippet": item.snippet, "message": item.message}
    names = "id", "title", "agent", "project", "updated", "session_id", "pinned", "archived", "problem"
    return {name: getattr(item, name) for name in names} | {"path": item.file}


def as_lines(items: Sequence[Entry | Hit]) -> str:
    lines = []
    entries = [item.entry if isinstance(item, Hit) else item for item in items]
    id_width = max((len(entry.id) for entry in entries), default=0)
    agent_width = max((len(entry.agent) for entry in entries), default=0)
    for item, entry in zip(items, entries, strict=True):
        when = datetime.fromtimestamp(max(0, entry.updated) / 1000).strftime("%Y-%m-%d %H:%M")
        columns = entry.id.ljust(id_width), when, entry.agent.ljust(agent_width), entry.title or tr("Untitled")
        lines.append("  ".join(columns) + (f"  ({entry.project})" if entry.project else ""))
        if detail := item.snippet if isinstance(item, Hit) else entry.problem:
            lines.append("    " + detail)
    return "".join(_CONTROLS.sub(" ", line) + "\n" for line in lines)
