"""An agent's questions, from their arrival to the user's answers."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from loop_desktop.backends.acp.calls import LiveCall
from loop_desktop.backends.acp.fields import Json, string
from loop_desktop.backends.acp.forms import Form
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.backends.decisions import SECRET, asks_questions
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.answers import fault_in, in_words
from loop_desktop.conversation.events import Resolve
from loop_desktop.conversation.messages import Answered, ToolStatus
from loop_desktop.conversation.state import Question, Questions, Reply
from loop_desktop.host.errors import UserError
from loop_desktop.host.keys import remember_secret
from loop_desktop.host.language import tr

UNANSWERED = {"action": "cancel"}


class _Open(NamedTuple):
    session: str
    form: Form
    replies: asyncio.Future[Sequence[Reply] | None]


class OpenQuestions:
    def __init__(self, updates: Updates, emit: Emit) -> None:
        self._updates = updates
        self._emit = emit
        self._open: dict[str, _Open] = {}

    async def ask(self, params: Json) -> Json:
        form = Form(params)
        card = Questions(new_key(), form.questions, form.intro)
        session = string(params, "sessionId")
        waiting = _Open(session, form, asyncio.get_running_loop().create_future())
        self._open[card.id] = waiting
        # A request without a session, as while signing in, is no part of the conversation.
        call = self._call_for(params) if session else None
        self._show(call, form, (), ToolStatus.RUNNING)
        self._emit(card)
        replies = None
        try:
            replies = await waiting.replies
        finally:
            self._settle(card.id, None)
            self._show(call, form, replies or (), ToolStatus.STOPPED if replies is None else ToolStatus.SUCCESS)
        return UNANSWERED if replies is None else form.answer(replies)

    def answer(self, card_id: str, replies: Sequence[Reply]) -> None:
        if card_id not in self._open:
            raise UserError(tr("The agent is no longer waiting for those answers."))
        for question, reply in _paired(self._open[card_id].form, replies):
            if fault := fault_in(question, reply):
                raise UserError(fault)
            if question.secret:
                remember_secret(reply.text)
        self._settle(card_id, replies)

    def cancel(self, session: str | None = None) -> None:
        """Withdraw the questions of one session, or all."""
        for card_id, waiting in list(self._open.items()):
            if session in (None, waiting.session):
                self._settle(card_id, None)

    def _call_for(self, params: Json) -> LiveCall:
        """A form can also come from within another tool, whose own row must stay."""
        updates = self._updates
        call = updates.known_call(updates.session_id, string(params, "toolCallId"))
        if call and asks_questions(call.call()):
            return call
        described = {"toolCallId": "" if call else params.get("toolCallId"), "name": "question"}
        call = updates.call_for(updates.session_id, described)
        call.update(described)
        return call

    def _show(self, call: LiveCall | None, form: Form, replies: Sequence[Reply], status: ToolStatus) -> None:
        if call:
            call.questions = tuple(_answered(question, reply) for question, reply in _paired(form, replies))
            call.status = status
            self._updates.show(call)
            self._updates.flush()

    def _settle(self, card_id: str, replies: Sequence[Reply] | None) -> None:
        if waiting := self._open.pop(card_id, None):
            if not waiting.replies.done():
                waiting.replies.set_result(replies)
            self._emit(Resolve(card_id))


def _paired(form: Form, replies: Sequence[Reply]) -> list[tuple[Question, Reply]]:
    given = {reply.question: reply for reply in replies}
    return [(question, given.get(question.id, Reply(question.id))) for question in form.questions]


def _answered(question: Question, reply: Reply) -> Answered:
    words = in_words(question, reply)
    asked = ": ".join(filter(None, (question.text, question.note)))
    return Answered(asked, SECRET if question.secret and words else words)
