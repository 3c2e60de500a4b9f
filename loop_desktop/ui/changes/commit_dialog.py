"""Writing a commit's message, and watching git and its hooks make it."""

import asyncio

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QCheckBox, QDialog, QHBoxLayout, QPlainTextEdit, QPushButton, QVBoxLayout

from loop_desktop.core.requests import changes
from loop_desktop.core.requests.changes import CommitList
from loop_desktop.host.language import plural, tr
from loop_desktop.markup.terminal import Terminal
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.changes.review import Review
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text

OUTPUT_MS = 100
KEEPING_MS = 500
MOST_IN_TOOLTIP = 60


class CommitDialog(QDialog):
    def __init__(self, shell: Shell, review: Review, pending: CommitList) -> None:
        super().__init__(shell.window)
        self._context = shell.context
        self._review = review
        self._pending = pending
        self._committing: asyncio.Task[None] | None = None
        self._printed = ""
        self._is_committed = False
        self._showing = QTimer(self, singleShot=True, interval=OUTPUT_MS)
        self._showing.timeout.connect(self._show_output)
        self._keeping = QTimer(self, singleShot=True, interval=KEEPING_MS)
        self._keeping.timeout.connect(self._keep)
        title = tr("Commit to {branch}", branch=pending.branch)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(min(540, shell.window.width() - 16))
        self.files = plain_text.label(name="muted")
        self.message = _text_field(tr("Commit message"), 110)
        self.message.setPlaceholderText(tr("Commit message"))
        self.message.setPlainText(review.progress.message)
        self.message.moveCursor(QTextCursor.MoveOperation.End)
        count = len(pending.unstaged)
        self.everything = QCheckBox(plural(count, "Stage the {n} other file too", "Stage the {n} other files too"))
        if not pending.staged:
            self.everything.setText(plural(count, "Stage the {n} changed file", "Stage all {n} changed files"))
        self.everything.setChecked(not pending.staged)
        self.output = _text_field(tr("Output"), 150)
        self.output.setReadOnly(True)
        self.output.setFont(self._context.theme.panel)
        self.problem = plain_text.label(name="problem")
        self.no = QPushButton(tr("Cancel"))
        self.yes = QPushButton(tr("Commit"))
        self.yes.setObjectName("primary")
        self._arrange(title)
        self.yes.setDefault(True)
        self.no.clicked.connect(self.reject)
        self.yes.clicked.connect(self._start)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.yes.click)
        self.message.textChanged.connect(self._describe)
        self.message.textChanged.connect(self._keeping.start)
        self.everything.toggled.connect(self._describe)
        self.finished.connect(self._end)
        self._describe()
        self.message.setFocus()

    def _arrange(self, title: str) -> None:
        buttons = QHBoxLayout()
        buttons.addStretch(1)
        buttons.addWidget(self.no)
        buttons.addWidget(self.yes)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        column.addWidget(plain_text.label(title, "question"))
        for widget in (self.files, self.message, self.everything, self.output, self.problem):
            column.addWidget(widget)
        column.addLayout(buttons)
        self.everything.setVisible(bool(self._pending.unstaged))
        self.output.hide()
        self.problem.hide()

    def _describe(self) -> None:
        unstaged = self._pending.unstaged if self.everything.isChecked() else []
        paths = tuple(dict.fromkeys([*self._pending.staged, *unstaged]))
        self.files.setText(some_of(paths) or tr("Nothing is staged."))
        self.files.setToolTip(plain_text.tooltip("\n".join(paths[:MOST_IN_TOOLTIP])))
        self.yes.setEnabled(bool(paths and self.message.toPlainText().strip()) and not self._committing)

    def _start(self) -> None:
        self._keep()
        self.problem.hide()
        self._printed = ""
        self._committing = tasks.start(self._commit(), self._fail)
        self.message.setReadOnly(True)
        self._describe()

    async def _commit(self) -> None:
        chat = self._review.chat

        def follow_output(_: object) -> None:
            self._printed = chat.state.commit_output
            if not self._showing.isActive():
                self._showing.start()

        stop_following = chat.changed.connect(follow_output)
        try:
            message = self.message.toPlainText()
            is_made = await changes.commit(chat, self._pending.token, message, self.everything.isChecked())
        finally:
            stop_following()
        self._printed = chat.state.commit_output
        if not is_made:
            self._fail(tr("The commit was not made. Your message is kept."))
            return
        self._is_committed = True
        self._committing = None
        self._show_output()
        if self._printed.strip() and self._pending.has_hooks:
            self.yes.hide()
            self.everything.hide()
            self.no.setText(tr("Close"))
            self.no.setFocus()
            self.files.setText(tr("Committed to {branch}.", branch=self._pending.branch))
        else:
            self._context.show_toast(tr("Committed to {branch}.", branch=self._pending.branch))
            self.accept()

    def _fail(self, problem: str) -> None:
        self._committing = None
        self._show_output()
        self.problem.setText(problem)
        self.problem.show()
        announce(self, problem)
        self.message.setReadOnly(False)
        self.message.setFocus()
        self._describe()
        self.adjustSize()

    def _show_output(self) -> None:
        self.output.setPlainText(Terminal(self._printed).whole())
        self.output.moveCursor(QTextCursor.MoveOperation.End)
        self.output.setVisible(bool(self._printed))
        self.adjustSize()

    def _keep(self) -> None:
        message = "" if self._is_committed else self.message.toPlainText()
        tasks.start(self._review.keep_message(message), self._context.show_toast)

    def _end(self) -> None:
        if self._committing:
            self._committing.cancel()
        self._keep()


def _text_field(name: str, height: int) -> QPlainTextEdit:
    field = QPlainTextEdit()
    field.setObjectName("field")
    field.setAccessibleName(name)
    field.setTabChangesFocus(True)
    field.setFixedHeight(height)
    return field
