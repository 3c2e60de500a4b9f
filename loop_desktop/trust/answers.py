"""What the user has answered to "Trust this folder?", kept in `trust.json`."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

import msgspec

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr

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
    path = _path()
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise UserError(tr("{path} comes from a newer Loop Desktop.", path=path))
        return msgspec.convert(stored, Answers)
    except (FileNotFoundError, NotADirectoryError):
        return Answers()
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(tr("{path} is damaged. Mend it or delete it.", path=path)) from error


@contextlib.contextmanager
def changing_answers() -> Iterator[Answers]:
    """Yield the answers to be changed, and save them. The window and the command line may do so at once."""
    path = _path()
    try:
        with FileLock(path.with_suffix(".lock")):
            answers = load_answers()
            yield answers
            write_atomically(path, json.dumps(msgspec.to_builtins(answers, order="deterministic"), indent=2).encode())
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error


def _path() -> Path:
    return data_folder() / "trust.json"
