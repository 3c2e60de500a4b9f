"""Saying no, steering, and what an approval shows."""

import pytest
from PySide6.QtWidgets import QLabel

from loop_desktop.conversation.messages import Role
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.cores import served
from tests.driving import received, said
from tests.exported import as_text


def sent(log, method):
    return [message["params"]["prompt"][0]["text"] for message in received(log, method)]


def waiting(user, *flags):
    user.begin("--log", log := user.project.parent / "log", *flags)
    user.send("say Working\nwait")
    user.until(user.said)
    return log


def test_the_composers_text_goes_with_a_rejection_ahead_of_the_queue(user):
    user.begin("--log", log := user.project.parent / "log")
    user.send("ask rm -rf build\nwait")
    user.card()
    user.send("later")
    user.type("keep it")
    user.keys("Alt+N")
    user.until(lambda: user.said()[-1:] == ["You said: later"])
    assert sent(log, "session/prompt")[1:] == ["keep it", "later"]
    assert (user.text, "You stopped" in as_text(user.view.timeline)) == ("", False)


def test_ctrl_enter_and_a_queued_prompts_button_steer_the_turn(user):
    log = waiting(user, "--steer", "injected")
    assert user.composer.editor.placeholderText() == "Queue a follow-up, or send it now with Ctrl Enter"
    user.send("queued")
    user.type("now")
    user.keys("Ctrl+Return")
    user.until(lambda: said(user.chat, Role.USER)[1:] == ["now"])
    user.click("Send this prompt now, while the agent works")
    user.until(lambda: said(user.chat, Role.USER)[1:] == ["now", "queued"])
    assert (sent(log, "_session/steering"), user.chat.queue.prompts) == (["now", "queued"], ())
    assert len(sent(log, "session/prompt")) == 1
    user.keys("Ctrl+.")
    user.rest()
    user.window.install_features()
    user.restart()
    user.turn("next")
    blocks = received(log, "session/prompt")[-1]["params"]["prompt"]
    assert [block["text"] for block in blocks] == ["now", "queued", "next"]


@pytest.mark.parametrize("outcome", ["promptRequired", "failed"])
def test_a_prompt_that_the_turn_does_not_take_is_the_next_to_be_sent(user, outcome):
    user.begin("--steer", outcome, "--log", log := user.project.parent / "log")
    user.send("ask ls")
    user.card()
    user.send("queued")
    user.type("now")
    user.keys("Ctrl+Return")
    user.until(lambda: received(log, "_session/steering"))
    user.keys("Alt+Y")
    user.until(lambda: user.said()[-1:] == ["You said: queued"])
    assert sent(log, "session/prompt") == said(user.chat, Role.USER) == ["ask ls", "now", "queued"]


def test_an_agent_that_cannot_be_steered_is_stopped_only_if_the_user_agrees(user):
    log = waiting(user)
    user.type("now")
    for choice in ("Cancel", "Stop and send"):
        assert (user.text, user.chat.conversation.running) == ("now", True)
        user.keys("Ctrl+Return")
        user.click(choice, user.dialog(ConfirmDialog))
        user.focus(user.window)
    user.until(lambda: user.said()[-1] == "You said: now")
    assert (sent(log, "session/prompt")[1:], user.text) == (["now"], "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_an_approval_shows_a_relative_path_the_lines_around_a_change_and_what_always_covers(user, newline):
    (user.project / "a.txt").write_text("above\none\ntwo\nbelow\n", newline=newline)
    user.begin()
    user.send(f"edit {user.project / 'a.txt'} 300")
    card = user.card()
    shown = as_text(card.diff.timeline)
    assert str(user.project) not in shown
    assert all(line in shown for line in ("a.txt", " above\n", "-two\n", " below"))
    assert any("“Always allow” covers" in label.text() for label in card.findChildren(QLabel))
    user.window.resize(420, 500)
    user.until(lambda: card.height() <= 250)


def test_no_single_key_gives_a_lasting_answer(user, monkeypatch):
    user.begin()
    user.send("ask ls")
    assert [button.hint for button in user.card().buttons.values()] == ["Alt N", "Alt A", "Alt Y"]
    answers = []
    backend = served(user.chat).backend
    approve = backend.approve
    monkeypatch.setattr(backend, "approve", lambda card, answer: answers.append(answer) or approve(card, answer))
    user.keys("Alt+2 Alt+1 Alt+A")
    assert answers == []
    user.keys("Return")
    user.rest()
    assert answers == ["allow_always"]


def test_an_agents_warning_is_plain_text(user):
    user.begin()
    user.turn('raw {"sessionUpdate": "notice", "title": "Check:", "description": "[a](b)/*c*/__d__/.git"}')
    assert "Check:\n\n[a](b)/*c*/__d__/.git" in as_text(user.view.timeline)
