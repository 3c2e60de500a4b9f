"""Naming a new branch."""

from PySide6.QtWidgets import QLineEdit, QPushButton

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import delivery
from loop_desktop.host.language import tr
from loop_desktop.ui.changes.git_dialog import GitDialog, in_tab_order
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text


class BranchDialog(GitDialog):
    def __init__(self, shell: Shell, chat: ChatReplica, title: str, suggested: str) -> None:
        super().__init__(shell, chat, title, tr("Create branch"))
        self.stays = False
        self.name = QLineEdit(suggested)
        self.name.setAccessibleName(tr("Branch name"))
        self.name.selectAll()
        self.name.textChanged.connect(self.describe)
        self.form.addWidget(plain_text.label(tr("Your commits and uncommitted changes come along."), "muted"))
        self.form.addWidget(self.name)
        self.name.setFocus()

    def offer_staying(self, branch: str) -> None:
        button = QPushButton(tr("Stay on {branch}", branch=branch).replace("&", "&&"))
        button.clicked.connect(self._stay)
        self.buttons.insertWidget(0, button)
        in_tab_order(self.name, button, self.no, self.yes)

    def is_complete(self) -> bool:
        return bool(self.name.text().strip())

    async def carry_out(self) -> None:
        await delivery.create_branch(self.chat, self.name.text().strip())
        self.accept()

    def _stay(self) -> None:
        self.stays = True
        self.accept()
