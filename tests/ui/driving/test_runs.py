import gc
import json
import weakref

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.conversation.events import Resolve
from loop_desktop.conversation.messages import Role, ToolCall
from loop_desktop.conversation.state import Answer, Approval, Question, Questions
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.ui.composer import dock, turn_watch
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests import fake_agent
from tests.driving import said
from tests.exported import as_text
from tests.ui.user import posix_only


def test_an_approval_shows_the_exact_command_and_typing_cannot_answer_it(user):
    user.begin()
    user.send("ask rm -rf <b>build</b> && echo done")
    card = user.card()
    assert card.body.toPlainText() == "rm -rf <b>build</b> && echo done"
    assert [button.label for button in card.buttons.values()] == ["Reject", "Always allow", "Allow once"]
    user.send("say y n")
    assert user.chat.conversation.is_waiting
    user.keys("Alt+N")
    user.until(lambda: user.said() == ["Rejected.", "y n"])
    assert "1 tool was rejected" in as_text(user.view.timeline)


def test_a_change_is_shown_as_a_diff_and_a_second_key_press_answers_nothing(user):
    user.begin()
    user.send("edit a.txt\nask ls")
    first = user.card()
    assert as_text(first.diff.timeline).splitlines() == ["a.txt +1 −1", " one", "-two", "+2"]
    user.dock.answering.answer_pause.setInterval(60_000)
    user.click("Allow once")
    user.until(lambda: user.dock.answering.approval not in (None, first))
    user.press("Alt+Y")
    assert user.chat.conversation.is_waiting


@pytest.mark.parametrize("keys", ["Alt+Y", "Alt+N", "Alt+A Return"])
def test_a_card_that_has_only_just_appeared_takes_no_answer(user, keys):
    user.begin()
    user.dock.answering.answer_pause.setInterval(60_000)
    user.send("ask ls")
    user.until(lambda: user.dock.answering.approval)
    user.press(keys)
    user.qtbot.wait(50)
    assert user.chat.conversation.is_waiting


def test_an_approval_waits_until_the_question_on_show_is_answered(user):
    user.begin()
    user.chat.apply(Questions("q", (Question("name", "Which name?"),)))
    user.chat.apply(Approval("a", ToolCall("c", "bash"), (Answer("yes", "Yes", True),)))
    assert user.dock.answering.questions
    assert not user.dock.answering.approval
    user.chat.apply(Resolve("q"))
    assert user.dock.answering.approval


@pytest.mark.parametrize("hidden", ["\u202e", "\x1b", "\r"])
def test_characters_that_could_disguise_a_command_are_spelled_out(hidden):
    from loop_desktop.ui.composer.excerpt import visible

    assert visible(f"ls {hidden}é\n") == f"ls {ascii(hidden)[1:-1]}é\n"


def test_a_crash_shows_the_last_words_and_retry_sends_the_prompt_again(user, tmp_path):
    user.begin("--once", tmp_path / "crashed")
    user.turn("crash\nsay Back")
    assert "out of cheese" in user.dock.problem.details.toPlainText()
    user.click("Retry")
    user.until(lambda: user.said() == ["Back"])
    assert (user.dock.problem, len(said(user.chat, Role.USER))) == (None, 1)


@posix_only
def test_a_chat_that_waits_out_of_sight_notifies_and_keeps_a_badge(user, tmp_path):
    user.window.install_features()
    first = user.begin()
    user.send("title <b>One\nwait")
    user.send("ask ls")
    user.begin()
    user.type("two")
    user.keys("Return")
    user.click("Send here", user.dialog(ConfirmDialog))
    user.focus(user.window)
    user.until(user.said)
    user.rest()
    user.finish(chats.stop(first))
    user.finish(chats.resume_queue(first))
    user.until(lambda: "<b>One" in user.listed() and user.item("<b>One").state == "waiting")
    user.until(lambda: (tmp_path / "notified").exists() and (tmp_path / "notified").read_text())
    assert "waiting for your approval &lt;b&gt;One" in (tmp_path / "notified").read_text()
    assert user.notifier.badge == 1
    user.keys("Ctrl+Tab")
    user.until(lambda: user.chat is first)
    user.keys("Alt+Y")
    user.until(lambda: user.notifier.badge == 0)


