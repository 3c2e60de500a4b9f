"""What the user has answered to "Trust this folder?", kept in `trust.json`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import read_stored, write_stored

VERSION = 1


class Answers(msgspec.Struct):
    version: int = VERSION
    trusted: dict[str, set[str]] = {}
    """By project, the fingerprints of all that may run there."""
    declined: dict[str, set[str]] = {}
    """Likewise what got a No, so that the built-in agent does not ask in every chat."""
    migrated: set[str] = set()
    """The entries of the setting `trusted_folders` that have become fingerprints, or were removed."""


def load_answers() -> Answers:
    """Read the answers. A file that cannot be used raises `UserError`, so it is never overwritten."""
    return read_stored(_path(), VERSION, Answers) or Answers()


@contextlib.contextmanager
def changing_answers() -> Iterator[Answers]:
    """Yield the answers to be changed, and save them. The window and the command line may do so at once."""
    path = _path()
    try:
        with FileLock(path.with_suffix(".lock")):
            answers = load_answers()
            yield answers
            write_stored(path, VERSION, answers, indent=2)
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error


def _path() -> Path:
    return data_folder() / "trust.json"
