"""Asking before git may run the programs that a repository names."""

import asyncio
from collections.abc import Callable

from loop_desktop.changes.repository import Repository
from loop_desktop.host.language import tr
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog

MOST_NAMED = 8
LONGEST_NAME = 120


async def when_trusted(shell: Shell, repository: Repository, go_on: Callable[[], object]) -> None:
    """A repository that names no program needs no trust."""
    context = shell.context
    name = str(repository.common_folder)
    programs = [] if name in context.settings.current.trusted_folders else await asyncio.to_thread(repository.programs)
    if not programs:
        go_on()
        return

    def trust() -> None:
        context.change(trusted_folders=(*context.settings.current.trusted_folders, name))
        go_on()

    lines = [tr("To do this, git runs programs that this repository names:"), ""]
    lines += [program[:LONGEST_NAME] for program in programs[:MOST_NAMED]]
    lines += ["…"] * (len(programs) > MOST_NAMED)
    ConfirmDialog(shell.window, tr("Trust this folder?"), "\n".join(lines), tr("Trust it"), trust).open()
