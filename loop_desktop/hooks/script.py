"""The script that every hook calls. Only it names our program, so an upgrade changes no file of an agent's."""

import contextlib
import shlex
from pathlib import Path

from loop_desktop.host.folders import data_folder, hook_script

_TEXT = """#!/bin/sh
# Agents' hooks call this file. Loop Desktop writes it again when its program moves.
export LOOP_DESKTOP_HOME={home}
if [ "$2" = go-on ]; then
    # This follows every tool, and matters only while a session waits.
    for mark in "$LOOP_DESKTOP_HOME/hooks/waiting/$1".*; do [ -e "$mark" ] || exit 0; done
fi
[ -x {program} ] && {program} {arguments} "$@" && exit 0
found=$(command -v loop-desktop)
case $found in /*) "$found" hook "$@" ;; esac
exit 0
"""


def write_script() -> None:
    """Raise `OSError` if it cannot be written."""
    from loop_desktop.host.atomic import write_atomically
    from loop_desktop.host.processes import own_command
    from loop_desktop.remote.installed import lasting

    program, *arguments = lasting(own_command("hook"))
    text = _TEXT.format(
        home=shlex.quote(data_folder().absolute().as_posix()),
        program=shlex.quote(Path(program).as_posix()),
        arguments=shlex.join(arguments),
    )
    content = text.encode(errors="surrogateescape")
    if not hook_script().exists() or hook_script().read_bytes() != content:
        write_atomically(hook_script(), content)


def follow_program() -> None:
    """Point the hooks at the program that is running now."""
    with contextlib.suppress(OSError):
        write_script()
