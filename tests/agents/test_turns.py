"""A task, Stop, a restart, and a session that began on the agent's own command line."""

import asyncio
import os
import subprocess
from http.client import HTTPConnection

import pytest

from loop_desktop.conversation.messages import Ending, Role, ToolStatus
from tests.agents.table import only, works
from tests.cores import looks_inside, served
from tests.driving import calls, said
from tests.exported import as_text
from tests.scripted_model import Reply

pytestmark = pytest.mark.agents


def run_alone(user, command):
    env = os.environ | {"PWD": str(user.project)}
    subprocess.run(command, cwd=user.project, env=env, stdin=subprocess.DEVNULL, check=True, timeout=120)


@works("A task")
def test_a_task_writes_a_file_and_runs_a_command(user, agent, story):
    story.on(
        "Take notes",
        agent.write("notes.txt", "noted\n"),
        agent.command("tr a-z A-Z < notes.txt | tee loud.txt"),
        "Done.",
    )
    user.begin(agent=(agent.id,))
    user.send("Take notes")
    if agent.asks:
        assert "+noted" in as_text(user.card().diff.timeline)
        assert not (user.project / "notes.txt").exists()
    user.allow_all()
    assert (user.project / "loud.txt").read_text() == "NOTED\n"
    assert "NOTED" in story.heard("tool")
    assert [call.status for call in calls(user.chat)] == [ToolStatus.SUCCESS] * 2
    assert user.said()[-1] == "Done."


@works("Stop")
def test_stop_ends_a_reply_and_the_chat_goes_on_after_a_restart(user, agent, story):
    story.on("Ramble", Reply("A long answer that never ends\n" * 9, stall="text", piece=90))
    story.on("Still there", "Yes.")
    chat = user.begin(agent=(agent.id,))
    user.send("Ramble")
    user.until(story.model.stalled.is_set)
    user.keys("Ctrl+.")
    user.rest()
    assert chat.conversation.messages[-1].ending is Ending.ABORTED
    user.turn("Still there, one?")
    assert story.heard().count("Ramble") == 1
    user.window.install_features()
    user.restart()
    assert user.chat.conversation.messages == chat.conversation.messages
    user.turn("Still there, two?")
    assert user.said() == [*said(chat), "Yes."]
    assert story.heard().count("Still there, one?") == story.heard().count("Still there, two?") == 1


@works("Continuing its own session")
def test_a_session_from_its_own_command_line_is_continued_and_listed_once(user, agent, story):
    story.on("Alone", "On my own.")
    story.on("Together", "With you.")
    run_alone(user, agent.alone("Alone"))
    user.keys("Ctrl+B")
    user.until(lambda: len(user.listed()) == 2)
    user.keys("Ctrl+Tab")
    user.until(lambda: user.window.page and user.dock)
    user.keys("I")
    user.turn("Together")
    assert (said(user.chat, Role.USER), user.said()) == (["Alone", "Together"], ["On my own.", "With you."])
    assert story.heard().count("Alone") == story.heard().count("Together") == 1
    assert "On my own." in story.heard("assistant")
    user.finish(asyncio.to_thread(user.library.update))
    user.restart()
    user.until(user.listed)
    assert len(user.listed()) == 2


@works("`@file`")
def test_a_mentioned_file_reaches_the_model(user, agent, story):
    (user.project / "poem.txt").write_text("Roses are red\n")
    user.begin(agent=(agent.id,))
    user.turn("Read @poem.txt to me")
    told = "\n".join(text for _, text in story.requests[0].messages)
    assert "Roses are red" in told or str(user.project / "poem.txt") in told


@only("opencode")
@looks_inside
def test_opencodes_port_needs_its_password_and_turns_made_elsewhere_are_added(user, agent, story):
    chat = user.begin(agent=(agent.id,))
    user.turn("Together")
    connection = HTTPConnection("127.0.0.1", served(chat).backend.agent.port, timeout=10)
    connection.request("GET", "/permission")
    assert connection.getresponse().status == 401
    user.keys("Ctrl+N")
    user.close_all()
    run_alone(user, ["opencode", "run", "--session", chat.conversation.info.session_id, "Elsewhere"])
    user.finish(asyncio.to_thread(user.library.update))
    user.restart()
    user.until(user.listed)
    assert len(user.listed()) == 2
    user.keys("Ctrl+Tab")
    user.until(lambda: user.window.page)
    assert said(user.chat, Role.USER) == ["Together", "Elsewhere"]
