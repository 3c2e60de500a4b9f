"""Writing an unexpected exception to `errors.log`, with no key in it."""

import contextlib
import os
import sys
import time
import traceback
from pathlib import Path

from loop_desktop import __version__
from loop_desktop.host.errors import reason
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.patterns import lazy_pattern

LARGEST_LOG = 1 << 20
LONGEST_ENTRY = 1 << 16
_LIKE_A_KEY = lazy_pattern(r"\bsk-[\w-]{8,}|(?<=Bearer )[\w.~+/=-]{8,}")


def logged(error: Exception) -> str:
    """Write the traceback down, and return what to tell the user."""
    from loop_desktop.host.keys import without_keys

    trace = _LIKE_A_KEY.sub("[key]", without_keys("".join(traceback.format_exception(error))))[:LONGEST_ENTRY]
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(trace)
    path = data_folder() / "errors.log"
    kind = type(error).__name__
    try:
        _append(path, f"{time.strftime('%Y-%m-%d %H:%M:%S')} Loop Desktop {__version__} on {sys.platform}\n{trace}\n")
    except OSError as failure:
        return tr(
            "Something went wrong ({kind}), and could not be logged: {reason}.", kind=kind, reason=reason(failure)
        )
    return tr("Something went wrong ({kind}). The details are in {path}.", kind=kind, path=path)


def _append(path: Path, entry: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > LARGEST_LOG:
        path.replace(path.with_suffix(".old.log"))
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(entry.encode(errors="backslashreplace"))
