"""Opening a file in the user's editor. The file itself is never run."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from loop_desktop.host.command_words import words_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.lookup import find_program, program_file

_EDITORS = {
    **dict.fromkeys(("code", "cursor", "codium"), "--goto {path}:{line}"),
    **dict.fromkeys(("zed", "subl"), "{path}:{line}"),
    "kate": "--line {line} {path}",
    **dict.fromkeys(("gedit", "gnome-text-editor", "xed", "pluma"), "+{line} {path}"),
    **dict.fromkeys(("mousepad", "notepad"), "{path}"),
}


def open_in_editor(path: Path, line: int, editor: str, env: Mapping[str, str]) -> None:
    """Start `editor`, or the first one found. It outlives this program."""
    try:
        words = words_of(editor) or _found(env["PATH"])
        if not any("{path}" in word for word in words):
            words.append("{path}")
        command = [word.replace("{line}", str(line)).replace("{path}", str(path)) for word in words]
        command[0] = program_file(command[0], env["PATH"])
        if command[0].lower().endswith((".cmd", ".bat")) and set(str(path)) & set('&|<>^%"!'):
            # cmd.exe would take those for its own syntax.
            command = [program_file("notepad"), str(path)]
        quiet = subprocess.DEVNULL
        subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            env=env,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError) as error:
        raise UserError(tr("The editor could not be started: {reason}.", reason=error)) from error


def _found(path: str) -> list[str]:
    for name, arguments in _EDITORS.items():
        if find_program(name, path):
            return [name, *arguments.split()]
    if sys.platform == "darwin":
        return ["open", "-t"]
    raise UserError(tr("No editor was found. Name one in the settings."))
