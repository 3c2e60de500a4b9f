"""A large chat's tail: its last page of messages, kept in the cache so that it can be shown before its file is read.

A tail is named after the state of its file, so that of a file which has changed since is never found.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from loop_desktop import __version__
from loop_desktop.conversation.events import Event
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.folders import data_folder
from loop_desktop.host.frames import BadFrame, frame_of, message_in_frame

FORMAT = 1
SMALLEST = 4_000_000
"""A smaller file is read too quickly to need a tail."""
FOLDER_ENTRANCE = "meta.json"
"""The small file that stands for a session which is a folder."""


def tails_folder() -> Path:
    return data_folder() / "cache" / "tails"


def tail_path(chat_file: Path) -> Path | None:
    """Return where the tail of a file, as it is now, belongs. A small or missing file has none."""
    holder = chat_file
    if chat_file.name == FOLDER_ENTRANCE:
        holder = chat_file.with_name("messages.jsonl")
    try:
        status = holder.stat()
    except OSError:
        return None
    if status.st_size < SMALLEST:
        return None
    state = os.path.realpath(holder), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return tails_folder() / hashlib.sha256(ascii((FORMAT, __version__, state)).encode()).hexdigest()


def save_tail(path: Path, events: Sequence[Event]) -> None:
    """Save the events that build a tail. If that fails, the chat merely opens more slowly."""
    with suppress(OSError):
        write_atomically(path, frame_of(events))


def load_tail(chat_file: Path) -> list[Event]:
    """Return the events that build a file's tail, or none if it must be read first. This waits for the disk."""
    events: list[Event] = []
    if path := tail_path(chat_file):
        with suppress(OSError, BadFrame):
            events = message_in_frame(path.read_bytes(), list[Event])
    return events
