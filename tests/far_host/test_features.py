"""The window's features in a project that this computer cannot see."""

import shlex
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from loop_desktop.core.client.core import Core
from loop_desktop.core.client.far import link
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import changes
from loop_desktop.core.requests.projects import built_in_with
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host.model_profiles import Profile, save_profile
from loop_desktop.ui.branching.dialog import BranchDialog
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog
from loop_desktop.ui.library.feature import LibraryFeature
from loop_desktop.ui.library.trace_card import TraceCard
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests import fake_agent
from tests.changes.folders import committed, fill, git
from tests.core.clients import client, turn
from tests.driving import in_loop, said
from tests.far_host.host import FAR, HOME
from tests.machines import Agreeing
from tests.scripted_model import Reply, ScriptedModel
from tests.ui.conftest import context, loop, window
from tests.ui.user import user

__all__ = ["context", "loop", "user", "window"]
pytestmark = pytest.mark.far_host


@pytest.fixture
def core_kind():
    return Core


def test_trust_files_a_worktree_a_command_review_commit_branching_usage_and_trace(host, user, monkeypatch):
    monkeypatch.setattr(link, "PAUSES", (600,))
    (host.home / ".gitconfig").write_text("[user]\nname = Far\nemail = far@example.com\n")
    project = host.home / "project"
    committed(project, {"a.txt": "a\n", "ledger/pdf.py": ""})
    fill(project, {".git/hooks/pre-commit": "#!/bin/sh\n"})
    (project / ".git/hooks/pre-commit").chmod(0o755)
    assert not Path(HOME).exists()
    user.window.install_features()
    user.finish(user.window.pages.carry_out(LaunchRequest(path="project", machine="far")))
    form = user.new_chat_form
    user.until(lambda: form.project.label == "project · far" and form.is_ready)
    user.focus(user.window)
    user.pick_agent(shlex.join(fake_agent.command()))
    user.pick_under_composer(form.branch, "new")
    user.type("@pdf")
    user.until(lambda: any("pdf.py" in item.label for item in form.box.suggestions.offered))
    user.keys("Ctrl+A")
    user.type("write a.txt changed")
    user.keys("Return")
    user.click("Trust this folder", user.dialog(ConfirmDialog))
    user.dialog(NewWorktreeDialog).yes.click()
    user.until(lambda: user.window.page and "1 file changed" in user.seen())
    assert user.chat.folder.worktree.startswith(HOME)
    user.focus(user.window)
    user.composer.editor.setFocus()
    user.send("!echo $HOME")
    user.until(lambda: user.chat.state.latest_command and HOME in repr(user.chat.conversation.messages[-1]))

    listed = user.finish(changes.list_for_commit(user.chat))
    assert user.finish(changes.commit(user.chat, listed.token, "From afar", with_unstaged=True))
    assert "From afar" in git(project, "log", user.chat.folder.branch)
    user.keys("Ctrl+D")
    user.click("Bring into the main checkout…")
    user.click("Bring in 1 file", user.dialog(PlanDialog))
    user.until(lambda: (project / "a.txt").read_text() == "changed")
    user.focus(user.window)

    source = user.chat
    user.window.run("branch")
    user.dialog(BranchDialog).yes.click()
    user.until(lambda: user.chat is not source)
    assert (user.chat.machine, user.chat.folder.path) == ("far", source.folder.path)
    user.focus(user.window)
    user.until(lambda: len(user.core.on("far").directory.listing.saved) == 2)
    user.window.context.trace_requested.emit(source.folder.full_name("a.txt"), None)
    user.until(lambda: user.window.findChild(TraceCard))
    assert {turn.entry.machine for turn in user.window.findChild(TraceCard).turns} == {"far"}
    user.keys("Escape")
    user.window.run("usage")
    usage = user.window.findChild(LibraryFeature).usage_page
    usage.periods.setCurrentIndex(3)
    user.until(lambda: usage.tokens.value.text() == "100")

    host.do("cut")
    far = user.core.on("far").link
    user.until(lambda: far.next_try)
    QGuiApplication.instance().applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    user.until(lambda: far.is_connected)


@in_loop
async def test_the_built_in_agent_runs_there_and_gets_this_computers_key_only_when_told_to(bare_host, monkeypatch):
    key = "sk-of-this-computer-0123456789"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with ScriptedModel(lambda _: Reply("Hello")) as model:
        save_profile(profile := Profile("openai", "scripted", model.url, environment_key=True))
        async with client() as core:
            far = await core.machines.add(FAR, Agreeing())
            for shares in (False, True):
                await core.machines.share_secrets("far", shares)
                await turn(chat := await far.open(NewChatAddress(built_in_with(profile), f"{HOME}/project")), "Hi")
                assert said(chat) == ["Hello"], chat.conversation.problem
                assert (key in model.requests[-1].key) is shares
    stored = (path for path in (bare_host.home / ".local/share/loop-desktop").rglob("*") if path.is_file())
    assert not any(key.encode() in path.read_bytes() for path in stored)
