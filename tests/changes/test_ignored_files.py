"""Ignored and large files come back, never leave in a patch, and are named where they cannot come back."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from loop_desktop.changes import coverage, extras
from loop_desktop.changes.comparing import span_of
from loop_desktop.changes.review import SnapshotDiffs
from loop_desktop.changes.store import opened
from loop_desktop.host.errors import UserError
from tests.changes.folders import committed, conflicts, doubts, fill, git, listed, posix, state


@pytest.fixture
def project(project):
    return fill(project, {".gitignore": "build/\nnode_modules/\n*.log\n.env\n*.db*\ndata/\n"})


def aged(*files):
    for file in files:
        os.utime(file, (1_000_000, 1_000_000))


def test_deleted_ones_come_back_whatever_their_number_and_size(runs, project):
    files = {f"data/{n}.csv": str(n) for n in range(250)} | {"dev.db": "12345", "video.mp4": bytes(11 * 2**20)}
    before = state(fill(project, files))
    with runs.turn() as run:
        for name in files:
            (project / name).unlink()
    assert run.left_out == ()
    runs.undo()
    assert state(project) == before


def test_the_budget_takes_the_smallest_and_names_the_rest_when_they_change(runs, project, monkeypatch):
    monkeypatch.setattr(coverage, "EXTRAS_BUDGET", 100)
    fill(project, {"data/a": "a" * 90, "data/b": "b" * 30, "data/c": "c" * 40, "data/same": "d" * 95})
    with runs.turn() as run:
        for name in "abc":
            (project / "data" / name).unlink()
    assert listed(run) == {"data/b": "deleted", "data/c": "deleted"}
    assert runs.undo().lost == ["data/a"]


def test_a_folder_with_too_many_files_does_not_cost_its_neighbours_their_place(runs, project, monkeypatch):
    monkeypatch.setattr(coverage, "MOST_IGNORED_FILES", 10)
    fill(project, {f"data/images/{n}": "" for n in range(20)} | {"data/labels.csv": "cat"})
    with runs.turn() as run:
        shutil.rmtree(project / "data")
    assert (listed(run), run.left_out) == ({"data/labels.csv": "deleted"}, ("data/images/",))


def test_a_modified_one_starts_unticked_unless_a_tool_named_it(runs, project):
    fill(project, {"server.log": "1", ".env": "KEY=1"})
    with runs.turn(".env"):
        fill(project, {"server.log": "12", ".env": "KEY=2"})
    assert doubts(runs.undo()) == {"server.log": "ignored"}
    assert ((project / "server.log").read_text(), (project / ".env").read_text()) == ("12", "KEY=1")


def test_one_that_a_program_has_made_again_can_still_come_back(runs, project):
    fill(project, {"dev.db": "precious"})
    with runs.turn():
        (project / "dev.db").unlink()
    fill(project, {"dev.db": "blank"})
    assert doubts(runs.undo(everything=True)) == {"dev.db": "later"}
    assert (project / "dev.db").read_text() == "precious"


@posix
def test_a_database_comes_back_with_the_writes_that_only_its_log_held(runs, project):
    with closing(sqlite3.connect(project / "dev.db", isolation_level=None)) as server:
        server.executescript("pragma journal_mode=wal; create table t(x); insert into t values (1);")
        with runs.turn():
            (project / "dev.db").unlink()
        server.execute("insert into t values (2)")
        runs.undo()
        copy = shutil.copytree(project, project.with_name("copy"))
    with closing(sqlite3.connect(copy / "dev.db")) as reader:
        assert reader.execute("select x from t").fetchall() == [(1,)]


def test_a_database_and_its_log_are_ticked_together(runs, project):
    before = state(fill(project, {"dev.db": "1", "dev.db-wal": "1", "my-journal": "1"}))
    with runs.turn():
        fill(project, {"dev.db-shm": "new"})
        (project / "dev.db-wal").unlink()
        (project / "my-journal").unlink()
    assert doubts(runs.plan()) == {"dev.db-shm": "ignored", "dev.db-wal": "ignored"}
    fill(project, {"dev.db": "since"})
    plan = runs.plan(only=["dev.db-wal"])
    assert [file.path for file in plan.together_with(plan.listed[0])] == ["dev.db-shm", "dev.db-wal", "dev.db"]
    assert set(doubts(plan).values()) == {"later"}
    runs.undo(everything=True)
    assert state(project) == before


def test_a_database_of_which_a_part_has_no_checkpoint_is_left(runs, project, monkeypatch):
    monkeypatch.setattr(coverage, "LARGEST_EXTRA", 10)
    fill(project, {"dev.db": "1", "dev.db-wal": "w" * 11})
    with runs.turn("dev.db"):
        fill(project, {"dev.db": "2"})
    assert conflicts(runs.undo())["dev.db"] == "part of this database has no checkpoint"


def test_their_contents_are_in_no_patch_even_as_the_rules_change(runs, project):
    fill(project, {".env": "secret 1", "data/key": "secret 2", "token": "secret 3"})
    with runs.turn(".env") as run:
        fill(project, {".gitignore": ".env\ntoken\n", ".env": "secret 4", "data/key": "secret 5", "token": "secret 6"})
    with opened(project) as store:
        span = span_of(store, [run])
    assert sorted(listed(run)) == [".env", ".gitignore", "data/key", "token"]
    assert b"secret" not in SnapshotDiffs(project, span).whole_patch()


def test_one_that_was_moved_to_a_name_that_is_not_ignored_is_in_no_patch(runs, project):
    fill(project, {".env": "secret", "empty.log": ""})
    with runs.turn() as run:
        (project / ".env").rename(project / "env.old")
        (project / "empty.log").rename(project / "empty.py")
    with opened(project) as store:
        span = span_of(store, [run])
    assert [file.path for file in run.files if file.has_diff] == ["empty.py"]
    assert b"secret" not in SnapshotDiffs(project, span).whole_patch()


def test_a_change_deep_in_the_dependencies_is_named_and_no_change_is_not(runs, project):
    fill(project, {"node_modules/x/lib/a.js": "1", "node_modules/y/b.js": "1", "build/x/a.o": "1"})
    runs.checkpoints.snapshot()
    with runs.turn() as run:
        fill(project, {"node_modules/x/lib/a.js": "2"})
    assert run.left_out == ("node_modules/",)
    assert runs.plan().lost == []


def test_a_folder_that_was_moved_out_of_sight_of_checkpoints_is_not_deleted(runs, project):
    aged(fill(project, {"build/only.txt": "the only copy", "build/edited.txt": "1"}) / "build/only.txt")
    with runs.turn():
        (project / "build").rename(project / "results")
        fill(project, {"results/edited.txt": "2", "new.txt": "new"})
    assert doubts(runs.undo()) == {"results/edited.txt": "only_copy", "results/only.txt": "only_copy"}
    assert (project / "results/only.txt").exists()
    assert not (project / "new.txt").exists()


def test_what_no_checkpoint_holds_is_moved_back_through_several_turns(runs, project, monkeypatch):
    monkeypatch.setattr(coverage, "LARGEST_EXTRA", 10)
    before = state(fill(project, {"data/a/huge": "h" * 11}))
    turns = []
    for old, new in ("ab", "bc"):
        with runs.turn() as run:
            (project / "data" / old).rename(project / "data" / new)
        turns.append(run)
    plan = runs.undo(*turns)
    assert [(file.action, plan.together_with(file)) for file in plan.listed] == [("move", plan.listed)]
    assert state(project) == before
    assert not any(map(runs.ledger.remaining, turns))


def test_a_move_back_never_overwrites(runs, project, monkeypatch):
    monkeypatch.setattr(coverage, "LARGEST_EXTRA", 10)
    old, new = fill(project, {"old.log": "h" * 11}) / "old.log", project / "new.log"
    with runs.turn():
        old.rename(new)
    plan = runs.plan()
    old.write_text("mine")
    with pytest.raises(UserError, match="has just changed"):
        runs.carry_out(plan)
    assert conflicts(runs.plan()) == {"old.log": "another file has this name now"}
    new.unlink()
    assert runs.plan().listed == []
    old.unlink()
    assert conflicts(runs.plan()) == {"old.log": "it was deleted since"}


def test_a_submodule_that_git_moved_is_not_parted_from_its_history(runs, project, tmp_path):
    source = committed(tmp_path / "source", {"s.txt": "s\n"})
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(source), "sub")
    with runs.turn():
        git(project, "mv", "sub", "lib")
    assert set(doubts(runs.undo()).values()) == {"submodule"}
    assert git(project / "lib", "status", "--porcelain") == ""


def test_a_file_that_is_rewritten_while_it_is_read_does_not_fail_the_snapshot(runs, project, monkeypatch):
    def swap_and_hash(*arguments):
        if (project / "busy.log").is_file():
            (project / "busy.log").unlink()
            (project / "busy.log").mkdir()
        return hash_files(*arguments)

    hash_files = extras._hash
    with runs.turn() as run:
        fill(project, {"busy.log": "1", "calm.log": "1"})
        monkeypatch.setattr(extras, "_hash", swap_and_hash)
    assert (listed(run)["calm.log"], run.left_out) == ("added", ("busy.log",))
