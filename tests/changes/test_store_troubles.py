"""Failed snapshots, damage, the quota and a long history cost no more than they must."""

import random

import pytest

from loop_desktop.changes import checkpoints, coverage, upkeep
from loop_desktop.changes.cards import cards_of
from loop_desktop.changes.disk import blob_id
from loop_desktop.changes.ledger import ledger_path, lists_folder
from loop_desktop.changes.store import news_of_damage, opened
from loop_desktop.host.errors import UserError
from tests.changes.folders import Runs, committed, conflicts, doubts, fill, listed, numbered, only_store, spoil, state


def loose(name):
    return only_store() / "objects" / name[:2] / name[2:]


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_NEW_BYTES", 9), ("MOST_NEW_FILES", 1), ("FREE_SPACE_FLOOR", 2**62)]
)
def test_a_turn_that_writes_more_than_there_is_room_for_can_be_undone(runs, project, monkeypatch, limit, value):
    before = state(project)
    with runs.turn() as run:
        fill(project, {"a.txt": "overwritten", "src/b.py": "b", "flood.bin": "x" * 99})
        monkeypatch.setattr(coverage, limit, value)
    assert run.left_out == ("flood.bin",)
    runs.undo()
    assert state(project) == before | {"flood.bin": ("plain", b"x" * 99)}


def test_too_many_new_files_before_a_turn_are_refused_with_the_reason(runs, monkeypatch):
    monkeypatch.setattr(coverage, "MOST_NEW_FILES", 1)
    with pytest.raises(UserError, match=r"\.gitignore"):
        runs.checkpoints.begin()


def test_a_huge_file_that_was_edited_since_starts_unticked(runs, project, monkeypatch):
    monkeypatch.setattr(coverage, "LARGEST_FILE", 1000)
    monkeypatch.setattr(coverage, "LARGEST_EXTRA", 1000)
    with runs.turn():
        fill(project, {"a.txt": "x" * 1001})
    fill(project, {"a.txt": "y" * 1002})
    assert doubts(runs.plan()) == {"a.txt": "later"}


def test_if_the_snapshot_after_a_turn_fails_a_later_one_stands_in(runs, project, monkeypatch):
    def fail(*arguments, **options):
        raise UserError("The disk is full.")

    with monkeypatch.context() as patch, runs.turn() as run:
        fill(project, {"a.txt": "agent"})
        patch.setattr(checkpoints, "take_snapshot", fail)
    assert cards_of(runs.ledger)[run.id].can_undo
    Runs(project, "two").checkpoints.snapshot()
    fill(project, {"src/b.py": "the user's, later"})
    assert doubts(runs.undo()) == {"src/b.py": "later"}
    assert (project / "a.txt").read_text() == numbered(20)


@pytest.mark.parametrize("part", ["config", "HEAD", "store.json", "info/attributes", "reference", "object", "tree"])
@pytest.mark.parametrize("content", [b"", b"\0" * 50], ids=["empty", "zeros"])
def test_a_damaged_store_heals_and_keeps_its_turns(runs, project, part, content):
    before = state(project)
    with runs.turn() as first:
        fill(project, {"a.txt": "first"})
    with opened(project) as store:
        places = {
            "reference": only_store() / f"refs/chats/one/{first.id}-before",
            "object": loose(blob_id(b"b = 1\n")),
            "tree": loose(store.git.line("rev-parse", f"{first.after}:src")),
        }
    spoil(places.get(part, only_store() / part), content)
    with runs.turn():
        (project / "src/b.py").unlink()
    upkeep.tidy(days=30, quota=2**40)
    runs.undo(*runs.ledger.checkpoints)
    assert state(project) == before
    assert "have been repaired" in news_of_damage(project)
    assert news_of_damage(project) == ""


def test_what_a_damaged_store_has_lost_is_named_and_the_rest_is_undone(runs, project):
    with runs.turn() as first:
        fill(project, {"new.txt": "new"})
    with runs.turn():
        fill(project, {"a.txt": "agent", "src/b.py": "agent"})
    spoil(loose(blob_id(b"b = 1\n")))
    spoil(loose(first.before))
    runs.checkpoints.snapshot()
    with Runs(project, "two").turn():
        pass
    upkeep.forget_chat("two")
    assert runs.ledger.checkpoints[0].missing == "It was damaged."
    assert conflicts(runs.undo()) == {"src/b.py": "its saved copy is damaged"}
    assert (project / "a.txt").read_text() == numbered(20)


def test_a_damaged_pack_is_set_aside_and_checkpoints_go_on(runs, project):
    for chat in (runs, Runs(project, "two")):
        with chat.turn():
            fill(project, {"a.txt": chat.chat})
    upkeep.forget_chat("two")
    for pack in list(only_store().glob("objects/pack/*.pack")):
        spoil(pack, pack.read_bytes()[:-30])
    before = state(project)
    with runs.turn():
        fill(project, {"a.txt": "later", "src/b.py": "later"})
    runs.undo()
    assert state(project) == before


def test_a_damaged_ledger_is_set_aside(runs, project):
    with runs.turn():
        fill(project, {"a.txt": "first"})
    spoil(ledger_path("one"))
    with runs.turn() as run:
        fill(project, {"a.txt": "second"})
    assert runs.ledger.checkpoints == [run]
    assert news_of_damage(project)


@pytest.mark.parametrize("is_undone", [False, True])
def test_one_projects_huge_files_do_not_cost_another_its_turns(runs, project, tmp_path, is_undone):
    for text in "123":
        with runs.turn():
            fill(project, {"a.txt": text})
    other = Runs(committed(tmp_path.resolve() / "other", {}), "two")
    with other.turn():
        fill(other.folder, {"huge.bin": random.Random(1).randbytes(900_000)})
    if is_undone:
        other.undo()
    upkeep.tidy(days=30, quota=500_000)
    assert all(run.is_whole for run in runs.ledger.checkpoints)


def test_a_large_turn_is_not_written_again_with_each_later_one(runs, project):
    with runs.turn() as large:
        fill(project, {f"many/{n}": "" for n in range(300)})
    runs.undo()
    written = {file: file.stat().st_mtime_ns for file in lists_folder("one").iterdir()}
    earlier = runs.ledger
    with runs.turn() as small:
        fill(project, {"a.txt": "one line"})
    assert "many/" not in ledger_path("one").read_text()
    assert {file: file.stat().st_mtime_ns for file in lists_folder("one").iterdir()} == written
    assert list(cards_of(runs.ledger, earlier)) == [small.id]
    assert listed(runs.ledger.checkpoints[0]) == listed(large)
    upkeep.forget_chat("one")
    assert not lists_folder("one").exists()
