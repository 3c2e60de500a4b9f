"""Branches, pushes and pull requests, with the git and the `gh` of the chat's machine."""

import asyncio
from typing import NamedTuple

from msgspec import Struct

from loop_desktop.changes.repository import Repository
from loop_desktop.changes.worktrees.making import branch_prefix, free_name
from loop_desktop.chats.changes.scopes import repository_in
from loop_desktop.conversation.delivery import MilestoneKind, PullRequest
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.table import command, lasting_query, query
from loop_desktop.delivery import branches, pull_requests, writing
from loop_desktop.delivery.branches import BranchName, Route, Standing
from loop_desktop.delivery.feedback import Feedback, feedback_on
from loop_desktop.delivery.gh import GhTrouble
from loop_desktop.delivery.look_ups import Finding
from loop_desktop.delivery.pull_requests import Proposal, Target, base_of, head_of
from loop_desktop.delivery.pushing import Outcome, Refusal, RemoteGit, require_pushable
from loop_desktop.delivery.remotes import Hosted, new_request_page
from loop_desktop.delivery.writing import Wording
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of
from loop_desktop.trust.folder import FolderTrust

__all__ = ["BranchName", "Outcome", "Proposal", "Refusal", "Route", "Standing", "Wording"]


class BranchList(NamedTuple):
    branches: list[BranchName]
    suggested: str
    """A name for a new one."""


class PullForm(Struct, frozen=True):
    """What the dialog for a new pull request starts with."""

    standing: Standing
    targets: list[Target]
    wording: Wording
    trouble: str = ""
    """Why `gh` cannot open it."""


@query
def standing(follower: Follower, remote: str = "") -> Standing:
    repository = repository_in(follower.chat)
    return branches.standing_of(repository, trusted=FolderTrust(repository.folder).allows_comparing, remote=remote)


@query
def list_branches(follower: Follower, words: str) -> BranchList:
    repository = repository_in(follower.chat)
    return BranchList(branches.branches_in(repository), branch_prefix(repository) + free_name(repository, words))


@command
async def create_branch(follower: Follower, name: str) -> None:
    await asyncio.to_thread(lambda: branches.create_branch(_trusted(follower), name))
    await follower.served.look_at_folder()


@command
async def switch_branch(follower: Follower, branch: BranchName) -> None:
    await asyncio.to_thread(lambda: branches.switch_to(_trusted(follower), branch))
    await follower.served.look_at_folder()


@lasting_query
async def push(follower: Follower, shown: Route, forces: bool) -> Outcome:
    """Cancelling this ends git and its hooks. A forced push overwrites only the commit that was shown."""
    route = await _route_as(follower, shown)
    delivery = await follower.services.deliveries.of(follower.chat)
    outcome = await (await _remote_git(follower)).push(route, lease=shown.pushed if forces else None)
    if outcome.refusal is None:
        delivery.offered_page = outcome.offered_page or delivery.offered_page
        follower.services.deliveries.look_ups.note_push(route)
        if route.pushed != route.head:
            await delivery.add(MilestoneKind.FORCED_PUSH if forces else MilestoneKind.PUSH, subject=route.destination)
    return outcome


@query
async def fetch(follower: Follower, shown: Route) -> Outcome:
    route = await _route_as(follower, shown)
    return await (await _remote_git(follower)).fetch(route)


@query
async def answer_git(follower: Follower, question: str, text: str) -> None:
    """The answer goes to git or ssh, and is kept nowhere."""
    (await follower.services.deliveries.of(follower.chat)).answer(question, text)


async def look_up_branch(follower: Follower, *, is_asked_for: bool) -> None:
    await _look_up(follower, await _route(follower), is_asked_for=is_asked_for)


