"""An agent's questions and plans, answered from the keyboard."""

import json

from loop_desktop.conversation.messages import ToolStatus
from loop_desktop.conversation.state import Prompt
from loop_desktop.timeline.decisions import PlanHeaderRow
from tests.driving import calls
from tests.exported import as_text

COLOUR = {"type": "string", "title": "Colour", "description": "Which colour?"}
COLOUR["oneOf"] = [{"const": "red", "title": "Red", "description": "<b>warm</b>"}, {"const": "blue", "title": "Blue"}]


def ask(user, fields, required=(), step="form", **more):
    request = {"mode": "form", "message": "Please", "requestedSchema": {"properties": fields, "required": required}}
    user.finish(user.chat.send_prompt(Prompt(f"{step} {json.dumps(request | more)}")))
    user.until(lambda: user.dock.answering.questions)
    return user.dock.answering.questions


def answer(user):
    user.rest()
    return json.loads(user.said()[-1])


def headers(user):
    return [row.spoken() for row in user.view.timeline.all_rows() if isinstance(row, PlanHeaderRow)]


def test_each_kind_of_field_is_answered_with_its_own_type_and_stays_readable(user):
    user.begin()
    fields = {
        "colour": COLOUR,
        "colour_custom": {"type": "string"},
        "parts": {"type": "array", "title": "Parts", "items": {"enum": ["A", "B", "C"]}, "maxItems": 2},
        "count": {"type": "integer", "title": "How many?", "minimum": 1},
        "sure": {"type": "boolean", "title": "Sure?", "default": False},
        "mail": {"type": "string", "title": "Mail", "format": "email"},
    }
    card = ask(user, fields)
    user.type("12 typing goes on")
    assert (user.text, card.page.reply().is_skipped) == ("12 typing goes on", True)
    user.keys("Alt+Y")
    assert card.fault.text() == "Give an answer, or skip the question."
    user.keys("Alt+2 Alt+1 Alt+2 Alt+3 Alt+Y")
    assert card.fault.text() == "Choose at most 2."
    user.keys("Alt+2 Alt+Y Alt+1")
    for typed, fault in (("1.5", "Enter a whole number."), ("0", "Enter at least 1."), ("3", "")):
        user.keys("Ctrl+A")
        user.type(typed)
        user.keys("Return")
        assert card.fault.text() == fault
    user.keys("Alt+Y Alt+N")
    assert answer(user) == {
        "action": "accept",
        "content": {"colour": "blue", "parts": ["A", "C"], "count": 3, "sure": False},
    }
    assert (user.text, user.composer.editor.hasFocus()) == ("12 typing goes on", True)
    user.window.install_features()
    user.restart()
    shown = "Asked 5 questions\nWhich colour? Blue\nParts A, C\nHow many? 3\nSure? No\nMail (not answered)"
    assert shown in as_text(user.view.timeline)


def test_codexs_shape_takes_the_users_own_words_and_a_secret_never_reaches_the_disk(user, home):
    user.begin()
    choices = [{"const": "Red"}, {"const": "None of the above"}]
    fields = {
        "c": {"type": "string", "title": "Which?", "description": "Header", "oneOf": choices, "_meta": {"codex": {}}},
        "c_note": {"type": "string", "_meta": {"codex": {"questionId": "c", "role": "user_note"}}},
        "token": {"type": "string", "title": "Token?", "_meta": {"codex": {"isSecret": True}}},
    }
    card = ask(user, fields, ["c", "token"])
    assert (card.page.question.text, len(card.page.choices)) == ("Which?", 1)
    user.keys("Alt+2")
    user.type("Teal")
    user.keys("Return")
    user.type("hunter2")
    assert "hunter2" not in card.page.own.displayText()
    user.keys("Return")
    assert answer(user)["content"] == {"c": "None of the above", "c_note": "Teal", "token": "hunter2"}
    assert "Which? Teal\nToken? ••••••" in as_text(user.view.timeline)
    user.end_agent()
    assert not [path for path in home.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def test_a_question_is_declined_withdrawn_or_stopped(user):
    user.begin()
    ask(user, {"colour": COLOUR, "more": {"type": "string"}}, ["colour"])
    user.keys("Alt+N")
    assert answer(user) == {"action": "decline"}
    ask(user, {"colour": COLOUR}, step="withdrawn")
    assert (answer(user)["code"], user.dock.answering.questions) == (-32800, None)
    ask(user, {"colour": COLOUR})
    user.keys("Ctrl+.")
    assert (answer(user), user.dock.answering.questions) == ({"action": "cancel"}, None)


def test_an_address_is_shown_whole_and_opened_only_with_consent(user):
    user.begin()
    opened = user.window.context.desktop.opened
    card = ask(user, {}, mode="url", url="file:///notes.txt")
    user.keys("Alt+Y")
    assert card.fault.text() == "Only http and https links can be opened."
    user.keys("Alt+N")
    assert (answer(user), opened) == ({"action": "decline"}, [])
    ask(user, {}, mode="url", url="https://example.com/login?code=1")
    assert opened == []
    user.keys("Alt+Y")
    assert (answer(user), opened) == ({"action": "accept"}, ["https://example.com/login?code=1"])


def test_a_long_question_takes_at_most_half_the_window_and_keeps_its_answer_across_chats(user):
    chat = user.begin()
    card = ask(user, {"n": {"type": "string", "enum": [f"Choice {n} " * 9 for n in range(40)]}})
    user.window.resize(420, 700)
    user.until(lambda: 700 // 3 < card.height() <= 700 // 2)
    # Here it gets what the composer leaves, which depends on the fonts.
    user.window.resize(420, 360)
    user.until(lambda: card.minimumSizeHint().height() <= card.height() <= 360 // 2)
    user.read_new_card()
    card.page.choices[8].click()
    user.keys("Ctrl+N")
    user.window.pages.show_chat(chat)
    user.keys("Alt+Y")
    assert answer(user)["content"] == {"n": "Choice 8 " * 9}


def test_a_plan_is_markdown_under_its_verdict_and_on_its_card_while_not_wholly_in_view(user):
    chat = user.begin()
    user.send("propose # Move\\n\\n1. Copy **rows**" + "\\n1. Check" * 40)
    card = user.card()
    assert (card.accessibleName(), card.body, card.diff) == ("Go ahead with this plan?", None, None)
    assert "Move\n\n1. Copy rows" in as_text(user.view.timeline)
    assert card.plan.isVisible()
    assert card.plan.text.toPlainText().startswith("Move\n1. Copy rows")
    user.keys("PgDown")
    assert card.plan.verticalScrollBar().value() > 0
    user.type("propose Again")
    assert card.explain.isVisible()
    user.keys("Alt+N")
    user.until(lambda: len(headers(user)) == 2)
    assert "propose Again" in user.seen()
    assert not user.card().plan.isVisible()
    user.view.commands.run("first")
    user.until(user.card().plan.isVisible)
    user.allow_all()
    user.until(lambda: headers(user) == ["Plan · you asked for changes", "Plan · you approved it"])
    assert [call.status for call in calls(chat)] == [ToolStatus.REJECTED, ToolStatus.SUCCESS]
    assert "you asked" not in as_text(user.view.timeline)
