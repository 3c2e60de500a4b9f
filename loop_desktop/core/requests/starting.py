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
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.attempts import MOST_ATTEMPTS, Contender
from loop_desktop.workspace.branch import branch_of, git_folder_of
from loop_desktop.workspace.workspace import Workspace

__all__ = ["MOST_ATTEMPTS", "Contender", "Project", "StartOffer"]


class Checkout(NamedTuple):
    is_repository: bool = False
    branch: str = ""


class Branches(NamedTuple):
    """Each kind has its latest first."""

    local: list[str]
    remote: list[str]
    remotes: list[str]


class OpenPulls(NamedTuple):
    remote: str
    """The one that they are on."""
    remotes: dict[str, str]
    """The name of each remote, by its host and path in lower case."""
    titles: dict[int, str]
    trouble: str = ""
    """Why `gh` could not list them. Git can fetch one by its number all the same."""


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
def branches_in(session: ClientSession, project: str) -> Branches:
    from loop_desktop.changes.worktrees.bases import remotes_in
    from loop_desktop.changes.worktrees.making import main_repository

    repository = main_repository(project)

    def names_under(place: str) -> list[str]:
        listing = "--sort=-committerdate", "--format=%(refname:lstrip=2)", place
        return repository.plain.line("for-each-ref", *listing).splitlines()

    remote = [name for name in names_under("refs/remotes/") if not name.endswith("/HEAD")]
    return Branches(names_under("refs/heads/"), remote, remotes_in(repository))


@query
async def pull_requests_in(session: ClientSession, project: str) -> OpenPulls:
    from loop_desktop.changes.worktrees.making import main_repository
    from loop_desktop.delivery import branches, pull_requests
    from loop_desktop.delivery.gh import Gh, GhTrouble

    route = await asyncio.to_thread(lambda: branches.route_of(main_repository(project)))
    if not route.base_remote:
        raise UserError(tr("This repository has no remote. Add one with: git remote add origin ADDRESS"))
    hosted = {name: remote.hosted for name, remote in route.remotes.items() if remote.hosted}
    found = OpenPulls(route.base_remote, {each.full_name.casefold(): name for name, each in hosted.items()}, {})
    if route.base_remote not in hosted:
        return found
    try:
        gh = await Gh.reach(Workspace(project), hosted[route.base_remote].host)
        return found._replace(titles=await pull_requests.open_titles(gh, hosted[route.base_remote]))
    except GhTrouble as trouble:
        return found._replace(trouble=str(trouble))


@query
async def files_matching(session: ClientSession, project: str, letters: str) -> list[str]:
    return await _files_of(project).matching(letters)


@lru_cache(maxsize=1)
def _files_of(project: str) -> ProjectFiles:
    return ProjectFiles(lambda: Workspace(project))
