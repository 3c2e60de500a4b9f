"""How far the user has got with reviewing a chat: the files marked as viewed, and a commit's message."""

import json
from pathlib import Path

import msgspec

from loop_desktop.changes.store import checkpoints_folder
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

VERSION = 1


class Progress(msgspec.Struct, frozen=True):
    version: int = VERSION
    viewed: frozenset[tuple[str, str]] = frozenset()
    """Each file's path, and the stamp of the content that was viewed."""
    message: str = ""


def progress_path(chat: str) -> Path:
    return checkpoints_folder() / "reviews" / f"{chat}.json"


def load_progress(chat: str) -> Progress:
    try:
        return msgspec.convert(json.loads(progress_path(chat).read_bytes()), Progress)
    except (OSError, ValueError):
        return Progress()


def save_progress(chat: str, progress: Progress) -> None:
    if progress.version > VERSION:
        raise UserError(tr("{path} was saved by a newer Loop Desktop.", path=progress_path(chat)))
    try:
        checkpoints_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(progress_path(chat), json.dumps(msgspec.to_builtins(progress)).encode())
    except OSError as error:
        raise UserError(
            tr("{path} cannot be written: {reason}.", path=progress_path(chat), reason=reason(error))
        ) from error
