"""A real agent on another machine, behind a real sshd: a task, its undo, and a restart of everything."""

import shlex
from pathlib import Path

import pytest

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from tests.agents import sandbox
from tests.agents.setups import SETUPS
from tests.changes.folders import fill, state
from tests.far_host.host import HOME, far_host, is_possible

pytestmark = [
    pytest.mark.agents,
    pytest.mark.far_host,
    pytest.mark.skipif(not is_possible(), reason="needs root and sshd"),
]


def set_up_on(host, setup):
    """Only the host's login shell knows the agent and its dummy key."""
    sandbox.require_isolation()
    folders = ":".join(map(str, sandbox.program_folders(setup)))
    variables = setup.environment() | {"npm_config_offline": "true"}
    exports = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    (host.home / ".bash_profile").write_text("\n".join([*exports, f"PATH={shlex.quote(folders)}:$PATH"]))
    sandbox.write_files(setup, host.home)


@pytest.mark.parametrize("kind", SETUPS, ids=lambda setup: setup.key())
def test_a_task_its_undo_and_a_restart_on_another_machine(user, story, kind):
    agent = kind(Path(HOME), Path(HOME, "project"), story.model)
    with far_host() as host:
        set_up_on(host, agent)
        (project := host.home / "project").mkdir()
        before = state(fill(project, {"greet.py": "def greet(): ...\n", "legacy.py": "old\n"}))
        story.on("Rename", agent.command("sed -i s/greet/welcome/ greet.py && rm legacy.py"), "Renamed.")
        story.on("What now", "Noted.")
        user.window.install_features()
        user.finish(user.window.pages.carry_out(LaunchRequest(path="project", agent=(agent.id,), machine="far")))
        user.until(lambda: user.window.page and user.chat.conversation.options.options)
        user.focus(user.window)
        user.composer.editor.setFocus()
        user.send("Rename it")
        user.allow_all()
        user.until(lambda: "2 files changed" in user.seen())
        assert (project / "greet.py").read_text() == "def welcome(): ...\n"
        user.window.run("undo_turn")
        user.click("Undo 2 files", user.dialog(PlanDialog))
        user.until(lambda: "You undid" in user.seen())
        assert state(project) == before

        user.window.quitting.stops_work = True
        user.finish(user.window.shut_down())
        user.until(lambda: not host.cores)
        user.start_again()
        user.until(lambda: user.window.page and "Renamed." in user.seen())
        user.composer.editor.setFocus()
        user.turn("What now?")
        user.until(lambda: user.said()[-1] == "Noted.")
        assert "Rename it" in story.heard()
        assert "The user undid your changes" in story.heard()
        user.close_all()
