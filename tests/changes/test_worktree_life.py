"""A worktree from start to finish: its base, updating it, conflicts, and the list from which it is cleaned up."""

import shutil

import pytest

from loop_desktop.changes import coverage, upkeep
from loop_desktop.changes.git import Git
from loop_desktop.changes.worktrees import bases, conflicts, listing, making, removing
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.changes.worktrees.updating import update_from_base
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.worktrees import load_recipe, worktree_at
from tests.changes.folders import Runs, committed, fill, git, numbered, posix, state
from tests.changes.test_worktrees import bring, made


@pytest.fixture(autouse=True)
def identity(project):
    git(project, "config", "user.name", "Test")
    git(project, "config", "user.email", "test@example.invalid")


def started_from(project, base, *, trusted=True):
    main = making.main_repository(str(project))
    return making.make_worktree(main, "work", load_recipe(project), None, trusted=trusted, base=base)


def commit(folder, files):
    git(fill(folder, files), "add", "--all")
    git(folder, "commit", "-m", f"Change {', '.join(files)}")
    return folder


def update(folder):
    return update_from_base(worktree_at(str(folder)), folder)


def planned(folder):
    bringing = Bringing(worktree_at(str(folder)), folder)
    return bringing, bringing.plan()


def states(project):
    main = making.main_repository(str(project))
    worktrees = (worktree_at(each.top) for each in listing.worktrees_of(main))
    return {worktree.top.name: listing.merge_state(main, worktree) for worktree in worktrees}


def clean_up(project, folder):
    worktree = worktree_at(str(folder))
    listing.clean_up(making.main_repository(str(project)), worktree, removing.leftovers_in(worktree))


@pytest.fixture
def origin(project, tmp_path):
    git(tmp_path, "clone", str(project), "origin")
    git(project, "remote", "add", "origin", str(tmp_path / "origin"))
    git(tmp_path / "origin", "switch", "-c", "topic")
    return commit(tmp_path / "origin", {"topic.txt": "1"})


def test_it_starts_from_a_remote_branch_that_was_never_fetched_and_follows_it(project, origin, tmp_path):
    folder = started_from(project, "origin/topic", trusted=False)
    commit(origin, {"topic.txt": "2"})
    assert update(folder)[:4] == ("origin/topic", "refs/remotes/origin/topic", 1, [])
    assert ((folder / "topic.txt").read_text(), states(project)) == ("2", {"work": "empty"})
    origin.rename(tmp_path / "offline")
    assert "could not be fetched" in update(folder).fetch_problem
    assert (started_from(project, "origin/topic") / "topic.txt").read_text() == "2"


@posix
def test_it_starts_from_a_pull_request_whose_files_no_hook_can_run(project, origin, tmp_path):
    git(origin, "update-ref", "refs/pull/7/head", "topic")
    fill(project, {".git/hooks/post-checkout": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (project / ".git/hooks/post-checkout").chmod(0o755)
    assert (started_from(project, "origin#7") / "topic.txt").read_text() == "1"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ("origin#9", "origin#9 could not be fetched.*refs/pull/9"),
        ("origin/*", "no branch named"),
        ("--all", "no branch"),
    ],
)
def test_a_base_that_is_not_there_is_named_and_leaves_nothing(project, origin, base, cause):
    with pytest.raises(UserError, match=cause):
        started_from(project, base)
    assert (git(project, "branch"), states(project)) == ("* main\n", {})


def test_another_worktrees_unreadable_record_is_named(project):
    made(project)
    (project / ".git/worktrees/fix-it/commondir").write_text("")
    with pytest.raises(UserError, match="commondir"):
        made(project)


