"""Going on from a turn in a new chat, and finding one end of such a branch from the other."""

import asyncio
import os
from bisect import bisect_right

from msgspec import Struct
from msgspec.structs import replace

from loop_desktop.backends.handover.papers import saved_brief
from loop_desktop.changes.worktrees.making import Start
from loop_desktop.chats.branching import links
from loop_desktop.chats.branching.branch import Branch
from loop_desktop.chats.branching.copied import KeptPart, chat_holding, kept_part_of
from loop_desktop.chats.branching.cuts import cut_after_turn, turn_of, turn_starts
from loop_desktop.chats.branching.offers import AgentOffer, agent_offers
from loop_desktop.conversation.branches import BranchOrder, divider_key
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.state import ChatAddress, FileAddress
from loop_desktop.core.table import command, query
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of
from loop_desktop.workspace.branch import git_folder_of
from loop_desktop.workspace.workspace import Workspace

__all__ = ["AgentOffer"]


class BranchFacts(Struct, frozen=True):
    """How a branch would be made."""

    agent: str
    has_history: bool
    forks: bool
    folder_exists: bool
    is_repository: bool


class TurnPlace(Struct, frozen=True):
    """Where a turn is in the whole chat, of which a replica may hold only the end."""

    number: int
    first: str
    """The key of its first message."""
    start: int
    stop: int


@query
async def place_of_turn(follower: Follower, message: str) -> TurnPlace:
    """Return the turn that holds a message. Any other key stands for the latest."""
    conversation = follower.chat.conversation
    turn = turn_of(conversation, message)
    number = bisect_right(turn_starts(conversation.messages), turn.start)
    return TurnPlace(number, conversation.messages[turn.start].key, turn.start, turn.stop)


@query
def offers(follower: Follower, commands: tuple[str, ...], prefers_own: bool) -> list[AgentOffer]:
    """Return the agents that the chat can go on with, the likeliest first. `commands` are the user's own."""
    return agent_offers(follower.chat, commands, environment_of(launcher_for())["PATH"], prefers_own=prefers_own)


@query
async def cut_after(follower: Follower, turn: int | None) -> int:
    """Return how many messages there are up to the end of a turn, or in all."""
    return cut_after_turn(follower.chat.conversation, turn)


@query
async def describe(follower: Follower, order: BranchOrder, folder: str, moves: bool) -> BranchFacts:
    branch = Branch(follower.chat, order)
    workspace = Workspace(folder)
    return BranchFacts(
        branch.agent_label,
        branch.has_history,
        forks=branch.fork_point(moves=moves) is not None,
        folder_exists=await asyncio.to_thread(workspace.exists),
        is_repository=await asyncio.to_thread(git_folder_of, workspace) is not None,
    )


@query
async def brief(follower: Follower, order: BranchOrder) -> str:
    return await Branch(follower.chat, order).brief()


@query
async def require_agent(follower: Follower, order: BranchOrder) -> None:
    await Branch(follower.chat, order).require_agent()


@query
async def start_of(follower: Follower, order: BranchOrder, folder: str) -> Start | None:
    """Return the checkpoint that holds the files as they were at the cut, if this project has one."""
    branch = Branch(follower.chat, order)
    await branch.require_agent()
    return await branch.start(folder)


@command
async def make(follower: Follower, order: BranchOrder, folder: str) -> FileAddress:
    return await Branch(follower.chat, order).make(folder)


@query
async def kept_part(follower: Follower, order: BranchOrder) -> KeptPart:
    """Return what another machine needs to go on with the chat."""
    return await kept_part_of(follower.chat.conversation, order.cut)


@query
def offers_here(session: ClientSession, commands: tuple[str, ...]) -> list[AgentOffer]:
    """Return the agents that another machine's chat can go on with."""
    return agent_offers(chat_holding(KeptPart()), commands, environment_of(launcher_for())["PATH"], prefers_own=False)


@query
def describe_here(session: ClientSession, choice: tuple[str, ...], folder: str) -> BranchFacts:
    """Do as `describe`, for another machine's chat."""
    agent = Branch(chat_holding(KeptPart()), BranchOrder("", 0, choice, "")).agent_label
    whole = os.path.expanduser(folder)  # noqa: PTH111 (pathlib raises for ~nobody)
    return BranchFacts(
        agent, has_history=True, forks=False, folder_exists=Workspace(whole).exists(), is_repository=False
    )


@command
async def make_from(session: ClientSession, kept: KeptPart, order: BranchOrder, folder: str) -> FileAddress:
    branch = Branch(chat_holding(kept), replace(order, cut=len(kept.messages)), is_from_elsewhere=True)
    return await branch.make(await asyncio.to_thread(os.path.expanduser, folder))


@command
async def link_across(session: ClientSession, branch: str, machine: str, source: ChatAddress, after: str) -> None:
    await links.save_link(branch, links.SourceLink(1, source, "", after, "", now_ms(), machine))


@query
def source_elsewhere(session: ClientSession, branch: str) -> tuple[str, ChatAddress, str] | None:
    """Return the machine, the address and the last kept message of a chat that was handed to another machine."""
    link = links.load_link(branch)
    if link is None or link.machine is None:
        return None
    return link.machine, link.source, link.after


@query
async def brief_of(follower: Follower, branch: str) -> str:
    if driving := follower.chat.backend.driving:
        await driving.write_brief()
    return await saved_brief(branch)


@query
def far_end(session: ClientSession, branch: str, is_source: bool) -> tuple[ChatAddress, str]:
    """Return a branch or its source, and the key of the message at which they part."""
    address: ChatAddress | None = None
    key = divider_key(branch)
    if not is_source:
        address = links.address_of(branch)
    elif link := links.load_link(branch):
        address = link.source
        key = link.after
    if address is None or (isinstance(address, FileAddress) and not address.path.exists()):
        raise UserError(tr("That chat is no longer there."))
    return address, key
