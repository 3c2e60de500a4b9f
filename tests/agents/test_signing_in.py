"""Signing in. Nothing here reaches an account: a key is a dummy, and a terminal only records what it was given."""

import shutil

import pytest

from loop_desktop.core.launch import LaunchRequest
from tests.agents.table import works
from tests.cores import looks_inside, served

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
@looks_inside
def test_a_terminal_opens_with_the_agents_own_command(user, agent, monkeypatch, terminal):
    ways = begin_signed_out(user, agent, monkeypatch)
    user.click(next(way.label for way in ways if way.in_terminal))
    user.until(terminal.exists)
    assert shutil.which(served(user.chat).backend.agent.command[0]) in terminal.read_text()
