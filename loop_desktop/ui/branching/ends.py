"""Going from one end of a branch to the other, and reading its brief."""

import asyncio

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from loop_desktop.backends.address import ChatAddress, FileAddress
from loop_desktop.backends.handover.papers import saved_brief
from loop_desktop.chats.branching.links import address_of, load_link
from loop_desktop.conversation.branches import divider_key
from loop_desktop.conversation.messages import Text
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.reading.rows_viewer import RowsViewer, holding
from loop_desktop.ui.shell import Shell


def follow(shell: Shell, action: RowAction) -> None:
    branch = action.subject
    if action.name == "read_brief":
        tasks.start(_read_brief(shell, branch), shell.context.show_toast)
    elif action.name == "open_branch":
        shell.pages.start_opening(_show(shell, address_of(branch), divider_key(branch)))
    else:
        shell.pages.start_opening(_show_source(shell, branch))


def show_brief(context: Context, brief: str, parent: QWidget, room: QSize) -> None:
    viewer = RowsViewer(context, tr("The brief"), holding(Text(brief)), parent)
    viewer.resize(min(1000, room.width() - 32), room.height() - 64)
    viewer.open()


async def _read_brief(shell: Shell, branch: str) -> None:
    show_brief(shell.context, await saved_brief(branch), shell.window, shell.window.size())


async def _show_source(shell: Shell, branch: str) -> None:
    link = await asyncio.to_thread(load_link, branch)
    if link is None:
        raise UserError(tr("That chat is no longer there."))
    await _show(shell, link.source, link.after)


async def _show(shell: Shell, address: ChatAddress, message: str) -> None:
    def go_there(page: ChatPage) -> None:
        if page.chat.conversation.message(message):
            page.view.show_message(message)

    if isinstance(address, FileAddress) and not address.path.exists():
        raise UserError(tr("That chat is no longer there."))
    shell.pages.show_chat(await shell.services.chats.open(address), go_there)
