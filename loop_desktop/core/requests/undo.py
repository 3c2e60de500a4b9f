"""Undo, redo and discard, each planned first for the user to see, and the upkeep of checkpoints."""

import asyncio
from pathlib import Path

from msgspec import Struct

from loop_desktop.changes import upkeep
from loop_desktop.changes.authorship import doubt_words
from loop_desktop.changes.coverage import MEBIBYTE
from loop_desktop.changes.plans import UndoPlan
from loop_desktop.changes.review import RepositoryDiffs, ReviewedFile
from loop_desktop.changes.upkeep import SafetyCopy
from loop_desktop.chats.changes.undo import ChatUndo
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.markup.patches import Stretch

__all__ = ["SafetyCopy"]

_FILES_TO_A_REPORT = 50


class PlannedFile(Struct, frozen=True, omit_defaults=True, gc=False):
    path: str
    action: str
    conflict: str = ""
    doubt: str = ""
    """Why it starts unticked."""
    moved_from: str = ""
    group: str = ""
    """Files that share this are undone together or not at all."""


class ShownPlan(Struct, frozen=True):
    """What an undo, a redo, a discard or bringing a worktree's work in would do."""

    token: str
    kind: str
    files: list[PlannedFile]
    left_out: list[str]
    head_moved: bool
    is_partial: bool
    other_agent: str


async def shown(asker: Follower | ClientSession, plan: UndoPlan, held: object = None) -> ShownPlan:
    """Describe a plan. Its token stands for `held`, or else for the plan itself."""

    def described() -> list[PlannedFile]:
        return [
            PlannedFile(
                file.path,
                file.action,
                file.conflict,
                doubt_words(file.doubt) if file.doubt else "",
                next(iter(file.moved_from), ""),
                file.database,
            )
            for file in plan.listed
        ]

    files = await asyncio.to_thread(described)
    token = asker.machine.hold(held or plan)
    return ShownPlan(token, plan.kind, files, plan.left_out, plan.head_moved, plan.is_partial, plan.other_agent)


@query
async def plan_undo(follower: Follower, prompts: list[str], path: str) -> ShownPlan:
    """With a `path`, only that file's changes are undone."""
    cards = filter(None, map(follower.chat.conversation.turn_changes.get, prompts))
    only = {each for card in cards for file in card.files if file.path == path for each in file.paths}
    return await shown(follower, await _undo_of(follower).plan_undo(prompts, only or {path} - {""}))


@query
async def plan_redo(follower: Follower, restoration: str) -> ShownPlan:
    return await shown(follower, await _undo_of(follower).plan_redo(restoration))


@query
async def plan_discard(follower: Follower, token: str, files: list[ReviewedFile]) -> ShownPlan:
    repository = follower.machine.held(token, RepositoryDiffs).repository
    return await shown(follower, await _undo_of(follower).plan_discard(repository, files))


@command
async def carry_out(follower: Follower, token: str, chosen: set[str]) -> None:
    loop = asyncio.get_running_loop()
    done = 0

    def count() -> None:
        nonlocal done
        done += 1
        if done % _FILES_TO_A_REPORT == 0:
            loop.call_soon_threadsafe(follower.served.show_restored, done)

    follower.served.show_restored(0)
    await _undo_of(follower).carry_out(follower.machine.held(token, UndoPlan), chosen, count)


@command
async def revert_hunk(follower: Follower, path: str, patch: bytes, hunk: Stretch) -> None:
    """Take one hunk of a patch that was shown out of the file, after a safety snapshot."""
    undo = _undo_of(follower)
    await undo.carry_out(await undo.plan_revert(path, patch, hunk), {path})


@query
async def latest_undoable(follower: Follower) -> str:
    """Return the prompt of the latest turn that has changes left to undo, or nothing."""
    conversation = follower.chat.conversation
    cards = (conversation.turn_changes.get(message.key) for message in reversed(conversation.messages))
    return next((card.prompt for card in cards if card and card.awaits_undo), "")


@query
def size_of_checkpoints(session: ClientSession) -> int:
    return upkeep.size_on_disk()


@query
def safety_copies(session: ClientSession) -> list[SafetyCopy]:
    return upkeep.safety_copies()


@command
def save_safety_copy(session: ClientSession, copy: SafetyCopy, parent: Path) -> Path:
    return upkeep.save_copy(copy, parent)


@command
def tidy_checkpoints(session: ClientSession, days: int, megabytes: int) -> None:
    upkeep.tidy(days, megabytes * MEBIBYTE)


def _undo_of(follower: Follower) -> ChatUndo:
    return ChatUndo(follower.chat, follower.served.tracker)
