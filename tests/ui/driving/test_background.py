"""The window and a real core: closing it, coming back, and a core that ends."""

import os
import shlex

import pytest
from PySide6.QtWidgets import QCheckBox, QSystemTrayIcon

from loop_desktop.conversation.messages import File, Notice, Role
from loop_desktop.conversation.output import whole_text
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client import socket_link
from loop_desktop.core.client.core import Core
from loop_desktop.core.messages import VERSION
from loop_desktop.core.requests import chats
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host.clock import now_ms
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.notifier.tray import TrayIcon
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.other_version import OtherVersionDialog
from tests import fake_agent
from tests.core.clients import agent_option, prompts_in, run
from tests.core.test_lifetime import limited_until
from tests.cores import core_processes
from tests.driving import said
from tests.ui.user import posix_only

GATE = "really while not Path('go').exists(): __import__('time').sleep(0.01)"
NOTE = File("note.txt", "milk", "text/plain")


@pytest.fixture
def core_kind():
    return Core


def test_work_goes_on_without_the_window_and_the_next_one_shows_it(user, tmp_path):
    user.window.install_features()
    user.begin("--log", tmp_path / "log")
    user.send(f"{GATE}\nwrite a.txt one")
    user.send("ask make")
    user.type("Unsent")
    user.keys("Ctrl+Q")
    user.click("Keep working", user.dialog(ConfirmDialog))
    assert not user.window.isVisible()
    user.finish(user.window.shut_down())
    (user.project / "go").touch()
    user.until(lambda: "\twaiting\t" in run("status").stdout)
    user.start_again()
    assert user.text == "Unsent"
    user.view.restore(None)
    user.view.scrolling.by(-1000)
    user.until(lambda: "a.txt" in user.seen())
    assert user.chat.state.changed_files == len(["go", "a.txt"])
    user.allow_all()
    assert (user.said(), len(prompts_in(tmp_path / "log"))) == (["Allowed."], 2)


def test_a_turn_that_waits_in_another_version_can_be_stopped_and_keeps_its_queue(user, home, monkeypatch):
    user.window.install_features()
    user.begin()
    user.send("ask make")
    user.card()
    user.send("queued")
    record = user.chat.state.address
    user.keys("Ctrl+Q")
    user.click("Keep working", user.dialog(ConfirmDialog))
    user.finish(user.window.shut_down())
    monkeypatch.setattr(socket_link, "VERSION", "99.0/0")
    user.start_again()
    user.window.pages.show_problem("Another version is still working")
    dialog = user.dialog(OtherVersionDialog)
    assert "A turn that asks you something cannot finish" in dialog.text.text()
    user.click("Stop them", dialog)
    user.until(lambda: not core_processes(home))
    assert not user.window.pages.welcome.problem.isVisible()
    monkeypatch.setattr(socket_link, "VERSION", VERSION)
    chat = user.finish(user.core.open(record))
    user.until(lambda: len(chat.queue.prompts) == 1)


def test_stop_and_quit_ends_the_core_and_can_be_remembered(user, home):
    user.window.install_features()
    user.begin()
    user.send("wait")
    user.keys("Ctrl+Q")
    user.dialog(ConfirmDialog)
    user.keys("Esc")
    assert (user.window.isVisible(), user.chat.conversation.running) == (True, True)
    user.focus(user.window)
    user.keys("Ctrl+Q")
    question = user.dialog(ConfirmDialog)
    question.findChild(QCheckBox).click()
    user.click("Stop and quit", question)
    user.finish(user.window.shut_down())
    user.until(lambda: not core_processes(home))
    assert SettingsStore().current.when_closing == "stop"
    user.start_again()
    user.send("wait")
    user.keys("Ctrl+Q")
    assert (user.window.isVisible(), user.window.quitting.stops_work) == (False, True)


def test_with_a_tray_the_window_hides_and_the_icon_and_notifications_go_on(user, monkeypatch):
    user.window.context.desktop.tray = True
    user.window.context.change(when_closing="keep")
    user.window.install_features()
    told = []
    monkeypatch.setattr(QSystemTrayIcon, "supportsMessages", lambda: True)
    monkeypatch.setattr(TrayIcon, "showMessage", lambda _, heading, *more: told.append(heading))
    chat = user.begin()
    user.send(f"{GATE}\nask make")
    user.window.close()
    assert not user.window.isVisible()
    tray = user.window.findChild(TrayIcon)
    user.until(lambda: "1 chat is still working" in tray.toolTip())
    # By its answer, the core has heard that nobody sees the chat.
    user.finish(chats.look_at_folder(chat))
    (user.project / "go").touch()
    user.until(lambda: "1 chat is waiting for you" in tray.toolTip() and told)
    assert told[0].endswith("is waiting for your approval")
    tray.contextMenu().actions()[0].trigger()
    assert (user.window.isVisible(), user.chat) == (True, chat)


