"""Where journals are kept, and how one is told from another file."""

import os
from pathlib import Path

from loop_desktop.host.folders import data_folder

_MAGIC = b'{"format":"loop-desktop-journal"'


def journal_folder() -> Path:
    return data_folder() / "journals"


def journal_path(chat_id: str) -> Path:
    return journal_folder() / f"{chat_id}.jsonl"


def is_journal(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC
    except OSError:
        return False


def is_own_journal(path: Path) -> bool:
    """Tell whether a path leads into the folder of the chats that are driven here. This waits for the disk."""
    return os.path.realpath(path) == os.path.realpath(journal_path(path.stem))
