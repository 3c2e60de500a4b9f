"""Going back with each agent, and handing a chat to each. What counts is what the model receives."""

from pathlib import Path

import pytest

from loop_desktop.backends.address import FileAddress
from loop_desktop.conversation.messages import Notice, Role, source_text
from loop_desktop.core.launch import LaunchRequest
from tests.agents.saved import listed, own_record
from tests.agents.table import only, works
from tests.changes.folders import committed
from tests.driving import said
from tests.ui.branching import edit, notices, saved_chat

pytestmark = pytest.mark.agents

FORKS = "[Its own fork](branches.md)"
LATER = "bananas", "Yellow", "cherries", "Crimson"


def three_turns(user, agent, story):
    story.on("apples", "Green it is.")
    story.on("bananas", "Yellow it is.")
    story.on("cherries", "Crimson it is.")
    user.begin(agent=(agent.id,))
    user.window.install_features()
    for fruit in ("apples", "bananas", "cherries"):
        user.turn(f"Remember {fruit}")
    return user.chat


def everything(story):
    return "\n".join(text for role, text in story.requests[-1].messages if role != "system")


def assert_only_the_first_turn(story, *new):
    heard = everything(story)
    assert [word for word in ("Remember apples", "Green it is.", *new) if word not in heard] == []
    assert [word for word in LATER if word in heard] == []


@works("[Going back and hand-over](branches.md)")
def test_after_editing_the_second_of_three_prompts_the_model_knows_the_first_turn_and_the_new_one(user, agent, story):
    source = three_turns(user, agent, story)
    edit(user, "Remember bananas", "Remember plums")
    assert_only_the_first_turn(story, "Remember plums")
    forks = agent.key() in ("claude", "codex", "opencode")
    assert notices(user.chat) == [Notice.FORK if forks else Notice.HANDOVER]
    assert ("<earlier-chat>" in everything(story)) is not forks
    assert said(source, Role.USER) == ["Remember apples", "Remember bananas", "Remember cherries"]
    user.restart()
    user.turn("Remember figs")
    assert_only_the_first_turn(story, "Remember plums", "Remember figs")
    assert everything(story).count("Remember apples") == 1
    assert said(user.chat, Role.USER) == ["Remember apples", "Remember plums", "Remember figs"]
    assert len(listed(user)) == 2


@works("[Going back and hand-over](branches.md)")
def test_a_hand_over_carries_the_history_and_is_not_saved_as_the_users_words(user, agent, story, tmp_path):
    story.on("Go on", "Going on.")
    source = FileAddress(str(saved_chat(tmp_path, user.project)))
    request = LaunchRequest(path=str(user.project), agent=(agent.id,), source=source, turn=1, prompt="Go on")
    user.finish(user.window.pages.carry_out(request))
    user.until(lambda: "Going on." in user.said())
    user.rest()
    assert_only_the_first_turn(story, "Go on", "pytest -q", "transcript.md")
    assert "system-reminder" not in user.chat.title
    prompts = [message for message in own_record(user).messages if message.role is Role.USER]
    assert list(map(source_text, prompts)) == ["Go on"]


@works(FORKS)
def test_a_fork_that_has_had_no_prompt_outlasts_a_restart(user, agent, story):
    source = three_turns(user, agent, story)
    request = LaunchRequest(path=str(user.project), agent=(agent.id,), source=source.state.record, turn=1)
    user.finish(user.window.pages.carry_out(request))
    user.until(lambda: user.chat.conversation.info.session_id)
    user.restart()
    user.turn("Remember plums")
    assert_only_the_first_turn(story, "Remember plums")
    assert notices(user.chat) == [Notice.FORK]


@only("claude", "codex", "opencode")
def test_a_chat_that_the_agent_saved_is_forked_too(user, agent, story):
    three_turns(user, agent, story)
    user.end_agent()
    (entry,) = listed(user)
    source = FileAddress(entry.saved.file, entry.saved.session)
    request = LaunchRequest(path=str(user.project), agent=(agent.id,), source=source, turn=1, prompt="Remember plums")
    user.finish(user.window.pages.carry_out(request))
    user.until(lambda: len(user.said()) == 2)
    user.rest()
    assert_only_the_first_turn(story, "Remember plums")
    assert notices(user.chat) == [Notice.FORK]


@works(FORKS)
def test_a_branch_in_a_worktree_starts_from_that_turn_and_works_there(user, agent, story):
    committed(user.project, {"log.txt": "base\n"})
    user.begin(agent=(agent.id,))
    for name in ("Alpha", "Beta"):
        story.on(name, agent.command(f"echo {name.lower()} >> log.txt"), "Done.")
        user.send(f"Add {name}")
        user.allow_all()
    story.on("Add Gamma", agent.command("echo gamma >> log.txt"), "Done.")
    story.on("Alpha", agent.command("echo gamma >> log.txt"), "Done.")
    source = user.chat.state.record
    request = LaunchRequest(
        path=str(user.project), agent=(agent.id,), source=source, turn=1, prompt="Add Gamma", worktree=True
    )
    user.finish(user.window.pages.carry_out(request))
    user.allow_all()
    assert (user.project / "log.txt").read_text() == "base\nalpha\nbeta\n"
    assert Path(user.chat.folder.path, "log.txt").read_text() == "base\nalpha\ngamma\n"
    assert "Add Alpha" in everything(story)
    assert "Beta" not in everything(story)
