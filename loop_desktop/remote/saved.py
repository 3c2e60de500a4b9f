"""The machines that the user has added, kept in `machines.json`, and the command that leads to each."""

import hashlib
from pathlib import Path
from typing import Literal

from msgspec import Struct

from loop_desktop.host.command_words import words_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.host.language import tr
from loop_desktop.host.stored_json import read_stored, write_stored

VERSION = 1
Kind = Literal["ssh", "wsl", "command"]
_SSH_OPTIONS = (
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "ConnectTimeout=20",
    "ServerAliveInterval=20",
)


class SavedMachine(Struct, frozen=True):
    name: str
    kind: Kind
    target: str
    """A destination of ssh's, a distribution, or a command that runs the rest of its line there."""
    gets_secrets: bool = False
    """This computer's keys and MCP servers are sent to it."""

    def shell_command(self) -> list[str]:
        """Return what starts `sh` there, with its standard streams for ours."""
        if self.kind == "ssh":
            return ["ssh", "-T", *(f"-o{option}" for option in _SSH_OPTIONS), "--", self.target, "sh"]
        if self.kind == "wsl":
            return ["wsl.exe", "--distribution", self.target, "--exec", "sh"]
        try:
            return [*words_of(self.target), "sh"]
        except ValueError as error:
            raise UserError(tr("The command has a quotation mark that is not closed.")) from error


class _Stored(Struct):
    machines: list[SavedMachine] = []


def machines_file() -> Path:
    return data_folder() / "machines.json"


def folder_for(name: str) -> Path:
    """Return where this computer keeps what it knows of a machine."""
    return data_folder() / "machines" / hashlib.sha256(ascii(name).encode()).hexdigest()[:16]


def load_machines() -> dict[str, SavedMachine]:
    stored = read_stored(machines_file(), VERSION, _Stored) or _Stored()
    return {machine.name: machine for machine in stored.machines if machine.name}


def machine_named(name: str) -> SavedMachine:
    """Return the saved machine with this name, or else take the name for a destination of ssh's."""
    return load_machines().get(name) or SavedMachine(name, "ssh", name)


def save_machine(machine: SavedMachine) -> None:
    machines = load_machines()
    if machines.get(machine.name) != machine:
        _store(machines | {machine.name: machine})


def forget_machine(name: str) -> None:
    _store({other: machine for other, machine in load_machines().items() if other != name})


def _store(machines: dict[str, SavedMachine]) -> None:
    write_stored(machines_file(), VERSION, _Stored(list(machines.values())), indent=2)
