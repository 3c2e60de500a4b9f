"""Agents that work in a folder without our driving them, which are known by their saved sessions."""

import os
from collections.abc import Iterable
from pathlib import Path

from loop_desktop.changes.runs import overlap
from loop_desktop.library.entries import Entry
from loop_desktop.library.writers import is_active


def terminal_agent_in(
    folder: Path, own_session: str, listed: Iterable[Entry], since: int | None = None
) -> Entry | None:
    """Return one that is in the middle of a turn there, or has been since that time. This looks at the disk."""
    for entry in listed:
        if entry.ours or (own_session and own_session in (entry.session_id, entry.parent)):
            continue
        if (since is not None and entry.updated > since) or (entry.unfinished and is_active(entry)):
            theirs = entry.folder or entry.project
            if theirs[:2] not in ("", "//", "\\\\") and overlap(folder, Path(os.path.realpath(theirs))):
                return entry
    return None
