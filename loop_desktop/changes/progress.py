"""How far the user has got with reviewing a chat: the files marked as viewed, and a commit's message."""

import contextlib
from pathlib import Path

import msgspec

from loop_desktop.changes.store import checkpoints_folder
from loop_desktop.host.errors import UserError
from loop_desktop.host.stored_json import overwrite_stored, read_stored

VERSION = 1


class ReviewProgress(msgspec.Struct, frozen=True):
    version: int = VERSION
    viewed: frozenset[tuple[str, str]] = frozenset()
    """Each file's path, and the stamp of the content that was viewed."""
    message: str = ""


def progress_path(chat: str) -> Path:
    return checkpoints_folder() / "reviews" / f"{chat}.json"


def load_progress(chat: str) -> ReviewProgress:
    with contextlib.suppress(UserError):
        return read_stored(progress_path(chat), VERSION, ReviewProgress) or ReviewProgress()
    return ReviewProgress()


def save_progress(chat: str, progress: ReviewProgress) -> None:
    overwrite_stored(progress_path(chat), VERSION, progress)
