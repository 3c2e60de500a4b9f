"""Uncommitted changes outside a project's folder reach a new checkout."""

import pytest

from loop_desktop.changes.worktrees import outside
from loop_desktop.host.errors import UserError
from tests.changes.folders import committed, fill, state

NAME = "refs/shared/test"
FILES = {"app/own.txt": "own", "a.txt": "a", "gone.txt": "gone"}


@pytest.fixture
def top(tmp_path):
    return committed(tmp_path / "top", FILES)


def keep(folder):
    return outside.keep_changes(folder, NAME, trusted=False)


def test_edited_new_and_deleted_files_are_repeated_but_no_nested_repository(top, tmp_path):
    fill(top, {"a.txt": "edited", "lib/new.txt": "new", "app/own.txt": "the snapshot's job"})
    (top / "gone.txt").unlink()
    committed(top / "nested", {"inner.txt": "inner"})
    checkout = fill(tmp_path / "checkout", FILES)
    outside.copy_changes(keep(top / "app"), NAME, checkout)
    expected = {"app/own.txt": b"own", "a.txt": b"edited", "lib/new.txt": b"new"}
    assert {path: content for path, (_, content) in state(checkout).items()} == expected


def test_a_folder_in_the_checkout_is_neither_replaced_nor_deleted(top, tmp_path):
    fill(top, {"a.txt": "edited"})
    (top / "gone.txt").unlink()
    checkout = fill(tmp_path / "checkout", {"a.txt/.env": "A=1", "gone.txt/.env": "B=2"})
    before = state(checkout)
    outside.copy_changes(keep(top / "app"), NAME, checkout)
    assert state(checkout) == before


def test_nothing_is_kept_for_a_whole_repository_or_a_tidy_one(top):
    assert keep(top / "app") is None
    assert keep(fill(top, {"a.txt": "edited"})) is None


def test_too_many_files_are_refused(top, monkeypatch):
    monkeypatch.setattr(outside, "MOST_FILES", 1)
    with pytest.raises(UserError, match="too many uncommitted files"):
        keep(fill(top, {"one": "1", "two": "2"}) / "app")
