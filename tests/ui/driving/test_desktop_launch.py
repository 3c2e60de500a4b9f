"""A window that a desktop launcher started, with a bare PATH and no terminal to complain to."""

import pytest

from loop_desktop.core.requests import chats
from loop_desktop.ui.settings.agent_row import AgentRow
from tests.samples import PI_HEADER, jsonl, pi_entry
from tests.ui.user import posix_only


@pytest.fixture
def pi_in_profile(user, home, monkeypatch):
    (home / "only-in-profile").mkdir()
    (home / "only-in-profile/pi-acp").touch(0o755)
    (home / ".profile").write_text('export PATH="$HOME/only-in-profile:$PATH"\n')
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("SHELL", "/bin/sh")


@posix_only
def test_an_agent_that_only_the_login_shell_finds_counts_as_installed(user, home, pi_in_profile):
    saved = home / ".pi/agent/sessions/project/a.jsonl"
    saved.parent.mkdir(parents=True)
    saved.write_bytes(jsonl(PI_HEADER | {"cwd": str(user.project)}, pi_entry("user", "Hello")))
    user.finish(user.window.pages.open(saved))
    assert user.finish(chats.continuing_obstacle(user.chat))[0] == ""
    user.keys("Ctrl+,")
    page = user.settings()
    user.until(lambda: page.findChildren(AgentRow))
    row = next(row for row in page.findChildren(AgentRow) if row.agent.label == "pi")
    user.until(lambda: row.state.text().startswith("Installed"))


def test_a_list_of_modes_stays_inside_its_column(user):
    user.window.resize(1300, 800)
    page = user.settings("agents")
    user.until(lambda: any(row.mode.isVisible() and row.agent.modes for row in page.findChildren(AgentRow)))
    for row in page.findChildren(AgentRow):
        if row.mode.isVisible():
            assert row.mode.geometry().right() < row.mode.parentWidget().width()


def test_a_list_of_modes_has_a_title_where_there_are_no_columns(user):
    page = user.settings("agents")
    user.until(lambda: any(row.mode.isVisible() for row in page.findChildren(AgentRow)))
    row = next(row for row in page.findChildren(AgentRow) if row.mode.isVisible())
    assert row.mode_title.isVisible()
    user.window.resize(1440, 800)
    user.until(row.mode_title.isHidden)


def test_settings_go_on_naming_a_mistake_in_their_file(user):
    user.window.context.change(text_size=15)
    user.finish(user.window.context.saved())
    user.window.context.settings.path.write_text('{"text_size": "big"}')
    user.keys("Ctrl+,")
    problem = user.settings().problem
    user.until(lambda: "text_size" in problem.text())
