"""Undo and redo take back one chat's changes, and nobody else's."""

import shutil

import pytest

from loop_desktop.changes import coverage, upkeep
from loop_desktop.changes.comparing import span_of
from loop_desktop.changes.plans import plan_undo
from loop_desktop.changes.review import SnapshotDiffs
from loop_desktop.changes.runs import RunMark
from loop_desktop.changes.store import opened
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.host.errors import UserError
from tests.changes.folders import Runs, conflicts, fill, git, listed, numbered, posix, state


def test_later_edits_are_kept_and_other_files_are_not_touched(runs, project):
    with runs.turn():
        fill(project, {"a.txt": numbered(20, n3="agent"), "made/deep/new.txt": "new\n"})
    fill(project, {"a.txt": numbered(20, n3="agent", n15="user"), "untracked.txt": "mine\n"})
    untouched, later = (project / "src/b.py").stat().st_mtime_ns, state(project)
    runs.undo()
    assert (project / "a.txt").read_text() == numbered(20, n15="user")
    assert (project / "untracked.txt").exists()
    assert not (project / "made").exists()
    assert (project / "src/b.py").stat().st_mtime_ns == untouched
    runs.redo()
    assert state(project) == later
    with pytest.raises(UserError, match="nothing to redo"):
        runs.redo()


def test_a_conflict_is_named_and_never_overwritten(runs, project):
    fill(project, {"gone.txt": "gone\n", "picture.bin": b"\0one", "grows.txt": "a\n", "lost.txt": "1\n"})
    with runs.turn():
        fill(project, {"a.txt": numbered(20, n3="agent"), "new.txt": "new\n", "picture.bin": b"\0two"})
        fill(project, {"grows.txt": "b\n", "lost.txt": "2\n"})
        (project / "gone.txt").unlink()
    fill(project, {"a.txt": numbered(20, n3="user"), "new.txt": "new\nmore\n", "picture.bin": b"\0three"})
    fill(project, {"gone.txt": "another\n", "grows.txt": b"b\n" + b"x" * coverage.LARGEST_FILE})
    (project / "lost.txt").unlink()
    before = state(project)
    assert conflicts(runs.undo()) == {
        "a.txt": "it was edited since, in the same place",
        "picture.bin": "it was edited since, in the same place",
        "new.txt": "it was edited since",
        "gone.txt": "another file has this name now",
        "grows.txt": "it was edited since, and is too large to merge",
        "lost.txt": "it was deleted since",
    }
    assert state(project) == before


def test_everything_since_a_turn_keeps_what_the_user_did_between_turns(runs, project):
    with runs.turn() as first:
        fill(project, {"a.txt": numbered(20, n2="first")})
    fill(project, {"a.txt": numbered(20, n2="first", n10="user"), "users.txt": "mine"})
    with runs.turn() as second:
        fill(project, {"a.txt": numbered(20, n2="second", n10="user", n18="second")})
    with opened(project) as store:
        span = span_of(store, [first, second])
    (file,) = SnapshotDiffs(project, span).files()
    assert (file.difference.path, file.difference.added, file.difference.removed) == ("a.txt", 2, 2)
    runs.undo(first, second)
    assert (project / "a.txt").read_text() == numbered(20, n10="user")


def test_one_file_can_be_undone_and_then_the_rest(runs, project):
    before = state(project)
    with runs.turn() as run:
        fill(project, {"a.txt": "a", "src/b.py": "b"})
    runs.undo(only=["a.txt"])
    assert [file.path for file in runs.ledger.remaining(run)] == ["src/b.py"]
    assert [file.path for file in runs.undo().listed] == ["src/b.py"]
    assert state(project) == before


def test_where_two_chats_overlapped_only_named_files_are_taken_back(runs, project):
    other = Runs(project, "two")
    with runs.turn("a.txt") as run:
        fill(project, {"a.txt": "ours"})
        with other.turn("src/b.py"):
            fill(project, {"src/b.py": "theirs"})
        with pytest.raises(UserError, match="An agent is working"):
            other.undo()
    assert run.overlapped
    assert [file.path for file in runs.undo().listed if file.doubt] == ["src/b.py"]
    assert (project / "src/b.py").read_text() == "theirs"
    with runs.turn() as alone:
        fill(project, {"a.txt": "again"})
    assert not alone.overlapped


def test_an_agent_in_a_folder_inside_also_stops_an_undo(runs, project):
    with runs.turn():
        fill(project, {"a.txt": "a"})
    with Runs(project / "src", "two").turn(), pytest.raises(UserError, match="An agent is working"):
        runs.undo()


def test_a_commit_stays_on_its_branch_and_the_plan_warns_of_it(runs, project):
    with runs.turn():
        git(fill(project, {"a.txt": "committed"}), "commit", "-am", "By the agent")
    assert runs.undo().head_moved
    assert git(project, "log", "-1", "--format=%s") == "By the agent\n"
    assert (project / "a.txt").read_text() == numbered(20)


