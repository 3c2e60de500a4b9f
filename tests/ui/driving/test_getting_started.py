"""Signing in, the last choices in a project, the user's own commands, and background jobs."""

import sys

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Limit, Usage
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.composer import pickers
from loop_desktop.ui.reading.chooser import Chooser
from loop_desktop.ui.terminal.tabs import TerminalTabs
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests import fake_agent
from tests.driving import received, said
from tests.ui.user import posix_only

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's terminals and processes")


@linux_only
def test_signing_in_keeps_the_prompt_and_hides_debug_lines(user):
    user.window.install_features()
    agent = "custom", *fake_agent.command("--signed-out")
    user.finish(user.window.pages.carry_out(LaunchRequest(path=str(user.project), agent=agent, prompt="hello")))
    user.until(lambda: user.dock.problem and not user.chat.conversation.running)
    assert not user.dock.problem.details.isVisible()
    user.click("Details")
    assert user.dock.problem.details.isVisible()
    user.click("Log in")
    tabs = user.window.findChild(TerminalTabs)
    user.until(lambda: tabs.view and tabs.view.hasFocus())
    assert [facts.name for facts in tabs.listed] == ["Sign in"]
    # The scripted agent has no such option, and so names it.
    user.until(lambda: "--login" in tabs.view.emulator.contents())
    user.click("API key")
    user.type("a-wrong-key")
    user.keys("Return")
    user.until(lambda: user.dock.error.text() == "Signing in did not succeed.")
    user.click("API key")
    user.type("the-right-key")
    user.keys("Return")
    user.until(lambda: user.said() == ["You said: hello"])
    assert (user.dock.problem, said(user.chat, Role.USER)) == (None, ["hello"])


def test_model_and_mode_are_chosen_by_keys_and_offered_again_unless_the_mode_skips_approvals(user):
    user.begin()
    user.keys("Ctrl+Shift+M")
    user.pick("Large")
    user.keys("Ctrl+Shift+L")
    user.pick("Free")
    user.until(lambda: user.composer.mode.label == "Free")
    user.turn("hello")
    assert user.said() == ["You said: hello"]
    user.settle()
    user.keys("Ctrl+N")
    user.type("again")
    user.keys("Return")
    user.until(lambda: user.window.page and user.composer.model.label.endswith("Large"))
    user.until(lambda: user.said() == ["You said: again"])
    assert user.composer.mode.label == "Ask"


def test_a_choice_is_reached_by_typing_its_name_and_a_long_list_has_a_filter(user, monkeypatch):
    user.begin()
    user.keys("Ctrl+Shift+L")
    QTest.keyClicks(QApplication.activePopupWidget(), "fr\r")
    user.until(lambda: user.composer.mode.label == "Free")
    monkeypatch.setattr(pickers, "LONGEST_MENU", 1)
    user.keys("Ctrl+Shift+M")
    QTest.keyClicks(QApplication.activePopupWidget(), "\r")
    QTest.keyClicks(user.window.findChild(Chooser).field, "arg\r")
    user.until(lambda: "Large" in user.composer.model.label)
    user.turn("hello")
    assert user.said() == ["You said: hello"]


@posix_only
def test_the_users_own_command_shows_live_and_is_sent_only_once_attached(user):
    user.begin("--log", log := user.project.parent / "log")
    user.turn("stream 200 0")
    user.send("!pwd; until [ -e go ]; do sleep 0.05; done; printf '\\033[31mred\\n'; exit 3")
    user.until(lambda: f"\n{user.project}" in user.seen())
    (user.project / "go").touch()
    user.until(user.dock.output_offer.isVisible)
    user.keys("Ctrl+Shift+O")
    user.turn("why?")
    first, second = (message["params"]["prompt"] for message in received(log, "session/prompt"))
    assert len(first) == 1
    assert second[1]["resource"]["text"].endswith(f"\n{user.project}\nred\nExited with status 3\n")
    user.send("!sleep 600")
    user.keys("Ctrl+.")
    user.until(lambda: "You stopped this command" in user.seen())
    messages = user.chat.conversation.messages
    user.window.install_features()
    user.restart()
    assert user.chat.conversation.messages == messages


@linux_only
def test_open_in_terminal_goes_to_the_project(user, terminal):
    user.begin()
    user.window.run("terminal")
    user.until(terminal.exists)
    assert f"cd {user.project} " in terminal.read_text()


@linux_only
def test_a_background_job_shows_its_output_holds_up_quitting_and_can_be_stopped(user):
    user.begin()
    user.turn("job sleep 654")
    user.click("1 background job")
    user.until(lambda: user.dock.jobs.output.toPlainText() == "Listening")
    user.window.close()
    question = user.dialog(ConfirmDialog)
    assert question.windowTitle() == "1 chat is still working"
    user.click("Cancel", question)
    user.click("Stop", user.dock.jobs)
    user.until(lambda: not user.composer.jobs.isVisible())
    assert (user.dock.jobs, user.dock.error.text()) == (None, "")


def test_a_rate_limit_shows_until_it_resets(user):
    chat = user.begin()
    now = user.window.context.desktop.now()
    limits = (
        Limit("five_hour", 0.92, now + 60_000, near=True),
        Limit("seven_day_opus", 0.4),
        Limit("overage", None, now, reached=True),
    )
    chat.apply(Usage(limits=limits))
    assert user.dock.limit.text().startswith("5-hour limit: 92% used · resets ")
    assert "\n" not in user.dock.limit.text()
    assert "Weekly limit (opus): 40% used" in user.composer.ring.toolTip()
