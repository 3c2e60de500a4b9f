import asyncio
import json

from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QPlainTextEdit

from loop_desktop.host import mcp_secrets
from loop_desktop.host.mcp_servers import load
from loop_desktop.ui.settings.mcp_forms import PasteForm, ServerForm
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests import mcp_server


def name_of(widget):
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def tab_to(user, name, key="Tab"):
    for _ in range(8):
        if name_of(QApplication.focusWidget()) == name:
            return
        user.keys(key)
    raise AssertionError(f"{name} is out of the keyboard's reach")


def open_form(user, kind):
    user.keys("Space")
    form = user.dialog(kind)
    fields = [w for each in (QLineEdit, QPlainTextEdit, QComboBox, QAbstractButton) for w in form.findChildren(each)]
    assert all(map(name_of, fields))
    return form


def back_in(user, settings):
    user.until(lambda: not user.dialogs())
    user.focus(settings.window())


def test_a_server_is_pasted_tested_edited_switched_off_and_removed_without_a_mouse(user, secrets):
    user.window.install_features()
    user.window.run("mcp_servers")
    settings = user.settings()
    servers = settings.fields["mcp_servers"]
    assert not servers.add_button.visibleRegion().isEmpty()
    tab_to(user, "Paste JSON…")
    form = open_form(user, PasteForm)
    user.type("{oops")
    user.keys("Ctrl+Return")
    user.until(lambda: "not valid JSON" in form.status.text())
    user.keys("Ctrl+A")
    user.type(json.dumps({"mcpServers": {"demo": mcp_server.PROGRAM | {"env": {"TOKEN": "hidden-0123456789"}}}}))
    user.keys("Ctrl+Return")
    back_in(user, settings)
    assert list(secrets.values()) == ["hidden-0123456789"]
    user.until(lambda: servers.rows)
    tab_to(user, "Test demo", "Shift+Tab")
    user.keys("Space")
    user.until(lambda: servers.rows[0].status.text() != "Working…")
    assert servers.rows[0].status.text() == "5 tools: " + ", ".join(mcp_server.TOOLS)
    tab_to(user, "Edit demo")
    form = open_form(user, ServerForm)
    assert "hidden" not in form.values.toPlainText()
    user.keys("Ctrl+A")
    user.type("notes")
    user.keys("Return")
    back_in(user, settings)
    user.until(lambda: servers.rows[0].server.name == "notes")
    tab_to(user, "notes", "Shift+Tab")
    user.keys("Space")
    user.until(lambda: [(server.name, server.enabled) for server in load().servers] == [("notes", False)])
    assert len(secrets) == 1
    tab_to(user, "Remove notes")
    open_form(user, ConfirmDialog)
    user.keys("Tab Space")
    user.until(lambda: not servers.rows)
    assert (load().servers, secrets) == ([], {})


def test_the_form_says_why_a_server_does_not_work_and_keeps_what_was_typed(user):
    user.window.install_features()
    user.window.run("mcp_servers")
    settings = user.settings()
    form = open_form(user, ServerForm)
    user.type("notes")
    tab_to(user, "Command")
    user.type('no-such-program "a b"')
    tab_to(user, "Variables")
    user.type("LEVEL = a=b")
    tab_to(user, "Excluded tools")
    user.type("drop, delete_*")
    tab_to(user, "Test")
    user.keys("Space")
    user.until(lambda: form.status.text() == "The program no-such-program was not found.")
    user.keys("Ctrl+Return")
    back_in(user, settings)
    [server] = load().servers
    assert (server.command, server.values) == (("no-such-program", "a b"), {"LEVEL": "a=b"})
    assert (server.only_tools, server.without_tools) == (("*",), ("drop", "delete_*"))


def test_a_paste_that_cannot_be_saved_whole_adds_nothing(user, monkeypatch):
    monkeypatch.setattr(mcp_secrets, "has_keyring", lambda: asyncio.sleep(0, result=False))
    user.window.install_features()
    user.window.run("mcp_servers")
    user.settings()
    tab_to(user, "Paste JSON…")
    form = open_form(user, PasteForm)
    user.type(json.dumps({"plain": {"command": "a"}, "secret": {"command": "b", "env": {"TOKEN": "hidden-01234"}}}))
    user.keys("Ctrl+Return")
    user.until(lambda: "no keyring" in form.status.text())
    assert load().servers == []
