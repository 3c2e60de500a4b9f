"""Any command's keys can be changed, and letter keys work on a Cyrillic layout."""

import asyncio

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLabel

from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.app.application import WindowKeeper, open_dropped_files
from loop_desktop.ui.base.keymap import Keymap
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.key_sheet import KeySheet


@pytest.fixture
def keeper(user):
    kept = WindowKeeper(user.window.context, lambda: None)
    user.window = kept.window
    user.window.install_features()
    user.focus(user.window)
    return kept


def test_the_window_appears_with_its_first_page_or_else_after_a_short_wait(user):
    filled, empty = WindowKeeper(user.window.context, lambda: None), WindowKeeper(user.window.context, lambda: None)
    assert not filled.window.isVisible()
    filled.window.pages.welcome_if_empty()
    assert (filled.window.isVisible(), empty.window.isVisible()) == (True, False)
    user.until(empty.window.isVisible)
    empty.window.hide()
    empty.window.pages.welcome_if_empty()
    assert not empty.window.isVisible()
    for kept in (filled, empty):
        kept.window.deleteLater()


def open_keys(user, command):
    editor = user.settings("keys").fields["keys"]
    user.type(command)
    return editor


def test_a_changed_key_works_and_shows_in_the_menu_the_tooltip_and_the_sheet(user):
    user.window.install_features()
    chat = user.begin()
    user.type("a draft")
    open_keys(user, "find in chat ctrl")
    user.keys("Return F6 F6")
    assert user.settings().navigation.search.hasFocus()
    user.keys("Esc")
    user.finish(user.window.context.saved())
    assert (user.chat, user.text, SettingsStore().current.keys) == (chat, "a draft", {"find": ("F6",)})
    assert user.window.menu.entries["find"].shortcuts() == [QKeySequence("F6")]
    assert user.window.header.find_button.toolTip() == "Find in chat (F6)"
    user.keys("F6")
    assert user.window.page.reading.find_bar.isVisible()
    user.window.run("keys")
    assert "F6" in [label.text() for label in user.dialog(KeySheet).findChildren(QLabel)]


def test_a_conflict_is_shown_before_a_key_moves_and_a_reset_undoes_it(user):
    editor, context = open_keys(user, "outline"), user.window.context
    user.keys("Return T")
    assert editor.status.text() == "T is used by “Show thinking”. Press it again to move it here."
    assert context.settings.current.keys == {}
    user.keys("T")
    assert (context.keymap.label("outline"), context.keymap.label("thinking")) == ("T", "")
    editor.filter.setText("show thinking")
    assert editor.list.currentItem().text() == "Show thinking: T now runs “Outline”"
    user.click("Reset", editor)
    assert (context.keymap.label("outline"), context.keymap.label("thinking")) == ("", "T")
    user.click("Reset all…", editor)
    user.click("Reset", user.dialog(ConfirmDialog))
    assert context.keymap.label("outline") == "O"


def test_a_key_that_would_swallow_typing_is_refused(user):
    editor = open_keys(user, "command palette")
    user.keys("Return P")
    assert "needs Ctrl, Alt or a function key" in editor.status.text()
    assert user.window.context.settings.current.keys == {}


def test_nonsense_and_unknown_commands_in_the_settings_do_no_harm():
    keymap = Keymap({"find": ("Not a key",), "from_a_later_release": ("Ctrl+N",)})
    assert (keymap.keys("find"), keymap.label("new_chat")) == ([], Keymap().label("new_chat"))


@pytest.mark.parametrize(
    ("letter", "command"),
    [("о", "next_row"), ("л", "previous_row"), ("П", "latest"), ("ъ", "next_prompt"), ("ї", "next_prompt")],
)
def test_a_cyrillic_letter_acts_as_the_latin_one_in_its_place(qapp, letter, command):
    shift = Qt.KeyboardModifier.ShiftModifier if letter.isupper() else Qt.KeyboardModifier.NoModifier
    assert Keymap().reading_command(QKeyEvent(QEvent.Type.KeyPress, ord(letter.upper()), shift, letter)) == command


def test_a_file_dropped_on_the_dock_icon_opens(user, keeper, tmp_path):
    (tmp_path / "notes.md").write_text("Dropped on the icon")
    files = asyncio.Queue()
    dropping = asyncio.ensure_future(open_dropped_files(files, keeper))
    files.put_nowait(str(tmp_path / "notes.md"))
    user.until(lambda: user.window.page and "Dropped on the icon" in user.seen())
    dropping.cancel()
    QApplication.processEvents()
