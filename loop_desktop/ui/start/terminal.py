"""Opening the system's terminal in the project that is on show."""

import asyncio

from loop_desktop.host.launcher import launcher_for
from loop_desktop.ui.base import tasks
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.workspace.workspace import Workspace


def open_in_terminal(pages: ChatPages) -> None:
    tasks.start(_open(workspace_on_show(pages)), pages.show_problem)


def workspace_on_show(pages: ChatPages) -> Workspace:
    return pages.chat.workspace if pages.chat else Workspace(pages.project)


async def _open(workspace: Workspace) -> None:
    from loop_desktop.host.programs import user_environment
    from loop_desktop.host.system_terminal import open_terminal

    workspace.require()
    await asyncio.to_thread(open_terminal, workspace.folder, await user_environment(launcher_for(workspace.folder)))
