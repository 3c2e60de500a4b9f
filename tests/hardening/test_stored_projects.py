"""Version 1 of what is kept about projects must open in every later release. Never edit the samples."""

import shutil
from pathlib import Path

from loop_desktop.backends.acp.installed import Release, installation_of
from loop_desktop.chats.recent import load_recent
from loop_desktop.host.folders import data_folder
from loop_desktop.workspace.worktrees import home_of, load_recipe, project_of

SAMPLES = Path(__file__).with_name("stored")


def test_the_agent_last_used_in_a_project_opens_whole():
    shutil.copytree(SAMPLES / "recent-1", data_folder())
    used = load_recent().last_used("/project")
    assert (used.agent, used.choices) == (("opencode",), {"model": "local/scripted", "effort": "low", "mode": "build"})


def test_an_installed_agents_record_opens_whole():
    shutil.copytree(SAMPLES / "agents-1", data_folder() / "agents")
    installation = installation_of("listed-zebra")
    assert (installation.name, installation.earlier.version) == ("Zebra", "1.0.0")
    assert installation.current == Release("0a1b2c3d", "2.0.0", "node_modules/.bin/zebra", ("--acp",), {"A": "1"}, True)


def test_a_repositorys_worktree_recipe_opens_whole():
    home = shutil.copytree(SAMPLES / "worktrees-1" / "project-0a1b2c3d", home_of(Path("/project")))
    recipe = load_recipe(Path("/project"))
    assert (recipe.copied, recipe.set_up) == ((".env", ".env.*"), "npm install")
    assert Path(project_of(str(home / "fix" / "src"))) == Path("/project/src")
