"""Adding a machine: a host of the user's ssh configuration, any destination, a WSL distribution or a command."""

import asyncio
import sys
from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.remote.saved import Kind, SavedMachine
from loop_desktop.remote.suggestions import suggested_machines
from loop_desktop.ui.base import tasks
from loop_desktop.ui.connecting.dialog import Cancelled, ConnectDialog
from loop_desktop.ui.connecting.paths import choose_path
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.select import Select

WIDTH = 480
LIST_HEIGHT = 132


def kinds() -> dict[Kind, str]:
    named: dict[Kind, str] = {
        "ssh": tr("Over SSH"),
        "wsl": tr("A WSL distribution"),
        "command": tr("Through a command"),
    }
    return {kind: title for kind, title in named.items() if kind != "wsl" or sys.platform == "win32"}


class AddMachineDialog(ConfirmDialog):
    def __init__(self, parent: QWidget, suggested: list[SavedMachine], taken: set[str]) -> None:
        text = tr("Agents run there, with its files and its sign-ins. They go on when this computer is away.")
        super().__init__(parent, tr("Add a machine"), text, tr("Connect"), lambda: None)
        self._suggested = [machine for machine in suggested if machine.name not in taken]
        self._taken = taken
        self.machine = SavedMachine("", "ssh", "")
        self.kind = Select()
        self.kind.setAccessibleName(tr("How to reach it"))
        for kind, title in kinds().items():
            self.kind.addItem(title, kind)
        self.target = QLineEdit()
        self.hosts = QListWidget()
        self.hosts.setObjectName("names")
        self.hosts.setAccessibleName(tr("Known machines"))
        self.hosts.setFixedHeight(LIST_HEIGHT)
        self.name = QLineEdit()
        self.name.setAccessibleName(tr("Name"))
        self.problem = plain_text.StatusLabel()
        self.problem.hide()
        self._caption = plain_text.label(name="caption")
        parts = self.kind, self._caption, self.target, self.hosts, plain_text.label(tr("Name"), "caption"), self.name
        for place, widget in enumerate((*parts, self.problem), 2):
            self.column.insertWidget(place, widget)
        for first, second in pairwise((self.kind, self.target, self.hosts, self.name, self.no, self.yes)):
            self.setTabOrder(first, second)
        self.setMinimumWidth(min(WIDTH, parent.window().width() - 16))
        self.kind.currentIndexChanged.connect(self._follow_kind)
        self.hosts.currentTextChanged.connect(self.target.setText)
        self.target.textChanged.connect(self._check)
        self.name.textChanged.connect(self._check)
        self._follow_kind()
        self.target.setFocus()

    def show_failure(self, machine: SavedMachine, cause: str) -> None:
        self.kind.setCurrentIndex(self.kind.findData(machine.kind))
        self.target.setText(machine.target)
        if machine.name != self.machine.name:
            self.name.setText(machine.name)
        self.problem.complain(cause)

    def _follow_kind(self) -> None:
        kind = self.kind.currentData()
        caption, example = {
            "ssh": (tr("Host"), "user@example.com"),
            "wsl": (tr("Distribution"), "Ubuntu"),
            "command": (tr("A command that runs the rest of its line there"), "docker exec -i NAME"),
        }[kind]
        self._caption.setText(caption)
        self.target.setAccessibleName(caption)
        self.target.setPlaceholderText(example)
        self.hosts.clear()
        self.hosts.addItems([machine.target for machine in self._suggested if machine.kind == kind])
        self.hosts.setVisible(bool(self.hosts.count()))
        self._check()

    def _check(self) -> None:
        target = self.target.text().strip()
        usual = target.rpartition(" ")[2] if self.kind.currentData() == "command" else target
        machine = SavedMachine(self.name.text().strip() or usual, self.kind.currentData(), target)
        self.machine = machine
        is_taken = machine.name in self._taken
        self.name.setPlaceholderText(machine.name)
        self.problem.complain(tr("There is already a machine named {machine}.", machine=machine.name) * is_taken)
        self.yes.setEnabled(bool(machine.target) and not is_taken)


def offer_to_add(shell: Shell, *, browses: bool) -> None:
    """If it `browses`, the user goes on to choose a project there."""
    tasks.start(_add(shell, browses), shell.context.show_toast)


async def _add(shell: Shell, browses: bool) -> None:
    machines = shell.core.machines
    suggested = await asyncio.to_thread(suggested_machines)
    failure: tuple[SavedMachine, str] | None = None
    while True:
        dialog = AddMachineDialog(shell.window, suggested, set(machines.saved))
        if failure:
            dialog.show_failure(*failure)
        if not await dialog.ask():
            return
        machine = dialog.machine
        try:
            await ConnectDialog(shell.window, machine.name).attend(partial(machines.add, machine))
            break
        except Cancelled:
            return
        except UserError as error:
            failure = machine, str(error)
    if browses:
        begin_in = partial(shell.pages.offer_new_chat_in, machine=machine.name)
        choose_path(
            shell.window, shell.context, shell.core.on(machine.name), tr("Choose a project folder"), "", begin_in
        )