def test_the_window_says_that_the_core_was_killed_and_offers_retry(user, home, tmp_path):
    user.begin("--once", tmp_path / "once")
    user.send("silence\nsay Finished")
    user.until((tmp_path / "once").exists)
    core_processes(home)[0].kill()
    user.until(lambda: "background process has ended" in user.chat.conversation.problem.text)
    user.click("Retry")
    user.until(lambda: "Finished" in user.seen())


def test_a_chat_that_a_script_begins_appears_in_an_open_window(user):
    user.window.install_features()
    run("run", user.project, *agent_option(), "--prompt", "ask make")
    user.until(lambda: any(chat.conversation.is_waiting for chat in user.core.chats))
    user.until(lambda: user.listed() == ["Active", "ask make"])


@posix_only
def test_what_is_sent_before_the_core_has_answered_follows_once(user, home):
    chat = user.begin()
    (core,) = core_processes(home)
    core.suspend()
    user.type("say One")
    user.keys("Return Return")
    user.type("say Two")
    user.keys("Return")
    core.resume()
    user.until(lambda: user.said() == ["One", "Two"] and not user.text)
    user.settle()
    assert said(chat, Role.USER) == ["say One", "say Two"]


@pytest.mark.parametrize("outcome", ["succeed", "fail"])
def test_compact_clears_its_text_only_on_success(user, outcome):
    chat = user.begin("--compact", outcome)
    user.turn("one")
    user.turn("two")
    user.settle()
    chat.add_to_draft(Prompt("/compact", (NOTE,)))
    user.keys("Esc Return")
    is_done = outcome == "succeed"
    user.until(lambda: user.text == "" if is_done else user.dock.error.text() or chat.conversation.problem.text)
    assert (chat.conversation.messages[-1].notice is Notice.COMPACTION) is is_done
    assert (chat.draft, len(said(chat, Role.USER))) == (Prompt("" if is_done else "/compact", (NOTE,)), 2)


def test_the_draft_of_a_chat_that_was_never_sent_survives_a_restart(user):
    user.begin().add_to_draft(Prompt("unsent", (NOTE,)))
    user.restart()
    assert user.begin().draft == Prompt("unsent", (NOTE,))


@pytest.mark.parametrize("way", ["looking", "copying"])
def test_the_next_window_gets_long_output_only_when_it_is_wanted(user, way):
    def result():
        return user.chat.conversation.messages[1].parts[0].result

    user.window.install_features()
    user.begin()
    user.turn("print 2000 1")
    user.send("wait")
    user.keys("Ctrl+Q")
    user.click("Keep working", user.dialog(ConfirmDialog))
    user.finish(user.window.shut_down())
    user.start_again()
    assert len(whole_text(result())) < 400_000
    user.view.commands.run({"looking": "expand_all", "copying": "select_all"}[way])
    user.view.show_message(user.chat.conversation.messages[1].key)
    user.until(lambda: whole_text(result()) == fake_agent.printed(2000))


@posix_only
def test_continue_then_is_set_and_cancelled_from_the_palette_by_its_buttons_names(user, tmp_path, monkeypatch):
    def states_in_sidebar():
        return [getattr(row, "state", "") for row in user.sidebar.list.chats.rows]

    adapter = tmp_path / "adapters/claude-agent-acp"
    adapter.parent.mkdir()
    adapter.write_text(f"#!/bin/sh\nexec {shlex.join(fake_agent.command())}\n")
    adapter.chmod(0o755)
    monkeypatch.setenv("PATH", str(adapter.parent), prepend=os.pathsep)
    user.window.install_features()
    chat = user.finish(user.core.open(NewChatAddress(("claude",), str(user.project)), mode="ask"))
    user.window.pages.show_chat(chat)
    user.finish(chat.send_prompt(Prompt(limited_until(now_ms() + 3_600_000))))
    button = user.dock.continuing
    for typed, label in ("continue then", "Continue then"), ("rate limit", "Don’t continue"):
        user.until(lambda label=label: button.isVisible() and button.label == label)
        is_waiting = label != "Continue then"
        user.until(lambda is_waiting=is_waiting: ("scheduled" in states_in_sidebar()) == is_waiting)
        user.keys("Ctrl+Shift+P")
        user.type(typed)
        user.keys("Return")
    user.until(lambda: chat.state.continues_at is None)
