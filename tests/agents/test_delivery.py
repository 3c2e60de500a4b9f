"""Each real agent gives a second opinion and writes a commit's message, beside a chat and without changing a file."""

import json

import pytest

from loop_desktop.core.requests import changes, opinions
from loop_desktop.core.requests.changes import Scope
from tests.changes.folders import committed, fill

pytestmark = pytest.mark.agents


def test_it_reviews_the_true_diff_and_is_refused_an_edit(user, agent, story):
    findings = json.dumps({"findings": [{"path": "greet.py", "line": 1, "text": "Say more."}]})
    story.on("Review the attached", agent.write("NOTES.md", "notes\n"), findings)
    story.on("That is not allowed here", findings)
    story.on("Write the commit message", "<text>Greet warmly</text>")
    fill(committed(user.project, {"greet.py": "print('Hi')\n"}), {"greet.py": "print('Warm hello')\n"})
    user.begin()
    user.turn("say Done")
    user.settle()
    user.finish(opinions.review(user.chat, (agent.id,), Scope.UNCOMMITTED, ""))
    assert "    1 +print('Warm hello')" in story.heard()
    assert [(each.quoted, each.text) for each in user.chat.state.delivery.findings] == [
        ("+print('Warm hello')", "Say more.")
    ]
    kinds = [done.kind for turn in user.chat.conversation.milestones.values() for done in turn.milestones]
    assert kinds == ["stray_edit"] * (user.project / "NOTES.md").exists() + ["review"]
    assert (user.project / "NOTES.md").exists() == (agent.id == "pi")
    listed = user.finish(changes.list_for_commit(user.chat))
    assert user.finish(opinions.write_commit(user.chat, (agent.id,), listed.token, True)) == "Greet warmly"
