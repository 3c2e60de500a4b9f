"""A folder's History: its rows, the diff and the undo of any of them, and the search for the one that broke a check."""

import asyncio
import os
from pathlib import Path

from msgspec import Struct

from loop_desktop.changes import folder_history, plans
from loop_desktop.changes.folder_history import Step, history_ledger
from loop_desktop.changes.plans import UndoPlan
from loop_desktop.changes.review import Diffs, ReviewedFile
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.chats.changes.scopes import not_shown
from loop_desktop.chats.changes.terminal_agents import terminal_agent_in
from loop_desktop.chats.history.bisecting import Outcome, Progress, Trial
from loop_desktop.chats.history.bisections import remember_check
from loop_desktop.core.requests.changes import ChangeList, FileDiff, diff_of
from loop_desktop.core.requests.undo import ShownPlan, shown
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.library.history import LATEST, PAGE, HistoryFilter, HistoryPage, HistoryRow
from loop_desktop.workspace.branch import branch_of
from loop_desktop.workspace.saved_commands import TEST, check_command
from loop_desktop.workspace.suggested_commands import suggested_commands
from loop_desktop.workspace.workspace import Workspace
from loop_desktop.workspace.worktrees import project_of

__all__ = ["LATEST", "PAGE", "HistoryFilter", "HistoryPage", "HistoryRow", "Outcome", "Progress", "Step", "Trial"]


class FolderNotes(Struct, frozen=True):
    branch: str
    check: str
    """The project's Test command, or else a suggestion for it."""


class SearchNews(Struct, frozen=True):
    revision: int
    progress: Progress | None
    """None if there has been no search in the folder."""


@query
def page(session: ClientSession, folder: str, before: int, count: int, wanted: HistoryFilter) -> HistoryPage:
    return session.services.library.history(_real(folder), before, count, wanted)


@query
def notes(session: ClientSession, folder: str) -> FolderNotes:
    suggested = (suggestion.line for suggestion in suggested_commands(folder) if suggestion.name == TEST)
    return FolderNotes(branch_of(Workspace(folder)), check_command(project_of(folder)) or next(suggested, ""))


@query
def list_changes(session: ClientSession, folder: str, steps: list[Step]) -> ChangeList:
    diffs, runs = folder_history.diffs_of(_real(folder), steps)
    return ChangeList(session.machine.hold(diffs), diffs.files(), " ".join(not_shown(runs)))


@query
def read_diff(session: ClientSession, token: str, file: ReviewedFile, ignores_space: bool = False) -> FileDiff:
    return diff_of(session.machine.held(token, Diffs), file, ignores_space=ignores_space)  # type: ignore[type-abstract]


@query
async def plan_undo(session: ClientSession, folder: str, steps: list[Step], is_partial: bool) -> ShownPlan:
    def make() -> UndoPlan:
        plan = folder_history.plan_undo_of(_real(folder), steps)
        plan.is_partial = is_partial
        if entry := terminal_agent_in(_real(folder), "", session.services.library.entries()):
            plan.other_agent = agent_name(entry.agent)
        return plan

    return await shown(session, await asyncio.to_thread(make))


@query
async def plan_redo(session: ClientSession, folder: str) -> ShownPlan:
    """Plan to take back the latest undo that was made from this History."""

    def make() -> UndoPlan:
        with at_rest(history_ledger(_real(folder)), _real(folder)) as (store, ledger):
            return plans.plan_redo(store, ledger)

    return await shown(session, await asyncio.to_thread(make))


@command
def restore(session: ClientSession, folder: str, token: str, chosen: set[str]) -> None:
    with at_rest(history_ledger(_real(folder)), _real(folder)) as (store, ledger):
        carry_out(store, ledger, session.machine.held(token, UndoPlan), chosen, "")


@command
async def start_search(session: ClientSession, folder: str, check: str) -> None:
    """This returns at once, and `search_news` tells how it goes."""
    if not check.strip():
        raise UserError(tr("Give a command that fails now, such as the project’s tests."))
    real = await asyncio.to_thread(_real, folder)
    await asyncio.to_thread(remember_check, real, check)
    session.services.bisections.start(await asyncio.to_thread(lambda: session.services.library), real, check)


@command
async def stop_search(session: ClientSession, folder: str) -> None:
    await session.services.bisections.stop(await asyncio.to_thread(_real, folder))


@query
async def search_news(session: ClientSession, folder: str, revision: int) -> SearchNews:
    """Return as soon as the search, or its output, may differ from that of a revision."""
    real = await asyncio.to_thread(_real, folder)
    revision = await session.services.bisections.revision_after(revision)
    bisection = session.services.bisections.latest.get(real)
    return SearchNews(revision, bisection.progress if bisection else None)


@query
def trial_output(session: ClientSession, folder: str, trial: int) -> str:
    bisection = session.services.bisections.latest.get(_real(folder))
    outputs = bisection.outputs[trial : trial + 1] if bisection else []
    return "".join(output.text() for output in outputs)


def _real(folder: str) -> Path:
    return Path(os.path.realpath(folder))
