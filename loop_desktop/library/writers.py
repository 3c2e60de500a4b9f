"""Telling whether a process is still writing a saved session."""

import os
import time

from loop_desktop.backends.transcripts.history import LONGEST_STEP_SECONDS
from loop_desktop.host.offspring import is_open_for_writing
from loop_desktop.library.entries import Entry

JUST_WRITTEN_SECONDS = 10


def is_active(entry: Entry) -> bool:
    """Tell from the times alone: it changed a moment ago, or a few minutes ago in the middle of a turn."""
    return time.time() < active_until(entry)


def active_until(entry: Entry) -> float:
    """Return the time at which a session stops looking active unless it changes again. This waits for the disk."""
    changed = entry.updated / 1000
    if not entry.session:
        try:
            changed = os.stat(entry.file).st_mtime  # noqa: PTH116 (making a path costs more than the call)
        except OSError:
            return 0
    lasting = LONGEST_STEP_SECONDS if entry.unfinished else JUST_WRITTEN_SECONDS
    if changed > time.time() + lasting:
        return 0
    return changed + lasting


def is_being_written(entry: Entry) -> bool:
    """Like `is_active`, but on Linux it also finds an idle agent that holds the file open. Call it in a thread."""
    # A database is open for all of its sessions at once.
    return is_active(entry) or (not entry.session and is_open_for_writing(os.path.realpath(entry.file)))
