"""The one interface between a chat and its source. Events come out; commands go in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from enum import Flag, auto
from functools import cached_property
from typing import TYPE_CHECKING

from loop_desktop.backends.address import ChatAddress, FileAddress
from loop_desktop.conversation.events import Event
from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Prompt, Reply
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace
from loop_desktop.workspace.worktrees import workspace_at

if TYPE_CHECKING:
    from loop_desktop.files.source import FileSource

Emit = Callable[[Event], None]


class Ability(Flag):
    """What a backend can do besides showing history. The window hides the rest."""

    NONE = 0
    PROMPT = auto()
    IMAGES = auto()
    COMPACT = auto()
    CLEAR = auto()
    """The prompt `/clear` makes the model forget the chat so far."""
    STEER = auto()
    FILES = auto()
    CONTINUE = auto()
    """The agent that saved this chat may be able to take it over."""


class Unsupported(UserError):
    def __init__(self) -> None:
        super().__init__(tr("This chat cannot do that."))


class Cancelled(Exception):
    """The user stopped a compaction, which is no failure."""


class Backend(ABC):
    """A source of one conversation.

    Everything runs on the window's thread, so no method may hold it for more than a few milliseconds. A command that
    fails raises `UserError`; trouble that no command caused is sent as a `Problem` event.
    """

    abilities = Ability.NONE
    """May change once an agent has started; an event always follows."""
    id = ""
    """Names the chat across restarts. A chat without one keeps no draft."""
    unsaved = False
    """Part of the conversation is only in memory, because a write failed."""
    asks_first = True
    """False where tools always run without approval, which the window must not hide."""
    runs_elsewhere = False
    """A run goes on after the window has closed."""
    agent_choice: tuple[str, ...] = ()
    """The preset's id and arguments that would begin another chat with this agent, less any that skip approvals."""
    record: FileAddress | None = None
    """The file on this computer that holds the chat, or will."""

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

    @property
    def is_saved(self) -> bool:
        """Whoever holds the chat has written all of it."""
        return not self.unsaved

    @property
    def can_reopen(self) -> bool:
        """Closing it now, and opening its `record` later, would lose nothing."""
        return False

    @property
    def is_kept_copy(self) -> bool:
        """It reads our copy of a saved chat, whose agent no longer has the session."""
        return False

    @property
    def unread(self) -> bool | None:
        """The source's own mark, or None where it keeps none."""
        return None

    @abstractmethod
    async def open(self, emit: Emit) -> None:
        """Send the history and return. Later events go to the same `emit` until `close`."""

    @abstractmethod
    async def close(self) -> None:
        """Stop sending events and release every process, file and connection."""

    async def prompt(self, prompt: Prompt) -> None:
        """Return once the prompt is safely part of the conversation; `Run` events tell how it goes on."""
        raise Unsupported

    async def steer(self, prompt: Prompt) -> bool:
        """Put a prompt into the running turn. Return False if it was not taken, and must be sent as usual."""
        return False

    async def stop(self) -> None:
        raise Unsupported

    async def reject(self, approval_id: str, answer_id: str) -> None:
        """Answer no, with the user's reason about to follow."""
        await self.approve(approval_id, answer_id)

    async def give_way(self) -> None:
        """End the turn after a rejection, so that the user's reason is what the model reads next."""
        raise Unsupported

    def show_note(self, message: Message) -> None:
        """Add or replace a notice of the user's own, which the model does not see."""
        raise Unsupported

    async def job_output(self, job_id: str) -> str:
        """Return the end of what a background job has printed."""
        raise Unsupported

    async def stop_job(self, job_id: str) -> None:
        raise Unsupported

    async def sign_in(self, method_id: str, key: str) -> bool:
        """Use one of the `Problem`'s ways. Return whether a prompt now waits for `prompt_again`."""
        raise Unsupported

    def prefer(self, choices: Mapping[str, str]) -> None:  # noqa: B027
        """Have a chat that has just been begun start with these choices, by option, where they are offered."""

    def start_in_mode(self, name: str) -> None:  # noqa: B027
        """Have a chat that has just been begun start in the mode with this id or name. Empty means the usual one."""

    def prepare(self) -> None:  # noqa: B027
        """Start the agent now, since a prompt is about to be written."""

    async def compact(self) -> None:
        """Return when compaction has succeeded."""
        raise Unsupported

    async def approve(self, approval_id: str, answer_id: str) -> None:
        raise Unsupported

    async def answer(self, questions_id: str, replies: Sequence[Reply]) -> None:
        raise Unsupported

    async def choose(self, option_id: str, choice_id: str) -> None:
        raise Unsupported

    async def retry(self) -> bool:
        """Try again whatever the current `Problem` reports. Return whether a prompt now waits for `prompt_again`."""
        raise Unsupported

    async def prompt_again(self) -> None:
        """Start another attempt at the latest prompt."""
        raise Unsupported

    async def load_all(self) -> None:
        """Send all earlier rounds, with `Loading` events on the way. Called only while `has_earlier` is set."""
        raise Unsupported

    async def load_earlier(self) -> None:
        """Send a `Prepend` with the rounds before the first message. Called only while `has_earlier` is set."""
        raise Unsupported

    def set_reading(self, reading: bool) -> None:  # noqa: B027 (few sources want to know)
        """Say whether the end of the chat is on show in an active window."""

    def add_turns_since(self, moment: int, theirs: Sequence[Message]) -> None:  # noqa: B027
        """Add the turns in the agent's own record that were made elsewhere, after our last one ended."""

    def revise(self, start: int, messages: Sequence[Message]) -> None:  # noqa: B027
        """Replace the messages from an index on with corrected ones, among which all of the present keys are."""

    def find_child(self, session: str) -> FileAddress | None:
        """Return a sub-agent's record, if it lies beside this chat's. This may block, and is called in a thread."""
        return None

    def files(self, conversation: Conversation) -> "FileSource":
        """Return what reads the files that the conversation links to. Unless overridden, they are on this computer."""
        from loop_desktop.files.local import LocalFiles

        return LocalFiles(conversation)
