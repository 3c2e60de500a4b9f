"""Commands that a project's own files suggest. The files are read, and nothing is run."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from loop_desktop.host.errors import UserError
from loop_desktop.workspace.saved_commands import TEST, SavedCommand
from loop_desktop.workspace.workspace import Workspace

MOST_SUGGESTIONS = 30
DEV_SERVER = "Dev server"
_NAMES = {"test": TEST, "dev": DEV_SERVER, "serve": DEV_SERVER, "start": DEV_SERVER}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_RUNNERS = {"Makefile": "make", "justfile": "just", "Justfile": "just"}
_USUAL = {
    "Cargo.toml": SavedCommand(TEST, "cargo test"),
    "go.mod": SavedCommand(TEST, "go test ./..."),
    "pytest.ini": SavedCommand(TEST, "pytest"),
    "gradlew": SavedCommand(TEST, "./gradlew test"),
    "pom.xml": SavedCommand(TEST, "mvn test"),
    "manage.py": SavedCommand(DEV_SERVER, "python manage.py runserver"),
}
_TARGET = re.compile(r"^([A-Za-z][\w-]*) *:(?![:=])", re.MULTILINE)
_SCRIPT_NAME = re.compile(r"\w[\w:.-]*")


def suggested_commands(folder: str) -> list[SavedCommand]:
    """Return the suggestions, Test and Dev server first. No two have one name."""
    by_name: dict[str, SavedCommand] = {}
    for command in (*_scripts(folder), *_targets(folder), *_usual(folder)):
        by_name.setdefault(command.name, command)
    ordered = sorted(by_name.values(), key=lambda command: (command.name != TEST, command.name != DEV_SERVER))
    return ordered[:MOST_SUGGESTIONS]


def _scripts(folder: str) -> Iterator[SavedCommand]:
    try:
        names = list(json.loads(_text(folder, "package.json"))["scripts"].keys())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return
    program = next((name for lock, name in _PACKAGE_MANAGERS.items() if Path(folder, lock).exists()), "npm")
    for name in sorted(filter(_SCRIPT_NAME.fullmatch, names), key=lambda name: name != "dev"):
        yield SavedCommand(_NAMES.get(name, name), shlex.join([program, "run", name]))


def _targets(folder: str) -> Iterator[SavedCommand]:
    for file, program in _RUNNERS.items():
        for name in _TARGET.findall(_text(folder, file)):
            yield SavedCommand(_NAMES.get(name, name), f"{program} {name}")


def _usual(folder: str) -> Iterator[SavedCommand]:
    if "pytest" in _text(folder, "pyproject.toml"):
        yield SavedCommand(TEST, "uv run pytest" if Path(folder, "uv.lock").exists() else "pytest")
    yield from (command for file, command in _USUAL.items() if Path(folder, file).exists())


def _text(folder: str, name: str) -> str:
    try:
        return Workspace(folder).read_text(name)
    except UserError:
        return ""
