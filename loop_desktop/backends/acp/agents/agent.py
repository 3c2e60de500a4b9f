"""Any ACP agent. A preset is a subclass that says how to start one, and mends what it sends."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from shutil import which
from typing import NamedTuple

from loop_desktop.backends.acp.fields import Json
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.programs import locate, search_path


class Launch(NamedTuple):
    command: list[str]
    env: dict[str, str]


class Turn(NamedTuple):
    """A prompt that is being worked on."""

    session_id: str
    project: str
    started: int
    ask: Callable[[Json], Awaitable[Json]]
    """Puts a `session/request_permission` to the user."""


class Agent:
    id = "custom"
    name = ""
    usual_command: tuple[str, ...] = ()
    install = ""
    """The command that installs it."""
    sign_in = ""
    """The command that signs in to it."""
    compacts = False
    """It takes `/compact`, whether or not it lists that command."""
    asks_first = True
    commands_survive_cancel = False

    def __init__(self, arguments: Sequence[str] = ()) -> None:
        self.arguments = tuple(arguments)
        """The command that the user gave in place of the usual one."""

    @property
    def command(self) -> list[str]:
        return list(self.arguments or self.usual_command)

    @property
    def label(self) -> str:
        return self.name or Path(self.command[0]).stem

    def installed(self) -> bool:
        """A quick look, for a list of agents. Starting one also asks the user's shell, so it may yet succeed."""
        return which(self.command[0], path=search_path()) is not None

    def install_hint(self) -> str:
        if self.install and not self.arguments:
            return tr("{agent} is not installed. Install it with: {command}", agent=self.label, command=self.install)
        return tr("The program {program} was not found.", program=self.command[0])

    async def launch(self) -> Launch:
        """Return how to start it, or raise `UserError`."""
        program, *arguments = self.command
        if not (found := await locate(program)):
            raise UserError(self.install_hint())
        return Launch([found[0], *arguments], found[1])

    def rewrite(self, update: Json) -> list[Json]:
        """Return the standard updates that one of its own stands for.

        Besides the standard, a call may carry `exitCode`, `childSession`, `argumentsDelta`, `output` and the status
        `stopped`; usage may carry `breakdown`, `totalTokens` and `compactable`; a command may carry `skill`; and there
        are the kinds `_error` and `_status`, with a `text`, and `_abandon`, with a `messageId`.
        """
        return [update]

    def prompt_fields(self, prompt: Prompt) -> Json:
        """Return what it wants added to `session/prompt`."""
        return {}

    async def attend(self, turn: Turn) -> None:
        """Do whatever it needs done beside ACP. Cancelled when the turn ends."""

    async def hidden_error(self, turn: Turn) -> str:
        """Return the failure of a turn that it reported as a success."""
        return ""

    def compaction_error(self, reply: str) -> str:
        """Return the failure in what it said about a `/compact` that it reported as a success."""
        return ""
