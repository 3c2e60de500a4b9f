"""Asking "Trust this folder?" before git may run the programs that a repository names."""

from collections.abc import Callable

from loop_desktop.core.requests import projects
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.composer.excerpt import FileList
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

DIALOG_WIDTH = 620


async def when_trusted(shell: Shell, folder: str, go_on: Callable[[], object]) -> None:
    """Call `go_on` once git may run there. A repository that names no program needs no trust."""
    question = await projects.question_before_git(shell.core, folder)
    if question is None:
        go_on()
        return

    async def grant() -> None:
        await projects.grant_trust(shell.core, question.token)
        await when_trusted(shell, folder, go_on)

    def agree() -> None:
        tasks.start(grant(), shell.context.show_toast)

    dialog = ConfirmDialog(
        shell.window, tr("Trust this folder?"), question.explanation, tr("Trust this folder"), agree, DialogKind.TRUST
    )
    dialog.no.setText(tr("Don’t trust"))
    dialog.column.insertWidget(2, FileList(shell.context, question.files))
    dialog.setMinimumWidth(min(DIALOG_WIDTH, shell.window.width()))
    dialog.open()
