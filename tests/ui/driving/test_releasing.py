"""Idle chats out of sight give their memory back, and lose nothing by it."""

import gc
import weakref

from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest

from loop_desktop.chats import releasing
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import chats


def test_a_released_chat_is_freed_and_comes_back_at_its_place_with_its_draft_and_its_session(user, monkeypatch):
    monkeypatch.setattr(releasing, "KEPT_CHATS", 0)
    monkeypatch.setattr("loop_desktop.core.client.machine_core.WORTH_FREEING", 1)
    user.window.install_features()
    path = user.begin().state.record.path
    user.turn("burst 2000")
    user.type("Unsent")
    user.view.scrolling.by(1500)
    place, session = user.view.place(), user.chat.conversation.info.session_id
    assert QAccessible.queryAccessibleInterface(user.view).child(0).text(QAccessible.Text.Name)
    conversation = weakref.ref(user.chat.conversation)
    gc.disable()
    try:
        user.begin("--no-images")
        user.until(lambda: conversation() is None)
    finally:
        gc.enable()
    user.finish(user.window.pages.open(path))
    user.until(lambda: user.window.page.is_painted)
    assert place is not None
    assert (user.view.place(), user.text) == (place, "Unsent")
    user.turn("")
    assert (user.said()[-1], user.chat.conversation.info.session_id) == ("You said: Unsent", session)


def test_a_chat_that_runs_or_whose_agent_could_not_resume_it_stays_open(user, monkeypatch):
    monkeypatch.setattr(releasing, "KEPT_CHATS", 0)
    running = user.begin()
    user.finish(running.send_prompt(Prompt("wait")))
    forgetful = user.begin("--no-load")
    user.finish(forgetful.send_prompt(Prompt("Remember this")))
    user.settle()
    shown = user.begin("--no-images")
    QTest.qWait(100)
    assert user.core.chats == [running, forgetful, shown]
    user.finish(chats.stop(running))
    user.until(lambda: user.core.chats == [forgetful, shown])
