"""Trouble with a chat's agent or its journal, with a way to try again."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.conversation.state import Problem
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.excerpt import Excerpt
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph


class ProblemCard(QFrame):
    def __init__(self, context: Context, problem: Problem, retry: Callable[[], None]) -> None:
        super().__init__()
        self.problem = problem
        self.setObjectName("card")
        self.setAccessibleName(problem.text)
        self.retry = FlatButton(context, tr("Retry"), icon_name="rotate-cw")
        self.retry.variant = "outlined"
        self.retry.clicked.connect(lambda: retry())
        words = plain_text.label(problem.text)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        top = QHBoxLayout()
        top.setSpacing(8)
        top.addWidget(Glyph(context, "triangle-alert", "error"))
        top.addWidget(words, 1)
        top.addWidget(self.retry)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 10, 14, 10)
        column.addLayout(top)
        if problem.details:
            self.details = Excerpt(context, tr("Details"), problem.details)
            column.addWidget(self.details)
