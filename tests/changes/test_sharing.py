"""The stores of a project's checkouts share its files, and none depends on another."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from loop_desktop.changes import upkeep
from loop_desktop.changes.store import remove_tree, store_path
from tests.changes.folders import Runs, committed, fill, git, spoil, state
from tests.changes.test_worktrees import made

SIZE = 3_000_000


def random_project(tmp_path, count):
    rng = random.Random(1)
    return committed(
        tmp_path.resolve() / "project", {f"d{n % 7}/{n}": rng.randbytes(SIZE // count) for n in range(count)}
    )


def emptying_turn(folder):
    """Return the runs, and the files that undoing their turn must bring back."""
    runs, before = Runs(folder, folder.name), state(folder)
    with runs.turn():
        fill(folder, {"new.txt": folder.name})
    with runs.turn():
        for name in before:
            (folder / name).unlink()
    return runs, before | {"new.txt": ("plain", folder.name.encode())}


@pytest.mark.parametrize("count", [20, 300])
def test_a_worktree_adds_little_and_outlives_the_main_checkouts_store_and_repository(tmp_path, count):
    project = random_project(tmp_path, count)
    with Runs(project).turn():
        fill(project, {"d0/0": "uncommitted"})
    alone = upkeep.size_on_disk()
    runs, before = emptying_turn(made(project))
    assert upkeep.size_on_disk() - alone < SIZE / 10
    upkeep.tidy(days=30, quota=1)
    assert upkeep.size_on_disk() - alone < SIZE / 10
    upkeep.forget_chat("one")
    assert not store_path(project).exists()
    shutil.move(project / ".git", tmp_path / "elsewhere")
    upkeep.tidy(days=30, quota=1)
    runs.undo()
    assert state(runs.folder) == before


def test_worktrees_that_begin_at_once_make_one_copy_between_them(tmp_path):
    project = random_project(tmp_path, 300)
    with ThreadPoolExecutor(3) as threads:
        folders = list(threads.map(lambda _: made(project), range(3)))
        list(threads.map(lambda folder: Runs(folder).checkpoints.snapshot(), folders))
    assert len(set(folders)) == 3
    assert upkeep.size_on_disk() < SIZE * 1.2


@pytest.mark.parametrize("count", [20, 300])
def test_what_is_damaged_in_another_store_is_not_shared(tmp_path, count):
    project = random_project(tmp_path, count)
    Runs(project).checkpoints.snapshot()
    files = (file for file in (store_path(project) / "objects").rglob("*") if file.is_file())
    largest = max(files, key=lambda file: file.stat().st_size)
    content = largest.read_bytes()
    spoil(largest, content[:100_000] + bytes(100) + content[100_100:])
    runs, before = emptying_turn(made(project))
    remove_tree(store_path(project))
    git(project, "gc", "--quiet", "--prune=now")
    runs.undo()
    assert state(runs.folder) == before