def test_an_update_goes_under_commits_and_uncommitted_changes_and_the_work_can_still_be_brought_in(project):
    folder = commit(made(project), {"own.txt": "own"})
    fill(folder, {"a.txt": numbered(20, n3="worktree"), "same.txt": "same", "loose.txt": "loose"})
    (project / "src/b.py").unlink()
    commit(project, {"a.txt": numbered(20, n15="main"), "same.txt": "same", "new.txt": "new"})
    assert update(folder)[2:4] == (1, [])
    assert git(folder, "status", "--short") == " M a.txt\n?? loose.txt\n"
    assert (folder / "a.txt").read_text() == numbered(20, n3="worktree", n15="main")
    assert update(folder).commits == 0
    assert [file.path for file in bring(folder).listed] == ["a.txt", "loose.txt", "own.txt"]
    assert state(project) == state(folder)
    commit(project, {})
    fill(folder, {"a.txt": numbered(20, n3="again", n15="main")})
    assert update(folder).conflicts == []
    assert git(folder, "diff", "--shortstat", "main") == " 1 file changed, 1 insertion(+), 1 deletion(-)\n"


@pytest.mark.parametrize("kept", ["uncommitted", "committed", "staged"])
def test_an_update_that_conflicts_changes_nothing(project, kept):
    folder = fill(made(project), {"a.txt": numbered(20, n3="worktree")})
    if kept == "committed":
        commit(folder, {})
    elif kept == "staged":
        git(folder, "add", "a.txt")
        fill(folder, {"a.txt": numbered(20, n15="later")})
    commit(project, {"a.txt": numbered(20, n3="main"), "new.txt": "new"})
    before = state(folder), git(folder, "status", "--short"), git(folder, "rev-parse", "HEAD")
    assert update(folder).conflicts == ["a.txt"]
    assert (state(folder), git(folder, "status", "--short"), git(folder, "rev-parse", "HEAD")) == before


def test_an_update_that_would_overwrite_an_ignored_file_is_taken_back(project):
    folder = fill(made(project), {"a.txt": numbered(20, n3="worktree"), ".env": "MINE=1"})
    committed(project, {"a.txt": numbered(20, n15="main"), ".env": "THEIRS=1"})
    before = state(folder), git(folder, "status", "--short")
    with pytest.raises(UserError, match="would be overwritten"):
        update(folder)
    assert (state(folder), git(folder, "status", "--short")) == before


def test_an_update_that_cannot_be_made_says_why(project, monkeypatch):
    git(project, "branch", "short-lived")
    folder = commit(started_from(project, "short-lived"), {"own.txt": "own"})
    git(project, "branch", "-D", "short-lived")
    with pytest.raises(UserError, match="no branch named short-lived"):
        update(folder)
    git(project, "switch", "--orphan", "short-lived")
    commit(project, {"other.txt": "other"})
    with pytest.raises(UserError, match="unrelated histories"):
        update(folder)
    call = Git.call
    with monkeypatch.context() as older:
        older.setattr(
            Git,
            "call",
            lambda git, *words, **more: call(git, *(w.replace("--write-tree", "--unknown") for w in words), **more),
        )
        with pytest.raises(UserError, match=r"git 2\.38"):
            update(folder)
    (project / ".git/worktrees/work/rebase-merge").mkdir()
    with pytest.raises(UserError, match="under way"):
        update(folder)


def test_a_replay_is_not_updated_and_its_commits_count_once_brought_in(project):
    start = making.Start(project, Runs(fill(project, {"mine.txt": "mine"})).checkpoints.snapshot())
    main = making.main_repository(str(project))
    folder = making.make_separate_copy(main, "replay", load_recipe(project), start, trusted=True)
    with pytest.raises(UserError, match="replays a past turn"):
        update(folder)
    assert states(project) == {"replay": "empty"}
    bring(commit(folder, {"new.txt": "new"}))
    assert states(project) == {"replay": "brought"}


@pytest.fixture
def clash(project):
    folder = fill(made(project), {"a.txt": numbered(20, n3="worktree", n10="only there"), "new.txt": "new"})
    fill(project, {"a.txt": numbered(20, n3="main", n18="only here")})
    return folder


@pytest.mark.parametrize("side", ["main", "worktree"])
def test_taking_a_side_keeps_both_sides_other_edits_and_lasts_until_it_is_undone(project, clash, side):
    before = state(project)
    bringing, plan = planned(clash)
    assert [line for line in bringing.sides_of("a.txt").lines if line[0] in "+-"] == ["-main", "+worktree"]
    bringing.carry_out(bringing.settled(plan, {"a.txt": side}), ())
    assert (project / "a.txt").read_text() == numbered(20, n3=side, n10="only there", n18="only here")
    assert planned(clash)[1].listed == []
    back = bringing.plan_taking_back(bringing.latest())
    bringing.carry_out(back, back.files)
    assert state(project) == before
    assert [file.path for file in planned(clash)[1].conflicts] == ["a.txt"]


