"""The card on which a model asks the user questions. The run waits for it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from loop_desktop.conversation.state import Question, Questions, Reply
from loop_desktop.host.language import tr
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.timeline.markdown_browser import MarkdownBrowser
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton, Glyph

TALLEST = 260


class _Field(QWidget):
    """One question: its choices, and a line for an answer of the user's own."""

    def __init__(self, context: Context, question: Question) -> None:
        super().__init__()
        self._question = question
        self.choices = QButtonGroup(self)
        self.own = QLineEdit(placeholderText=tr("Your own answer"))
        self.own.setAccessibleName(question.text)
        self.own.textEdited.connect(self._clear_choice)
        self.choices.buttonClicked.connect(self.own.clear)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        column.addWidget(MarkdownBrowser(context, question.text))
        for number, choice in enumerate(question.choices):
            recommended = choice.id == question.recommended
            if recommended:
                title = tr("{choice} (recommended)", choice=choice.label)
            else:
                title = choice.label
            # A single ampersand would mark a shortcut, and vanish.
            button = QRadioButton(title.replace("&", "&&"))
            button.setMinimumWidth(1)
            button.setToolTip(plain_text.tooltip(choice.label))
            button.setAccessibleDescription(choice.description)
            self.choices.addButton(button, number)
            column.addWidget(button)
            if choice.description:
                description = QHBoxLayout()
                description.setContentsMargins(25, 0, 0, 0)
                description.addWidget(MarkdownBrowser(context, choice.description, ink="muted"))
                column.addLayout(description)
        column.addWidget(self.own)

    def reply(self) -> Reply:
        chosen = self.choices.checkedId()
        return Reply(
            self._question.id, (self._question.choices[chosen].id,) if chosen >= 0 else (), self.own.text().strip()
        )

    def _clear_choice(self) -> None:
        if button := self.choices.checkedButton():
            self.choices.setExclusive(False)
            button.setChecked(False)
            self.choices.setExclusive(True)


class _Area(QScrollArea):
    """As tall as its questions, but it gives way in a short window."""

    wanted = TALLEST

    def sizeHint(self) -> QSize:
        return QSize(100, self.wanted)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.wanted, 48))


class QuestionCard(QFrame):
    """It never takes the focus, so that typing cannot answer it."""

    def __init__(self, context: Context, asked: Questions, answered: Callable[[list[Reply]], None]) -> None:
        super().__init__()
        self.asked = asked
        self.setObjectName("card")
        self.setAccessibleName(tr("The agent has a question"))
        self.setAccessibleDescription(" ".join(question.text for question in asked.questions))

        def submit() -> None:
            answered([field.reply() for field in self.fields])

        self.fields = [_Field(context, question) for question in asked.questions]
        for field in self.fields:
            # Enter must not skip the questions that follow.
            field.own.returnPressed.connect(submit if field is self.fields[-1] else field.own.focusNextChild)
        content = QWidget()
        rows = QVBoxLayout(content)
        rows.setContentsMargins(0, 0, 0, 0)
        for field in self.fields:
            rows.addWidget(field)
        self._area = _Area(widgetResizable=True)
        self._area.setObjectName("bare")
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setWidget(content)
        self._rows = rows
        skip = FlatButton(context, tr("Skip"))
        send = FlatButton(context, tr("Answer"))
        skip.variant = "outlined"
        send.variant = "primary"
        skip.clicked.connect(lambda: answered([]))
        send.clicked.connect(submit)
        top = QHBoxLayout()
        buttons = QHBoxLayout()
        top.setSpacing(8)
        top.addWidget(Glyph(context, "message-circle-question-mark", "warning"))
        top.addWidget(plain_text.label(self.accessibleName(), "question"), 1)
        buttons.addStretch(1)
        buttons.addWidget(skip)
        buttons.addWidget(send)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 12, 14, 10)
        column.setSpacing(8)
        column.addLayout(top)
        column.addWidget(self._area)
        column.addLayout(buttons)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self._area.wanted = min(TALLEST, self._rows.heightForWidth(self.width() - 42) + 2)
        self._area.updateGeometry()
