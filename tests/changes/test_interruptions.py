"""`kill -9` or a full disk, at each step of a snapshot and of an undo, loses nothing."""

import shutil
import sys
from itertools import count

import pytest

from loop_desktop.changes.coverage import SCRATCH_NAME
from loop_desktop.changes.store import checkpoints_folder
from tests.changes.folders import fill, fingerprint, listed, numbered, state

if sys.platform == "win32":
    pytest.skip("these tests fork", allow_module_level=True)

from tests.changes.interrupted import attempt

pytestmark = [
    pytest.mark.parametrize("trouble", ["kill", "full"]),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


def test_a_snapshot_can_be_cut_short_at_any_step(runs, project, trouble):
    repository = fingerprint(project / ".git")
    for step in count(1):
        shutil.rmtree(checkpoints_folder(), ignore_errors=True)
        before = state(project)
        got_by = attempt("snapshot", project, step, trouble)
        assert state(project) == before
        with runs.turn() as run:
            fill(project, {"a.txt": str(step)})
        assert listed(run) == {"a.txt": "modified"}
        if got_by:
            break
    assert step > 10
    assert fingerprint(project / ".git") == repository
    assert not (project.parent / "unexpected").exists()


def test_an_undo_can_be_cut_short_at_any_step_and_then_finished_and_redone(runs, project, trouble):
    earlier = state(project) | {"a.txt": ("plain", numbered(20, n15="user").encode())}
    with runs.turn():
        fill(project, {"a.txt": numbered(20, n3="agent"), "made/new.txt": "new"})
        (project / "src/b.py").unlink()
    later = state(fill(project, {"a.txt": numbered(20, n3="agent", n15="user")}))
    for step in count(1):
        got_by = attempt("undo", project, step, trouble)
        for name in {*earlier, *later}:
            assert state(project).get(name) in (earlier.get(name), later.get(name))
        runs.undo()
        assert state(project) == earlier
        while runs.ledger.standing:
            runs.redo()
        assert state(project) == later
        if got_by:
            break
    assert step > 10
    assert not list(project.rglob(SCRATCH_NAME))
    assert not (project.parent / "unexpected").exists()