def test_the_rest_can_be_brought_and_the_agent_can_resolve_what_remains(project, clash):
    mine = (project / "a.txt").read_text()
    bringing, plan = planned(clash)
    bringing.carry_out(bringing.settled(plan, {}), ())
    assert [(project / name).read_text() for name in ("a.txt", "new.txt")] == [mine, "new"]
    assert planned(clash)[0].hand_to_agent() == ["a.txt"]
    both = "<<<<<<< main checkout\nmain\n=======\nworktree\n>>>>>>> worktree"
    assert (clash / "a.txt").read_text() == numbered(20, n3=both, n10="only there", n18="only here")
    bringing, plan = planned(clash)
    assert "still has conflict markers" in plan.conflicts[0].conflict
    assert (bringing.sides_of("a.txt"), bringing.hand_to_agent()) == (None, ["a.txt"])
    resolved = numbered(20, n3="both", n10="only there", n18="only here")
    bring(fill(clash, {"a.txt": resolved}))
    assert (project / "a.txt").read_text() == resolved


def test_taking_the_worktrees_side_also_brings_again_what_was_discarded(project):
    folder = fill(made(project), {"a.txt": numbered(20, n10="first")})
    bring(folder)
    fill(project, {"a.txt": numbered(20, n3="main")})
    bringing, plan = planned(fill(folder, {"a.txt": numbered(20, n3="worktree", n10="first")}))
    bringing.carry_out(bringing.settled(plan, {"a.txt": "worktree"}), ())
    assert state(project) == state(folder)


def test_a_transfer_from_an_earlier_release_can_be_undone(project):
    before, folder = state(project), fill(made(project), {"new.txt": "new"})
    bring(folder)
    with making.opened(project) as store:
        store.let_go(store.kept("refs/shared/*-before-*"))
    bringing = planned(folder)[0]
    back = bringing.plan_taking_back(bringing.latest())
    bringing.carry_out(back, back.files)
    assert state(project) == before


@pytest.mark.parametrize("side", ["main", "worktree"])
def test_a_deleted_binary_or_twice_added_file_is_taken_whole(project, side, monkeypatch):
    monkeypatch.setattr(conflicts, "MOST_LINES", 5)
    folder = fill(made(project), {"src/b.py": "edited\n", "pic.bin": b"\0worktree", "twice.txt": "worktree\n"})
    (folder / "a.txt").unlink()
    (fill(project, {"a.txt": numbered(30), "pic.bin": b"\0main", "twice.txt": "main\n"}) / "src/b.py").unlink()
    wanted = state(project if side == "main" else folder)
    bringing, plan = planned(folder)
    assert bringing.sides_of("pic.bin") == ([], False, (5, 9))
    assert bringing.sides_of("src/b.py") == (["@@ -0,0 +1 @@", "+edited"], False, (None, 7))
    assert bringing.sides_of("a.txt").is_cut
    bringing.carry_out(bringing.settled(plan, dict.fromkeys(plan.files, side)), ())
    assert state(project) == wanted
    assert planned(folder)[1].listed == []


def test_only_text_is_handed_to_the_agent(project):
    folder = fill(made(project), {"pic.bin": b"\0worktree"})
    fill(project, {"pic.bin": b"\0main"})
    assert planned(folder)[0].hand_to_agent() == []
    assert [file.path for file in planned(folder)[1].conflicts] == ["pic.bin"]


def test_ignored_files_that_differ_are_named_as_staying_behind(project, monkeypatch):
    commit(project, {".gitignore": "build/\n*.log\n.env*\nnotes/\n"})
    folder = made(fill(project, {".env": "KEY=1", ".env.test": "SAME=1"}))
    assert planned(folder)[1].left_out == []
    fill(folder, {".env": "KEY=2", "build/out.js": "x", "notes/a/plan.md": "plan", "run.log": "log"})
    assert planned(folder)[1].left_out == [".env", "run.log", "notes/"]
    monkeypatch.setattr(coverage, "is_generated", lambda folder, is_ignored: (folder / "unreadable").stat())
    assert "build/" in planned(folder)[1].left_out


