"""Switching an agent's hooks on and off, after showing the exact change. All of it waits for the disk."""

import contextlib
import difflib
import sys
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from loop_desktop.hooks import codex
from loop_desktop.hooks.agents import NAME, ON_WINDOWS, home_of, own_files
from loop_desktop.hooks.events import AGENT_NAMES
from loop_desktop.hooks.script import write_script
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.shells import Dialect, system_shell


class HookState(StrEnum):
    OFF = "off"
    ON = "on"
    UNTRUSTED = "untrusted"
    OUTDATED = "outdated"
    """The files are not as this installation would write them."""
    UNAVAILABLE = "unavailable"


class HookStatus(NamedTuple):
    state: HookState
    remark: str = ""

    @property
    def is_on(self) -> bool:
        return self.state not in (HookState.OFF, HookState.UNAVAILABLE)


class FileEdit(NamedTuple):
    """An empty text is a file that is not there."""

    path: Path
    old: str
    new: str

    def as_diff(self) -> str:
        before, after = (str(self.path) if text else "/dev/null" for text in (self.old, self.new))
        lines = difflib.unified_diff(self.old.splitlines(), self.new.splitlines(), before, after, lineterm="")
        return "\n".join(lines).encode(errors="replace").decode() + "\n"


class Switching(NamedTuple):
    """What switching one agent's hooks on or off changes."""

    agent: str
    is_on: bool
    edits: list[FileEdit]

    def as_diff(self) -> str:
        return "".join(edit.as_diff() for edit in self.edits)

    def advice(self) -> str:
        if not self.is_on:
            return ""
        if self.agent == "codex":
            return tr("Codex runs these hooks only once you trust them: start Codex, and answer “Hooks need review”.")
        return tr("A session that is open now gets the hooks when you start it again.")

    def carry_out(self) -> None:
        for edit in self.edits:
            if _text_of(edit.path) != edit.old:
                raise UserError(tr("{path} has just changed, so it was left alone. Try again.", path=edit.path))
        try:
            if self.is_on:
                write_script()
            for edit in self.edits:
                _apply(edit)
        except OSError as error:
            words = tr("{path} cannot be written: {reason}.", path=error.filename, reason=reason(error))
            raise UserError(words) from error


def plan_switching(agent: str, environment: Mapping[str, str], *, on: bool) -> Switching:
    if on and (obstacle := _obstacle(agent)):
        raise UserError(obstacle)
    home = home_of(agent, environment)
    edits = [FileEdit(home / name, _text_of(home / name), text * on) for name, text in own_files(agent).items()]
    if agent == "codex":
        file = home / codex.FILE
        old = _text_of(file)
        new = codex.with_ours(file, old) if on else codex.without_ours(file, old)
        is_ours_alone = new != old and codex.is_empty(new) and not file.is_symlink()
        edits = [FileEdit(file, old, "" if is_ours_alone else new)]
    return Switching(agent, on, [edit for edit in edits if edit.old != edit.new])


def status_of(agent: str, environment: Mapping[str, str]) -> HookStatus:
    """Tell it from the agent's own files, which the user may have changed since."""
    if obstacle := _obstacle(agent):
        return HookStatus(HookState.UNAVAILABLE, obstacle)
    try:
        if not plan_switching(agent, environment, on=False).edits:
            return HookStatus(HookState.OFF)
        if plan_switching(agent, environment, on=True).edits:
            return HookStatus(HookState.OUTDATED, tr("Its hooks were changed. Switch them off and on again."))
        file = home_of(agent, environment) / codex.FILE
        if agent == "codex" and not codex.is_trusted(file, _text_of(file)):
            return HookStatus(HookState.UNTRUSTED, tr("Not yet trusted in Codex"))
    except UserError as error:
        return HookStatus(HookState.UNAVAILABLE, str(error))
    if not SettingsStore().current.checkpoints:
        return HookStatus(HookState.ON, tr("Checkpoints are off in the settings"))
    return HookStatus(HookState.ON)


def hooked_agent(name: str) -> str:
    """Return the id of the agent with this id or name, or nothing if it can have no hooks."""
    plain = name.strip().lower().replace("-", " ")
    return next((agent for agent, label in AGENT_NAMES.items() if plain in (agent, label.lower())), "")


def _obstacle(agent: str) -> str:
    """Return why this agent can have no hooks on this system, if it cannot."""
    if sys.platform != "win32":
        return ""
    if agent not in ON_WINDOWS:
        return tr("Hooks for {agent} need Linux, macOS or WSL.", agent=AGENT_NAMES[agent])
    if system_shell().dialect is not Dialect.GIT_BASH:
        return tr("Hooks need Git Bash, which comes with Git for Windows.")
    return ""


def _text_of(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise UserError(tr("{path} cannot be read: {reason}.", path=path, reason=reason(error))) from error


def _apply(edit: FileEdit) -> None:
    if edit.new:
        edit.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(edit.path, edit.new.encode(errors="surrogateescape"), private=False)
        return
    edit.path.unlink()
    for folder in edit.path.parents[:2]:
        if NAME in (folder.name, folder.parent.name):
            # It stays if the user has put something in it.
            with contextlib.suppress(OSError):
                folder.rmdir()
