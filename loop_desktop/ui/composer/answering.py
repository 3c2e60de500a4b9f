"""The card of what the agent is asking, and the keys that answer it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from loop_desktop.conversation.state import Answer, Reply
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.composer.approval import ApprovalCard
from loop_desktop.ui.composer.composer import Composer
from loop_desktop.ui.composer.question_card import QuestionCard
from loop_desktop.ui.timeline.view import TimelineView

ANSWER_PAUSE_MS = 500
Swap = Callable[[QWidget | None, QWidget | None], None]
"""Takes an old card away, and shows a new one."""


class Answering(QObject):
    def __init__(self, context: Context, chat: ChatReplica, view: TimelineView, composer: Composer, swap: Swap) -> None:
        super().__init__(composer)
        self._context = context
        self._chat = chat
        self._view = view
        self._composer = composer
        self._swap = swap
        self.approval: ApprovalCard | None = None
        self.questions: QuestionCard | None = None
        # A key or click that was meant for something else must not answer a card that has only just appeared.
        self.answer_pause = QTimer(self, singleShot=True, interval=ANSWER_PAUSE_MS)
        composer.edited.connect(self._offer_explaining)

    def register(self, commands: Commands) -> None:
        commands.register("allow", self._agree, enabled=lambda: self.questions or self._allowing())
        commands.register("reject", self._refuse, enabled=lambda: self.questions or self._rejecting())
        commands.register(
            "lasting_answers", self._focus_lasting, enabled=lambda: self.approval and self.approval.lasting
        )
        for number in range(1, 10):
            commands.register(f"answer_{number}", partial(self._pick, number), enabled=partial(self._can_pick, number))

    def refresh(self) -> None:
        """Show one approval or form at a time, since they share their keys. It stays until it is settled."""
        conversation = self._chat.conversation
        asked = None
        approval = None
        if self.questions:
            asked = conversation.questions.get(self.questions.asked.id)
        if self.approval:
            approval = conversation.approvals.get(self.approval.approval.id)
        if not asked:
            approval = approval or next(iter(conversation.approvals.values()), None)
        if not (asked or approval):
            asked = next((card for card in conversation.questions.values() if card.questions), None)
        if approval != (self.approval and self.approval.approval):
            card = None
            if approval:
                card = ApprovalCard(self._context, approval, self._answer, self._explain)
            self._swap_request(self.approval, card)
            self.approval = card
            if card and card.plan:
                card.plan.stand_in_for(self._view, self._composer.editor)
        if asked != (self.questions and self.questions.asked):
            form = None
            if asked:
                form = QuestionCard(self._context, asked, self._chat.replies.setdefault(asked.id, []), self._reply)
            self._swap_request(self.questions, form)
            self.questions = form
        if self.approval:
            self.approval.show_others(len(conversation.approvals) + len(conversation.questions) - 1)
        self._offer_explaining()

    def _swap_request(self, old: QWidget | None, new: QWidget | None) -> None:
        self._swap(old, new)
        if new:
            self.answer_pause.start()

    def _allowing(self) -> Answer | None:
        return self.approval.allow if self.approval else None

    def _rejecting(self) -> Answer | None:
        return self.approval.reject if self.approval else None

    def _agree(self) -> None:
        if self.answer_pause.isActive():
            return
        if self.questions:
            self.questions.go_on()
        else:
            self._answer(self._allowing())

    def _refuse(self) -> None:
        if self.answer_pause.isActive():
            return
        if self.questions:
            self.questions.skip()
        elif self._can_explain():
            self._explain()
        else:
            self._answer(self._rejecting())

    def _can_pick(self, number: int) -> bool:
        if self.approval:
            return number <= len(self.approval.numbered)
        return bool(self.questions and number <= self.questions.page.answer_count())

    def _focus_lasting(self) -> None:
        if self.approval and not self.answer_pause.isActive():
            self.approval.focus_lasting()

    def _can_explain(self) -> bool:
        return bool(self.approval and not self.approval.approval.is_about_trust and self._chat.draft_is_prompt)

    def _pick(self, number: int) -> None:
        if self.answer_pause.isActive():
            return
        if self.approval:
            self._answer(self.approval.numbered[number - 1])
        elif self.questions:
            self.questions.pick(number)

    def _offer_explaining(self) -> None:
        if self.approval:
            self.approval.offer_explaining(self._can_explain())

    def _explain(self) -> None:
        answer = self._rejecting()
        if answer and self.approval and not self.answer_pause.isActive():
            self.answer_pause.start()
            self._composer.cut_in.emit()
            tasks.start(self._chat.reject_with_draft(self.approval.approval.id, answer.id), self._composer.fail)

    def _answer(self, answer: Answer | None) -> None:
        if answer and self.approval and not self.answer_pause.isActive():
            self.answer_pause.start()
            tasks.start(chats.approve(self._chat, self.approval.approval.id, answer.id), self._composer.fail)

    def _reply(self, replies: list[Reply]) -> None:
        if self.questions and not self.answer_pause.isActive():
            self.answer_pause.start()
            tasks.start(chats.answer(self._chat, self.questions.asked.id, replies), self._composer.fail)
