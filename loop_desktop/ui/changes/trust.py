"""Asking "Trust this folder?" before git may run the programs that a repository names."""

import asyncio
from collections.abc import Callable

from loop_desktop.changes.repository import Repository
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.ui.base import tasks
from loop_desktop.ui.composer.excerpt import FileList
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog

DIALOG_WIDTH = 620


async def when_trusted(shell: Shell, repository: Repository, go_on: Callable[[], object]) -> None:
    """Call `go_on` once git may run there. A repository that names no program needs no trust."""
    trust = await asyncio.to_thread(FolderTrust, repository.folder)
    if trust.allows_git:
        go_on()
        return

    async def grant() -> None:
        await asyncio.to_thread(trust.grant)
        await when_trusted(shell, repository, go_on)

    def agree() -> None:
        tasks.start(grant(), shell.context.show_toast)

    dialog = ConfirmDialog(shell.window, tr("Trust this folder?"), trust.explanation(), tr("Trust this folder"), agree)
    dialog.no.setText(tr("Don’t trust"))
    dialog.column.insertWidget(2, FileList(shell.context, trust.in_words()))
    dialog.setMinimumWidth(min(DIALOG_WIDTH, shell.window.width()))
    dialog.open()