@query
async def pull_form(follower: Follower) -> PullForm:
    repository = await asyncio.to_thread(_trusted, follower)
    found = await asyncio.to_thread(branches.standing_of, repository, trusted=True)
    route = found.route
    require_pushable(route)
    wording = await asyncio.to_thread(writing.from_commits, repository, route)
    look_ups = follower.services.deliveries.look_ups
    looked_up = await _look_up(follower, route, is_asked_for=True)
    try:
        if looked_up.trouble:
            raise looked_up.trouble
        gh = await look_ups.reach(follower.chat.workspace, route)
        return PullForm(found, await look_ups.targets(gh, route), wording)
    except GhTrouble as trouble:
        target = Target(base_of(route) or Hosted("", route.base_remote), route.default_branch)
        return PullForm(found, [target], wording, str(trouble))


@command
async def open_pull_request(follower: Follower, shown: Route, proposal: Proposal) -> PullRequest:
    """The branch has been pushed. If it has a pull request by now, that one is returned."""
    route = await _route_as(follower, shown)
    deliveries = follower.services.deliveries
    gh = await deliveries.look_ups.reach(follower.chat.workspace, route)
    source = await deliveries.look_ups.source(gh, route)
    pull, is_new = await pull_requests.create(gh, proposal, source, route.remote_branch)
    if is_new:
        delivery = await deliveries.of(follower.chat)
        await delivery.add(MilestoneKind.PULL_REQUEST, subject=f"#{pull.number}", url=pull.url)
        await delivery.change(pull=pull)
    deliveries.look_ups.note_push(route)
    await _look_up(follower, route, is_asked_for=True)
    return pull


@query
async def page_for(follower: Follower, shown: Route, proposal: Proposal) -> str:
    """Return the host's own page for a new request, or nothing if its address is not known."""
    head = head_of(shown)
    page = ""
    if head:
        base = Hosted.named(proposal.repository)
        page = new_request_page(base, proposal.base, head, shown.remote_branch, proposal.title, proposal.body)
    return page or (await follower.services.deliveries.of(follower.chat)).offered_page


@query
async def feedback(follower: Follower) -> Feedback:
    """Look afresh, and return the failed checks and unresolved threads."""
    route = await _route(follower)
    found = await _look_up(follower, route, is_asked_for=True)
    if found.trouble:
        raise found.trouble
    if found.details is None:
        raise UserError(tr("This branch has no pull request."))
    gh = await follower.services.deliveries.look_ups.reach(follower.chat.workspace, route)
    return await feedback_on(gh, await asyncio.to_thread(repository_in, follower.chat), found.details)


async def _look_up(follower: Follower, route: Route, *, is_asked_for: bool) -> Finding:
    deliveries = follower.services.deliveries
    delivery = await deliveries.of(follower.chat)
    found = await deliveries.look_ups.look(follower.chat.workspace, route, is_asked_for=is_asked_for)
    await delivery.take(route, found)
    return found


async def _route(follower: Follower) -> Route:
    return await asyncio.to_thread(lambda: branches.route_of(repository_in(follower.chat)))


async def _route_as(follower: Follower, shown: Route) -> Route:
    route = await asyncio.to_thread(lambda: branches.route_of(_trusted(follower), shown.remote))
    if (route.branch, route.destination) != (shown.branch, shown.destination):
        raise UserError(tr("Another branch has been checked out meanwhile. Try again."))
    return route


def _trusted(follower: Follower) -> Repository:
    """A hook may have appeared since the user was asked."""
    repository = repository_in(follower.chat)
    if not FolderTrust(repository.folder).allows_git:
        raise UserError(tr("This repository names programs that you have not trusted. Try again, to be asked."))
    return repository


async def _remote_git(follower: Follower) -> RemoteGit:
    workspace = follower.chat.workspace
    environment = await asyncio.to_thread(lambda: environment_of(launcher_for(workspace.folder)))
    delivery = await follower.services.deliveries.of(follower.chat)
    return RemoteGit(workspace, environment, follower.served.begin_git_output(), delivery.ask)
