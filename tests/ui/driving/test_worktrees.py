"""Several chats at once: worktrees from the window and the command line, and the warning without one."""

import json
import sys
from pathlib import Path

import pytest

from loop_desktop.chats.changes.other_agents import other_agent_beside
from loop_desktop.cli import main
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.library.entries import Entry
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog, RemoveWorktreeDialog
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from loop_desktop.workspace.worktrees import Recipe, save_recipe
from tests import fake_agent
from tests.changes.folders import committed, fill, git
from tests.cores import served

posix = pytest.mark.skipif(sys.platform == "win32", reason="the set-up commands are for a POSIX shell")


@pytest.fixture(autouse=True)
def repository(user):
    fill(committed(user.project, {"a.txt": "a\n", ".gitignore": ".env\nbuild/\n"}), {".env": "KEY=1"})
    user.window.resize(1300, 800)
    user.window.install_features()


def launch(user, prompt):
    request = LaunchRequest(
        path=str(user.project), agent=("custom", *fake_agent.command()), prompt=prompt, worktree=True
    )
    user.window.pages.start_opening(user.window.pages.carry_out(request))
    user.until(lambda: user.window.page)
    return Path(user.chat.folder.path)


@posix
def test_the_form_makes_a_worktree_whose_set_up_is_shown_and_holds_the_first_prompt(user, tmp_path):
    user.pick_project()
    user.pick_agent()
    user.pick_under_composer(user.new_chat_form.branch, "new")
    user.type("write a.txt changed")
    user.keys("Return")
    dialog = user.dialog(NewWorktreeDialog)
    assert dialog.name.text() == "write-a-txt-changed"
    user.type("Retry webhooks")
    dialog.set_up.setText(f'until [ -e {tmp_path}/go ]; do sleep 0.05; done; cp "$LOOP_DESKTOP_PROJECT/a.txt" ready')
    user.keys("Return")
    user.until(lambda: user.window.page and user.dock)
    user.focus(user.window)
    user.until(lambda: user.dock.delay.words.text() == "Setting up the worktree…")
    (tmp_path / "go").touch()
    user.until(lambda: "1 file changed" in user.seen())
    assert sorted(path.name for path in Path(user.chat.folder.path).iterdir()) == [
        *(".env", ".git", ".gitignore", "a.txt", "ready")
    ]
    assert (user.project / "a.txt").read_text() == "a\n"
    assert user.window.header.project.text() == "project · loop/retry-webhooks (worktree)"
    git(user.project, "branch", "older")
    git(user.project, "commit", "--allow-empty", "-m", "Newer")
    user.keys("Ctrl+N")
    user.pick_under_composer(user.new_chat_form.branch, "older")
    user.type("Tidy the money helpers")
    user.keys("Return")
    user.until(lambda: user.window.page and user.said())
    assert user.chat.folder.branch == "loop/tidy-the-money-helpers"
    assert git(user.chat.folder.path, "rev-parse", "HEAD") == git(user.project, "rev-parse", "older")


@posix
def test_a_failed_set_up_keeps_the_prompt(user):
    save_recipe(Recipe(str(user.project.resolve()), set_up="exit 3"))
    launch(user, "Hello")
    user.until(lambda: user.text == "Hello")
    assert user.said() == []
    user.composer.editor.setFocus()
    user.keys("Return")
    user.until(lambda: user.said() == ["You said: Hello"])


def test_its_work_is_brought_in_and_it_is_removed_from_the_panel(user, capfd):
    folder = launch(user, "write a.txt changed")
    user.until(lambda: "1 file changed" in user.seen())
    fill(folder, {"build/out.js": "x"})
    user.keys("Ctrl+D")
    user.click("Bring into the main checkout…")
    user.click("Bring in 1 file", user.dialog(PlanDialog))
    user.until(lambda: (user.project / "a.txt").read_text() == "changed")
    user.click("Remove worktree…")
    dialog = user.dialog(RemoveWorktreeDialog)
    assert not dialog.yes.isEnabled()
    dialog.boxes[0].click()
    assert dialog.boxes[0].text() == "build/"
    user.click("Remove", dialog)
    user.until(lambda: "is removed" in user.window.toast.text())
    assert not folder.exists()
    assert "loop/write-a-txt-changed" in git(user.project, "branch")
    capfd.readouterr()
    assert main(["list", "--json"]) == 0
    assert [chat["project"] for chat in json.loads(capfd.readouterr().out)] == [str(user.project.resolve())]


def test_a_prompt_beside_a_working_agent_warns_once(user):
    first = user.begin()
    user.send("wait")
    user.begin("--no-images")
    user.type("one")
    user.keys("Return")
    user.click("Cancel", user.dialog(ConfirmDialog))
    user.focus(user.window)
    user.until(user.composer._sending.done)
    assert (user.text, user.said()) == ("one", [])
    user.keys("Return")
    user.until(lambda: user.said() == ["You said: one"])
    assert first.conversation.running


def test_the_warning_leads_to_a_worktree_with_the_prompt(user):
    user.begin()
    user.send("wait")
    user.begin("--no-images")
    user.type("write a.txt apart")
    user.keys("Return")
    user.click("Use a worktree…", user.dialog(ConfirmDialog))
    user.click("Create", user.dialog(NewWorktreeDialog))
    user.until(lambda: user.chat.folder.worktree and "1 file changed" in user.seen())
    assert (user.project / "a.txt").read_text() == "a\n"


def test_an_agent_in_a_terminal_counts_while_its_session_is_in_mid_turn(user, tmp_path):
    chat = user.begin()
    session = fill(tmp_path, {"session.jsonl": "{}"}) / "session.jsonl"

    def counts(project, unfinished):
        entry = Entry(id="x", file=str(session), project=str(project), session_id="theirs", unfinished=unfinished)
        return other_agent_beside(served(chat), [entry]) is entry

    assert [counts(user.project, True), counts(user.project, False), counts(tmp_path / "other", True)] == [
        True,
        False,
        False,
    ]


def test_the_flag_needs_an_agent_and_a_repository(tmp_path, capfd):
    with pytest.raises(SystemExit, match="2"):
        main([str(tmp_path), "--worktree"])
    assert main([str(tmp_path), "--worktree", "--agent", "claude"]) == 1
    assert "A worktree needs a git repository" in capfd.readouterr().err
