import os

import pytest

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.settings import SettingsStore


def test_a_change_survives_a_restart():
    SettingsStore().change(appearance="dark")
    assert SettingsStore().current.appearance == "dark"


@pytest.mark.parametrize(("stored", "cause"), [("{", "damaged"), ('{"version": 99}', "newer")])
def test_settings_that_cannot_be_used_are_never_overwritten(tmp_path, stored, cause):
    (tmp_path / "settings.json").write_text(stored)
    store = SettingsStore(tmp_path / "settings.json")
    assert cause in store.problem
    store.change(appearance="dark")
    assert stored in [path.read_text() for path in tmp_path.iterdir()]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("disk full")

    write_atomically(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
