"""The built-in agent asks, plans and is steered through the same cards as the others."""

import pytest

from loop_desktop.conversation.messages import Answered, Role, ToolStatus, Verdict
from loop_desktop.markup import diffs
from tests.agents.setups import QUESTION
from tests.agents.story import Story
from tests.agents.test_deciding import GATE, PLAN, plan_mode, plans_in
from tests.driving import calls, said
from tests.scripted_model import Call, Reply
from tests.ui.user import posix_only

WRITE = Call("write", {"path": "notes.txt", "content": "noted\n"})
CUT_OFF = Reply("Unexpected.", stall="start")
"""A rejection with a reason ends the turn a moment later. Only a scripted model could answer in between."""


@pytest.fixture
def story():
    told = Story()
    told.model.strict = True
    with told.model:
        yield told
    assert told.model.refusals == []


def begin(user, story, preset):
    user.begin(agent=("built-in", *story.model.arguments("anthropic"), "--permission", preset))


def test_a_question_a_to_do_list_an_edit_and_a_rejections_reason(user, story):
    (user.project / "a.txt").write_text("".join(f"line {n}\n" for n in range(1, 60)))
    to_do = Call("todo_write", {"todos": [{"content": "Paint", "status": "in_progress"}, {"content": "Dry"}]})
    edit = Call("edit", {"path": "a.txt", "edits": [{"oldText": "line 40", "newText": "blue"}]})
    story.on("Paint it", Call("ask_user", {"questions": [QUESTION]}), to_do, edit, CUT_OFF)
    story.on("Use the wiki", "The wiki, then.")
    begin(user, story, "read-only")
    user.send("Paint it")
    user.until(lambda: user.dock.answering.questions and not user.dock.answering.answer_pause.isActive())
    user.keys("Alt+2")
    [change] = user.card().approval.call.changes
    assert [hunk[1:3] for hunk in diffs._text_hunks(change)] == [(37, 37)]
    assert '"Which colour?"="Blue"' in story.heard("tool")
    assert [step.text for step in user.chat.conversation.plan.steps] == ["Paint", "Dry"]
    user.type("Use the wiki instead")
    user.keys("Alt+N")
    user.until(lambda: user.said() == ["The wiki, then."] and not user.chat.conversation.running)
    assert story.heard().count("Use the wiki instead") == 1
    assert calls(user.chat)[-1].status is ToolStatus.REJECTED
    assert calls(user.chat)[0].questions == (Answered("Which colour?", "Blue"),)
    assert "line 40" in (user.project / "a.txt").read_text()
    assert sum(request.input for message in user.chat.conversation.messages for request in message.requests) >= 400


@posix_only
def test_plan_mode_changes_nothing_even_with_full_access_and_the_approved_work_can_be_steered(user, story):
    touch = Call("bash", {"command": "touch touched"})
    story.on("Plan it", WRITE, touch, Call("exit_plan_mode", {"plan": PLAN}), CUT_OFF)
    revised = Call("exit_plan_mode", {"plan": PLAN + "\n3. Roll back"})
    story.on("how we roll back", revised, Call("bash", {"command": GATE}), "Built.")
    story.on("in blue", "Blue it is.")
    begin(user, story, "full-access")
    plan_mode(user)
    user.send("Plan it")
    first = user.card()
    assert "1. Change the wording" in user.seen()
    assert list(user.project.iterdir()) == []
    user.type("Say how we roll back")
    user.keys("Alt+N")
    user.until(lambda: user.dock.answering.approval is not first)
    user.card()
    user.keys("Alt+Y")
    user.until((user.project / "begun").exists)
    user.until(lambda: not user.composer.plan.isVisible())
    assert [verdict for _, verdict in plans_in(user.chat.conversation)] == [Verdict.REJECTED, Verdict.APPROVED]
    user.type("Do it in blue")
    user.keys("Ctrl+Return")
    user.until(lambda: said(user.chat, Role.USER)[-1] == "Do it in blue")
    (user.project / "go").touch()
    user.rest()
    assert (user.said(), story.heard().count("Do it in blue")) == (["Blue it is."], 1)
