"""What the library makes of a real agent's work, and the quirks of Copilot CLI and Qwen Code."""

import asyncio
import shutil

import pytest

from loop_desktop.backends.address import FileAddress
from loop_desktop.conversation.messages import Ending, Notice, ToolStatus
from loop_desktop.conversation.spending import all_requests, spending_of
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.library.library import Library
from loop_desktop.library.usage import total_of
from tests.agents.table import only, works
from tests.driving import calls
from tests.library.chats import save, turn
from tests.scripted_model import Call, Failure, Reply

pytestmark = pytest.mark.agents


def updated(user):
    library = user.library
    user.finish(asyncio.to_thread(library.update))
    return library


@works("[Usage and trace](library.md)")
def test_a_driven_chat_is_counted_once_and_its_calls_and_commands_are_traced(user, agent, story):
    story.on("Take notes", agent.write("notes.txt", "noted\n"), "Done.")
    story.on("Add more", agent.command("echo shouted >> notes.txt"), "Added.")
    user.window.install_features()
    chat = user.begin(agent=(agent.id,))
    for prompt in ("Take notes", "Add more"):
        user.send(prompt)
        user.allow_all()
    user.until(lambda: len(chat.conversation.turn_changes) == 2 and updated(user).entries()[0].saved)
    library = updated(user)
    (entry,) = library.entries()
    own = spending_of(all_requests(library.read(entry.saved)))
    assert total_of(library.uses()).tokens == own.tokens > 0

    def traced(line):
        return [(turn.turn, turn.prompt) for turn in library.trace(user.project / "notes.txt", line).turns]

    assert (traced("noted"), traced("shouted")) == ([(1, "Take notes")], [(2, "Add more")])
    assert traced(None) == [(2, "Add more"), (1, "Take notes")]
    rows = user.view.timeline.all_rows
    user.until(lambda: sum(bool(getattr(row, "spent", None) and row.spent.tokens) for row in rows()) == 2)


@only("copilot", "qwen")
def test_failures_sub_agents_tokens_and_compaction_are_shown_as_they_were(user, agent, story):
    story.on("Fail", agent.command("echo boom; exit 3"), agent.write("new.txt", "new\n"), "Failed.")
    # Qwen Code refuses to compact a context that is smaller than its summary would be.
    story.on("Delegate", agent.delegating("Be the child"), Reply("The parent speaks.", prompt_tokens=20_000))
    story.on("produce the <state_snapshot>", "<state_snapshot>They delegated.</state_snapshot>")
    story.on("Be the child", agent.command("touch child.txt"), "The child speaks.")
    story.on("Refuse", Failure(400))
    chat = user.begin(agent=(agent.id,))
    conversation = chat.conversation
    for prompt in ("Fail", "Delegate"):
        user.send(prompt)
        user.allow_all()
    failed, _, task = calls(chat)
    assert (failed.status, failed.result.exit_code, failed.result.text.strip()) == (ToolStatus.ERROR, 3, "boom")
    assert [call.target for call in task.child_calls] == ["touch child.txt"]
    assert user.said() == ["Failed.", "The parent speaks."]
    assert user.composer.mode.label in ("Agent", "Default")
    user.until(lambda: conversation.usage.total_tokens == total_of(updated(user).uses()).tokens)
    user.settle()
    user.finish(chats.compact(chat))
    assert conversation.messages[-1].notice is Notice.COMPACTION
    user.turn("Refuse")
    assert conversation.messages[-1].ending is Ending.FAILED
    assert user.said() == ["Failed.", "The parent speaks."]


@only("copilot")
def test_copilots_todos_and_reads_are_shown(user, agent, story):
    (user.project / "poem.txt").write_text("Roses are red\n")
    query = "INSERT INTO todos (id, title, status) VALUES ('a', 'Read', 'done'), ('b', 'Write', 'pending')"
    read = Call("view", {"path": str(user.project / "poem.txt")})
    story.on("Plan", Call("sql", {"description": "Todos", "query": query}), read, "Planned.")
    chat = user.begin(agent=(agent.id,))
    user.turn("Plan")
    assert [(step.text, step.status) for step in chat.conversation.plan.steps] == [
        ("Read", "completed"),
        ("Write", "pending"),
    ]
    assert "Roses are red" in calls(chat)[-1].result.text


@only("pi")
def test_a_kept_chat_whose_original_is_gone_is_handed_over(user, agent, story, home):
    user.window.context.change(keep_chats=True)
    user.finish(user.window.context.saved())
    save(home, "a", turn("Remember the zebra"), user.project)
    Library().update()
    shutil.rmtree(home / ".claude")
    (entry,) = updated(user).entries()
    story.on("Go on", "Going on.")
    request = LaunchRequest(path=str(user.project), agent=(agent.id,), prompt="Go on", source=FileAddress(entry.file))
    user.finish(user.window.pages.carry_out(request))
    user.until(lambda: user.said()[-1:] == ["Going on."])
    assert entry.kept
    assert "Remember the zebra" in story.heard()
