"""Making a worktree, bringing its work into the main checkout, and removing it without losing anything."""

import hashlib
import subprocess
import sys

import pytest

from loop_desktop.changes import coverage, upkeep
from loop_desktop.changes.store import opened
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.making import Start, main_repository, make_worktree
from loop_desktop.changes.worktrees.removing import leftovers_in, remove_worktree
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.worktrees import Recipe, project_of, worktree_at
from tests.changes.folders import Runs, committed, doubts, fill, git, numbered, posix, state


def made(project, name="Fix it!", start=None, *, trusted=True, **recipe):
    repository = main_repository(str(project))
    return make_worktree(repository, name, Recipe(str(repository.top), **recipe), start, trusted=trusted)


def bring(folder):
    bringing = Bringing(worktree_at(str(folder)), folder)
    plan = bringing.plan()
    bringing.carry_out(plan, ())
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


def test_what_the_agent_takes_back_in_the_worktree_is_taken_back_in_the_main_checkout(project):
    before, folder = state(project), made(project)
    (fill(folder, {"a.txt": numbered(20, n3="worktree"), "new.txt": "new"}) / "src/b.py").unlink()
    bring(folder)
    git(folder, "checkout", ".")
    git(folder, "clean", "-f")
    bring(folder)
    assert state(project) == before


def test_after_a_discard_in_the_main_checkout_all_the_work_arrives_again(project):
    folder = fill(made(project), {"a.txt": numbered(20, n3="first"), "new.txt": "new", "src/b.py": "b = 2\n"})
    bring(folder)
    git(project, "checkout", "a.txt")
    (fill(project, {"src/b.py": "b = 3\n"}) / "new.txt").unlink()
    bring(fill(folder, {"a.txt": numbered(20, n3="first", n15="second")}))
    assert state(project) == state(folder) | {"src/b.py": ("plain", b"b = 3\n")}


def test_a_bringing_in_can_be_taken_back(project):
    before, folder = state(project), fill(made(project), {"a.txt": "worktree", "new.txt": "new"})
    bring(folder)
    bringing = Bringing(worktree_at(str(folder)), folder)
    plan = bringing.plan_taking_back(bringing.latest())
    bringing.carry_out(plan, plan.files)
    assert (state(project), bringing.latest()) == (before, "")


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_cleaning_a_rewound_worktree_deletes_none_of_the_main_checkouts_own_files(
    runs, project, is_from_an_earlier_release
):
    with runs.turn() as run:
        fill(project, {".env": "KEY=1", "notes.txt": "mine", "large.bin": bytes(coverage.LARGEST_FILE + 1)})
    before, folder = state(project), made(project, start=Start(project, run.after))
    assert state(folder) == before
    if is_from_an_earlier_release:
        with opened(project) as store:
            files = store.versions_in(run.after) | store.versions_in(f"{run.after}^")
            store.keep("refs/shared/fix-it", store.tree_of(files))
    git(folder, "clean", "-fdx")
    assert doubts(bring(folder)) == {"large.bin": "main_checkouts", "notes.txt": "main_checkouts"}
    assert state(project) == before


@pytest.mark.parametrize("converts", [True, False])
def test_line_ends_that_git_converts_are_no_conflict(project, converts):
    git(project, "config", "core.autocrlf", str(converts))
    folder = fill(made(project), {"a.txt": numbered(20, n3="worktree").replace("\n", "\r\n")})
    fill(project, {"a.txt": numbered(20, n15="main")})
    if converts:
        bring(folder)
        assert (project / "a.txt").read_bytes() == numbered(20, n3="worktree", n15="main").encode()
    else:
        assert Bringing(worktree_at(str(folder)), folder).plan().conflicts


def test_what_lies_outside_the_projects_folder_stays_behind(project):
    folder = made(project / "src")
    fill(folder.parent, {"a.txt": "outside", "src/b.py": "inside"})
    assert bring(folder).left_out == ["a.txt"]
    assert (project / "src/b.py").read_text() == "inside"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows limits a path's length")
def test_on_windows_git_may_use_long_paths_in_it(project):
    assert git(made(project), "config", "core.longpaths") == "true\n"


def test_a_branch_named_loop_blocks_no_worktree(project):
    git(project, "branch", "loop")
    folders = [made(project), made(project)]
    assert [worktree_at(str(folder)).branch for folder in folders] == ["loop_fix-it", "loop_fix-it-2"]
    assert git(folders[0], "branch", "--show-current") == "loop_fix-it\n"


@posix
def test_a_failing_hook_leaves_no_worktree_and_reads_paths_as_usual(project):
    fill(project, {".git/hooks/post-checkout": "#!/bin/sh\ngit ls-files '*.txt' >&2\nexit 1\n"})
    (project / ".git/hooks/post-checkout").chmod(0o755)
    with pytest.raises(UserError, match=r"no worktree was made\. a\.txt"):
        made(project)
    assert (git(project, "worktree", "list").count("\n"), git(project, "branch")) == (1, "* main\n")


