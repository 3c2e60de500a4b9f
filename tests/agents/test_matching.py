"""What the window shows of a turn matches what the agent saved of it."""

import os
import subprocess
import time

import pytest

from loop_desktop.conversation.messages import Role, ToolCall, ToolKind, ToolStatus, source_text
from loop_desktop.library.library import Library
from loop_desktop.library.writers import is_active
from tests.agents import sandbox
from tests.agents.saved import listed, own_record
from tests.agents.setups import OpenCode
from tests.agents.table import only, works
from tests.agents.test_mcp import add_demo, ping
from tests.agents.test_turns import run_alone
from tests.driving import calls
from tests.scripted_model import Call, Reply

pytestmark = pytest.mark.agents


def settled(user):
    user.allow_all()
    user.settle()


def outline(conversation):
    """Return the replies' texts and how their calls ended."""
    told = []
    for message in conversation.messages:
        if message.role is Role.ASSISTANT:
            told += filter(None, [source_text(message).strip()])
            told += [part.status for part in message.parts if isinstance(part, ToolCall)]
    return told


@works("A task")
def test_a_failed_command_is_shown_as_failed(user, agent, story):
    story.on("Try it", agent.command("echo boom; exit 3"), agent.command("echo fine"), "Tried.")
    chat = user.begin(agent=(agent.id,))
    for _ in range(2):
        user.send("Try it")
        settled(user)
    assert outline(chat.conversation) == [ToolStatus.ERROR, ToolStatus.SUCCESS, "Tried."] * 2
    assert calls(chat)[0].result.exit_code == 3
    assert outline(chat.conversation) == outline(own_record(user))


@only("codex")
def test_a_command_that_the_sandbox_refused_is_there_after_a_restart_too(user, agent, story):
    story.on("Try it", Call("exec_command", {"cmd": "touch /etc/refused"}), "It was refused.")
    user.begin(agent=(agent.id,))
    user.window.install_features()
    user.send("Try it")
    settled(user)
    assert outline(user.chat.conversation) == [ToolStatus.ERROR, "It was refused."]
    user.restart()
    assert [call.target for call in calls(user.chat)] == ["touch /etc/refused"]


@only("copilot")
def test_a_sub_agent_in_the_background_does_not_speak_in_the_reply(user, agent, story):
    def later(_):
        time.sleep(1.5)
        return Reply("The parent speaks.")

    task = agent.delegating("Be the child")
    story.on("Delegate", Call(task.name, task.arguments | {"mode": "background"}), later)
    story.on("Be the child", "The child speaks.")
    chat = user.begin(agent=(agent.id,))
    user.send("Delegate")
    settled(user)
    assert calls(chat)[0].kind is ToolKind.TASK
    assert "child speaks" not in "".join(user.said())
    assert "The parent speaks." in "".join(user.said())


@only("opencode2")
def test_a_session_of_version_1_goes_on_in_both_versions_as_one_chat(user, agent, story):
    older = sandbox.program_folders(OpenCode)[0] / "opencode"
    for word in ("One", "Two", "Three"):
        story.on(word, f"{word.lower()}.")
    run_alone(user, [older, "run", "One"])
    (entry,) = listed(user)
    run_alone(user, [*agent.alone("Two"), "--session", entry.session_id])
    run_alone(user, [older, "run", "--session", entry.session_id, "Three"])
    library = Library()
    assert [other.id for other in listed(user)] == [entry.id]
    assert outline(library.read(entry)) == ["one.", "two.", "three."]


@only("opencode", "opencode2")
def test_a_command_that_runs_in_its_own_terminal_keeps_its_chat_active(user, agent, story):
    story.on("Build it", agent.command("touch begun; until [ -e go ]; do sleep 0.2; done"), "Built.")
    env = os.environ | {"PWD": str(user.project)}
    with subprocess.Popen(agent.alone("Build it"), cwd=user.project, env=env, stdin=subprocess.DEVNULL):
        try:
            user.until((user.project / "begun").exists)
            user.until(lambda: any(entry.unfinished and is_active(entry) for entry in listed(user)))
        finally:
            (user.project / "go").touch()
    assert not any(entry.unfinished for entry in listed(user))


@only("opencode2")
def test_an_mcp_tool_that_is_called_from_code_asks_first(user, agent, story):
    add_demo()
    story.on("Call it", ping, "Answered.")
    user.begin(agent=(agent.id,))
    user.turn("Start the server")
    user.send("Call it")
    assert "demo" in repr(user.card().approval.call)
