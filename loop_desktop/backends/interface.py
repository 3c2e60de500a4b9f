"""The one interface between a chat and its source. Events come out; commands go in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from loop_desktop.backends.address import ChatAddress, FileAddress
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Ability, Limit, Prompt, Reply
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace
from loop_desktop.workspace.worktrees import workspace_at

if TYPE_CHECKING:
    from loop_desktop.files.source import FileSource
    from loop_desktop.host.shells import Invocation

Emit = Callable[[Event], None]
Interface = TypeVar("Interface")


class Unsupported(UserError):
    def __init__(self) -> None:
        super().__init__(tr("This chat cannot do that."))


class Cancelled(Exception):
    """The user stopped a compaction, which is no failure."""


class Prompting(ABC):
    """Sending prompts, and answering what the agent asks."""

    abilities = Ability.NONE
    """May change once an agent has started; an event always follows."""

    @property
    @abstractmethod
    def is_saved(self) -> bool:
        """Whoever holds the chat has written all of it."""

    @abstractmethod
    async def prompt(self, prompt: Prompt) -> None:
        """Return once the prompt is safely part of the conversation; `Run` events tell how it goes on."""

    @abstractmethod
    async def steer(self, prompt: Prompt) -> bool:
        """Put a prompt into the running turn. Return False if it was not taken, and must be sent as usual."""

    @abstractmethod
    async def stop(self) -> None: ...

    @abstractmethod
    async def compact(self) -> None:
        """Return when compaction has succeeded."""

    @abstractmethod
    async def approve(self, approval_id: str, answer_id: str) -> None: ...

    async def reject(self, approval_id: str, answer_id: str) -> None:
        """Answer no, with the user's reason about to follow."""
        await self.approve(approval_id, answer_id)

    @abstractmethod
    async def answer(self, questions_id: str, replies: Sequence[Reply]) -> None: ...

    @abstractmethod
    async def choose(self, option_id: str, choice_id: str) -> None: ...

    @abstractmethod
    async def retry(self) -> bool:
        """Try again whatever the current `Problem` reports. Return whether a prompt now waits for `prompt_again`."""

    @abstractmethod
    def show_note(self, message: Message) -> None:
        """Add or replace a notice of the user's own, which the model does not see."""


class Driving(ABC):
    """Running the agent's process and keeping the chat's journal."""

    agent_choice: tuple[str, ...]
    """The preset's id and arguments that would begin another chat with this agent, less any that skip approvals."""

    @property
    @abstractmethod
    def can_reopen(self) -> bool:
        """Closing the chat now, and opening its journal later, would lose nothing."""

    @abstractmethod
    def prepare(self) -> None:
        """Start the agent now, since a prompt is about to be written."""

    @abstractmethod
    def set_shown(self, is_shown: bool) -> None:
        """Out of sight, what the agent streams is taken in less often."""

    @abstractmethod
    async def write_brief(self) -> None:
        """Return once a branch's brief is on disk, if its agent is waiting for one."""

    @abstractmethod
    def prefer(self, choices: Mapping[str, str]) -> None:
        """Have a chat that has just been begun start with these choices, by option, where they are offered."""

    @abstractmethod
    def start_in_mode(self, name: str) -> None:
        """Have a chat that has just been begun start in the mode with this id or name. Empty means the usual one."""

    @abstractmethod
    async def sign_in(self, method_id: str, key: str) -> bool:
        """Use one of the `Problem`'s ways. Return whether a prompt now waits for `prompt_again`."""

    @abstractmethod
    async def sign_in_command(self, method_id: str) -> "Invocation":
        """Return what to run for one of the `Problem`'s ways that needs a terminal."""

    @abstractmethod
    async def prompt_again(self) -> None:
        """Start another attempt at the latest prompt."""

    @abstractmethod
    async def give_way(self) -> None:
        """End the turn after a rejection, so that the user's reason is what the model reads next."""

    @abstractmethod
    async def job_output(self, job_id: str) -> str:
        """Return the end of what a background job has printed."""

    @abstractmethod
    async def stop_job(self, job_id: str) -> None: ...

    @abstractmethod
    def add_turns_since(self, moment: int, theirs: Sequence[Message]) -> None:
        """Add the turns in the agent's own record that were made elsewhere, after our last one ended."""

    @abstractmethod
    def revise(self, start: int, messages: Sequence[Message]) -> None:
        """Replace the messages from an index on with corrected ones, among which all of the present keys are."""

    @abstractmethod
    def note_limit(self, limit: Limit) -> None:
        """Add a usage limit that only the agent's own record tells of."""


class ServerHistory(ABC):
    """A history that a server holds, with its read mark and the files that it links to."""

    @property
    @abstractmethod
    def unread(self) -> bool: ...

    @property
    @abstractmethod
    def files(self) -> "FileSource": ...

    @abstractmethod
    def set_reading(self, reading: bool) -> None:
        """Say whether the end of the chat is on show in an active window."""

    @abstractmethod
    async def load_earlier(self) -> None:
        """Send a `Prepend` with the rounds before the first message. Called only while `has_earlier` is set."""

    @abstractmethod
    async def load_all(self) -> None:
        """Send all earlier rounds, with `Loading` events on the way. Called only while `has_earlier` is set."""


class SavedFile(ABC):
    """A file that an agent saved on its own."""

    is_kept_copy = False
    """It is our copy of a chat whose agent no longer has the session."""

    @abstractmethod
    def find_child(self, session: str) -> FileAddress | None:
        """Return a sub-agent's record, if it lies beside this chat's. This waits for the disk."""


class Backend(ABC):
    """A source of one conversation. What else it can do is in four small interfaces, each None where it cannot.

    Everything runs on the event loop, so no method may hold that for more than a few milliseconds. A command that
    fails raises `UserError`; trouble that no command caused is sent as a `Problem` event.
    """

    id = ""
    """Names the chat across restarts. A chat without one keeps no draft."""
    record: FileAddress | None = None
    """The file on this computer that holds the chat, or will."""
    prompting: Prompting | None = None
    driving: Driving | None = None
    server: ServerHistory | None = None
    saved: SavedFile | None = None

    @cached_property
    def conversation(self) -> Conversation:
        """The one copy. `emit` applies each event to it before it returns."""
        return Conversation()

    @property
    def address(self) -> ChatAddress | None:
        return self.record

    @property
    def workspace(self) -> Workspace:
        return workspace_at(self.conversation.info.project)

    @property
    def draft_id(self) -> str:
        """Names the draft. It may change once, with the first prompt."""
        return self.id

    @abstractmethod
    async def open(self, emit: Emit) -> None:
        """Send the history and return. Later events go to the same `emit` until `close`."""

    @abstractmethod
    async def close(self) -> None:
        """Stop sending events and release every process, file and connection."""


def required(interface: Interface | None) -> Interface:
    """Return one of a backend's interfaces, or raise `Unsupported` if it lacks that one."""
    if interface is None:
        raise Unsupported
    return interface
