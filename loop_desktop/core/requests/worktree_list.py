"""The list of a project's worktrees, and cleaning up the merged ones."""

from typing import NamedTuple

from loop_desktop.backends.interface import required
from loop_desktop.changes.worktrees import listing
from loop_desktop.changes.worktrees.listing import ListedWorktree, MergeState
from loop_desktop.changes.worktrees.making import main_repository
from loop_desktop.changes.worktrees.removing import Leftovers
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.worktrees import Worktree, worktree_at

__all__ = ["ListedWorktree", "MergeState"]


class WorktreeFacts(NamedTuple):
    size: int
    state: MergeState | None
    problem: str = ""
    """Why its state is not known."""


@query
def worktrees_of(session: ClientSession, project: str) -> list[ListedWorktree]:
    return listing.worktrees_of(main_repository(project))


@query
def facts_of(session: ClientSession, project: str, top: str) -> WorktreeFacts:
    """This reads the whole worktree, so the list asks for one at a time."""
    size = listing.size_of(required(worktree_at(top)).top)
    try:
        return WorktreeFacts(size, listing.merge_state(main_repository(project), _comparable(project, top)))
    except UserError as error:
        return WorktreeFacts(size, None, str(error))


@command
def clean_up(session: ClientSession, project: str, top: str, agreed: Leftovers) -> None:
    listing.clean_up(main_repository(project), _comparable(project, top), agreed)


def _comparable(project: str, top: str) -> Worktree:
    if not FolderTrust(project).allows_comparing:
        raise UserError(tr("This repository names programs that you have not trusted. Try again, to be asked."))
    return required(worktree_at(top))
