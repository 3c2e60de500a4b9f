"""A folder's History as the command line prints it. The JSON's fields may be added to, but not renamed or removed."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from loop_desktop.host.language import tr
from loop_desktop.library.history import HistoryRow
from loop_desktop.library.listing import printable
from loop_desktop.timeline.days import iso_minute
from loop_desktop.timeline.reported_changes import some_of


def fields_of(row: HistoryRow) -> dict[str, Any]:
    return {
        "chat": row.entry.id if row.entry else None,
        "turn": row.turn or None,
        "agent": row.agent or None,
        "prompt": row.prompt if row.agent else None,
        "earlier_prompts": list(row.earlier_prompts),
        "time": row.time,
        "files": list(row.files),
        "added": row.added,
        "removed": row.removed,
        "checkpoint": row.step is not None,
        "terminal": row.in_terminal,
        "undone": row.is_undone,
        "running": row.is_running,
    }


def as_lines(rows: Sequence[HistoryRow]) -> str:
    width = max((len(row.author) for row in rows), default=0)
    lines = []
    for row in rows:
        prompt = " ".join(row.all_prompts.split())[:160]
        lines.append(f"{iso_minute(row.time)}  {row.author:{width}}  {prompt}".rstrip())
        details = [some_of(row.files)]
        if row.step and row.files:
            details.append(f"+{row.added} -{row.removed}")
        details.append(row.remark)
        if row.entry and row.turn:
            details.append(f"{row.entry.id} --turn {row.turn}")
        lines.append("    " + "  ".join(filter(None, details)))
    return printable(lines)


def culprit_lines(row: HistoryRow, other_breaks: str) -> str:
    text = "\n" + tr("Found it. The check passes just before this, and fails just after:") + "\n" + as_lines([row])
    text += other_breaks + "\n"
    if row.entry and row.turn:
        turn = f"{row.entry.id} --turn {row.turn}"
        text += tr("To see it: {command}", command=f"loop-desktop changes {turn} --patch") + "\n"
        text += tr("To undo it: {command}", command=f"loop-desktop undo {turn}") + "\n"
    return text.rstrip("\n")


def path_in(folder: Path, name: str) -> str:
    """Return a file's path as History has it. What names no file in the folder stays, as a part of a path."""
    real = Path(os.path.realpath(name))
    if (os.path.lexists(name) or Path(name).is_absolute()) and folder in real.parents:
        return real.relative_to(folder).as_posix()
    return name
