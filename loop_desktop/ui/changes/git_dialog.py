"""What the dialogs for a commit, a push and a pull request share: git's output and questions, and an agent's words."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from itertools import pairwise
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget
from shiboken6 import isValid

from loop_desktop.conversation.delivery import GitQuestion
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import delivery
from loop_desktop.host.language import tr
from loop_desktop.host.task_set import TaskSet
from loop_desktop.markup.terminal import Terminal
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.changes.other_agents import choose_agent
from loop_desktop.ui.changes.trust import is_trusted
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets import plain_text

Result = TypeVar("Result")

OUTPUT_MS = 100
WIDTH = 560


class GitDialog(QDialog):
    """Closing it ends whatever it has started."""

    def __init__(self, shell: Shell, chat: ChatReplica, title: str, verb: str) -> None:
        super().__init__(shell.window)
        self.shell = shell
        self.chat = chat
        self.is_busy = False
        self.printed = ""
        self._work = TaskSet()
        self._question: GitQuestion | None = None
        self._showing = QTimer(self, singleShot=True, interval=OUTPUT_MS)
        self._showing.timeout.connect(self._show_output)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(min(WIDTH, shell.window.width() - 16))
        self.heading = plain_text.label(title, "question")
        self.output = text_field(tr("Output"), 150)
        self.output.setReadOnly(True)
        self.output.setFont(shell.context.theme.panel)
        self.question = plain_text.label()
        self.answer = QLineEdit()
        self.problem = plain_text.label(name="problem")
        self.no = QPushButton(tr("Cancel"))
        self.no.clicked.connect(self.reject)
        self.yes = QPushButton(verb)
        self.yes.setObjectName("primary")
        self.yes.clicked.connect(self._press)
        self._reply = QPushButton(tr("Continue"))
        self._reply.setObjectName("primary")
        self._reply.clicked.connect(self._send_answer)
        self.buttons = QHBoxLayout()
        self.buttons.addStretch(1)
        self.form = QVBoxLayout()
        self.form.setSpacing(12)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        column.addWidget(self.heading)
        column.addLayout(self.form)
        for widget in (self.output, self.question, self.answer, self.problem):
            column.addWidget(widget)
        column.addLayout(self.buttons)
        for button in (self.no, self.yes, self._reply):
            self.buttons.addWidget(button)
        for hidden in (self.output, self.question, self.answer, self.problem, self._reply):
            hidden.hide()
        self.yes.setDefault(True)
        for key in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(key), self, self._confirm)
        self.finished.connect(self._end)

    async def carry_out(self) -> None:
        """Do what the main button says. A `UserError` is shown, and the user may try again."""
        raise NotImplementedError

    def is_complete(self) -> bool:
        return True

    def describe(self) -> None:
        self.yes.setEnabled(self.is_complete() and not self.is_busy)

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        async def run() -> None:
            try:
                await work
            finally:
                self.is_busy = False
            self.describe()

        self.is_busy = True
        self.problem.hide()
        self.describe()
        task = self._work.add(tasks.start(run(), self.fail))
        task.add_done_callback(lambda _: work.close())
        return task

    async def watching(self, request: Awaitable[Result]) -> Result:
        """Wait for a request that runs git, and show what that prints and asks."""
        earlier = self.chat.state.git_output

        def follow(_: object) -> None:
            if self.chat.state.git_output is not earlier:
                self.printed = self.chat.state.git_output
            if not self._showing.isActive():
                self._showing.start()

        stop_following = self.chat.changed.connect(follow)
        try:
            result = await request
        except asyncio.CancelledError:
            if self.chat.is_offline:
                text = tr(
                    "{machine} is offline. Git is stopped when it is back, unless it has finished by then.",
                    machine=self.chat.machine,
                )
                self.shell.context.show_toast(text)
            raise
        finally:
            stop_following()
        self.printed = self.chat.state.git_output
        self._show_output()
        return result

    def fail(self, problem: str) -> None:
        self.is_busy = False
        self._show_output()
        self.problem.setText(problem)
        self.problem.show()
        announce(self, problem)
        self.describe()
        self.adjustSize()

    def offer_only_closing(self) -> None:
        self.yes.hide()
        self.no.setText(tr("Close"))
        self.no.setDefault(True)
        self.no.setFocus()

    def offer_writing(self, write: Callable[[tuple[str, ...]], Awaitable[None]]) -> QPushButton:
        """Add "Write it for me". `write` is given the agent, and puts its words into the fields."""
        button = QPushButton(tr("Write it for me"))
        button.setToolTip(f"{tr('Write it for me')} (Alt+W)")
        button.setAutoDefault(False)
        writing: list[asyncio.Task[None]] = []

        async def ask() -> None:
            try:
                agent = self.chat.state.agent_choice or await choose_agent(self.shell, self.chat, button)
                if agent and await is_trusted(self.shell, self.chat.folder.path, by_agents=True):
                    button.setText(tr("Stop writing"))
                    announce(self, tr("Writing…"))
                    await write(agent)
            finally:
                if isValid(button):
                    button.setText(tr("Write it for me"))

        def press() -> None:
            if writing and not writing[-1].done():
                writing[-1].cancel()
                self.is_busy = False
                self.describe()
            elif not self.is_busy:
                writing.append(self.start(ask()))

        button.clicked.connect(press)
        QShortcut(QKeySequence("Alt+W"), self, button.click)
        self.buttons.insertWidget(0, button)
        return button

    def _press(self) -> None:
        self.start(self.carry_out())

    def _confirm(self) -> None:
        for button in (self._reply, self.yes):
            if button.isVisible():
                button.click()
                return

    def _show_output(self) -> None:
        self.output.setPlainText(Terminal(self.printed).whole())
        self.output.moveCursor(QTextCursor.MoveOperation.End)
        self.output.setVisible(bool(self.printed))
        question = self.chat.state.delivery.question if self.is_busy else None
        if question != self._question:
            self._show_question(question)
        self.adjustSize()

    def _show_question(self, question: GitQuestion | None) -> None:
        self._question = question
        kind = question.kind if question else "notice"
        self.question.setText(question.text.strip() if question else "")
        self.question.setVisible(bool(question))
        self.answer.clear()
        self.answer.setAccessibleName(self.question.text())
        self.answer.setEchoMode(QLineEdit.EchoMode.Password if kind == "secret" else QLineEdit.EchoMode.Normal)
        self.answer.setVisible(kind in ("secret", "name"))
        self._reply.setText(tr("Yes") if kind == "yes or no" else tr("Continue"))
        self._reply.setVisible(kind != "notice")
        (self._reply if kind != "notice" else self.yes).setDefault(True)
        if question:
            announce(self, question.text)
            # An Enter that was meant for something else must not accept a host's key.
            (self.answer if self.answer.isVisible() else self.no).setFocus()

    def _send_answer(self) -> None:
        if question := self._question:
            text = "yes" if question.kind == "yes or no" else self.answer.text()
            self.answer.clear()
            self._work.add(tasks.start(delivery.answer_git(self.chat, question.id, text), self.fail))

    def _end(self) -> None:
        self._showing.stop()
        self._work.cancel()


def text_field(name: str, height: int) -> QPlainTextEdit:
    field = QPlainTextEdit()
    field.setObjectName("field")
    field.setAccessibleName(name)
    field.setTabChangesFocus(True)
    field.setFixedHeight(height)
    return field


def replace_text(field: QPlainTextEdit, text: str) -> None:
    """Ctrl+Z brings back what the user had written."""
    cursor = field.textCursor()
    cursor.select(QTextCursor.SelectionType.Document)
    cursor.insertText(text)
    field.moveCursor(QTextCursor.MoveOperation.Start)


def in_tab_order(*widgets: QWidget) -> None:
    for first, second in pairwise(widgets):
        QWidget.setTabOrder(first, second)
