"""What the library says about a chat."""

from datetime import date, datetime, time
from pathlib import Path

from msgspec import Struct

from loop_desktop.host.folders import folder_name

MOST_HITS = 50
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
    kept: bool = False
    """The original is gone, and `file` is our copy."""
    is_one_file: bool = True
    """A copy of `file` would hold all of the chat, and no other."""
    unfinished: bool = False
    """When the file was read, it had just been written and its last turn had not ended."""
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
    """Its server, or its agent's hook in a terminal, says that it waits for the user."""
    server: str = ""
    """The Loop server that lists it, and owns its title and marks."""
    machine: str = ""
    """The name of the machine that it is on, if not this computer. Only a client sets this."""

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
    time: int = 0
    matches: int = 0
    """How many of the chat's messages match; 0 if they were not counted."""


class SearchScope(Struct, frozen=True):
    """What a search is limited to."""

    project: str = ""
    """A folder, or the last part of its name."""
    agent: str = ""
    """A name, or one of its words."""
    since: date | None = None
    until: date | None = None

    def covers(self, entry: Entry) -> bool:
        project = self.project
        if project and project != folder_name(entry.project) and not Path(entry.project).is_relative_to(project):
            return False
        agent = entry.agent.casefold()
        return not self.agent or self.agent.casefold().replace("-", " ") in (agent.replace("-", " "), *agent.split())

    def times(self) -> range:
        """Return the milliseconds of its local days. Windows knows no local time before 1971 or after 2999."""

        def moment(day: date, hour: time) -> int:
            return int(datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), hour).timestamp() * 1000)

        first = moment(self.since, time.min) if self.since else 0
        return range(first, moment(self.until, time.max) + 1 if self.until else 1 << 62)


class Traced(Struct, frozen=True):
    """A turn that changed a file."""

    entry: Entry
    turn: int
    prompt: str
    time: int
    holder: Entry
    """The record that has `message`: the chat's own, or its sub-agent's."""
    message: str
    call: str = ""
    """Empty if only a checkpoint shows the change."""
    undone: bool = False


class Progress(Struct, frozen=True):
    done: int = 0
    total: int = 0
    """How many chats this update has to read."""
