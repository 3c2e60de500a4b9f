"""Reading a local text file, and opening one in the user's editor. The file itself is never run."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.lookup import find_program, program_file
from loop_desktop.host.processes import child_environment

LARGEST_FILE = 32 * 1024 * 1024

_EDITORS = {
    **dict.fromkeys(("code", "cursor", "codium"), "--goto {path}:{line}"),
    **dict.fromkeys(("zed", "subl"), "{path}:{line}"),
    "kate": "--line {line} {path}",
    **dict.fromkeys(("gedit", "gnome-text-editor", "xed", "pluma"), "+{line} {path}"),
    **dict.fromkeys(("mousepad", "notepad"), "{path}"),
}


def local_file(project: str, name: str) -> Path:
    """Return the regular file that a conversation names, or raise `UserError`."""
    # Merely looking at a network share would connect to its host.
    if any(text.replace("\\", "/").startswith("//") for text in (name, project)):
        raise UserError(tr("{path} is on a network share, which is not opened from a chat.", path=name))
    try:
        path = (Path(project) / os.path.expanduser(name)).absolute()  # noqa: PTH111
        if not path.is_file():
            missing = not path.exists()
            raise UserError(tr("{path} does not exist." if missing else "{path} is not a regular file.", path=path))
    except (OSError, ValueError) as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=name, reason=error)) from error
    return path


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error
    if len(data) > LARGEST_FILE:
        raise UserError(tr("{path} is larger than 32 MiB. Open it in an editor instead.", path=path))
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:8192]:
        raise UserError(tr("{path} is not a text file.", path=path))
    return data.decode("utf-8-sig", "replace")


def open_in_editor(path: Path, line: int, editor: str = "") -> None:
    """Start `editor`, or the first one found. It outlives this program."""
    try:
        words = [word.strip('"') for word in shlex.split(editor, posix=sys.platform != "win32")] or _found()
        if not any("{path}" in word for word in words):
            words.append("{path}")
        command = [word.replace("{line}", str(line)).replace("{path}", str(path)) for word in words]
        command[0] = program_file(command[0])
        if command[0].lower().endswith((".cmd", ".bat")) and set(str(path)) & set('&|<>^%"!'):
            # cmd.exe would take those for its own syntax.
            command = [program_file("notepad"), str(path)]
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            env=child_environment(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError) as error:
        raise UserError(tr("The editor could not be started: {reason}.", reason=error)) from error


def _found() -> list[str]:
    for name, arguments in _EDITORS.items():
        if find_program(name):
            return [name, *arguments.split()]
    if sys.platform == "darwin":
        return ["open", "-t"]
    raise UserError(tr("No editor was found. Name one in the settings."))
