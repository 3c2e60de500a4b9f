import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from loop_desktop import __version__
from loop_desktop.backends.demo import DemoBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.state import Plan, Step
from loop_desktop.export.in_background import export_to
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.timeline.change_rows import HookOfferRow
from loop_desktop.timeline.details import RawRow
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.rows import Pending, PlainRow
from loop_desktop.timeline.timeline import Timeline
from loop_desktop.ui.app.application import WindowKeeper
from loop_desktop.ui.base.translations import use_language
from loop_desktop.ui.changes.controller import ChangesController
from loop_desktop.ui.help.about import AboutDialog
from loop_desktop.ui.timeline.rows.registry import LAYOUTS
from loop_desktop.ui.widgets.key_sheet import KeySheet
from tests.cores import open_backend
from tests.samples import call, conversation_of, reply, rounds
from tests.scripted_model import Reply, ScriptedModel
from tests.shared_data import ROOT
from tests.ui.driver import Reader


def test_settings_apply_at_once_and_are_kept(user):
    user.keys("Ctrl+,")
    fields = user.settings().fields
    fields["appearance"].setFocus()
    user.keys("End")
    fields["notifications"].setFocus()
    user.keys("Space")
    assert user.window.context.theme.dark
    user.settings("agent_commands")
    for text in ('my-agent "unclosed', "my-agent --acp"):
        (field := fields["agent_commands"].findChild(QLineEdit)).setText(text)
        QTest.keyClick(field, "\r")
        user.until(lambda text=text: fields["agent_commands"].problem.isVisible() == ("unclosed" in text))
    user.until(lambda: not field.text())
    user.finish(user.window.context.saved())
    kept = SettingsStore().current
    assert (kept.appearance, kept.notifications, kept.agent_commands) == ("dark", False, ("my-agent --acp",))
    user.keys("Esc")
    user.until(lambda: "my-agent --acp" in [offer.detail for offer in user.new_chat_form.agents.offers])


def test_tab_reaches_the_entries_of_a_list_and_enter_presses_a_button(user):
    user.window.context.change(agent_commands=("my-agent",))
    commands = user.settings("agent_commands").fields["agent_commands"]
    user.until(lambda: commands.remove_buttons)
    commands.findChild(QLineEdit).setFocus()
    user.type("other-agent")
    user.keys("Tab Return")
    user.until(lambda: len(commands.remove_buttons) == 2)
    user.keys("Shift+Tab Shift+Tab Return")
    user.until(lambda: len(commands.remove_buttons) == 1)
    assert user.window.context.settings.current.agent_commands == ("my-agent",)
    user.keys("Shift+Tab Shift+Tab Return")
    user.until(lambda: user.window.context.settings.current.agent_commands == ())


def test_settings_are_navigated_and_searched_and_hide_the_chat_from_its_keys(user):
    def shown():
        return [name for name, field in page.fields.items() if field.isVisible()]

    user.window.install_features()
    user.begin()
    user.send("wait")
    user.type("a draft")
    user.keys("Ctrl+,")
    page = user.settings()
    user.keys("Down Down")
    assert shown() == ["models"]
    assert not user.window.shell.commands.is_enabled("stop")
    user.keys("Ctrl+F")
    user.type("THINKING")
    assert shown() == ["show_thinking", "keys"]
    user.keys("Return Space")
    assert user.window.context.settings.current.show_thinking
    user.keys("Ctrl+F")
    user.type("xylophone")
    assert shown() == []
    user.keys("Esc")
    assert shown() == ["models"]
    user.keys("Esc")
    assert (user.composer.editor.hasFocus(), user.text) == (True, "a draft")
    user.settings("language")
    user.keys("Ctrl+B")
    assert user.sidebar.isVisible()


def test_the_menus_are_grouped_and_help_works_without_a_chat(user):
    user.window.install_features()
    menus = {entry.text(): entry.menu() for entry in user.window.menu.actions()}
    assert list(menus) == ["File", "Edit", "View", "Appearance", "Chat", "Go", "Help"]
    assert sum(entry.isSeparator() for entry in menus["Chat"].actions()) >= 5
    user.window.menu.entries["keys"].trigger()
    sheet = user.dialog(KeySheet)
    user.type("alt+y")
    shown = [label.text() for label in sheet.content.findChildren(QLabel) if label.isVisible()]
    assert shown == ["Answering the agent", "Allow", "Alt+Y"]
    user.keys("Esc")
    user.window.menu.entries["about_app"].trigger()
    assert __version__ in user.dialog(AboutDialog).accessibleDescription()


def test_scrolling_over_a_choice_does_not_change_it(user):
    user.keys("Ctrl+,")
    page = user.settings()
    size = page.fields["text_size"]
    before = size.currentIndex()
    QTest.wheelEvent(
        user.window.windowHandle(), size.mapTo(user.window, size.rect().center()).toPointF(), QPoint(0, -120)
    )
    QApplication.processEvents()
    assert size.currentIndex() == before


@pytest.fixture
def english_again():
    yield
    use_language("en")


def test_the_language_switches_live_without_disturbing_a_run(user, english_again):
    session = WindowKeeper(user.window.context, lambda: None)
    user.window = first = session.window
    user.focus(first)
    first.install_features()
    chat = user.begin()
    user.send("wait")
    user.type("a draft")
    first.context.change(language="zh_CN")
    user.until(lambda: session.window is not first)
    user.window = session.window
    assert user.settings().accessibleName() == "设置"
    assert (user.chat, user.text, chat.conversation.running) == (chat, "a draft", True)
    assert user.composer.editor.placeholderText() == "将后续提示加入队列"
    assert "Working for" in user.seen()


