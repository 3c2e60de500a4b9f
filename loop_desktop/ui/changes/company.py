"""Warns, once for each chat, that another agent is at work in its folder, and offers a worktree."""

import asyncio
from weakref import WeakSet

from PySide6.QtWidgets import QPushButton

from loop_desktop.backends.address import NewChatAddress
from loop_desktop.chats.changes.worktrees import company_of
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.folders import folder_name
from loop_desktop.host.language import tr
from loop_desktop.library.entries import Entry
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.workspace.branch import git_folder_of

_warned: WeakSet[Chat] = WeakSet()


async def may_send(shell: Shell, chat: Chat) -> bool:
    """Return False if the draft is not to be sent here after all."""
    if chat.conversation.running or not chat.draft_is_prompt or not (other := await _new_company(shell, chat)):
        return True
    text = tr(
        "Two agents that edit the same files can spoil each other’s work. A worktree gives this chat its own copy."
    )
    if other.title:
        who = tr("{agent} is working on “{title}”.", agent=agent_name(other.agent), title=other.title)
        text = f"{who}\n\n{text}"
    dialog = ConfirmDialog(shell.window, _warning(chat), text, tr("Send here"), lambda: None)
    if chat.backend.agent_choice and git_folder_of(chat.workspace):
        apart = QPushButton(tr("Use a worktree…"))
        apart.clicked.connect(dialog.reject)
        apart.clicked.connect(lambda: _move_to_worktree(shell, chat))
        dialog.buttons.insertWidget(0, apart)
    return await dialog.ask()


async def say_so(shell: Shell, chat: Chat) -> None:
    """For a prompt from the command line, which does not wait for an answer."""
    if await _new_company(shell, chat):
        shell.context.show_toast(tr("{warning}. --worktree gives a chat its own copy.", warning=_warning(chat)))


async def _new_company(shell: Shell, chat: Chat) -> Entry | None:
    if chat in _warned:
        return None
    listed = [item.entry for item in shell.services.directory.listed()]
    other = await asyncio.to_thread(company_of, chat, listed)
    if other:
        _warned.add(chat)
    return other


def _warning(chat: Chat) -> str:
    return tr("Another agent is at work in {folder}", folder=folder_name(chat.workspace.folder))


def _move_to_worktree(shell: Shell, chat: Chat) -> None:
    from loop_desktop.chats.branching.branch import Branch
    from loop_desktop.ui.changes.worktrees import offer_worktree

    branch = Branch(chat, len(chat.conversation.messages), chat.backend.agent_choice)
    branch.keeps_options = True

    async def open_in(folder: str) -> Chat:
        if branch.has_history:
            moved = await branch.make(shell.services.chats, folder)
        else:
            moved = await shell.services.chats.open(NewChatAddress(chat.backend.agent_choice, folder))
            moved.backend.prefer({option.id: option.current for option in chat.conversation.options.options})
        moved.add_to_draft(chat.draft)
        chat.set_draft(Prompt())
        return moved

    async def offer() -> None:
        start = await branch.start(chat.workspace.folder)
        offer_worktree(shell, chat.workspace.folder, chat.draft.text, open_in, start=start, then=Chat.send)

    tasks.start(offer(), shell.pages.show_problem)
