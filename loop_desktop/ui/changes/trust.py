"""Asking "Trust this folder?" before git may run the programs that a repository names."""

from collections.abc import Callable

from loop_desktop.core.requests import projects
from loop_desktop.host.language import tr
from loop_desktop.ui.composer.excerpt import FileList
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

DIALOG_WIDTH = 620


async def when_trusted(shell: Shell, folder: str, go_on: Callable[[], object]) -> None:
    """Call `go_on` once git may run there. A repository that names no program needs no trust."""
    if await is_trusted(shell, folder):
        go_on()


async def is_trusted(shell: Shell, folder: str, *, by_agents: bool = False) -> bool:
    """Tell whether git, or else an agent, may run in a folder of the machine on show. The user is asked if need be."""
    core = shell.core.on(shell.pages.machine)
    request = projects.question_before_agent if by_agents else projects.question_before_git
    while question := await request(core, folder):
        if not await _dialog(shell, question).ask():
            return False
        await projects.grant_trust(core, question.token)
    return True


def _dialog(shell: Shell, question: projects.TrustQuestion) -> ConfirmDialog:
    dialog = ConfirmDialog(
        shell.window,
        tr("Trust this folder?"),
        question.explanation,
        tr("Trust this folder"),
        lambda: None,
        DialogKind.TRUST,
    )
    dialog.no.setText(tr("Don’t trust"))
    dialog.column.insertWidget(2, FileList(shell.context, question.files))
    dialog.setMinimumWidth(min(DIALOG_WIDTH, shell.window.width()))
    return dialog
