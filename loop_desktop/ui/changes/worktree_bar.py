"""The part of the Changes panel that a chat in a worktree has."""

from PySide6.QtWidgets import QFrame, QHBoxLayout

from loop_desktop.host.language import tr
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.buttons import FlatButton, IconButton


class WorktreeBar(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setObjectName("footer")
        bring = FlatButton(shell.context, tr("Bring into the main checkout…"), icon_name="git-merge")
        bring.clicked.connect(lambda: shell.commands.run("bring_work"))
        remove = FlatButton(shell.context, tr("Remove…"), icon_name="trash-2", muted=True)
        remove.setAccessibleName(tr("Remove worktree…"))
        remove.setToolTip(tr("Remove worktree…"))
        remove.clicked.connect(lambda: shell.commands.run("remove_worktree"))
        row = QHBoxLayout(self)
        row.setContentsMargins(5, 5, 8, 5)
        row.addWidget(bring)
        row.addStretch(1)
        for command, icon_name, title in (
            ("update_worktree", "arrow-down-to-line", tr("Update from the base branch")),
            ("worktrees", "list", tr("Worktrees…")),
        ):
            button = IconButton(shell.context, icon_name, title)
            button.clicked.connect(lambda _checked=False, name=command: shell.commands.run(name))
            row.addWidget(button)
        row.addWidget(remove)
