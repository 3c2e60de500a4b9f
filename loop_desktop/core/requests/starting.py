"""What the page for a new chat offers: projects, branches, agents and files. None of this starts an agent."""

import asyncio
from functools import lru_cache
from typing import NamedTuple

from loop_desktop.chats.prompts.mentions import ProjectFiles
from loop_desktop.chats.starting import folders, offers
from loop_desktop.chats.starting.folders import Project
from loop_desktop.chats.starting.offers import StartOffer, StartOffers
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import query
from loop_desktop.workspace.attempts import MOST_ATTEMPTS, Contender
from loop_desktop.workspace.branch import branch_of, git_folder_of
from loop_desktop.workspace.workspace import Workspace

__all__ = ["MOST_ATTEMPTS", "Contender", "Project", "StartOffer"]


class Checkout(NamedTuple):
    is_repository: bool = False
    branch: str = ""


@query
def agents_for(session: ClientSession, project: str, commands: tuple[str, ...]) -> StartOffers:
    return offers.start_offers(project, commands)


@query
async def recent_projects(session: ClientSession) -> list[Project]:
    await asyncio.to_thread(lambda: session.services.library)
    return await asyncio.to_thread(folders.recent_projects, session.services.saved_chats.entries())


@query
def completions(session: ClientSession, typed: str) -> list[Project]:
    return folders.completions(typed)


@query
def checkout_in(session: ClientSession, project: str) -> Checkout:
    workspace = Workspace(project)
    return Checkout(git_folder_of(workspace) is not None, branch_of(workspace))


@query
def branches_in(session: ClientSession, project: str) -> list[str]:
    from loop_desktop.changes.worktrees.making import local_branches

    return local_branches(project)


@query
async def files_matching(session: ClientSession, project: str, letters: str) -> list[str]:
    return await _files_of(project).matching(letters)


@lru_cache(maxsize=1)
def _files_of(project: str) -> ProjectFiles:
    return ProjectFiles(lambda: Workspace(project))
