"""Habits from a terminal, and where the keyboard is after a click."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.messages import Ending
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.ui.composer.double_escape import DoubleEscape
from loop_desktop.ui.reading import chooser
from loop_desktop.ui.reading.palette import SYNONYMS
from loop_desktop.ui.sidebar.search import Search
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from tests.ui.driver import LEFT, Reader


def test_esc_twice_stops_unless_a_press_closed_something_or_came_late(user):
    chat = user.begin()
    hint = user.dock.findChild(DoubleEscape).hint
    user.send("wait")
    user.type("/")
    user.keys("Esc")
    assert not hint.isVisible()
    user.keys("Backspace Esc")
    assert hint.isVisible()
    assert user.view.hasFocus()
    user.until(hint.isHidden)
    user.keys("Ctrl+F Esc Ctrl+A Esc")
    assert not hint.isVisible()
    user.keys("Esc K Esc I")
    assert chat.conversation.running
    user.keys("Esc Esc")
    user.rest()
    assert chat.conversation.messages[-1].ending is Ending.ABORTED
    assert user.composer.editor.hasFocus()


def test_shift_tab_and_slash_commands_open_ours_unless_the_agent_has_its_own(user):
    user.window.install_features()
    first = user.begin()
    user.keys("Ctrl+Shift+L")
    user.pick("Free")
    user.until(lambda: first.conversation.options.mode.current == "free")
    user.keys("Shift+Backtab")
    user.until(lambda: first.conversation.options.mode.current == "ask")
    user.send("/rewind")
    assert user.window.toast.text() == "“Go back to an earlier prompt” is not available in this chat right now."
    user.send("/model ")
    user.pick("Large")
    user.turn('raw {"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "undo"}]}')
    user.turn("/undo ")
    assert user.said()[-1].startswith("You said: /undo")
    user.begin()
    user.send("/resume")
    search = user.window.findChild(Search)
    row = [hit.entry.id for hit in search.hits].index(first.id)
    user.keys("Down " * row + "Return")
    user.until(lambda: user.chat is first)


def test_only_a_click_on_text_takes_the_keyboard_and_the_jump_button_covers_no_words(user):
    user.begin()
    user.turn("run 0 make\nburst 400")
    view = user.view
    reader = Reader(user.qtbot, user.window)
    user.composer.setFocus()

    def click(point):
        QTest.mouseClick(user.window.windowHandle(), LEFT, pos=view.viewport().mapTo(user.window, point))

    view.commands.run("first")
    button = view.jump_button
    assert button.x() >= view.left + view.delegate.frame.width or button.covered
    for point in (reader.point("Ran "), QPoint(2, 200), QPoint(view.width() - 5, 20), button.geometry().center()):
        click(point)
        assert user.composer.editor.hasFocus()
    assert not button.isVisible()
    click(reader.point("Piece 000399", "000399"))
    assert view.hasFocus()
    reader.resize(420, 700)
    view.commands.run("first")
    assert button.geometry().bottomRight() == view.viewport().rect().bottomRight()


def test_following_is_in_the_header_and_a_setting_turns_it_on_with_each_prompt(user):
    user.begin()
    toggle = user.window.header.follow
    user.turn("burst 300")
    user.until(lambda: user.view.port.below > 0)
    toggle.click()
    assert user.view.port.below == 0
    user.view.scrolling.by(-50)
    assert not toggle.isChecked()
    user.window.context.change(follow_prompts=True)
    user.turn("burst 400")
    assert "Piece 000399" in user.seen()
    assert toggle.isChecked()


def test_the_palette_knows_synonyms_puts_recent_commands_first_and_announces_moves(user, monkeypatch):
    announced = []
    monkeypatch.setattr(chooser, "announce", lambda _, words: announced.append(words))
    user.window.install_features()
    user.begin()
    assert SYNONYMS.keys() <= COMMANDS.keys()
    for typed, title in (("redo", "Redo"), ("revert", "Undo"), ("night", "Dark theme")):
        user.keys("Ctrl+Shift+P")
        user.type(typed)
        assert announced[-1].startswith(title)
    user.keys("Return Ctrl+Shift+P")
    assert announced[-1].startswith("Dark theme, 1 of ")
    user.keys("Down")
    assert announced[-1].startswith("New chat, Ctrl+N, 2 of ")


@pytest.mark.parametrize(
    ("kind", "look", "agrees"),
    [
        (DialogKind.ORDINARY, "primary", True),
        (DialogKind.DESTRUCTIVE, "danger", False),
        (DialogKind.TRUST, "primary", False),
    ],
)
def test_enter_agrees_unless_the_dialog_destroys_or_trusts(user, kind, look, agrees):
    agreed = []
    ConfirmDialog(user.window, "Go?", "", "Go", lambda: agreed.append(True), kind).open()
    assert user.dialog(ConfirmDialog).yes.objectName() == look
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    assert bool(agreed) == agrees
    assert not user.dialogs()


def test_a_refusal_that_came_as_text_and_as_the_error_is_shown_once(user):
    user.begin()
    user.turn("say You've hit your limit\nfail Internal error: You've hit your limit")
    assert user.seen().count("\nYou've hit your limit") == 1
