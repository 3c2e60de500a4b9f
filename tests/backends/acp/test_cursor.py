"""Cursor's two blocking requests, in the shapes of its documentation."""

import json

from loop_desktop.conversation.messages import Text, Verdict
from loop_desktop.conversation.state import Prompt, Reply
from tests.driving import calls, fake_chat, in_loop, said, until

OPTIONS = [{"id": "a", "label": "Apples"}, {"id": "b", "label": "Beans"}]
QUESTIONS = {
    "toolCallId": "q",
    "title": "Need input",
    "questions": [
        {"id": "one", "prompt": "Which one?", "options": OPTIONS},
        {"id": "many", "prompt": "Which ones?", "options": OPTIONS, "allowMultiple": True},
    ],
}
PLAN = {"toolCallId": "p", "name": "Tidy", "plan": "# Tidy up", "todos": [{"id": "1", "content": "Sweep"}]}


async def asked(chat, method, params, waiting):
    await chat.send(Prompt(f"request cursor/{method} {json.dumps(params)}"))
    return next(iter((await until(lambda: waiting)).values()))


async def outcome(chat):
    await until(lambda: not chat.conversation.running)
    return json.loads(said(chat)[-1].rpartition("\n")[2])


@in_loop
async def test_questions_are_answered_by_their_ids_or_skipped_or_cancelled(tmp_path):
    async with fake_chat(tmp_path) as chat:
        card = await asked(chat, "ask_question", QUESTIONS, chat.conversation.questions)
        assert card.intro == "Need input"
        assert [(each.text, each.multiple) for each in card.questions] == [("Which one?", False), ("Which ones?", True)]
        assert [choice.label for choice in card.questions[0].choices] == ["Apples", "Beans"]
        await chat.backend.answer(card.id, [Reply("one", ("b",)), Reply("many", ("a", "b"))])
        assert (await outcome(chat))["answers"] == [
            {"questionId": "one", "selectedOptionIds": ["b"]},
            {"questionId": "many", "selectedOptionIds": ["a", "b"]},
        ]
        card = await asked(chat, "ask_question", QUESTIONS | {"toolCallId": "r"}, chat.conversation.questions)
        await chat.backend.answer(card.id, [])
        assert await outcome(chat) == {"outcome": "skipped"}
        await asked(chat, "ask_question", QUESTIONS | {"toolCallId": "s"}, chat.conversation.questions)
        await chat.stop()
        assert await outcome(chat) == {"outcome": "cancelled"}


@in_loop
async def test_a_plan_is_shown_with_its_steps_and_accepted_or_rejected(tmp_path):
    async with fake_chat(tmp_path) as chat:
        for answer, verdict in (("accepted", Verdict.APPROVED), ("rejected", Verdict.REJECTED)):
            card = await asked(chat, "create_plan", PLAN | {"toolCallId": answer}, chat.conversation.approvals)
            await chat.backend.approve(card.id, answer)
            assert await outcome(chat) == {"outcome": answer}
            assert calls(chat)[-1].proposal == Text("# Tidy up\n\n- Sweep", verdict=verdict)