def test_running_through_the_languages_leaves_one_window_and_one_page_on_that_setting(user, english_again):
    session = WindowKeeper(user.window.context, lambda: None)
    user.window = first = session.window
    first.install_features()
    for language in ("en", "zh_CN"):
        first.context.change(language=language)
    user.until(lambda: session.window is not first)
    user.window = session.window
    page = user.settings()
    assert (page.accessibleName(), page.fields["language"].hasFocus()) == ("设置", True)


def test_the_built_in_agents_choices_are_in_the_users_language_and_whole_in_a_narrow_window(user, english_again):
    use_language("zh_CN")
    unanswered = "http://" + os.environ["OLLAMA_HOST"]
    user.begin(agent=("built-in", "--model", "openai:a-model-with-a-long-name", "--base-url", unanswered))
    user.window.resize(420, 600)
    user.until(lambda: user.dock.width() == 420)
    mode = user.composer.mode
    assert (mode.label, mode.width()) == ("只读", mode.sizeHint().width())


def test_the_built_in_agents_errors_and_an_export_are_in_the_users_language(user, english_again, tmp_path):
    use_language("zh_CN")
    with ScriptedModel() as model:
        model.script = lambda _: Reply("")
        user.begin(agent=("built-in", "--model", "openai:scripted", "--base-url", model.url))
        user.send("Hello")
        user.rest()
    complaint = tr("The model sent an empty reply. Try again, or choose another model.")
    assert not complaint.isascii()
    assert complaint in user.seen()
    user.finish(export_to(tmp_path / "chat.txt", conversation_of(reply("a", call("c", "bash", "ls"))), []))
    assert (tmp_path / "chat.txt").read_text("utf-8") == "已执行 1 条命令: ls\n"


def test_every_text_is_translated():
    done = subprocess.run(
        [sys.executable, ROOT / "packaging/translations.py", "--check"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_the_palette_runs_any_command_by_name(user):
    user.keys("Ctrl+Shift+P")
    QTest.keyClicks(QApplication.focusWidget(), "dark the")
    user.keys("Return")
    assert user.window.context.theme.dark


def test_the_current_step_shows_by_the_composer_while_the_list_is_out_of_sight(user):
    user.begin()
    user.send("wait")
    user.chat.apply(Plan((Step("Read", "completed"), Step("Fix", "in_progress"), Step("Test"))))
    user.until(lambda: "☐ Fix" in user.seen() and user.dock.step.text().isspace())
    user.chat.apply(Put(reply("long", "Words.\n\n" * 80)))
    user.until(lambda: user.dock.step.text() == "Step 2 of 3: Fix")
    assert user.dock.step.isVisible()
    user.keys("Ctrl+.")
    user.rest()
    assert not user.dock.step.isVisible()


def test_the_welcome_view_offers_a_labelled_sample(user):
    user.window.install_features()
    user.click("Show a sample")
    user.until(lambda: user.window.windowTitle() == "Sample conversation — Loop Desktop")
    user.until(lambda: "This is a sample" in user.seen())
    assert user.chat.conversation.running


def test_the_sample_shows_every_kind_of_row(user):
    chat, seen = Chat(DemoBackend(pace=0.002)), set()

    def look(_):
        display = Display(thinking=True, all_tools=True, folds_prompts=True)
        seen.update(type(row) for row in Timeline(chat.conversation, display).all_rows())

    chat.changed.connect(lambda change: change.state and look(change))
    user.finish(chat.open())
    user.until(lambda: not chat.conversation.running)
    # The first stands in for rows not yet parsed; the others belong to saved chats and to a collapsed detail.
    in_chats = {kind for kind in LAYOUTS if kind.__module__.startswith("loop_desktop.timeline")}
    assert in_chats - seen - {Pending, PlainRow, RawRow, HookOfferRow} == set()


def test_the_sample_has_changes_to_review_and_the_first_file_shows_the_focus(user):
    user.window.pages.show_chat(user.finish(open_backend(user.core, DemoBackend(pace=0.002))))
    user.rest()
    user.window.run("changes")
    review = user.window.findChild(ChangesController).panel.review
    user.until(lambda: list(review.files) == [":dispatcher.js", ":NOTES.md"])
    view = user.window.findChild(ChangesController).panel.view
    user.until(lambda: [key.message for key, row in view.drawn.items() if row.ring] == [":dispatcher.js"])


def test_a_change_of_language_keeps_the_place_and_the_opened_rows(user, qtbot, english_again):
    session = WindowKeeper(user.window.context, lambda: None)
    user.window = first = session.window
    user.focus(first)
    reader = Reader.showing(qtbot, first, [reply("r", call("c"), call("d")), *rounds(30)])
    reader.keys("Home Return")
    place, opened = user.view.place(), set(user.view.timeline.display.expanded)
    assert (place.message, len(opened)) == ("r", 1)
    first.context.change(language="zh_CN")
    user.until(lambda: session.window is not first)
    user.window = session.window
    user.until(lambda: user.window.page.is_painted)
    assert (user.view.place(), user.view.timeline.display.expanded) == (place, opened)
