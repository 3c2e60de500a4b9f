"""Making a worktree for a new chat, and setting it up."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.interface import required
from loop_desktop.changes.worktrees.making import (
    Start,
    branch_prefix,
    free_name,
    main_repository,
    make_separate_copy,
    make_worktree,
)
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Text
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for, remember_launcher
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.worktrees import BRANCH_PREFIX, Recipe, has_recipe, load_recipe


class WorktreeOrder(NamedTuple):
    folder: str
    """The project's, in the main checkout."""
    name: str
    recipe: Recipe
    start: Start | None = None
    prefix: str = BRANCH_PREFIX
    """What the branch's name begins with."""
    is_first: bool = False
    """The user has not yet seen the project's recipe."""
    base: str = ""
    """The branch that it starts from, if not the one that is checked out."""
    is_separate: bool = False
    """It gets a repository of its own, with no history from after `start`."""


def usual_order(folder: str, words: str, start: Start | None = None) -> WorktreeOrder:
    """Return an order with the project's saved recipe, and a name made of `words`. This waits for git."""
    repository = main_repository(folder)
    name = free_name(repository, words)
    recipe = load_recipe(repository.top)
    is_first = not has_recipe(repository.top)
    return WorktreeOrder(str(repository.folder), name, recipe, start, branch_prefix(repository), is_first)


def carry_out(order: WorktreeOrder) -> Path:
    """Make the worktree, and return the folder in it that stands for the project's. This waits for git."""
    is_trusted = FolderTrust(order.folder).allows_git
    repository = main_repository(order.folder)
    if order.is_separate and order.start:
        folder = make_separate_copy(repository, order.name, order.recipe, order.start, trusted=is_trusted)
    else:
        folder = make_worktree(repository, order.name, order.recipe, order.start, trusted=is_trusted, base=order.base)
    remember_launcher(folder, launcher_for(order.folder))
    return folder


async def set_up(chat: Chat, order: WorktreeOrder) -> None:
    """Start the set-up command in a new worktree's chat, whose first prompt then waits for it."""
    if not await asyncio.to_thread(lambda: FolderTrust(order.folder).allows_git):
        words = tr("This repository is not trusted, so its hooks and filters did not run for the new worktree.")
        note = Message("worktree", Role.NOTICE, (Text(words),), notice=Notice.INFO)
        required(chat.backend.prompting).show_note(note)
    if order.recipe.set_up:
        places = {"LOOP_DESKTOP_PROJECT": order.folder, "LOOP_DESKTOP_WORKTREE": chat.workspace.folder}
        ended = await chat.shell.run(order.recipe.set_up, places)
        # It goes before the checkpoint, so that what it installs is not taken for the first turn's work.
        chat.queue.turns.hooks.insert(0, _SettingUp(chat, ended))


class _SettingUp:
    """A `TurnHook` that holds the first prompt until the set-up command has succeeded."""

    def __init__(self, chat: Chat, ended: asyncio.Task[Message]) -> None:
        self._chat = chat
        self._ended: asyncio.Task[Message] | None = ended

    async def before_turn(self) -> None:
        ended = self._ended
        self._ended = None
        if ended is None or not await self._chat.queue.turns.wait_for(ended, tr("Setting up the worktree…")):
            return
        if ended.cancelled() or ended.result().error or ended.result().ending is not Ending.DONE:
            raise UserError(tr("The set-up command failed. Send your prompt again to continue anyway."))

    async def after_turn(self) -> None:
        """Nothing follows a turn."""
