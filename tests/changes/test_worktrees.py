"""Making a worktree, bringing its work into the main checkout, and removing it without losing anything."""

import subprocess
import sys

import pytest

from loop_desktop.changes import coverage, upkeep
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.making import Start, main_repository, make_worktree
from loop_desktop.changes.worktrees.removing import leftovers_in, remove_worktree
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.worktrees import Recipe, project_of, worktree_at
from tests.changes.folders import Runs, committed, fill, git, numbered, state


def made(project, name="Fix it!", start=None, *, trusted=True, **recipe):
    repository = main_repository(str(project))
    return make_worktree(repository, name, Recipe(str(repository.top), **recipe), start, trusted=trusted)


def bring(folder):
    bringing = Bringing(worktree_at(str(folder)), folder)
    plan = bringing.plan()
    bringing.carry_out(plan)
    return plan


def test_it_lies_outside_on_its_own_branch_with_copies_of_the_listed_files(project):
    fill(project, {".env": "KEY=1\n", "build/big.js": "x", "build/keep/me.txt": "me", "a.txt": "uncommitted"})
    folder = made(project, copied=(".env", "build/keep", "../*", "/"))
    assert not folder.is_relative_to(project)
    assert git(folder, "status", "--short", "--branch") == "## loop/fix-it\n"
    assert sorted(state(folder)) == [".env", ".gitignore", "a.txt", "build/keep/me.txt", "src/b.py"]
    assert (folder / "a.txt").read_text() == numbered(20)
    assert project_of(str(folder / "src")) == str(project / "src")
    assert made(folder).name == "fix-it-2"


def test_a_folder_without_a_repository_or_a_commit_is_refused_with_the_reason(tmp_path):
    with pytest.raises(UserError, match="needs a git repository"):
        made(tmp_path)
    git(tmp_path, "init")
    with pytest.raises(UserError, match="has none yet"):
        made(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")
def test_an_untrusted_repositorys_hook_does_not_run(project, tmp_path):
    fill(project, {".git/hooks/post-checkout": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (project / ".git/hooks/post-checkout").chmod(0o755)
    made(project, trusted=False)
    assert not (tmp_path / "ran").exists()
    made(project)
    assert (tmp_path / "ran").exists()


def test_it_can_start_from_a_turns_checkpoint_and_go_on_in_the_same_lines(runs, project):
    with runs.turn() as run:
        fill(project, {"a.txt": numbered(20, n3="first"), "new/c.txt": "c"})
        (project / "src/b.py").unlink()
    then = state(project)
    git(fill(project, {"later.txt": "later"}), "add", "later.txt")
    git(project, "commit", "-m", "Later")
    folder = made(project, start=Start(project, run.after))
    assert state(folder) == then
    fill(folder, {"a.txt": numbered(20, n3="second")})
    assert [file.path for file in bring(folder).listed] == ["a.txt"]
    assert (project / "a.txt").read_text() == numbered(20, n3="second")


def test_committed_and_uncommitted_work_is_merged_into_the_main_checkout_again_and_again(project):
    folder = made(project)
    git(fill(folder, {"a.txt": numbered(20, n3="worktree")}), "commit", "-am", "Work")
    fill(folder, {"new.txt": "new", "run.log": "ignored"})
    (folder / "src/b.py").unlink()
    fill(project, {"a.txt": numbered(20, n15="main")})
    theirs = state(folder)
    assert {file.path: file.action for file in bring(folder).listed} == {
        "a.txt": "merge",
        "new.txt": "create",
        "src/b.py": "delete",
    }
    assert (project / "a.txt").read_text() == numbered(20, n3="worktree", n15="main")
    assert (state(folder), git(project, "log", "--format=%s")) == (theirs, "Begin\n")
    fill(folder, {"a.txt": numbered(20, n3="once more"), "new.txt": "newer"})
    bring(folder)
    assert [(project / name).read_text() for name in ("a.txt", "new.txt")] == [
        *(numbered(20, n3="once more", n15="main"), "newer")
    ]


def test_a_conflict_leaves_both_sides_as_they_were(project):
    folder = fill(made(project), {"a.txt": numbered(20, n3="worktree"), "new.txt": "new"})
    fill(project, {"a.txt": numbered(20, n3="main")})
    before = state(project), state(folder)
    with pytest.raises(UserError, match=r"a\.txt.*the main checkout has other changes there"):
        bring(folder)
    assert (state(project), state(folder)) == before


def test_removal_lists_and_saves_what_git_would_delete_and_keeps_a_detached_commit(project, tmp_path):
    folder = made(project)
    git(folder, "checkout", "--detach")
    git(fill(folder, {"a.txt": "committed"}), "commit", "-am", "Only here")
    git(fill(folder, {"a.txt": "staged"}), "add", "a.txt")
    fill(folder, {"a.txt": "dirty", "new.txt": "new", ".env": "KEY=2", "build/out.js": "x"})
    fill(folder, {"huge.bin": b"x" * (coverage.LARGEST_FILE + 1)})
    committed(folder / "nested", {"n.txt": "n"})
    worktree = worktree_at(str(folder))
    listed = leftovers_in(worktree)
    assert listed[1:] == (("Only here",), ("a.txt", "new.txt"), (".env",), ("huge.bin", "nested/", "build/"))
    remove_worktree(worktree, listed)
    assert not folder.exists()
    assert git(project, "log", "-1", "--format=%s", listed.branch) == "Only here\n"
    assert "loop/fix-it" in git(project, "branch").split()
    saved = state(upkeep.save_copy(upkeep.safety_copies()[0], tmp_path))
    assert {name: content for name, (_, content) in saved.items()} == {
        "a.txt": b"dirty",
        "a.txt.staged": b"staged",
        "new.txt": b"new",
        ".env": b"KEY=2",
    }
    assert project_of(str(folder)) == str(project)


def test_removal_is_refused_while_it_is_in_use_or_holds_something_that_was_not_listed(project):
    folder = made(project)
    worktree = worktree_at(str(folder))
    listed = leftovers_in(worktree)
    with Runs(folder).turn(), pytest.raises(UserError, match="An agent is working"):
        remove_worktree(worktree, listed)
    if sys.platform == "linux":
        with (
            subprocess.Popen(["cat"], cwd=folder, stdin=subprocess.PIPE),
            pytest.raises(UserError, match="cat is still"),
        ):
            remove_worktree(worktree, listed)
    fill(folder, {"build/new.js": "x"})
    with pytest.raises(UserError, match="has just changed"):
        remove_worktree(worktree, listed)
    assert folder.exists()
