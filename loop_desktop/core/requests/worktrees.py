"""Making a worktree, updating it, bringing its work into the main checkout, and removing it."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.interface import required
from loop_desktop.changes.plans import UndoPlan
from loop_desktop.changes.worktrees import removing, updating
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.conflicts import Side, Sides
from loop_desktop.changes.worktrees.making import Start
from loop_desktop.changes.worktrees.removing import Leftovers
from loop_desktop.changes.worktrees.updating import Update
from loop_desktop.chats.changes import worktrees
from loop_desktop.chats.changes.worktrees import WorktreeOrder
from loop_desktop.core.requests.undo import ShownPlan, shown
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.worktrees import worktree_at

__all__ = ["Leftovers", "Side", "Sides", "Start", "Update", "WorktreeOrder"]


class _Planned(NamedTuple):
    bringing: Bringing
    plan: UndoPlan


@query
def usual_order(session: ClientSession, folder: str, words: str, start: Start | None) -> WorktreeOrder:
    """Return an order with the project's saved recipe, and a name made of `words`."""
    return worktrees.usual_order(folder, words, start)


@command
def make(session: ClientSession, order: WorktreeOrder) -> str:
    """Return the folder in the new worktree that stands for the project's."""
    return str(worktrees.carry_out(order))


@command
async def set_up(follower: Follower, order: WorktreeOrder) -> None:
    await worktrees.set_up(follower.chat, order)


@query
async def plan_bringing_in(follower: Follower) -> tuple[ShownPlan, str]:
    """Also return what names the last time that work was brought in, if that can be taken back."""
    await follower.chat.queue.turns.ended()
    bringing = await asyncio.to_thread(_bringing, follower)
    plan = await asyncio.to_thread(bringing.plan)
    return await shown(follower, plan, _Planned(bringing, plan)), await asyncio.to_thread(bringing.latest)


@query
def sides_of(follower: Follower, token: str, path: str) -> Sides | None:
    """Return None for a conflict in which no side can be taken."""
    return follower.machine.held(token, _Planned).bringing.sides_of(path)


@query
async def plan_settling(follower: Follower, token: str, taken: dict[str, Side]) -> ShownPlan:
    """Return a plan that takes these sides, and leaves the other conflicts for later."""
    bringing, plan = follower.machine.held(token, _Planned)
    settled = await asyncio.to_thread(bringing.settled, plan, taken)
    return await shown(follower, settled, _Planned(bringing, settled))


@command
def mark_conflicts(follower: Follower, token: str) -> list[str]:
    """Put both sides of a plan's conflicts into the worktree's files, and return those that are to be resolved."""
    return follower.machine.held(token, _Planned).bringing.hand_to_agent()


@command
async def update_from_base(follower: Follower) -> Update:
    folder = follower.chat.workspace.folder
    if not await asyncio.to_thread(lambda: FolderTrust(folder).allows_git):
        raise UserError(tr("This repository names programs that you have not trusted. Try again, to be asked."))
    return await asyncio.to_thread(lambda: updating.update_from_base(required(worktree_at(folder)), Path(folder)))


@query
async def plan_taking_back(follower: Follower, brought: str) -> ShownPlan:
    bringing = await asyncio.to_thread(_bringing, follower)
    plan = await asyncio.to_thread(bringing.plan_taking_back, brought)
    return await shown(follower, plan, _Planned(bringing, plan))


@command
async def change_main_checkout(follower: Follower, token: str, chosen: set[str]) -> None:
    planned = follower.machine.held(token, _Planned)
    async with follower.services.attempts.decider.bringing_in(follower.chat.id, is_undo=planned.plan.kind != "bring"):
        await asyncio.to_thread(planned.bringing.carry_out, planned.plan, chosen)


@query
def leftovers_in(session: ClientSession, folder: str) -> Leftovers:
    return removing.leftovers_in(required(worktree_at(folder)))


@command
def remove(session: ClientSession, folder: str, agreed: Leftovers) -> None:
    removing.remove_worktree(required(worktree_at(folder)), agreed)


def _bringing(follower: Follower) -> Bringing:
    folder = follower.chat.workspace.folder
    return Bringing(required(worktree_at(folder)), Path(folder))
