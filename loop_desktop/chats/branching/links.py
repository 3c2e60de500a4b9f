"""What joins a branch to its source: a small file in the branch's folder. Both ends are shown from it."""

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.address import ChatAddress, FileAddress
from loop_desktop.backends.handover.papers import branches_folder, folder_of
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.branches import Branches, BranchLink
from loop_desktop.host.errors import UserError
from loop_desktop.host.slices import write_in_slices
from loop_desktop.host.stored_json import read_stored
from loop_desktop.library.entries import Entry

_NAME = "link.json"


class SourceLink(msgspec.Struct, frozen=True, omit_defaults=True):
    version: Literal[1]
    source: ChatAddress
    session: str
    """The source's session, by which a saved chat is still known once it has been continued here."""
    after: str
    """The key of the source's message under which the link is shown."""
    agent: str
    time: int
    machine: str | None = None
    """The source's, if the branch is on another."""


async def save_link(branch: str, link: SourceLink) -> None:
    await write_in_slices(folder_of(branch) / _NAME, [msgspec.json.encode(link)])


def address_of(branch: str) -> FileAddress:
    return FileAddress(str(journal_path(branch)))


def load_link(branch: str) -> SourceLink | None:
    return _read(folder_of(branch) / _NAME)


async def show_branches(chat: Chat) -> None:
    """Have a chat's timeline name the branches that go on from it."""
    conversation = chat.conversation
    found: dict[str, tuple[BranchLink, ...]] = dict.fromkeys(conversation.branches, ())
    address = chat.backend.address
    links = await asyncio.to_thread(lambda: sorted(_all_links(), key=lambda pair: pair[1].time))
    for branch, link in links:
        if link.source == address or (link.session and link.session == conversation.info.session_id):
            found[link.after] = (*found.get(link.after, ()), BranchLink(branch, link.agent))
    for after, own in found.items():
        if conversation.branches.get(after) != own:
            chat.apply(Branches(after, own))


def sources_of(entries: Sequence[Entry]) -> dict[str, str]:
    """Return, by each branch's id, the id of the chat among these that it goes on from. This waits for the disk."""
    links = dict(_all_links())
    if not links:
        return {}
    by_file = {(entry.file, entry.session): entry.id for entry in entries}
    by_session = {entry.session_id: entry.id for entry in entries if entry.session_id}
    sources = {}
    for branch, link in links.items():
        source = by_session.get(link.session)
        if isinstance(link.source, FileAddress):
            source = by_file.get((link.source.file, link.source.session), source)
        if source and source != branch:
            sources[branch] = source
    return sources


def _all_links() -> Iterator[tuple[str, SourceLink]]:
    for path in branches_folder().glob(f"*/{_NAME}"):
        branch = path.parent.name
        if journal_path(branch).exists() and (link := _read(path)) and link.machine is None:
            yield branch, link


def _read(path: Path) -> SourceLink | None:
    """Without its link, either chat is still whole."""
    with contextlib.suppress(UserError):
        return read_stored(path, 1, SourceLink)
    return None
