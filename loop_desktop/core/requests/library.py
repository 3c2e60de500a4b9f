"""The list of all chats, their marks, and the library's answers about them."""

import asyncio
import zlib
from pathlib import Path
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.chats.branching.links import sources_of
from loop_desktop.chats.listing.saved_chats import add_turns_made_elsewhere
from loop_desktop.conversation.delivery import PullRequest
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.delivery.records import last_seen_pulls
from loop_desktop.host.clock import now_ms
from loop_desktop.host.frames import frame_of
from loop_desktop.library import keeping
from loop_desktop.library.entries import MOST_HITS, Entry, Hit, Progress, SearchScope, Traced
from loop_desktop.library.listing import matches_label, turn_label
from loop_desktop.library.marks import Marks, marks_of
from loop_desktop.library.writers import active_until
from loop_desktop.workspace.attempts import ListedAttempt, attempts_by_chat
from loop_desktop.workspace.worktrees import worktree_at

__all__ = [
    "MOST_HITS",
    "Entry",
    "Hit",
    "ListedAttempt",
    "Progress",
    "SearchScope",
    "Traced",
    "marks_of",
    "matches_label",
    "turn_label",
]


class _ChatOwner(Protocol):
    """What keeps a chat's name and marks: a Loop server, or our library."""

    async def pin(self, entry: Entry, pinned: bool, /) -> None: ...
    async def archive(self, entry: Entry, archived: bool, /) -> None: ...
    async def rename(self, entry: Entry, name: str, /) -> None: ...
    async def delete(self, entry: Entry, /) -> None: ...


class Listing(Struct, frozen=True):
    revision: int = -1
    saved: list[Entry] = []
    on_servers: list[Entry] = []
    servers: tuple[str, ...] = ()
    marks: dict[str, Marks] = {}
    active_until: dict[str, float] = {}
    """By id, until when another program seems to be in the middle of a turn."""
    worktree_branches: dict[str, str] = {}
    """By folder."""
    progress: Progress = Progress()
    problem: str = ""
    sources: dict[str, str] = {}
    """By the id of a branch or a hand-over, that of the chat which it goes on from."""
    pulls: dict[str, PullRequest] = {}
    """By id, as they were last seen."""
    attempts: dict[str, ListedAttempt] = {}
    """By the id of a chat that is one of several attempts."""


class ListingParts(Struct, frozen=True):
    """A listing cut into parts, so that a slow link carries only those that have changed."""

    digests: dict[str, int] = {}
    """Of every part."""
    entries: dict[str, list[Entry]] = {}
    rest: Listing | None = None
    """All but the saved chats."""


@query
async def listing(session: ClientSession, revision: int) -> Listing:
    """Return the chats, as soon as they may differ from those of a revision."""
    return await _listing_after(session, revision)


@query
async def listing_changes(session: ClientSession, known: dict[str, int]) -> ListingParts:
    """Return the parts whose digests are not the `known` ones, as soon as there are any."""
    await asyncio.to_thread(lambda: session.services.library)
    if not session.services.saved_chats.entries():
        await session.services.saved_chats.reload()
    revision = -1
    while True:
        whole = await _listing_after(session, revision)
        changes = await asyncio.to_thread(_changed_parts, whole, known)
        if changes.digests != known:
            return changes
        revision = whole.revision


def _changed_parts(whole: Listing, known: dict[str, int]) -> ListingParts:
    entries: dict[str, list[Entry]] = {}
    for entry in sorted(whole.saved, key=lambda entry: entry.id):
        entries.setdefault(f"{zlib.crc32(ascii(entry.id).encode()) % 256:x}", []).append(entry)
    rest = replace(whole, revision=0, saved=[])
    digests = {part: zlib.crc32(frame_of(content)) for part, content in (*entries.items(), ("", rest))}
    changed = {part: content for part, content in entries.items() if known.get(part) != digests[part]}
    return ListingParts(digests, changed, rest if known.get("") != digests[""] else None)


