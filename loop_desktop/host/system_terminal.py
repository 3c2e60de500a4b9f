"""Opening the system's own terminal. It outlives this program."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.lookup import find_program, program_file

_BEFORE_COMMAND = {
    "xdg-terminal-exec": (),
    "x-terminal-emulator": ("-e",),
    "ptyxis": ("--",),
    "gnome-terminal": ("--",),
    "kgx": ("--",),
    "konsole": ("-e",),
    "xfce4-terminal": ("-x",),
    "mate-terminal": ("-x",),
    "ghostty": ("-e",),
    "kitty": (),
    "alacritty": ("-e",),
    "wezterm": ("start", "--"),
    "foot": (),
    "xterm": ("-e",),
}


def open_terminal(
    folder: str, env: Mapping[str, str], command: Sequence[str] = (), added: Mapping[str, str] | None = None
) -> None:
    """Open a shell in a folder, or run a command there with some variables `added`. This may block."""
    if launcher_for().is_far:
        raise UserError(tr("That is on another machine. Use the terminal under the chat."))
    added = {"PATH": env.get("PATH", ""), **(added or {})}
    quiet = subprocess.DEVNULL
    try:
        if sys.platform == "win32":
            words = command or [env.get("COMSPEC") or program_file("cmd")]
            subprocess.Popen(words, cwd=folder, env={**env, **added}, creationflags=subprocess.CREATE_NEW_CONSOLE)
        else:
            words = _opening(_script(folder, command, added), env)
            subprocess.Popen(
                words, cwd=folder, env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            )
    except (OSError, ValueError) as error:
        raise UserError(tr("The terminal could not be started: {reason}.", reason=error)) from error


def _script(folder: str, command: Sequence[str], added: Mapping[str, str]) -> str:
    """Many terminals are opened by a server, which has neither our folder nor our variables."""
    enter = f"cd {shlex.quote(folder)} || exit"
    if not command:
        return f'{enter}; exec "${{SHELL:-/bin/sh}}"'
    run = shlex.join(["/usr/bin/env", *(f"{name}={value}" for name, value in added.items()), *command])
    # After a failure the window stays, so that the reason can be read.
    return f"{enter}; {run} || read -r _"


def _opening(script: str, env: Mapping[str, str]) -> list[str]:
    for name in filter(None, (env.get("TERMINAL"), *_BEFORE_COMMAND) if sys.platform != "darwin" else ()):
        if program := find_program(name, env.get("PATH")):
            return [program, *_BEFORE_COMMAND.get(Path(name).name, ("-e",)), "/bin/sh", "-c", script]
    if sys.platform != "darwin":
        raise UserError(tr("No terminal was found. Name one in the variable TERMINAL."))
    handle, file = tempfile.mkstemp(suffix=".command")
    with os.fdopen(handle, "wb") as opened:
        opened.write(os.fsencode(f'#!/bin/sh\nrm "$0"\n{script}\n'))
    Path(file).chmod(0o700)
    return ["/usr/bin/open", file]
