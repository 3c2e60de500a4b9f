"""Going from one end of a branch to the other, and reading its brief."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from loop_desktop.conversation.messages import Text
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import branches
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.reading.rows_viewer import RowsViewer, holding
from loop_desktop.ui.shell import Shell


def follow(shell: Shell, chat: ChatReplica, action: RowAction) -> None:
    branch = action.subject
    if action.command == "read_brief":
        tasks.start(_read_brief(shell, chat, branch), shell.context.show_toast)
    else:
        is_source = action.command == "open_source"
        shell.pages.start_opening(_show_far_end(shell, chat.machine, branch, is_source=is_source))


def show_brief(context: Context, brief: str, parent: QWidget, room: QSize) -> None:
    viewer = RowsViewer(context, tr("Summary given to the agent"), holding(Text(brief)), parent)
    viewer.resize(min(1000, room.width() - 32), room.height() - 64)
    viewer.open()


async def _read_brief(shell: Shell, chat: ChatReplica, branch: str) -> None:
    brief = await branches.brief_of(chat, branch)
    show_brief(shell.context, brief, shell.window, shell.window.size())


async def _show_far_end(shell: Shell, machine: str, branch: str, *, is_source: bool) -> None:
    def go_there(page: ChatPage) -> None:
        if page.chat.conversation.message(message):
            page.view.show_message(message)

    if is_source and (elsewhere := await branches.source_elsewhere(shell.core, branch)):
        machine, address, message = elsewhere
    else:
        address, message = await branches.far_end(shell.core.on(machine), branch, is_source)
    chat = await shell.core.on(machine).open(address)
    await chat.load_all(until=message)
    shell.pages.show_chat(chat, go_there)
