"""Which of the names in a conversation are text files of its project."""

import os
import shutil
from pathlib import Path

from loop_desktop.host.decoding import encoding_of
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace

_SNIFFED = 8192


def is_source(workspace: Workspace, name: str) -> bool:
    """This may block."""
    # Opening a chat asks this of its code spans, and a mere look elsewhere could mount a share.
    if not workspace.folder or not Path(os.path.normpath(workspace.full_name(name))).is_relative_to(workspace.folder):
        return False
    try:
        path = Path(os.path.realpath(workspace.file(name)))
        if not path.is_relative_to(os.path.realpath(workspace.folder)):
            return False
        with path.open("rb") as file:
            start = file.read(_SNIFFED)
    except (UserError, OSError):
        return False
    return "\0" not in start.decode(encoding_of(start), "replace")


def copy_source(workspace: Workspace, name: str, destination: Path) -> None:
    try:
        shutil.copyfile(workspace.file(name), destination)
    except OSError as error:
        raise UserError(tr("{path} cannot be written: {reason}.", path=destination, reason=reason(error))) from error
