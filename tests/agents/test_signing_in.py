"""Signing in. Nothing here reaches an account: a key is a dummy, and there is no network."""

import pytest

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.terminal.tabs import TerminalTabs
from tests.agents.table import works

pytestmark = pytest.mark.agents


def begin_signed_out(user, agent, monkeypatch):
    agent.sign_out(monkeypatch)
    user.finish(user.window.pages.carry_out(LaunchRequest(path=str(user.project), agent=(agent.id,), prompt="Hello")))
    user.until(lambda: user.dock.problem and not user.chat.conversation.running)
    assert user.dock.problem.problem.text == f"{agent.name} needs you to sign in."
    assert not user.dock.problem.details.isVisible()
    return user.dock.problem.problem.sign_ins


@works("Signing in with a key")
def test_a_key_signs_in_and_the_prompt_goes_out(user, agent, story, monkeypatch):
    story.on("Hello", "Welcome.")
    ways = begin_signed_out(user, agent, monkeypatch)
    user.click(next(way.label for way in ways if way.takes_key))
    user.type("dummy-key-typed")
    user.keys("Return")
    user.until(lambda: user.said() == ["Welcome."] and not user.chat.conversation.running)
    user.window.install_features()
    user.restart()
    user.turn("Hello again")
    assert {request.key for request in story.requests} == {"dummy-key-typed"}
    assert b"dummy-key-typed" not in user.chat.state.record.path.read_bytes()


@works("Signing in at a terminal")
def test_a_terminal_opens_with_the_agents_own_command(user, agent, monkeypatch):
    user.window.install_features()
    ways = begin_signed_out(user, agent, monkeypatch)
    user.click(next(way.label for way in ways if way.in_terminal))
    tabs = user.window.findChild(TerminalTabs)
    user.until(lambda: tabs.view and tabs.view.hasFocus() and tabs.view.emulator.contents().strip())
    (facts,) = tabs.listed
    assert (facts.name, facts.exit_code in (126, 127)) == ("Sign in", False)
