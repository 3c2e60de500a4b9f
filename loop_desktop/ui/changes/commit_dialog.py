"""Writing a commit's message, and watching git and its hooks make it."""

from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QCheckBox

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import changes, opinions
from loop_desktop.core.requests.changes import CommitList
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.git_dialog import GitDialog, in_tab_order, replace_text, text_field
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text

KEEPING_MS = 500
MOST_IN_TOOLTIP = 60

Keep = Callable[[str], Coroutine[Any, Any, None]]


class CommitDialog(GitDialog):
    def __init__(self, shell: Shell, chat: ChatReplica, pending: CommitList, message: str, keep: Keep) -> None:
        """`keep` saves the message until it has been used."""
        super().__init__(shell, chat, tr("Commit to {branch}", branch=pending.branch), tr("Commit"))
        self._pending = pending
        self._keep_message = keep
        self._is_committed = False
        self._keeping = QTimer(self, singleShot=True, interval=KEEPING_MS)
        self._keeping.timeout.connect(self._keep)
        self.files = plain_text.label(name="muted")
        self.message = text_field(tr("Commit message"), 130)
        self.message.setPlaceholderText(tr("Commit message"))
        self.message.setPlainText(message)
        self.message.moveCursor(QTextCursor.MoveOperation.End)
        count = len(pending.unstaged)
        self.everything = QCheckBox(plural(count, "Stage the {n} other file too", "Stage the {n} other files too"))
        if not pending.staged:
            self.everything.setText(plural(count, "Stage the {n} changed file", "Stage all {n} changed files"))
        self.everything.setChecked(not pending.staged)
        for widget in (self.files, self.message, self.everything):
            self.form.addWidget(widget)
        self.everything.setVisible(bool(pending.unstaged))
        self._writer = self.offer_writing(self._write)
        in_tab_order(self.message, self.everything, self.output, self._writer, self.no, self.yes)
        self.message.textChanged.connect(self.describe)
        self.message.textChanged.connect(self._keeping.start)
        self.everything.toggled.connect(self.describe)
        self.finished.connect(self._keep)
        self.describe()
        self.message.setFocus()

    def is_complete(self) -> bool:
        return bool(self._paths() and self.message.toPlainText().strip())

    def describe(self) -> None:
        super().describe()
        self.message.setReadOnly(self.is_busy or self._is_committed)
        if not self._is_committed:
            self.files.setText(some_of(self._paths()) or tr("Nothing is staged."))
            self.files.setToolTip(plain_text.tooltip("\n".join(self._paths()[:MOST_IN_TOOLTIP])))

    async def carry_out(self) -> None:
        self._keep()
        message = self.message.toPlainText()
        if not await self.watching(
            changes.commit(self.chat, self._pending.token, message, self.everything.isChecked())
        ):
            self.message.setFocus()
            raise UserError(tr("The commit was not made. Your message is kept."))
        self._is_committed = True
        done = tr("Committed to {branch}.", branch=self._pending.branch)
        if self.printed.strip() and self._pending.has_hooks:
            self.everything.hide()
            self._writer.hide()
            self.files.setText(done)
            self.offer_only_closing()
        else:
            self.shell.context.show_toast(done)
            self.accept()

    def _paths(self) -> tuple[str, ...]:
        unstaged = self._pending.unstaged if self.everything.isChecked() else []
        return tuple(dict.fromkeys([*self._pending.staged, *unstaged]))

    async def _write(self, agent: tuple[str, ...]) -> None:
        message = await opinions.write_commit(self.chat, agent, self._pending.token, self.everything.isChecked())
        replace_text(self.message, message)
        self.message.setFocus()

    def _keep(self) -> None:
        message = "" if self._is_committed else self.message.toPlainText()
        tasks.start(self._keep_message(message), self.shell.context.show_toast)