def test_a_key_never_reaches_the_journal(user, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy-12345")
    monkeypatch.setenv("OLLAMA_API_KEY", "assistant")
    path = user.begin().state.record.path
    user.turn("use sk-dummy-12345")
    assert "sk-dummy" not in path.read_text()
    assert load_journal(path).messages[-1].parts[0].text == "You said: use [key]"


def test_a_missing_agent_says_how_to_install_it(user, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SHELL", raising=False)
    monkeypatch.setattr("loop_desktop.host.programs._SYSTEM", ())
    request = LaunchRequest(path=str(user.project), agent=("gemini",))
    user.window.pages.start_opening(user.window.pages.carry_out(request))
    user.until(lambda: "npm install -g @google/gemini-cli" in user.window.pages.welcome.problem.text())


def test_a_whole_task_needs_no_mouse_and_is_announced(user, monkeypatch):
    announced = []
    for module in dock, turn_watch:
        monkeypatch.setattr(module, "announce", lambda _, words: announced.append(words))
    user.keys("Ctrl+B Ctrl+N Tab Tab Tab Return")
    user.type(str(user.project))
    user.keys("Return")
    user.until(user.new_chat_form.box.editor.hasFocus)
    user.keys("Ctrl+Shift+M")
    user.type(" ".join(f'"{word}"' for word in fake_agent.command()))
    user.keys("Return")
    user.until(user.new_chat_form.box.editor.hasFocus)
    user.type("edit a.txt\nsay Mended_zebra")
    user.keys("Return")
    user.until(lambda: user.window.page)
    user.card()
    user.keys("Alt+Y")
    user.rest()
    assert [words.split("\n")[0] for words in announced] == [
        "Allow this change? a.txt",
        "Reply finished. Allowed.Mended_zebra",
    ]
    user.keys("Esc Shift+G Shift+Y")
    assert "Mended_zebra" in QApplication.clipboard().text()
    user.keys("I")
    assert user.composer.editor.hasFocus()
    user.keys("Ctrl+N")
    user.until(lambda: user.library.search("zebra"))
    user.keys("Ctrl+K")
    user.type("zebra")
    user.keys("Return")
    user.until(lambda: user.window.page and "Mended_zebra" in user.seen())


@pytest.mark.parametrize("words", [3, 60, 900])
def test_no_part_of_a_long_command_is_hidden_without_a_scroll_bar(user, words):
    user.begin()
    user.composer.editor.insertPlainText("ask " + "word " * words)
    user.send("end")
    body = user.card().body
    for width in (1000, 420):
        user.window.resize(width, 700)
        QTest.qWait(50)
        assert body.verticalScrollBar().isVisible() == (body.verticalScrollBar().maximum() > 0)
        assert user.window.rect().contains(user.composer.mapTo(user.window, user.composer.rect().bottomRight()))


def test_a_running_chat_opens_again_where_its_reader_left_it(user):
    first = user.begin()
    user.turn("burst 900")
    user.send("wait")
    user.keys("Esc Home")
    user.until(lambda: not user.view.scrolling.is_gliding)
    place = user.view.place()
    user.window.pages.show_chat(None)
    user.window.pages.show_chat(first)
    user.until(lambda: user.window.page.is_painted)
    assert user.view.place() == place is not None


def test_leaving_a_chat_frees_its_text_without_waiting_for_the_collector(user):
    user.begin()
    user.turn("say One.\\n\\nTwo.")
    layouts = [weakref.ref(drawn.layout) for drawn in user.view.drawn.values() if not drawn.layout.targets]
    gc.disable()
    try:
        user.window.pages.show_chat(None)
        assert len(layouts) > 2
        assert [layout() for layout in layouts] == [None] * len(layouts)
    finally:
        gc.enable()


@pytest.mark.parametrize(("path", "scrolls"), [("a.txt", False), ("a.txt 40", True)])
def test_an_approvals_diff_has_a_scroll_bar_only_when_it_needs_one(user, path, scrolls):
    user.begin()
    user.send(f"edit {path}")
    diff = user.card().diff
    QTest.qWait(100)
    assert diff.verticalScrollBar().isVisible() == scrolls
    assert (diff.viewport().width() < diff.width()) == scrolls


def test_a_batch_is_named_for_the_call_that_asks(user):
    user.begin()
    later = {"sessionUpdate": "tool_call", "toolCallId": "later", "kind": "execute", "rawInput": {"command": "make"}}
    user.send(f"raw {json.dumps(later | {'status': 'in_progress'})}\nask ls")
    user.card()
    assert "Run ls" in user.seen()


def test_a_new_chat_after_the_sample_keeps_the_users_project(user):
    user.begin()
    user.window.run("demo")
    user.until(lambda: user.chat.title == "Sample conversation")
    user.keys("Ctrl+N")
    assert user.new_chat_form.project.label == user.project.name


def test_opened_rows_are_still_open_after_a_visit_to_another_chat(user):
    first = user.begin()
    user.turn("run 0 make all")
    user.keys("Esc Home Down Return")
    assert "Result\none\ntwo" in (before := user.seen())
    user.begin()
    user.window.pages.show_chat(first)
    assert sorted(user.seen().split()) == sorted(before.split())