async def _listing_after(session: ClientSession, revision: int) -> Listing:
    services = session.services
    library = await asyncio.to_thread(lambda: services.library)
    revision = await services.next_listing(revision)
    saved = services.saved_chats.entries()
    active, branches = await asyncio.to_thread(_looked_up, saved)
    sources = await asyncio.to_thread(sources_of, [*saved, *services.servers.entries()])
    return Listing(
        revision,
        saved,
        services.servers.entries(),
        tuple(services.servers.connections),
        library.marks.chats,
        active,
        branches,
        services.saved_chats.progress,
        "\n".join(filter(None, [services.saved_chats.problem, *services.servers.problems])),
        sources,
        await asyncio.to_thread(last_seen_pulls),
        await asyncio.to_thread(attempts_by_chat),
    )


@query
async def index_again(session: ClientSession) -> None:
    """Update the index now, with the settings as they are saved."""
    session.services.library.refresh()


@command
async def pin(session: ClientSession, entry: Entry, pinned: bool) -> None:
    await _owner_of(session, entry).pin(entry, pinned)


@command
async def archive(session: ClientSession, entry: Entry, archived: bool) -> None:
    await _owner_of(session, entry).archive(entry, archived)


@command
async def rename(session: ClientSession, entry: Entry, name: str) -> None:
    await _owner_of(session, entry).rename(entry, name)


@command
async def note_read(session: ClientSession, entry: Entry) -> None:
    await session.services.saved_chats.mark(entry, seen=max(entry.updated, now_ms()))


@command
async def delete(session: ClientSession, entry: Entry) -> None:
    await _owner_of(session, entry).delete(entry)


@query
async def search(session: ClientSession, words: str, scope: SearchScope, counted: bool) -> list[Hit]:
    return await session.services.saved_chats.search(words, scope, counted=counted)


@query
def place_of(session: ClientSession, hit: Hit) -> tuple[str, int] | None:
    """Return the role of a hit's message, and how many with that role come before it.

    A server's copy of the chat has other keys, but every prompt and reply in the same order.
    """
    messages = session.services.library.read(hit.entry).messages
    wanted = next((message for message in messages if message.key == hit.message), None)
    if wanted is None:
        return None
    return wanted.role, [message.key for message in messages if message.role is wanted.role].index(wanted.key)


@query
def trace(session: ClientSession, path: Path, line: str | None) -> tuple[list[Traced], list[str]]:
    """Return the turns that changed a file or added a line, and what that answer leaves out."""
    found = session.services.library.trace(path, line)
    return found.turns, found.limits


@command
async def add_turns_from(follower: Follower, theirs: Entry) -> None:
    await add_turns_made_elsewhere(follower.services.library, follower.chat, theirs)


@query
async def price(follower: Follower) -> None:
    """Give the chat's turns their requests as the index has them."""
    await asyncio.to_thread(lambda: follower.services.library)
    await follower.served.pricing.update()


@query
def folders(session: ClientSession) -> list[str]:
    """Return where chats are looked for, besides the agents' usual folders."""
    return session.services.library.marks.folders


@command
def set_folders(session: ClientSession, chosen: list[str]) -> None:
    session.services.library.marks.set_folders(list(map(Path, chosen)))
    session.services.library.refresh()


@query
def kept_size(session: ClientSession) -> int:
    return keeping.kept_size()


@command
def delete_kept_copies(session: ClientSession) -> None:
    keeping.delete_copies()
    session.services.library.refresh()


def _owner_of(session: ClientSession, entry: Entry) -> _ChatOwner:
    if entry.server:
        return session.services.servers.at(entry.server)
    return session.services.saved_chats


def _looked_up(saved: list[Entry]) -> tuple[dict[str, float], dict[str, str]]:
    active = {entry.id: active_until(entry) for entry in saved if entry.unfinished and not entry.ours}
    worktrees = {folder: worktree_at(folder) for folder in {entry.folder for entry in saved}}
    return active, {folder: worktree.branch for folder, worktree in worktrees.items() if worktree}
