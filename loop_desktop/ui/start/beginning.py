"""Opening the chat that the pickers describe, and handing it the prompt."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from loop_desktop.conversation.prompts import is_blank, joined
from loop_desktop.conversation.state import Options, Prompt
from loop_desktop.core.client.beginning import begin_in_worktree
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.core.requests.starting import StartOffer
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.start.branch_picker import NewWorktree

if TYPE_CHECKING:
    from loop_desktop.core.requests.worktrees import WorktreeOrder


class NewChat(NamedTuple):
    core: MachineCore
    project: str
    worktree: NewWorktree | None
    offer: StartOffer
    options: Options
    prompt: Prompt
    """Blank if nothing is to be sent."""


class ChatOpener:
    def __init__(self, shell: Shell, take_draft: Callable[[], Prompt]) -> None:
        """`take_draft` is called once the chat is open, so nothing that was written is lost if that fails."""
        self.is_making_worktree = False
        self._shell = shell
        self._take_draft = take_draft

    async def begin(self, new: NewChat) -> None:
        if new.worktree and not new.offer.server:
            await self._offer_worktree(new, new.worktree)
        else:
            await self._show(await self._open(new, new.project), new.prompt)

    async def _open(self, new: NewChat, folder: str) -> ChatReplica:
        core = new.core
        if new.offer.server:
            return await core.opened(await chats.begin_on(core, new.offer.server, folder))
        address = NewChatAddress(new.offer.choice, folder)
        return await core.open(address, mode=new.options.mode_to_ask_for, choices=new.options.choices_to_ask_for)

    async def _offer_worktree(self, new: NewChat, worktree: NewWorktree) -> None:
        """The dialog comes only for a project's first worktree, or on request."""
        from loop_desktop.core.requests import worktrees
        from loop_desktop.ui.changes.trust import when_trusted
        from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog

        def go_on() -> None:
            if order.is_first or worktree.asks:
                NewWorktreeDialog(self._shell.window, order, partial(self._make_worktree, new)).open()
            else:
                self._make_worktree(new, order)

        words = new.prompt.text.strip() or " ".join(part.name for part in new.prompt.attachments)
        usual = await worktrees.usual_order(new.core, new.project, words, None)
        order = usual._replace(base=worktree.base)
        await when_trusted(self._shell, order.folder, go_on)

    def _make_worktree(self, new: NewChat, order: "WorktreeOrder") -> None:
        async def make() -> None:
            try:
                chat = await begin_in_worktree(new.core, order, partial(self._open, new))
            finally:
                self.is_making_worktree = False
            await self._show(chat, new.prompt)

        self.is_making_worktree = True
        self._shell.context.show_toast(tr("Making the worktree…"))
        tasks.start(make(), self._shell.pages.show_problem)

    async def _show(self, chat: ChatReplica, prompt: Prompt) -> None:
        """Send the prompt from the chat's own composer, which asks what must be asked and keeps it if sending fails.

        What was typed while the chat opened stays in that composer, and so does a draft that the chat came with.
        """
        pages = self._shell.pages
        draft = joined(self._take_draft(), chat.draft)
        pages.show_chat(chat)
        try:
            if pages.page and pages.page.dock and not is_blank(prompt):
                pages.page.dock.composer.set_draft(prompt)
                pages.page.dock.composer.submit()
                # Sending takes the draft in its first step.
                await asyncio.sleep(0)
        finally:
            chat.set_draft(draft)
            chat.announce()