def test_a_submodule_can_be_set_up_in_a_rewound_worktree_and_stays_in_the_main_checkout(runs, project, tmp_path):
    allowed = ("-c", "protocol.file.allow=always", "submodule")
    git(project, *allowed, "add", str(committed(tmp_path / "source", {"s.txt": "s"})), "sub")
    git(project, "commit", "-m", "Add it")
    with runs.turn() as run:
        fill(project, {"a.txt": "turn"})
    folder = made(project, start=Start(project, run.after))
    assert bring(folder).listed == []
    git(folder, *allowed, "update", "--init")
    git(fill(folder / "sub", {"s.txt": "changed"}), "commit", "-am", "Go on")
    assert bring(folder).left_out == ["sub"]
    assert leftovers_in(worktree_at(str(folder))).unsaved == ("sub",)


@posix
def test_removal_saves_what_git_status_hides(project, tmp_path):
    files = {"n.ipynb": "code\n", "ends.txt": "a\n", "big.lfs": "pointer", "assumed": "1"}
    committed(project, files | {".gitattributes": "*.ipynb filter=strip\nends.txt eol=crlf\n"})
    git(project, "config", "filter.strip.clean", "head -1")
    folder = made(project)
    git(folder, "update-index", "--skip-worktree", "a.txt", "big.lfs")
    git(folder, "update-index", "--assume-unchanged", "assumed")
    hidden = {"a.txt": b"skipped", "n.ipynb": b"code\noutput\n"}
    (fill(folder, hidden | {"big.lfs": "bytes"}) / "assumed").unlink()
    (folder / "assumed").symlink_to("a.txt")
    digest = hashlib.sha256(b"bytes").hexdigest()
    fill(project, {f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": "bytes"})
    git(folder, "add", "n.ipynb")
    git(folder, "init", "src")
    worktree = worktree_at(str(folder))
    listed = leftovers_in(worktree)
    assert (sorted(listed.dirty), listed.unsaved) == (["a.txt", "assumed", "n.ipynb"], ("src/.git",))
    remove_worktree(worktree, listed)
    saved = state(upkeep.save_copy(upkeep.safety_copies()[0], tmp_path))
    assert {name: saved[name][1] for name in hidden} == hidden
    with pytest.raises(UserError, match="no longer a worktree"):
        leftovers_in(worktree)


def test_removal_keeps_the_changes_that_a_rebase_set_aside(project):
    folder = made(project)
    for checkout in (project, folder):
        git(fill(checkout, {"a.txt": checkout.name}), "commit", "-am", "Clash")
    with pytest.raises(subprocess.CalledProcessError):
        git(fill(folder, {"src/b.py": "set aside"}), "rebase", "--autostash", "main")
    worktree = worktree_at(str(folder))
    remove_worktree(worktree, leftovers_in(worktree))
    assert git(project, "show", "stash@{0}:src/b.py") == "set aside"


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
    assert listed[1:5] == (("Only here",), ("a.txt", "new.txt"), (".env",), ("huge.bin", "nested/", "build/"))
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


def test_a_file_that_cannot_be_copied_leaves_no_worktree(project, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Permission denied", str(source))

    monkeypatch.setattr("shutil.copy2", refuse)
    with pytest.raises(UserError, match=r"\.env could not be copied"):
        made(fill(project, {".env": "KEY=1"}))
    assert git(project, "branch") == "* main\n"


def test_it_can_start_from_another_worktrees_checkpoint_and_copies_overwrite_nothing(project):
    first = made(project)
    (first / "src/b.py").unlink()
    (first / "src").rmdir()
    with Runs(first).turn() as run:
        fill(first, {"a.txt": "first", "src": "in the way of a copy"})
    fill(project, {"src/copied.log": "copy", "src/b.py": "uncommitted"})
    second = made(project, start=Start(first, run.after), copied=("src",))
    assert {name: content for name, (_, content) in state(second).items() if name != ".gitignore"} == {
        "a.txt": b"first",
        "src/copied.log": b"copy",
    }


def test_a_file_that_is_as_the_worktree_began_is_left_to_the_main_checkout(runs, project):
    git(project, "config", "core.autocrlf", "true")
    with runs.turn() as run:
        fill(project, {"a.txt": numbered(20).replace("\n", "\r\n")})
    folder = made(project, start=Start(project, run.after))
    fill(project, {"a.txt": "rewritten"})
    assert bring(folder).listed == []


def test_a_file_that_is_only_staged_is_saved_once(project, tmp_path):
    folder = made(project)
    git(fill(folder, {"a.txt": "staged"}), "add", "a.txt")
    worktree = worktree_at(str(folder))
    remove_worktree(worktree, leftovers_in(worktree))
    assert list(state(upkeep.save_copy(upkeep.safety_copies()[0], tmp_path))) == ["a.txt"]
