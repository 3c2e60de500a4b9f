"""A worktree from start to finish in the window, here and on another machine."""

import json
import shutil
from pathlib import Path

import pytest

from loop_desktop.ui.changes.conflict_dialog import ConflictDialog
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog, RemoveWorktreeDialog
from loop_desktop.ui.changes.worktree_list import WorktreeListDialog
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.changes.folders import committed, fill, git, numbered
from tests.github import ADDRESS, GitHub
from tests.machines import bare_box, box, posix_only

__all__ = ["bare_box", "box"]
pytestmark = posix_only


def offered(user, text):
    user.until(lambda: user.new_chat_form.is_ready)
    user.new_chat_form.branch.click()
    listed = user.pick_list()
    user.type(text)
    user.until(lambda: not listed._searching)
    picks = [pick.spoken() for pick in listed.picks]
    user.keys("Escape")
    return picks


def conflict_shown(user):
    user.window.run("bring_work")
    dialog = user.dialog(ConflictDialog)
    user.until(dialog.choices["main"].isEnabled)
    return dialog


@pytest.mark.parametrize("is_far", [False, pytest.param(True, marks=pytest.mark.far_host)])
def test_from_a_pull_request_through_conflicts_to_cleaning_up(user, request, tmp_path, monkeypatch, is_far):
    box = request.getfixturevalue("box") if is_far else None
    files = {"a.txt": numbered(20), "b.txt": "b\n", ".gitignore": ".env\n"}
    project = committed(box.project if box else user.project, files)
    github = GitHub(tmp_path / "hub", project, monkeypatch)
    git(project, "switch", "-c", "theirs")
    git(committed(project, {"pull.txt": "1"}), "push", "origin", "theirs", "theirs:refs/pull/1/head")
    git(fill(project, {".env": "KEY=1"}), "switch", "main")
    pull = {"number": 1, "title": "Retry webhooks", "headRefName": "theirs", "state": "OPEN"}
    (github.folder / "state.json").write_text(json.dumps(github.state | {"pulls": [pull]}))
    user.window.resize(1300, 800)
    user.window.install_features()
    if box:
        user.finish(user.core.machines.named(box.name).link.reach())
    user.window.pages.offer_new_chat_in(str(project), box.name if box else "")
    user.pick_agent()
    assert offered(user, "origin/th")[1:] == ["origin/theirs", "origin/th, Fetch it"]
    assert offered(user, "#retry")[1:] == offered(user, f"{ADDRESS}/pull/1/files")[1:] == ["#1, Retry webhooks"]
    assert "no remote for github.com/other/project" in offered(user, "https://github.com/other/project/pull/1")[0]
    user.pick_under_composer(user.new_chat_form.branch, "#1")
    user.type("write b.txt worktree")
    user.keys("Return")
    user.click("Create", user.dialog(NewWorktreeDialog))
    user.until(lambda: user.window.page and "1 file changed" in user.seen())
    user.settle()
    folder = Path(user.chat.folder.path)
    assert (folder / "pull.txt").read_text() == "1"

    git(project, "switch", "theirs")
    git(fill(project, {"pull.txt": "2"}), "commit", "-am", "More")
    git(project, "push", "origin", "theirs:refs/pull/1/head")
    user.window.run("update_worktree")
    user.until(lambda: user.window.toast.text() == "1 commit came from origin#1.")
    assert (folder / "pull.txt").read_text() == "2"
    git(fill(project, {"b.txt": "main"}), "commit", "-am", "Clash")
    git(project, "push", "origin", "theirs:refs/pull/1/head")
    user.window.run("update_worktree")
    asking = user.dialog(ConfirmDialog)
    assert asking.text.text().endswith("b.txt")
    user.click("Have the agent resolve it", asking)
    user.until(lambda: "Merge refs/loop-desktop/pull/origin/1 into" in "".join(user.said()))
    user.rest()
    user.settle()

    fill(folder, {"a.txt": numbered(20, n3="worktree", n10="only there"), "new.txt": "new", ".env": "KEY=2"})
    fill(project, {"a.txt": numbered(20, n3="main")})
    dialog = conflict_shown(user)
    assert [pane.toPlainText().split("\n")[2] for pane in dialog.panes] == ["main", "worktree"]
    user.click("Take the worktree’s side", dialog)
    user.click("Bring in the other 2 files", dialog)
    user.until(lambda: user.window.toast.text().endswith("stay behind in the worktree: b.txt, .env"))
    assert [(project / name).read_text() for name in ("a.txt", "b.txt")] == [(folder / "a.txt").read_text(), "main"]
    user.click("Have the agent resolve it", conflict_shown(user))
    user.until(lambda: "conflict markers" in "".join(user.said()))
    user.rest()
    user.settle()
    assert (folder / "b.txt").read_text().startswith("<<<<<<< main checkout\nmain\n")
    fill(folder, {"b.txt": "both"})
    user.window.run("bring_work")
    user.click("Bring in 1 file", user.dialog(PlanDialog))
    user.until(lambda: "1 file is now in" in user.window.toast.text())
    assert (project / "b.txt").read_text() == "both"

    gone = folder.with_name("gone")
    git(project, "worktree", "add", "-b", "loop/gone", str(gone))
    shutil.rmtree(committed(gone, {"own.txt": "own"}))
    user.window.run("worktrees")
    listed = user.dialog(WorktreeListDialog)
    user.until(lambda: listed.rows and listed.rows[-1].facts)
    assert [(row.title, row.state) for row in listed.rows] == [
        ("No chat", "Not merged"),
        ("write b.txt worktree", "In the main checkout"),
    ]
    user.click("Clean up 1 merged worktree…", listed)
    user.click("Remove", user.dialog(RemoveWorktreeDialog))
    user.until(lambda: len(listed.rows) == 1 and listed.remove.isEnabled())
    assert (folder.exists(), git(project, "branch", "--list", "loop/w*")) == (False, "")
    user.until(
        lambda: [chat.entry.archived for chat in user.core.on(user.window.pages.machine).directory.listed()] == [True]
    )
    user.click("Remove…", listed)
    user.click("Remove", user.dialog(RemoveWorktreeDialog))
    user.until(lambda: not listed.rows)
    assert git(project, "show", "loop/gone:own.txt") == "own"