def test_the_list_tells_merged_work_however_it_was_merged_and_cleans_up_only_that(project, tmp_path):
    names = ("merged", "rebased", "squashed", "open", "dirty")
    folders = {name: commit(commit(made(project, name), {name: "1"}), {name: "2"}) for name in names}
    assert set(states(project).values()) == {"unmerged"}
    made(project, "empty")
    commit(project, {"later.txt": "later"})
    git(project, "merge", "loop/merged", "loop/dirty")
    git(project, "cherry-pick", "loop/rebased~", "loop/rebased")
    git(project, "merge", "--squash", "loop/squashed")
    commit(commit(project, {}), {"squashed": "changed since"})
    fill(folders["dirty"], {"more.txt": "more"})
    brought = fill(made(project, "brought"), {"brought.txt": "1", ".env": "KEY=2"})
    bring(brought)
    with Runs(made(project, "working")).turn():
        assert states(project) == dict.fromkeys(names[:3], "merged") | dict.fromkeys(names[3:], "unmerged") | {
            name: name for name in ("empty", "brought", "working")
        }
    assert listing.size_of(brought) == sum(file.stat().st_size for file in brought.rglob("*") if file.is_file())
    with pytest.raises(UserError, match="not merged"):
        clean_up(project, folders["dirty"])
    clean_up(project, folders["squashed"])
    clean_up(project, brought)
    assert {"loop/squashed", "loop/brought"}.isdisjoint(git(project, "branch").split())
    assert (upkeep.save_copy(upkeep.safety_copies()[0], tmp_path) / ".env").read_text() == "KEY=2"
    assert not brought.exists()


def test_one_with_a_damaged_record_goes_by_the_main_checkouts_branch(project):
    folder = made(project)
    folder.with_name(folder.name + bases.SUFFIX).write_text("{")
    commit(project, {"new.txt": "new"})
    assert states(project) == {"fix-it": "empty"}
    assert update(folder)[:3] == ("main", "refs/heads/main", 1)


@pytest.mark.parametrize("how", ["deleted", "detached", "pruned", "unknown to git"])
def test_one_whose_folder_is_gone_is_removed_and_its_commits_stay(project, how):
    folder = made(project)
    worktree = worktree_at(str(folder))
    if how == "detached":
        git(folder, "switch", "--detach")
    commit(folder, {"own.txt": "own"})
    if how == "unknown to git":
        (folder / ".git").unlink()
    else:
        shutil.rmtree(folder)
    if how == "pruned":
        git(project, "worktree", "prune")
    assert states(project) == {"fix-it": "broken" if folder.exists() else "unmerged"}
    with pytest.raises(UserError, match="no longer a worktree"):
        planned(folder)
    leftovers = removing.leftovers_in(worktree)
    assert (leftovers.unmerged, len(leftovers.unsaved)) == (("Change own.txt",), folder.exists())
    removing.remove_worktree(worktree, leftovers)
    assert (states(project), git(project, "show", f"{leftovers.branch}:own.txt")) == ({}, "own")


def test_a_folder_that_cannot_be_deleted_is_named_and_keeps_its_branch(project, monkeypatch):
    folder = made(project)
    (folder / ".git").unlink()
    monkeypatch.setattr(removing, "delete_tree", lambda folder: None)
    with pytest.raises(UserError, match="could not be deleted"):
        removing.discard_worktree(worktree_at(str(folder)))
    assert "loop/fix-it" in git(project, "branch").split()


def test_a_merged_one_whose_folder_is_gone_is_cleaned_up_unless_it_is_locked(project):
    folder = commit(made(project), {"own.txt": "own"})
    git(project, "merge", "loop/fix-it")
    git(project, "worktree", "lock", str(folder))
    shutil.rmtree(folder)
    with pytest.raises(UserError, match="locked"):
        clean_up(project, folder)
    git(project, "worktree", "unlock", str(folder))
    clean_up(project, folder)
    assert (states(project), git(project, "branch")) == ({}, "* main\n")
