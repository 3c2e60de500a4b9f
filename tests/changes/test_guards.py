"""An undo stops, with nothing lost, when a file changes under it or cannot be written."""

import errno
import os

import pytest

from loop_desktop.changes import disk
from loop_desktop.changes.coverage import SCRATCH_NAME
from loop_desktop.changes.restoring import at_rest, carry_out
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
