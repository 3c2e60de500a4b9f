"""Drives agents from the window, as a person at the keyboard would."""

import asyncio
import os
import shlex
import socket
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QWidget
from shiboken6 import isValid

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.host.model_profiles import PROVIDERS
from loop_desktop.ui.base.file_watcher import watch
from loop_desktop.ui.notifier.notifier import Notifier
from loop_desktop.ui.settings.view import SettingsView
from loop_desktop.ui.sidebar.controller import SidebarController
from loop_desktop.ui.sidebar.sidebar import Sidebar
from loop_desktop.ui.start.new_chat_form import NewChatForm
from loop_desktop.ui.start.pick_list import PickList
from tests import fake_agent
from tests.driving import said


@pytest.fixture
def user(qtbot, window, tmp_path, monkeypatch):
    """No key, keyring, Ollama or notification service of this computer is within reach."""
    for provider in PROVIDERS.values():
        monkeypatch.delenv(provider.variable, raising=False)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    (programs := tmp_path / "bin").mkdir()
    (programs / "notify-send").write_text(f'#!/bin/sh\necho "$@" >> {shlex.quote(str(tmp_path / "notified"))}\n')
    (programs / "notify-send").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    (project := tmp_path / "project").mkdir()
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{unanswered.getsockname()[1]}")
        yield (person := User(qtbot, window, project))
        if person.window is not window:
            person.window.quitting.stops_work = True
            person.finish(person.window.shut_down())
            person.window.hide()
            person.window.deleteLater()


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    """A file that appears once a terminal has been opened, and holds what that was told to run."""
    program, opened = tmp_path / "terminal", tmp_path / "opened"
    program.write_text(f'#!/bin/sh\necho "$@" > "{opened}.part"; mv "{opened}.part" "{opened}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("TERMINAL", str(program))
    return opened


def nameless_stops(holder):
    """Return what Tab can reach, or a click can press, and a screen reader would have no name for."""
    shown = (widget for widget in holder.findChildren(QWidget) if widget.isVisible())
    stops = (w for w in shown if isinstance(w, QAbstractButton) or w.focusPolicy() & Qt.FocusPolicy.TabFocus)
    stops = (widget for widget in stops if not widget.focusProxy())
    return [w for w in stops if not QAccessible.queryAccessibleInterface(w).text(QAccessible.Text.Name)]


class User:
    """Before each key and click, all that is on show must have a name for screen readers."""

    def __init__(self, qtbot, window, project):
        self.qtbot, self.window, self.project = qtbot, window, project

    chat = property(lambda self: self.window.page.chat)
    view = property(lambda self: self.window.page.view)
    dock = property(lambda self: self.window.page.dock)
    composer = property(lambda self: self.dock.composer)
    text = property(lambda self: self.composer.editor.text())
    sidebar = property(lambda self: self.window.findChild(Sidebar))
    sidebar_controller = property(lambda self: self.window.findChild(SidebarController))
    new_chat_form = property(lambda self: self.window.findChild(NewChatForm))
    notifier = property(lambda self: self.window.findChild(Notifier))
    core = property(lambda self: self.window.shell.core)
    library = property(lambda self: self.core._here.machine.services.library)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def finish(self, work):
        task = asyncio.ensure_future(work)
        self.until(task.done)
        return task.result()

    def open_new_chat(self, *flags, agent=None):
        agent = agent or ("custom", *fake_agent.command(*flags))
        self.finish(self.window.pages.carry_out(LaunchRequest(path=str(self.project), agent=agent)))

    def begin(self, *flags, agent=None):
        self.open_new_chat(*flags, agent=agent)
        self.until(lambda: self.chat.conversation.options.options and self.composer.editor.hasFocus())
        return self.chat

    def restart(self):
        """Quit, and open a new window on the same storage."""
        self.window.quitting.stops_work = True
        self.finish(self.window.shut_down())
        self.start_again()

    def start_again(self):
        old = self.window
        old.hide()
        self.window = type(old)(old.context, type(old.shell.core)(old.context.settings, watch))
        self.window.restore_layout()
        self.window.show()
        self.focus(self.window)
        self.finish(self.window.pages.restore())
        self.window.install_features()

    def focus(self, window):
        window.activateWindow()
        self.until(lambda: QApplication.activeWindow() is window)

    def keys(self, keys):
        if "Alt+" in keys:
            self.read_new_card()
        self.press(keys)

    def press(self, keys):
        assert nameless_stops(self.window) == []
        for name in keys.split():
            key = QKeySequence(name)[0]
            target = QApplication.activePopupWidget() or QApplication.focusWidget()
            QTest.keyClick(target, key.key(), key.keyboardModifiers())
            QApplication.processEvents()

    def read_new_card(self):
        """A card takes no answer in its first moment."""
        self.until(lambda: not (self.window.page and self.dock and self.dock.answering.answer_pause.isActive()))

    def type(self, text):
        for number, line in enumerate(text.split("\n")):
            if number:
                self.keys("Shift+Return")
            QTest.keyClicks(QApplication.focusWidget(), line)

    def send(self, text):
        self.type(text)
        self.keys("Return")
        self.until(lambda: self.dock and not self.text)

    def rest(self):
        self.until(lambda: not self.chat.conversation.running)

    def settle(self):
        """Wait until the turn has had its checkpoint, and has been corrected from its agent's file."""
        self.until(lambda: not self.chat.state.is_working)

    def end_agent(self):
        """Have the core close the chat on show, which stays on show."""
        self.finish(chats.close(self.chat, only_if_idle=False))

    def close_all(self):
        for chat in self.core.chats:
            self.finish(self.core.close_chat(chat))

    def turn(self, text):
        self.send(text)
        self.rest()

    def said(self):
        return said(self.chat)

    def seen(self):
        self.view.settle()
        return "\n".join(placed.row.text() for placed in self.view.port.placed)

    def card(self):
        self.until(lambda: self.dock.answering.approval and not self.dock.answering.answer_pause.isActive())
        return self.dock.answering.approval

    def allow_all(self):
        """Allow whatever is asked until the turn ends."""
        while True:
            self.until(lambda: self.dock.answering.approval or not self.chat.conversation.running)
            if not self.dock.answering.approval:
                return
            card = self.card()
            self.keys("Alt+Y")
            self.until(lambda card=card: self.dock.answering.approval is not card)

    def suggested(self):
        return [item.label for item in self.composer.suggestions.offered]

    def click(self, name, within=None):
        assert nameless_stops(self.window) == []
        self.read_new_card()

        def named():
            buttons = (within or self.window).findChildren(QAbstractButton)
            return [b for b in buttons if b.isVisible() and name in (b.accessibleName(), b.text())]

        self.until(named)
        QTest.mouseClick(named()[0], Qt.MouseButton.LeftButton)
        QApplication.processEvents()

    def pick(self, title):
        """Choose from the menu that is open."""
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(action for action in menu.actions() if action.text() == title))
        self.keys("Return")
        if not self.dialogs():
            self.window.activateWindow()
            self.until(lambda: self.dialogs() or QApplication.activeWindow() is self.window)

    def pick_list(self):
        self.until(lambda: any(shown.isVisible() and shown.picks for shown in self.window.findChildren(PickList)))
        return next(shown for shown in self.window.findChildren(PickList) if shown.isVisible())

    def pick_under_composer(self, button, text):
        """Open a picker on the page for a new chat, type into it and press Enter."""
        self.until(lambda: self.new_chat_form.is_ready)
        button.click()
        listed = self.pick_list()
        self.type(text)
        self.keys("Return")
        self.until(lambda: not (isValid(listed) and listed.isVisible()) and self.new_chat_form.is_ready)

    def pick_project(self):
        self.pick_under_composer(self.new_chat_form.project, str(self.project))

    def pick_agent(self, text=""):
        """Without a text, the scripted agent's command is typed."""
        self.pick_under_composer(self.new_chat_form.agents.agent, text or shlex.join(fake_agent.command()))

    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def dialog(self, kind):
        self.until(lambda: any(isinstance(dialog, kind) for dialog in self.dialogs()))
        self.focus(found := next(dialog for dialog in self.dialogs() if isinstance(dialog, kind)))
        return found

    def settings(self, field=""):
        """Return the page of settings, opened at a field if one is named."""
        if field:
            self.keys("Ctrl+,")
        self.until(lambda: (page := self.window.findChild(SettingsView)) and page.isVisible())
        self.focus(self.window)
        page = self.window.findChild(SettingsView)
        if field:
            page.reveal(field)
        return page

    def listed(self):
        return [row.title for row in self.sidebar.list.chats.rows]

    def item(self, title):
        return next(row for row in self.sidebar.list.chats.rows if row.title == title)


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
