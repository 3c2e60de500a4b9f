"""Worktrees with a repository of their own, and discarding a worktree with its branch."""

import contextlib

import pytest

from loop_desktop.changes import disk, upkeep
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.worktrees import making, removing
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.worktrees import load_recipe, worktree_at
from tests.changes.folders import committed, fill, git


@pytest.fixture
def main(tmp_path):
    return committed(tmp_path / "main", {"a.txt": "one\n"})


def made(main, *, is_separate):
    start = making.Start(main, Checkpoints("chat", main).snapshot())
    committed(main, {"answer.txt": "42\n"})
    make = making.make_separate_copy if is_separate else making.make_worktree
    folder = make(making.main_repository(str(main)), "try", load_recipe(main), start, trusted=True)
    return folder, worktree_at(str(folder))


def output(folder, *words):
    return making.Git(folder).line(*words)


def test_a_separate_copy_has_nothing_from_later_and_its_work_can_be_brought_in_or_kept(main):
    git(main, "config", "user.name", "Local")
    folder, worktree = made(main, is_separate=True)
    objects = output(folder, "cat-file", "--batch-all-objects", "--batch-check")
    assert output(main, "rev-parse", "HEAD:answer.txt") not in objects
    assert output(folder, "config", "--local", "user.name") == "Local"
    committed(folder, {"b.txt": "two\n"})
    assert [file.path for file in Bringing(worktree, folder).plan().listed] == ["b.txt"]
    removing.remove_worktree(worktree, removing.leftovers_in(worktree))
    assert (folder.exists(), output(main, "show", "loop/try:b.txt")) == (False, "two")


@pytest.mark.parametrize("is_separate", [False, True])
def test_discarding_keeps_the_commits_and_the_files_in_a_safety_snapshot(main, tmp_path, is_separate):
    folder, worktree = made(main, is_separate=is_separate)
    fill(committed(folder, {"b.txt": "two\n"}), {"c.txt": "three\n"})
    removing.back_up_for_discarding(worktree, removing.leftovers_in(worktree))
    for _ in range(2):
        removing.discard_worktree(worktree)
    assert (folder.exists(), output(main, "branch", "--list", "loop/*")) == (False, "")
    git(main, "reflog", "expire", "--expire=now", "--all")
    git(main, "gc", "-q", "--prune=now")
    saved = upkeep.save_copy(upkeep.safety_copies()[0], tmp_path)
    git(main, "fetch", "-q", str(saved / "try-commits.bundle"), "loop/try:back")
    assert (output(main, "show", "back:b.txt"), (saved / "c.txt").read_text()) == ("two", "three\n")


def test_a_half_deleted_worktree_is_finished_off(main):
    folder, worktree = made(main, is_separate=False)
    removing.back_up_for_discarding(worktree, removing.leftovers_in(worktree))
    (folder / ".git").unlink()
    removing.discard_worktree(worktree)
    assert (folder.exists(), len(output(main, "worktree", "list").splitlines())) == (False, 1)


def test_a_locked_worktree_stays(main):
    folder, worktree = made(main, is_separate=False)
    git(main, "worktree", "lock", str(folder))
    with pytest.raises(UserError, match="locked"):
        removing.remove_worktree(worktree, removing.leftovers_in(worktree))
    assert (folder / "a.txt").exists()


def test_a_separate_copy_that_fails_leaves_nothing(main):
    start = making.Start(main, Checkpoints("chat", main).snapshot())
    (main / ".git/objects").rename(main / ".git/gone")
    (main / ".git/objects").mkdir()
    repository = making.Repository(main, main / ".git", main / ".git", "")
    worktree = making.planned_worktree(repository, "try")
    with pytest.raises(UserError):
        making.make_separate_copy(repository, "try", load_recipe(main), start, trusted=True)
    assert not worktree.top.exists()


@pytest.mark.parametrize(("trouble", "stands"), [("none", True), ("cut short", False), ("edited since", True)])
def test_bringing_in_that_was_cut_short_is_taken_back_unless_its_files_were_edited(main, monkeypatch, trouble, stands):
    folder, worktree = made(main, is_separate=False)
    fill(folder, {"a.txt": "two\n", "b.txt": "new\n"})
    bringing = Bringing(worktree, folder)
    plan = bringing.plan()
    write = disk.write

    def write_until_interrupted(folder, path, *given):
        if path == "b.txt":
            raise KeyboardInterrupt
        write(folder, path, *given)

    with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        if trouble != "none":
            patch.setattr(disk, "write", write_until_interrupted)
        bringing.carry_out(plan, set(plan.files))
    if trouble == "edited since":
        fill(main, {"a.txt": "mine\n"})
    assert bringing.settle_interruption() == stands
    assert ((main / "a.txt").read_text() == "one\n") == (not stands)


def test_the_files_that_a_worktree_gets_copies_of_are_known_beforehand(main):
    fill(main, {".env": "KEY=1", "notes.txt": "mine"})
    assert making.listed_paths(making.main_repository(str(main))) == {".env"}
