"""Seeded: an agent, the user and a second chat change a folder at random, and nothing is ever lost."""

import os
import random
import shutil
import sys

import pytest

from loop_desktop.changes import upkeep
from loop_desktop.changes.repository import repository_of
from loop_desktop.changes.restoring import at_rest, carry_out
from loop_desktop.changes.review import RepositoryDiffs
from loop_desktop.changes.staging import plan_discard
from tests.changes.folders import Runs, committed, fill, numbered, state

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")

NAMES = ["plain.txt", "src/deep/code.py", "[x]*?.txt", "-rf", ":(glob)magic", "new\nline", 'q"\\uote', " space ", "é中"]
NAMES += [os.fsdecode(b"latin\xe9"), "nested/own.txt", "nested/new/file", ".env", "swap", "swap/inner"]
IGNORED = ["build/out.js", "debug.log"]


def change(dice, project, name):
    file = project / name
    if any(parent.is_symlink() or parent.is_file() for parent in file.parents):
        file.parent.unlink()
    if file.is_dir() and not file.is_symlink():
        shutil.rmtree(file)
    step = dice.choice(["text", "bytes", "ends", "link", "mode", "delete"])
    is_file = file.is_file() and not file.is_symlink()
    if step == "mode" and is_file:
        file.chmod(file.stat().st_mode ^ 0o111)
    elif step == "ends" and is_file:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n", 2))
    else:
        file.unlink(missing_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        if step == "link":
            file.symlink_to(dice.choice(["plain.txt", "nowhere", "src"]))
        elif step != "delete":
            file.write_bytes(dice.randbytes(40) if step == "bytes" else f"{dice.random()}\nend".encode())


def scramble(dice, project, names, count=4):
    for name in dice.choices(names, k=count):
        change(dice, project, name)


def edit_shared(project, line, who):
    text = (project / "shared.txt").read_text()
    fill(project, {"shared.txt": text.replace(f"line {line}\n", f"{who}\n")})


def require_recoverable(before, project, tmp_path):
    saved = [state(upkeep.save_copy(copy, tmp_path)) for copy in upkeep.safety_copies()[:1]]
    now = state(project)
    for name, was in before.items():
        assert was in [each.get(name) for each in (now, *saved)], name


def make(tmp_path, dice):
    files = {"shared.txt": numbered(40), ".gitignore": "build/\n*.log\n.env\n", ".gitattributes": "* text=auto\n"}
    project = committed(tmp_path.resolve() / "project", files | dict.fromkeys(NAMES[:6], "one\ntwo\n"))
    committed(project / "nested", {"own.txt": "own\n"})
    scramble(dice, project, NAMES + IGNORED, 12)
    return project


@pytest.mark.parametrize("seed", range(10))
def test_undo_restores_exactly_that_turn_and_redo_the_rest(tmp_path, seed):
    dice = random.Random(seed)
    project = make(tmp_path, dice)
    names = dice.sample(NAMES[:-2], len(NAMES) - 2)
    agents, users, seconds = [*names[:6], *NAMES[-2:]], names[6:10] + IGNORED, names[10:]
    ours, theirs = Runs(project), Runs(project, "two")
    before = state(project)
    with ours.turn() as run:
        scramble(dice, project, agents + IGNORED, 9)
        edit_shared(project, 5, "agent")
    scramble(dice, project, users)
    edit_shared(project, 20, "user")
    with theirs.turn():
        scramble(dice, project, seconds)
        edit_shared(project, 35, "second")
    latest = state(project)
    expected = {name: was for name, was in before.items() if name in agents}
    expected |= {name: now for name, now in latest.items() if name not in agents}
    expected["shared.txt"] = ("plain", numbered(40, n20="user", n35="second").encode())
    assert not ours.undo(run).conflicts
    assert state(project) == expected
    require_recoverable(latest, project, tmp_path)
    ours.redo()
    assert state(project) == latest


@pytest.mark.parametrize("seed", range(6))
def test_undo_redo_and_discard_never_make_a_byte_unrecoverable(tmp_path, seed):
    dice = random.Random(seed)
    project = make(tmp_path, dice)
    chats = [Runs(project), Runs(project, "two")]

    def discard(runs):
        repository = repository_of(project)
        files = RepositoryDiffs(repository, trusted=False).files()
        with at_rest(runs.chat, project) as (store, ledger):
            plan = plan_discard(store, repository, [file for file in files if file.group == "unstaged"])
            carry_out(store, ledger, plan, [file.path for file in plan.listed if not file.conflict], "")

    for step, take_back in enumerate([Runs.undo, Runs.redo, discard, Runs.redo, Runs.undo]):
        for runs in chats if take_back is Runs.undo else ():
            with runs.turn():
                scramble(dice, project, NAMES + IGNORED, 6)
        scramble(dice, project, NAMES + IGNORED, 3)
        before = state(project)
        take_back(chats[0])
        (tmp_path / str(step)).mkdir()
        require_recoverable(before, project, tmp_path / str(step))