@posix
def test_modes_links_and_empty_folders_come_back(runs, project):
    fill(project, {".env": "KEY=1\n", "run.sh": "true\n", "shared.txt": "1\n"})
    modes = {".env": 0o600, "run.sh": 0o755, "shared.txt": 0o664}
    for name, mode in modes.items():
        (project / name).chmod(mode)
    (project / "link").symlink_to("a.txt")
    (project / "logs").mkdir()
    before = state(project)
    with runs.turn():
        (project / ".env").unlink()
        (project / "run.sh").chmod(0o644)
        (project / "link").unlink()
        fill(project, {"link": "a file", "shared.txt": "2\n", "logs/one.txt": "1"})
    runs.undo()
    assert state(project) == before
    assert {name: (project / name).stat().st_mode & 0o777 for name in modes} == modes
    assert (project / "logs").is_dir()


@posix
def test_nothing_is_written_through_a_linked_folder(runs, project, tmp_path):
    outside = fill(tmp_path / "outside", {"b.py": "outside\n"})
    with runs.turn():
        (project / "src/b.py").unlink()
    (project / "src").rmdir()
    (project / "src").symlink_to(outside)
    assert conflicts(runs.undo()) == {"src/b.py": "src is in the way"}
    assert state(outside) == {"b.py": ("plain", b"outside\n")}


def test_a_file_and_a_folder_change_places_unless_that_would_take_an_ignored_file(runs, project):
    before = state(project)
    with runs.turn():
        (project / "a.txt").unlink()
        shutil.rmtree(project / "src")
        fill(project, {"a.txt/inner.txt": "inner", "src": "now a file"})
    runs.undo()
    assert state(project) == before
    runs.redo()
    fill(project, {"a.txt/precious.log": "ignored"})
    assert conflicts(runs.undo()) == {"a.txt": "a.txt/precious.log is in the way"}
    assert (project / "a.txt/precious.log").exists()


def test_an_edit_made_while_the_list_is_on_show_stops_the_undo(runs, project):
    with runs.turn() as run:
        fill(project, {"a.txt": "agent", "src/b.py": "agent"})
    with at_rest("one", project) as (store, ledger):
        plan = plan_undo(store, ledger, [run])
    before = state(fill(project, {"src/b.py": "typed"}))
    with at_rest("one", project) as (store, ledger), pytest.raises(UserError, match="has just changed"):
        carry_out(store, ledger, plan, plan.files, "")
    assert state(project) == before


def test_a_run_cut_off_by_a_crash_is_closed_by_the_next_chat_and_marked(runs, project):
    mark = RunMark("one")
    mark.set(project)
    run = runs.checkpoints.begin()
    run.prompts = ("p",)
    runs.checkpoints.record(run)
    fill(project, {"a.txt": "half done"})
    mark.release()
    with Runs(project, "two").turn():
        fill(project, {"src/b.py": "another chat's"})
    (closed,) = runs.ledger.checkpoints
    assert (listed(closed), closed.uncertain) == ({"a.txt": "modified"}, True)


def test_safety_snapshots_outlive_the_quota_and_their_chat_for_thirty_days(runs, project, tmp_path, monkeypatch):
    with runs.turn():
        fill(project, {"a.txt": "the agent's work"})
    runs.undo()
    upkeep.tidy(days=1, quota=1)
    upkeep.forget_chat("one")
    today = upkeep.now_ms()
    monkeypatch.setattr(upkeep, "now_ms", lambda: today + 29 * upkeep.DAY)
    upkeep.tidy(days=1, quota=1)
    (copy,) = upkeep.safety_copies()
    assert state(upkeep.save_copy(copy, tmp_path)) == {"a.txt": ("plain", b"the agent's work")}
    monkeypatch.setattr(upkeep, "now_ms", lambda: today + 31 * upkeep.DAY)
    upkeep.tidy(days=1, quota=1)
    assert (upkeep.safety_copies(), upkeep.size_on_disk()) == ([], 0)


def test_the_quota_takes_the_oldest_turns_and_deleting_a_chat_frees_its_share(runs, project):
    import random

    for seed in range(4):
        with runs.turn():
            fill(project, {"data.bin": random.Random(seed).randbytes(500_000)})
    upkeep.tidy(days=30, quota=1_200_000)
    assert upkeep.size_on_disk() < 1_200_000
    assert [run.is_whole for run in runs.ledger.checkpoints] == [False, False, False, True]
    assert listed(runs.ledger.checkpoints[0]) == {"data.bin": "added"}
    with Runs(project, "two").turn():
        fill(project, {"data.bin": "small"})
    upkeep.forget_chat("one")
    assert upkeep.size_on_disk() < 600_000
    Runs(project, "two").undo()
    assert (project / "data.bin").read_bytes() == random.Random(3).randbytes(500_000)
