"""Beginning a chat in a new worktree, and noticing that another agent works in a chat's folder."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from loop_desktop.changes.repository import Repository
from loop_desktop.changes.runs import at_work
from loop_desktop.changes.worktrees.making import Start, branch_prefix, free_name, main_repository, make_worktree
from loop_desktop.chats.changes.terminal_agents import terminal_agent_in
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Text
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for, remember_launcher
from loop_desktop.library.entries import Entry
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.workspace.worktrees import BRANCH_PREFIX, Recipe, load_recipe

OpenIn = Callable[[str], Coroutine[Any, Any, Chat]]
"""Opens the chat that will work in a folder."""


class WorktreeOrder(NamedTuple):
    repository: Repository
    name: str
    recipe: Recipe
    start: Start | None = None
    prefix: str = BRANCH_PREFIX
    """What the branch's name begins with."""


def usual_order(folder: str, words: str, start: Start | None = None) -> WorktreeOrder:
    """Return an order with the project's saved recipe, and a name made of `words`. This waits for git."""
    repository = main_repository(folder)
    return WorktreeOrder(
        repository, free_name(repository, words), load_recipe(repository.top), start, branch_prefix(repository)
    )


async def begin_in_worktree(order: WorktreeOrder, open_in: OpenIn) -> Chat:
    """Make the worktree, open the chat there, and start the set-up command, for which its first prompt waits."""
    repository = order.repository
    trust = await asyncio.to_thread(FolderTrust, repository.folder)
    is_trusted = trust.allows_git
    folder = await asyncio.to_thread(
        make_worktree, repository, order.name, order.recipe, order.start, trusted=is_trusted
    )
    remember_launcher(folder, launcher_for(repository.folder))
    chat = await open_in(str(folder))
    if not is_trusted:
        words = tr("This repository is not trusted, so its hooks and filters did not run for the new worktree.")
        chat.backend.show_note(Message("worktree", Role.NOTICE, (Text(words),), notice=Notice.INFO))
    if order.recipe.set_up:
        places = {"LOOP_DESKTOP_PROJECT": str(repository.folder), "LOOP_DESKTOP_WORKTREE": str(folder)}
        ended = await chat.shell.run(order.recipe.set_up, places)
        # It goes before the checkpoint, so that what it installs is not taken for the first turn's work.
        chat.queue.turns.hooks.insert(0, _SettingUp(chat, ended))
    return chat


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
            raise UserError(tr("The set-up command did not succeed. Send again to go on without it."))

    async def after_turn(self) -> None:
        """Nothing follows a turn."""


def company_of(chat: Chat, listed: Sequence[Entry]) -> Entry | None:
    """Return another chat that is at work in this one's folder. This looks at the disk.

    One that we do not drive is known by its saved session, which it is in the middle of writing.
    """
    if not chat.workspace.exists():
        return None
    folder = Path(os.path.realpath(chat.workspace.folder))
    if driven := set(at_work(folder)) - {chat.id}:
        return next((entry for entry in listed if entry.id in driven), Entry(id=min(driven), file=""))
    return terminal_agent_in(folder, chat.conversation.info.session_id, listed)
