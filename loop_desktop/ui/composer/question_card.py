"""The card on which a model asks the user questions, one at a time."""

from collections.abc import Callable

from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout

from loop_desktop.conversation.answers import fault_in
from loop_desktop.conversation.state import Questions, Reply
from loop_desktop.host.language import tr
from loop_desktop.markup.inline import is_web_address
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.roles import set_role
from loop_desktop.ui.composer.card_area import CardArea
from loop_desktop.ui.composer.question_page import QuestionPage
from loop_desktop.ui.timeline.markdown_browser import plain_words
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.buttons import FlatButton


class QuestionCard(QFrame):
    """It never takes the focus, so that typing cannot answer it. `replies` is kept up to date as it is filled in."""

    def __init__(
        self, context: Context, asked: Questions, replies: list[Reply], answered: Callable[[list[Reply]], None]
    ) -> None:
        super().__init__()
        self.asked = asked
        self._context = context
        self._replies = replies
        self._answered = answered
        self._number = 0
        set_role(self, QAccessible.Role.Grouping)
        self.setObjectName("card")
        self.setAccessibleName(tr("The agent has a question"))
        self.setAccessibleDescription(" ".join(plain_words(question.text) for question in asked.questions))
        self._area = CardArea()
        self.pages = [self._page(number) for number in range(len(asked.questions))]
        self.fault = plain_text.label(name="failure")
        self._back = FlatButton(context, tr("Back"), muted=True)
        self._skip = FlatButton(context, hint=context.keymap.label("reject"))
        self._next = FlatButton(context, hint=context.keymap.label("allow"))
        self._skip.variant = "outlined"
        self._next.variant = "primary"
        self._back.clicked.connect(lambda: self._turn_to(self._number - 1))
        self._skip.clicked.connect(self.skip)
        self._next.clicked.connect(self.go_on)
        buttons = QHBoxLayout()
        buttons.setSpacing(8)
        buttons.addWidget(self._back)
        buttons.addWidget(self.fault, 1)
        buttons.addWidget(self._skip)
        buttons.addWidget(self._next)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 13, 12, 11)
        column.setSpacing(6)
        column.addWidget(self._area)
        column.addLayout(buttons)
        self._turn_to(0)

    @property
    def page(self) -> QuestionPage:
        return self.pages[self._number]

    def pick(self, number: int) -> None:
        """Choosing answers a question that takes one choice, and ticks or unticks where it takes several."""
        page = self.page
        page.pick(number)
        if number <= len(page.choices):
            self._area.ensureWidgetVisible(page.choices[number - 1], 0, 0)
            if not page.question.multiple:
                self.go_on()

    def go_on(self) -> None:
        question = self.page.question
        reply = self.page.reply()
        if question.url:
            self._open(question.url, Reply(question.id, (question.choices[0].id,)))
        elif reply.is_skipped:
            self._show_fault(tr("Give an answer, or skip the question."))
        elif fault := fault_in(question, reply):
            self._show_fault(fault)
        else:
            self._advance(reply)

    def skip(self) -> None:
        if self.page.question.required:
            self._answered([])
        else:
            self._advance(Reply(self.page.question.id))

    def _open(self, url: str, agreement: Reply) -> None:
        if not is_web_address(url):
            self._show_fault(tr("Only http and https links can be opened."))
        elif self._context.desktop.open_url(url):
            self._advance(agreement)
        else:
            self._show_fault(tr("No browser could be started for this link."))

    def _page(self, number: int) -> QuestionPage:
        question = self.asked.questions[number]
        total = len(self.asked.questions)
        position = tr("{number} of {total}", number=number + 1, total=total) if total > 1 else ""
        reply = next((reply for reply in self._replies if reply.question == question.id), question.default)
        page = QuestionPage(self._context, question, self.asked.intro, position, reply)
        page.changed.connect(lambda: self._keep(page.reply()))
        page.entered.connect(self.go_on)
        self._area.column.addWidget(page)
        return page

    def _keep(self, reply: Reply) -> None:
        self._replies[:] = [*(other for other in self._replies if other.question != reply.question), reply]
        self.fault.clear()

    def _advance(self, reply: Reply) -> None:
        self._keep(reply)
        if self.page is self.pages[-1]:
            self._answered(list(self._replies))
        else:
            self._turn_to(self._number + 1)
            announce(self, plain_words(self.page.question.text))

    def _turn_to(self, number: int) -> None:
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        self._number = number
        page = self.page
        page.show()
        if had_focus and self.isVisible():
            next(iter(page.choices), page.own or self._next).setFocus()
        for other in self.pages:
            other.setVisible(other is page)
        self.fault.clear()
        self._back.setVisible(number > 0)
        self._skip.set_label(tr("Decline") if page.question.required else tr("Skip"))
        if page.question.url:
            self._next.set_label(tr("Open in the browser"))
        else:
            self._next.set_label(tr("Answer") if page is self.pages[-1] else tr("Next"))

    def _show_fault(self, text: str) -> None:
        self.fault.setText(text)
        announce(self, text)
