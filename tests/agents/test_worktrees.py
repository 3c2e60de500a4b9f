"""Real agents in worktrees: two that change one file at the same time, and one that resolves a conflict."""

from pathlib import Path

import pytest

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.changes.conflict_dialog import ConflictDialog
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from tests.agents.table import works
from tests.changes.folders import committed, fill

pytestmark = pytest.mark.agents


@works("[Worktrees](worktrees.md)")
def test_two_chats_in_two_worktrees_change_one_file_without_meeting(user, agent, story):
    committed(user.project, {"shared.txt": "base\n"})
    chats = {}
    for name in ("Alpha", "Beta"):
        story.on(name, agent.command(f"echo {name} >> shared.txt"), "Done.")
        request = LaunchRequest(path=str(user.project), agent=(agent.id,), prompt=f"Add {name}", worktree=True)
        user.finish(user.window.pages.carry_out(request))
        chats[name] = user.chat
        # Two OpenCodes that both find no database fail to make it.
        user.until(lambda: user.chat.conversation.options.options)
    for name, chat in chats.items():
        user.window.pages.show_chat(chat)
        user.allow_all()
        user.until(lambda chat=chat: chat.conversation.turn_changes)
        (card,) = chat.conversation.turn_changes.values()
        assert [(file.path, file.added) for file in card.files] == [("shared.txt", 1)]
        assert Path(chat.folder.path, "shared.txt").read_text() == f"base\n{name}\n"
    assert (user.project / "shared.txt").read_text() == "base\n"


def test_the_agent_resolves_a_conflict_in_its_worktree(user, agent, story):
    committed(user.project, {"shared.txt": "base\n"})
    story.on("Alpha", agent.command("echo Alpha > shared.txt"), "Done.")
    story.on("conflict markers", agent.command("sed -i -e '/^[<=>]/d' shared.txt"), "Resolved.")
    request = LaunchRequest(path=str(user.project), agent=(agent.id,), prompt="Add Alpha", worktree=True)
    user.finish(user.window.pages.carry_out(request))
    user.window.install_features()
    user.allow_all()
    user.until(lambda: user.chat.conversation.turn_changes)
    fill(user.project, {"shared.txt": "Mine\n"})
    user.window.run("bring_work")
    user.click("Have the agent resolve it", user.dialog(ConflictDialog))
    user.focus(user.window)
    user.until(lambda: user.chat.conversation.running or len(user.chat.conversation.turn_changes) == 2)
    user.allow_all()
    user.until(lambda: len(user.chat.conversation.turn_changes) == 2)
    user.window.run("bring_work")
    user.click("Bring in 1 file", user.dialog(PlanDialog))
    user.until(lambda: (user.project / "shared.txt").read_text() == "Mine\nAlpha\n")
