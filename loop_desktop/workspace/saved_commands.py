"""The commands that the user has saved for each project, such as Test and Dev server."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from loop_desktop.host.file_lock import FileLock
from loop_desktop.host.folders import data_folder
from loop_desktop.host.stored_json import read_stored, write_stored

VERSION = 1
TEST = "Test"
"""The name of the command that checks a project. It is stored in English, whatever the language."""


class SavedCommand(Struct, frozen=True):
    name: str
    line: str


class _SavedFile(Struct):
    projects: dict[str, list[SavedCommand]] = {}


def saved_commands(project: Path | str) -> list[SavedCommand]:
    return _read().projects.get(os.path.realpath(project), [])


def save_commands(project: Path | str, commands: Sequence[SavedCommand]) -> None:
    """Replace a project's commands, or raise `UserError`."""
    with FileLock(_path().with_suffix(".lock")):
        saved = _read()
        saved.projects[os.path.realpath(project)] = list(commands)
        write_stored(_path(), VERSION, saved, indent=2)


def save_command(project: Path | str, command: SavedCommand) -> None:
    """Add a command, in place of any with its name."""
    by_name = {saved.name: saved for saved in [*saved_commands(project), command]}
    save_commands(project, list(by_name.values()))


def check_command(project: Path | str) -> str:
    """Return the line of the project's Test command, or nothing."""
    return next((command.line for command in saved_commands(project) if command.name == TEST), "")


def _path() -> Path:
    return data_folder() / "commands.json"


def _read() -> _SavedFile:
    return read_stored(_path(), VERSION, _SavedFile) or _SavedFile()
