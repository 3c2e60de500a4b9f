"""What the core tells its clients about a chat, besides its conversation."""

from pathlib import PurePath, PurePosixPath

from msgspec import Struct

from loop_desktop.backends.address import (
    ChatAddress,
    ContinuedAddress,
    FileAddress,
    NewChatAddress,
    SampleAddress,
    ServerAddress,
)
from loop_desktop.conversation.delivery import DeliveryState
from loop_desktop.conversation.state import Ability, Job, Prompt

__all__ = [
    "ChatAddress",
    "ChatState",
    "ContinuedAddress",
    "FileAddress",
    "FolderFacts",
    "NewChatAddress",
    "QueueState",
    "QueuedPrompt",
    "SampleAddress",
    "ServerAddress",
]


class FolderFacts(Struct, frozen=True, omit_defaults=True):
    """The folder that a chat's agent works in, as it was when the core last looked."""

    path: str = ""
    project: str = ""
    """What the chat is listed under: the main checkout, if the folder is in a worktree of ours."""
    exists: bool = False
    is_repository: bool = False
    branch: str = ""
    worktree: str = ""
    """The top of that worktree."""

    def full_name(self, name: str) -> str:
        """Return the whole path of a file that the conversation names."""
        # On Windows, the folder may be on another machine.
        kind = PurePosixPath if self.path.startswith("/") else PurePath
        return str(kind(self.path) / name)


class ChatState(Struct, frozen=True, omit_defaults=True):
    id: str = ""
    """Names the chat across restarts."""
    draft_id: str = ""
    title: str = ""
    address: ChatAddress | None = None
    record: FileAddress | None = None
    size: int = 0
    """That file's, when the core last looked."""
    folder: FolderFacts = FolderFacts()
    takes_prompts: bool = False
    abilities: Ability = Ability.NONE
    never_asks: bool = False
    """Its agent, or the one that would continue it, runs every tool without approval."""
    agent_choice: tuple[str, ...] = ()
    """What would begin another chat with its agent. Only a chat that the core drives has one."""
    is_kept_copy: bool = False
    is_on_server: bool = False
    files_url: str = ""
    """Where a player may fetch a server's file by itself. It ends with a placeholder for the path."""
    unread: bool = False
    is_unsaved: bool = False
    is_working: bool = False
    """A turn is starting, running or having its checkpoint taken."""
    delay: str = ""
    """What a prompt is noticeably waiting for."""
    compact_obstacle: str = ""
    shell_jobs: tuple[Job, ...] = ()
    latest_command: str = ""
    """The key of the user's own command that ended last, until it has been attached or passed over."""
    continues_at: int | None = None
    """When it will go on by itself, after a usage limit."""
    changed_files: int = 0
    restored_files: int = 0
    """How far an undo has come."""
    git_output: str = ""
    """The end of what git and its hooks have printed during a commit, a push or a fetch."""
    delivery: DeliveryState = DeliveryState()

    @property
    def is_driven(self) -> bool:
        return bool(self.agent_choice)


class QueuedPrompt(Struct, frozen=True):
    number: int
    """Names it in requests, since its place shifts whenever a run ends."""
    prompt: Prompt
    can_steer: bool = False


class QueueState(Struct, frozen=True, omit_defaults=True):
    prompts: tuple[QueuedPrompt, ...] = ()
    can_resume: bool = False
    problem: str = ""
    returned: Prompt = Prompt()
    """What has left the queue, and belongs in the draft."""
