"""Connecting to a machine at the user's word, and removing one."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from loop_desktop.core.client.far.core import FarCore
from loop_desktop.core.client.far.link import FarLink, LinkState
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.connecting.dialog import ConnectDialog, reach
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from loop_desktop.ui.widgets.other_version import OtherVersionDialog


def verb_for(link: FarLink) -> str:
    if link.meets_other_version:
        return tr("Update now…")
    return tr("Connect") if link.state is LinkState.NEEDS_USER else tr("Try now")


def connect_or_update(shell: Shell, core: FarCore) -> None:
    def stop_them() -> None:
        connect = partial(core.link.connect, stops_other_version=True)
        tasks.start(ConnectDialog(shell.window, core.machine).attend(connect), shell.context.show_toast)

    if not core.link.meets_other_version:
        tasks.start(reach(shell.window, shell.core, core.machine), shell.context.show_toast)
        return
    OtherVersionDialog(shell.window, f"{core.machine}: {core.link.cause}", stop_them).open()


def offer_removal(shell: Shell, core: FarCore) -> None:
    machines = shell.core.machines
    name = core.machine

    async def remove(deletes_chats: bool) -> None:
        await reach(shell.window, shell.core, name)
        await machines.remove(name, deletes_chats=deletes_chats)
        shell.context.show_toast(tr("Loop Desktop was removed from {machine}.", machine=name))

    def agreed() -> None:
        tasks.start(remove(deleting.isChecked()), shell.context.show_toast)

    lines = [
        tr(
            "Loop Desktop is deleted from {machine}. Your projects, worktrees and the agents’ own chats stay.",
            machine=name,
        )
    ]
    if waiting := core.outbox.count:
        one = "{n} prompt that waits for it moves to the draft of a new chat."
        lines.append(plural(waiting, one, "{n} prompts that wait for it move to the draft of a new chat."))
    title = tr("Remove {name}?", name=name)
    dialog = ConfirmDialog(shell.window, title, " ".join(lines), tr("Remove"), agreed, DialogKind.DESTRUCTIVE)
    deleting = QCheckBox(tr("Also delete Loop Desktop’s chats and checkpoints there"))
    dialog.column.insertWidget(2, deleting)
    dialog.offer_instead(
        tr("Only forget it here"), lambda: tasks.start(machines.forget(name), shell.context.show_toast)
    )
    dialog.open()
