"""Our own JSON files. Each is an object with a `version`, and one from a later release is never overwritten."""

import contextlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr

Stored = TypeVar("Stored")


class DamagedFile(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(tr("{path} is damaged. Repair it or delete it.", path=path))


class NewerFile(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(tr("{path} was saved by a newer Loop Desktop.", path=path))


def read_stored(path: Path, version: int, kind: type[Stored]) -> Stored | None:
    """Return a file's content, or None if there is no file. Raise `DamagedFile`, `NewerFile` or another `UserError`."""
    return read_stored_with(path, version, lambda fields: msgspec.convert(fields, kind))


def read_stored_with(path: Path, version: int, convert: Callable[[dict[str, Any]], Stored]) -> Stored | None:
    """Do as `read_stored`, for a file that takes more than a type to understand."""
    try:
        fields = json.loads(path.read_bytes())
        if fields["version"] > version:
            raise NewerFile(path)
        return convert(fields)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise DamagedFile(path) from error


def write_stored(path: Path, version: int, content: object, *, indent: int | None = None) -> None:
    """Save a struct or a dictionary, or raise `UserError`. The caller has read the file, and so checked its version."""
    # Unlike msgspec's, this encoder takes the lone surrogates that stand for a file name's invalid bytes.
    text = json.dumps(msgspec.to_builtins(content) | {"version": version}, indent=indent)
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=path, reason=reason(error))) from error


def overwrite_stored(path: Path, version: int, content: object) -> None:
    """Do as `write_stored` for a file that is begun again if it is damaged."""
    with contextlib.suppress(DamagedFile):
        read_stored_with(path, version, dict)
    write_stored(path, version, content)


def set_aside(path: Path) -> Path:
    """Rename a damaged file, so that a new one can be begun. Return where it is now: where it was, if that fails."""
    with contextlib.suppress(OSError):
        return path.rename(path.with_suffix(f".damaged-{time.time_ns()}"))
    return path
