"""Rejections, questions, plans and steering."""

import pytest

from loop_desktop.conversation.messages import Answered, Role, Text, ToolCall, ToolStatus, Verdict
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.agents.saved import own_record
from tests.agents.table import works
from tests.driving import calls, said

pytestmark = pytest.mark.agents
PLAN = "# Greeter\n\n1. Change the **wording**\n2. Test it"
GATE = "touch begun; until [ -e go ]; do sleep 0.2; done"


def plan_mode(user):
    option = next(o for o in user.chat.conversation.options.options if any(c.id == "plan" for c in o.choices))
    user.keys("Ctrl+Shift+L")
    user.pick(next(choice.label for choice in option.choices if choice.id == "plan"))
    user.until(user.composer.plan.isVisible)


def plans_in(conversation):
    parts = [part for message in conversation.messages for part in message.parts]
    texts = [part.proposal if isinstance(part, ToolCall) else part for part in parts]
    return [(text.text.strip(), text.verdict) for text in texts if isinstance(text, Text) and text.verdict]


def wait_for_plan(user):
    while not user.card().approval.call.proposal:
        user.keys("Alt+Y")


def begin_long_command(user, agent, story):
    story.on("Build it", agent.command(GATE), "Built.")
    story.on("in blue", "Blue it is.")
    user.begin(agent=(agent.id,))
    user.send("Build it")
    if agent.asks:
        user.card()
        user.keys("Alt+Y")
    user.until((user.project / "begun").exists)
    user.type("Do it in blue")
    user.keys("Ctrl+Return")


@works("A rejection with a reason")
def test_the_reason_for_a_rejection_reaches_the_model_next_and_the_queue_goes_on(user, agent, story):
    story.on("Take notes", agent.write("notes.txt", "noted\n"), agent.write("again.txt", "noted\n"), "Gave up.")
    story.on("Use the wiki", "The wiki, then.")
    story.on("And then", "Queued work done.")
    user.begin(agent=(agent.id,))
    user.send("Take notes")
    assert user.card().approval.call.changes[0].path == "notes.txt"
    user.send("And then rest")
    user.type("Use the wiki instead")
    user.keys("Alt+N")
    user.until(lambda: user.said()[-1:] == ["Queued work done."] and not user.chat.conversation.running)
    assert said(user.chat, Role.USER) == ["Take notes", "Use the wiki instead", "And then rest"]
    assert user.said() == ["The wiki, then.", "Queued work done."]
    assert story.heard().count("Take notes") == story.heard().count("Use the wiki instead") == 1
    assert [call.status for call in calls(user.chat)] == [ToolStatus.REJECTED]
    assert not list(user.project.glob("*.txt"))
    assert "You stopped" not in user.seen()


@works("Questions")
@pytest.mark.parametrize("answer", ["Blue", "Sea green"])
def test_an_answer_reaches_the_model_and_stays_readable(user, agent, story, answer):
    story.on("Paint it", agent.question(), "Going with that.")
    user.begin(agent=(agent.id,))
    if agent.id == "codex":
        plan_mode(user)
    user.send("Paint it")
    user.until(lambda: user.dock.answering.questions)
    if answer == "Blue":
        user.keys("Alt+2")
    else:
        user.keys("Alt+3")
        user.type(answer)
        user.keys("Return")
    user.rest()
    assert answer in story.heard("tool")
    assert f"Which colour? {answer}" in user.seen()
    saved = [part for message in own_record(user).messages for part in message.parts]
    assert [part.questions for part in saved if isinstance(part, ToolCall)] == [(Answered("Which colour?", answer),)]


@works("Plans")
def test_a_plan_is_read_sent_back_with_changes_and_then_approved(user, agent, story):
    revised = PLAN + "\n3. Roll back"
    story.on("Plan it", *agent.proposing(PLAN), "Unexpected.")
    story.on("how we roll back", *agent.proposing(revised), "Implemented.")
    story.on("Implement the", "Implemented.")
    user.begin(agent=(agent.id,))
    plan_mode(user)
    user.send("Plan it")
    wait_for_plan(user)
    assert "1. Change the wording" in user.seen()
    assert user.dock.answering.approval.body is None
    user.type("Say how we roll back")
    user.keys("Alt+N")
    wait_for_plan(user)
    assert user.composer.plan.isVisible()
    user.allow_all()
    expected = [(PLAN, Verdict.REJECTED), (revised, Verdict.APPROVED)]
    assert plans_in(user.chat.conversation) == expected
    assert user.said()[-1] == "Implemented."
    assert story.heard().count("Plan it") == story.heard().count("Say how we roll back") == 1
    assert not user.composer.plan.isVisible()
    if agent.id == "gemini":
        # It saves no answer to a call that the turn ended on.
        expected[0] = PLAN, Verdict.NONE
    assert plans_in(own_record(user)) == expected


@works("Steering")
def test_a_steered_prompt_joins_the_turn_once(user, agent, story):
    begin_long_command(user, agent, story)
    user.until(lambda: said(user.chat, Role.USER) == ["Build it", "Do it in blue"])
    (user.project / "go").touch()
    user.until(lambda: "Blue it is." in user.said() and not user.chat.conversation.running)
    assert "Built." not in user.said()
    assert story.heard().count("Do it in blue") == 1
    assert (user.chat.queue.prompts, user.text) == ((), "")


@works("Steering")
def test_a_steered_prompt_is_not_dropped_by_stop(user, agent, story):
    story.on("Go on", "Going on.")
    begin_long_command(user, agent, story)
    user.until(lambda: said(user.chat, Role.USER) == ["Build it", "Do it in blue"])
    user.keys("Ctrl+.")
    user.rest()
    user.turn("Go on")
    assert story.heard().count("Do it in blue") == 1
    assert said(user.chat, Role.USER).count("Do it in blue") == 1


@works("Steering", yes=False)
def test_an_agent_that_cannot_be_steered_is_stopped_and_then_sent_the_prompt(user, agent, story):
    begin_long_command(user, agent, story)
    user.click("Stop and send", user.dialog(ConfirmDialog))
    user.until(lambda: "Blue it is." in user.said() and not user.chat.conversation.running)
    assert story.heard().count("Build it") == story.heard().count("Do it in blue") == 1
    assert [call.status for call in calls(user.chat)] == [ToolStatus.STOPPED]


@works("A sub-agent's approvals")
def test_a_sub_agent_is_allowed_to_write_even_once_its_parent_has_finished(user, agent, story):
    story.on("Delegate", agent.delegating("Write the notes"), "Handed over.")
    story.on("Write the notes", agent.write("notes.txt", "noted\n"), "Written.")
    user.begin(agent=(agent.id,))
    user.send("Delegate")
    assert "A sub-agent is asking" in user.card().approval.reason
    if agent.id == "codex":
        user.rest()
        assert user.chat.jobs
    user.keys("Alt+Y")
    user.until(lambda: (user.project / "notes.txt").exists() and not (user.chat.jobs or user.chat.conversation.running))
    assert "Handed over." in user.said()
