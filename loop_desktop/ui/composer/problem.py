"""Trouble with a chat's agent or its journal, with ways to sign in and to try again."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QVBoxLayout
from shiboken6 import isValid

from loop_desktop.conversation.state import Problem, SignIn
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.terminal.screen import has_emulator
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.composer.card_area import CardArea
from loop_desktop.ui.composer.excerpt import Excerpt
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph


class ProblemCard(QFrame):
    def __init__(self, context: Context, chat: ChatReplica, problem: Problem, failed: Callable[[str], None]) -> None:
        super().__init__()
        self.problem = problem
        self._context = context
        self._chat = chat
        self._failed = failed
        self._wants_key: SignIn | None = None
        set_role(self, QAccessible.Role.Grouping)
        self.setObjectName("card")
        self.setAccessibleName(problem.text)
        self.retry = FlatButton(context, tr("Retry"), icon_name="rotate-cw")
        self.retry.variant = "outlined"
        self.retry.clicked.connect(lambda: tasks.start(chats.retry(chat), failed))
        self.details = Excerpt(context, tr("Details"), problem.details)
        reveal = FlatButton(context, tr("Details"), muted=True)
        reveal.setCheckable(True)
        reveal.toggled.connect(self.details.setVisible)
        words = plain_text.label(problem.text)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.key = QLineEdit(placeholderText=tr("Paste the key and press Enter"), echoMode=QLineEdit.EchoMode.Password)
        self.key.setAccessibleName(tr("API key"))
        self.key.returnPressed.connect(self._send_key)
        self.progress = plain_text.label(name="muted")
        top = QHBoxLayout()
        top.setSpacing(8)
        top.addWidget(Glyph(context, *(("log-in", "warning") if problem.sign_ins else ("triangle-alert", "error"))))
        top.addWidget(words, 1)
        top.addWidget(reveal)
        top.addWidget(self.retry)
        area = CardArea()
        area.column.setSpacing(4)
        area.column.addLayout(top)
        for way in problem.sign_ins:
            area.column.addWidget(self._button(context, way))
        for widget in (self.key, self.progress, self.details):
            area.column.addWidget(widget)
            widget.hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 10, 14, 10)
        column.addWidget(area)
        reveal.setVisible(bool(problem.details))

    def _button(self, context: Context, way: SignIn) -> FlatButton:
        icon = "globe"
        if way.in_terminal:
            icon = "square-terminal"
        elif way.takes_key:
            icon = "key-round"
        button = FlatButton(context, way.label, icon_name=icon, hint=tr("Opens a terminal") if way.in_terminal else "")
        button.setToolTip(plain_text.tooltip(way.description))
        button.setAccessibleDescription(way.description)
        button.clicked.connect(partial(self._choose, way))
        return button

    def _choose(self, way: SignIn, _checked: bool = False) -> None:
        self._wants_key = way if way.takes_key and not way.in_terminal else None
        self.key.setVisible(bool(self._wants_key))
        if self._wants_key:
            self.key.setFocus()
        else:
            self._sign_in(way, "")

    def _send_key(self) -> None:
        if self._wants_key and self.key.text().strip():
            self._sign_in(self._wants_key, self.key.text())
            self.key.clear()

    def _sign_in(self, way: SignIn, key: str) -> None:
        if way.in_terminal:
            self.progress.setText(tr("Sign in in the terminal, then retry."))
        else:
            self.progress.setText(tr("Signing in…"))
        self.progress.show()
        self._failed("")
        tasks.start(self._carry_out(way, key), self._did_not_sign_in)

    async def _carry_out(self, way: SignIn, key: str) -> None:
        from loop_desktop.core.requests import terminals

        if way.in_terminal and has_emulator() and (terminal := await terminals.sign_in(self._chat, way.id)):
            self._context.terminal_requested.emit(terminal)
        else:
            await chats.sign_in(self._chat, way.id, key)

    def _did_not_sign_in(self, reason: str) -> None:
        if isValid(self):
            self.progress.hide()
        self._failed(reason)
