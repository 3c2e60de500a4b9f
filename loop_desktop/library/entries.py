"""What the library says about a chat."""

from pathlib import Path

from msgspec import Struct

MOST_HITS = 50
MOST_PER_CHAT = 3
"""What a search returns, unless it is asked for more."""


class Entry(Struct, frozen=True, kw_only=True):
    id: str
    """Stays the same when the agent compresses or archives the file, and when the index is rebuilt."""
    file: str
    session: str = ""
    """Which conversation of `file`, where that is a database."""
    title: str = ""
    has_own_title: bool = False
    """The agent gave it that title, rather than its first prompt."""
    agent: str = ""
    project: str = ""
    folder: str = ""
    """Where it works, if that is a worktree of the project."""
    session_id: str = ""
    """The agent's own id, by which it resumes the session."""
    earlier_sessions: tuple[str, ...] = ()
    """The agent's sessions that a chat of ours left behind when its context was cleared."""
    parent: str = ""
    """The `session_id` of the chat that started this sub-agent."""
    updated: int = 0
    unfinished: bool = False
    """The last turn had not ended when the file was read."""
    problem: str = ""
    """Why the chat cannot be opened."""
    ours: bool = False
    """We drove this chat, and `file` is its journal."""
    saved: "Entry | None" = None
    """The agent's own record of a chat that we drove."""
    pinned: bool = False
    archived: bool = False
    pinned_by_agent: bool = False
    archived_by_agent: bool = False
    """The agent's own files say so, and are not ours to change."""
    unread: bool = False
    waiting: bool = False
    """Its server says that it waits for the user."""

    @property
    def path(self) -> Path:
        return Path(self.file)


class Hit(Struct, frozen=True):
    entry: Entry
    message: str
    """The key of the message that matches."""
    part: int
    offset: int
    """Where the match starts in the source text of that part; 0 for a tool call."""
    snippet: str
    spans: tuple[tuple[int, int], ...]
    """The start and end of each match in `snippet`."""


class Progress(Struct, frozen=True):
    done: int = 0
    total: int = 0
    """How many chats this update has to read."""
