"""The page for a new chat, installing an agent, and what the sidebar offers for beginning."""

import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from loop_desktop.backends.acp.agents.claude_code import ClaudeCode
from loop_desktop.backends.acp.agents.pi import Pi
from loop_desktop.backends.acp.installed import home_of
from loop_desktop.chats.recent import load_recent
from loop_desktop.conversation.messages import Role
from loop_desktop.core.client.beginning import begin_branch, branch_order
from loop_desktop.host.command_words import line_of
from loop_desktop.ui.base.theme import Theme
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.ui.widgets.monogram import KNOWN, TINT, monogram_of
from tests import fake_agent
from tests.driving import received, said
from tests.library.chats import save, turn
from tests.registry_server import registry_in
from tests.ui.user import posix_only


@pytest.fixture
def nothing_installed(user, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr("loop_desktop.host.programs._SYSTEM", ())


def ready_form(user):
    user.keys("Ctrl+N")
    user.until(lambda: user.new_chat_form.is_ready)
    return user.new_chat_form


def test_the_pickers_come_from_the_last_chat_and_no_agent_starts_before_the_prompt(user, tmp_path):
    user.begin("--log", log := tmp_path / "log")
    user.turn("first")
    user.settle()
    form = ready_form(user)
    assert form.box.editor.hasFocus()
    assert (form.project.label, form.agents.mode.label) == ("project", "Default mode")
    user.type("/rev")
    assert [each.label for each in form.box.suggestions.offered] == ["review"]
    user.keys("Ctrl+A")
    user.type("second")
    user.pick_agent("large")
    user.pick_under_composer(form.agents.mode, "free")
    assert len(received(log, "initialize")) == 1
    user.keys("Return")
    user.type(" and more")
    user.until(lambda: user.window.page and user.said())
    assert (said(user.chat, Role.USER), user.text) == (["second"], " and more")
    assert [option.current for option in user.chat.conversation.options.options] == ["large", "free", "low"]
    user.settle()
    ready_form(user)
    assert (form.box.editor.text(), form.agents.mode.label) == ("", "Default mode")
    assert form.agents.agent.label.endswith("Large")


def test_models_are_offered_while_an_agents_first_turn_still_runs_and_not_before_trust(user, tmp_path):
    (user.project / ".mcp.json").write_text('{"mcpServers": {"own": {"command": "true"}}}')
    form = ready_form(user)
    user.pick_project()
    user.pick_agent(line_of(fake_agent.command("--log", log := tmp_path / "log")))
    user.type("wait")
    user.keys("Return")
    user.until(lambda: user.window.page)
    assert user.card().approval.is_about_trust
    assert not log.exists()
    user.click("Trust this folder")
    user.until(lambda: load_recent().offered)
    assert user.chat.conversation.running
    ready_form(user)
    assert form.agents.agent.label.endswith("Small")


def test_projects_are_recent_first_found_by_typing_and_completed_and_the_prompt_is_never_lost(user, home, tmp_path):
    for name in ("older", "newer", "code/billing-api/src", "code/blog"):
        (home / name).mkdir(parents=True)
    for name in ("older", "gone", "newer"):
        user.project = home / name
        user.project.mkdir(exist_ok=True)
        user.begin()
        user.turn(name)
        user.settle()
    user.close_all()
    (home / "gone").rmdir()
    form = ready_form(user)
    user.type("Keep these words")
    form.project.click()
    assert [pick.title for pick in user.pick_list().picks] == ["newer", "older", "Open a folder…", "Add a machine…"]
    user.type("~/code/bi")
    user.keys("Tab")
    user.until(lambda: [pick.title for pick in user.pick_list().picks] == ["billing-api", "src"])
    user.keys("Return")
    assert user.window.pages.project == str(home / "code" / "billing-api")
    user.pick_under_composer(form.project, "old")
    assert form.project.label == "older"
    user.pick_agent("no-such-program --acp")
    user.keys("Return")
    user.until(lambda: user.window.pages.welcome.problem.text() == "The program no-such-program was not found.")
    user.restart()
    user.until(lambda: user.new_chat_form.box.editor.text() == "Keep these words")


@posix_only
@pytest.mark.usefixtures("nothing_installed")
def test_a_first_launch_installs_an_agent_chats_updates_goes_back_and_removes_it(user, tmp_path, monkeypatch):
    def agree(button, verb):
        button.click()
        dialog = user.dialog(ConfirmDialog)
        words = dialog.accessibleDescription()
        user.click(verb, dialog)
        user.focus(user.window)
        return words

    with registry_in(tmp_path / "registry", monkeypatch) as registry:
        registry.publish()
        form = ready_form(user)
        user.pick_project()
        user.type("hello")
        user.click("Install an agent…")
        table = user.settings().fields["agents"]
        user.click("Install Gemini CLI")
        user.until(lambda: "needs Node.js, which is not on this computer" in table.rows["gemini"].message.text())
        user.click("Show more agents")
        user.until(lambda: "listed-zebra" in table.rows)
        row = table.rows["listed-zebra"]
        assert f"{registry.url}/download" in agree(row.button, "Install")
        user.until(lambda: row.state.text() == "Installed 1.0.0")
        user.keys("Esc")
        user.until(lambda: form.agents.agent.label == "Zebra")
        user.keys("Return")
        user.until(lambda: user.window.page and user.said() == ["You said: hello"])
        user.settle()
        registry.publish("2.0.0")
        row = user.settings("agents").fields["agents"].rows["listed-zebra"]
        assert "Version 1.0.0 is kept" in agree(row.button, "Update")
        user.until(lambda: row.state.text() == "Installed 2.0.0")
        user.click("Switch to version 1.0.0")
        user.until(lambda: row.state.text() == "Installed 1.0.0")
        agree(row.remove_button, "Remove")
        user.until(lambda: row.state.text() == "Not installed")
        assert not home_of("listed-zebra").exists()


def test_a_saved_chat_offers_its_mode_first_and_says_if_its_agent_never_asks(user, home, tmp_path, monkeypatch):
    log = tmp_path / "log"
    for preset in (Pi, ClaudeCode):
        monkeypatch.setattr(preset, "usual_command", tuple(fake_agent.command("--log", log)))
    monkeypatch.setattr(ClaudeCode, "modes", {})
    user.begin(agent=("claude",))
    user.turn("so that its models are known")
    user.settle()
    header = {"type": "session", "version": 3, "id": "s", "cwd": str(user.project)}
    prompt = {"type": "message", "id": "1", "parentId": None, "message": {"role": "user", "content": "Hello"}}
    (from_pi := tmp_path / "pi.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(prompt)}\n")
    user.finish(user.window.pages.open(from_pi))
    user.until(lambda: user.dock and user.composer.mode.isVisible())
    assert user.composer.mode.label == "Never asks first"
    user.finish(user.window.pages.open(save(home, "saved", turn("Hello", model="small"), user.project)))
    user.until(lambda: user.dock and user.composer.model.label == "Claude Code · Small")
    for keys, choice in (("Ctrl+Shift+M", "Large"), ("Ctrl+Shift+L", "Free")):
        user.keys(keys)
        user.pick(choice)
    user.until(lambda: user.composer.mode.label == "Free")
    assert received(log, "session/load") == []
    user.composer.setFocus()
    user.send("go on")
    user.until(lambda: user.said()[-1] == "You said: go on")
    assert [each["params"]["value"] for each in received(log, "session/set_config_option")] == ["large", "free"]


def test_branches_nest_under_one_row_and_a_heading_begins_a_chat(user):
    user.window.install_features()
    source = user.begin()
    user.turn("Credit notes")
    user.settle()
    for _ in range(2):
        order = branch_order(source, len(source.conversation.messages), ("custom", *fake_agent.command()))
        source = user.finish(begin_branch(user.core, source, order, str(user.project)))
    user.until(lambda: user.listed() == ["project", "Credit notes"])
    chats = user.sidebar.list
    user.until(lambda: "2 branches, collapsed" in chats.chats.index(1).data(Qt.ItemDataRole.AccessibleTextRole))
    chats.setFocus()
    user.keys("End Right")
    assert user.listed() == ["project", "Credit notes", *["Branch: Credit notes"] * 2]
    user.keys("End Left Left")
    assert len(user.listed()) == 2
    user.window.pages.show_chat(source)
    user.until(lambda: len(user.listed()) == 4)
    user.window.pages.choose_project("")
    corner = chats.visualRect(chats.chats.index(0)).bottomRight()
    QTest.mouseClick(chats.viewport(), Qt.MouseButton.LeftButton, pos=corner - QPoint(40, 12))
    user.pick("Copy the folder’s path")
    assert QGuiApplication.clipboard().text() == str(user.project)
    QTest.mouseClick(chats.viewport(), Qt.MouseButton.LeftButton, pos=corner - QPoint(12, 12))
    assert (user.new_chat_form.project.label, user.new_chat_form.box.editor.hasFocus()) == ("project", True)


def test_each_agent_has_its_own_monogram_which_can_be_read(qapp):
    def luminance(channels):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    names = [*KNOWN, "Cursor", "Code Companion", "goose", "通义", ""]
    assert len({monogram_of(name).letters for name in names}) == len(names)
    for theme in (Theme(dark=False), Theme(dark=True)):
        for monogram in KNOWN.values():
            ink, base = theme[monogram.colour].getRgbF()[:3], theme["raised"].getRgbF()[:3]
            ground = [TINT * own + (1 - TINT) * under for own, under in zip(ink, base, strict=True)]
            darker, lighter = sorted(map(luminance, (ink, ground)))
            assert lighter / darker >= 4.5
