"""An undo stops, with nothing lost, when a file changes under it or cannot be written."""

import errno
import os

import pytest

from loop_desktop.changes import disk, upkeep
from loop_desktop.changes.coverage import SCRATCH_NAME
from loop_desktop.changes.plans import plan_undo
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.host.errors import UserError
from tests.changes.folders import conflicts, fill, numbered, posix, state


def undo_while(runs, happening):
    """Undo the latest turn, and let something happen after each file."""
    plan = runs.plan()
    with at_rest(runs.chat, runs.folder) as (store, ledger):
        carry_out(store, ledger, plan, plan.files, "", happening)


@pytest.mark.parametrize("name", ["src/b.py", "made.txt", "gone.txt"])
def test_a_file_that_is_saved_just_before_its_turn_is_left_alone(runs, project, name):
    fill(project, {"gone.txt": "gone"})
    with runs.turn():
        (fill(project, {"a.txt": "agent", "src/b.py": "agent", "made.txt": "agent"}) / "gone.txt").unlink()
    with pytest.raises(UserError, match="has just changed"):
        undo_while(runs, lambda: fill(project, {name: "typed"}))
    assert (project / name).read_text() == "typed"


def test_a_write_that_did_not_arrive_is_not_reported_as_done(runs, project, monkeypatch):
    with runs.turn():
        fill(project, {"a.txt": "agent"})
    monkeypatch.setattr(disk, "replace_file", lambda new, file: None)
    with pytest.raises(UserError, match="has just changed"):
        runs.undo()
    assert not runs.ledger.restorations[-1].complete


@posix
def test_a_folder_that_becomes_a_link_meanwhile_is_not_written_through(runs, project, tmp_path):
    def swap():
        (project / "src").rmdir()
        (project / "src").symlink_to(tmp_path / "outside")

    (tmp_path / "outside").mkdir()
    with runs.turn():
        (fill(project, {"a.txt": "agent"}) / "src/b.py").unlink()
    with pytest.raises(UserError, match="has just changed"):
        undo_while(runs, swap)
    assert state(tmp_path / "outside") == {}


def test_a_full_disk_is_named_and_the_next_try_clears_up_and_finishes(runs, project, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = state(project)
    with runs.turn():
        fill(project, {"a.txt": "agent", "made/new.txt": "new"})
    with monkeypatch.context() as patch:
        patch.setattr(disk, "replace_file", fail)
        with pytest.raises(UserError, match=r"a\.txt could not be restored.*Nothing is lost"):
            runs.undo()
    fill(project, {SCRATCH_NAME: "left by a kill"})
    (project / "made/new.txt").unlink()
    (project / "made").rmdir()
    runs.undo()
    assert state(project) == before
    assert not (project / SCRATCH_NAME).exists()


@posix
def test_a_pipe_is_neither_read_nor_replaced(runs, project):
    with runs.turn():
        (project / "a.txt").unlink()
    os.mkfifo(project / "a.txt")
    assert conflicts(runs.undo()) == {"a.txt": "a.txt is in the way"}


@posix
def test_a_hard_link_that_the_turn_made_to_a_file_elsewhere_is_not_written_through(runs, project, tmp_path):
    outside = fill(tmp_path, {"outside.txt": "outside"}) / "outside.txt"
    with runs.turn():
        (project / "a.txt").unlink()
        (project / "a.txt").hardlink_to(outside)
    runs.undo()
    assert (outside.read_text(), (project / "a.txt").read_text()) == ("outside", numbered(20))


def test_a_new_folder_that_has_been_filled_since_stays(runs, project):
    with runs.turn():
        (project / "made").mkdir()
    fill(project, {"made/mine.txt": "mine"})
    assert runs.undo().listed == []


def test_a_file_that_cannot_be_read_is_a_conflict(runs, project, monkeypatch):
    def refuse(*arguments):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))

    with runs.turn():
        fill(project, {"a.txt": "agent"})
    monkeypatch.setattr(disk, "version_at", refuse)
    assert list(conflicts(runs.plan())) == ["a.txt"]


def test_a_file_deep_in_a_folder_that_took_a_files_place_is_in_the_way(runs, project):
    with runs.turn():
        (project / "a.txt").unlink()
    fill(project, {"a.txt/deep/mine.txt": "mine"})
    assert conflicts(runs.undo()) == {"a.txt": "a.txt/deep/mine.txt is in the way"}


def test_what_has_expired_is_refused_with_the_reason(runs, project, monkeypatch):
    with runs.turn():
        fill(project, {"a.txt": "agent"})
    runs.undo()
    today = upkeep.now_ms()
    monkeypatch.setattr(upkeep, "now_ms", lambda: today + 31 * upkeep.DAY)
    upkeep.tidy(days=1, quota=2**40)
    for attempt in (runs.undo, runs.redo):
        with pytest.raises(UserError, match="has expired"):
            attempt()
    with at_rest("one", project) as (store, ledger):
        assert plan_undo(store, ledger, []).listed == []


def test_a_folder_gets_its_earlier_case_back(tmp_path, monkeypatch):
    fill(tmp_path, {"src/UI/a.txt": "a"})
    monkeypatch.setattr(disk.Spelling, "of", lambda spelling, path: path.replace("ui", "UI"))
    disk.respell_folders(tmp_path, ["src/ui/a.txt"])
    assert [item.name for item in (tmp_path / "src").iterdir()] == ["ui"]


def test_a_file_does_not_stand_for_its_name_in_another_case(tmp_path, monkeypatch):
    fill(tmp_path, {"a.txt": "a"})
    monkeypatch.setattr(disk.Spelling, "of", lambda spelling, path: path.upper())
    assert not disk.version_on_disk(tmp_path, "a.txt").exists
