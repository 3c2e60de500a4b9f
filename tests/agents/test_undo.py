"""A shell command's edits are seen, undone, and told to the model. The user's own are left."""

import pytest

from loop_desktop.ui.changes.plan_dialog import PlanDialog
from tests.agents.table import works
from tests.changes.folders import fill, state

pytestmark = pytest.mark.agents


@works("[Undo](changes.md), shell edits included")
def test_edits_by_a_shell_command_are_listed_undone_and_told(user, agent, story):
    before = state(fill(user.project, {"greet.py": "def greet(): ...\n", "legacy.py": "old\n"}))
    story.on("Rename", agent.command("sed -i s/greet/welcome/ greet.py && rm legacy.py"), "Renamed.")
    story.on("What now", "Noted.")
    user.begin(agent=(agent.id,))
    user.window.install_features()
    user.send("Rename it")
    user.allow_all()
    user.until(lambda: "2 files changed" in user.seen())
    assert "legacy.py +0 −1 deleted · changed by a command" in user.seen()
    user.window.run("undo_turn")
    user.click("Undo 2 files", user.dialog(PlanDialog))
    user.until(lambda: "You undid" in user.seen())
    assert state(user.project) == before
    user.focus(user.window)
    user.composer.editor.setFocus()
    user.turn("What now?")
    assert "The user undid your changes to these files:\n- 'greet.py'\n- 'legacy.py'" in story.heard()


@works("[Undo](changes.md), shell edits included")
def test_what_the_user_saves_during_a_turn_that_only_edits_is_left(user, agent, story):
    def save_meanwhile(request):
        fill(user.project, {"mine.txt": "mine\n"})
        return "Written."

    story.on("Take notes", agent.write("NOTES.md", "notes\n"), save_meanwhile)
    user.begin(agent=(agent.id,))
    user.window.install_features()
    user.send("Take notes")
    user.allow_all()
    user.until(lambda: "2 files changed" in user.seen())
    user.window.run("undo_turn")
    assert user.dialog(PlanDialog).chosen == {"NOTES.md"}
