"""On a disk that ignores case, two spellings of one file never make an undo or a bringing in delete it."""

import pytest

from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.making import main_repository, make_worktree
from loop_desktop.workspace.worktrees import Recipe, worktree_at
from tests.changes.folders import Runs, committed, fill, listed, state


@pytest.fixture
def project(caseless):
    return committed(
        caseless / "项目", {"README.md": "read me\n", "ui/button.tsx": "button\n", "ui/other.tsx": "other\n"}
    )


@pytest.mark.parametrize(("old", "new"), [("ui/button.tsx", "ui/Button.tsx"), ("ui", "UI")])
def test_a_rename_to_another_case_is_undone_and_redone(project, old, new):
    runs, before = Runs(project), state(project)
    with runs.turn() as run:
        (project / old).rename(project / new)
    after = state(project)
    assert set(listed(run).values()) == {"renamed"}
    runs.undo()
    assert state(project) == before
    runs.redo()
    assert state(project) == after


def test_a_tool_that_names_a_file_in_another_case_has_not_made_it(project):
    runs, before = Runs(project), state(project)
    with runs.turn("readme.md", "UI/other.tsx", commands=()) as run:
        fill(project, {"readme.md": "edited\n"})
    assert listed(run) == {"README.md": "modified"}
    runs.undo()
    assert state(project) == before


def test_a_rename_to_another_case_is_brought_in(project, caseless, monkeypatch):
    monkeypatch.setattr("loop_desktop.workspace.worktrees.data_folder", lambda: caseless)
    folder = make_worktree(main_repository(str(project)), "work", Recipe(str(project)), None, trusted=True)
    (folder / "ui/button.tsx").rename(folder / "ui/Button.tsx")
    bringing = Bringing(worktree_at(str(fill(folder, {"ui/Button.tsx": "edited\n"}))), folder)
    bringing.carry_out(bringing.plan(), ())
    assert state(project) == state(folder)
    assert "ui/Button.tsx" in state(project)
