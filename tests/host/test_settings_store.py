import os

import pytest

from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.settings import Settings, SettingsStore
from tests.samples import save_settings


def test_a_change_survives_a_restart():
    save_settings(appearance="dark")
    assert SettingsStore().current.appearance == "dark"


@pytest.mark.parametrize(("stored", "cause"), [("{", "line 1"), ("[1]", "line 1"), ('{"version": 99}', "newer")])
def test_settings_that_cannot_be_used_are_never_overwritten(tmp_path, stored, cause):
    (tmp_path / "settings.json").write_text(stored)
    store = SettingsStore(tmp_path / "settings.json")
    assert cause in store.problem
    store.change(appearance="dark")
    store.save()
    assert stored in [path.read_text() for path in tmp_path.iterdir()]


EDITED = """{
  // I like it dark
  "appearance": "dark", /* and large */ "text_size": 18,
  "agent_commands": ["a // b",],
}
"""


def store_of(folder, text, encoding="utf-8"):
    (folder / "settings.json").write_bytes(text.encode(encoding))
    return SettingsStore(folder / "settings.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_and_last_commas_cost_nothing(tmp_path, encoding, line_end):
    store = store_of(tmp_path, EDITED.replace("\n", line_end), encoding)
    assert store.current == Settings(appearance="dark", text_size=18, agent_commands=("a // b",))
    assert store.problem == ""


def test_a_change_keeps_the_comments_and_edits_made_meanwhile(tmp_path):
    store = store_of(tmp_path, EDITED)
    store.path.write_text(EDITED.replace("18", "20"))
    store.change(appearance="light", keys={"find": ("F3",)})
    store.save()
    assert "// I like it dark" in store.path.read_text()
    wanted = Settings(appearance="light", text_size=20, agent_commands=("a // b",), keys={"find": ("F3",)})
    assert SettingsStore(store.path).current == wanted


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ('"motion": reduced,', "line 3"),
        ('"motion": "reduced,', "line 3"),
        ('"editor": "C:\\my\\editor",', "line 3"),
        ('"motion": "slow",', "motion"),
        ('"checkpoint_days": 0,', "checkpoint_days"),
    ],
)
def test_a_mistake_is_named_and_costs_only_its_own_value(tmp_path, mistake, named):
    text = f'{{\n"appearance": "dark",\n{mistake}\n"text_size": 18\n}}'
    store = store_of(tmp_path, text)
    assert store.current == Settings(appearance="dark", text_size=18)
    assert named in store.problem
    assert store.path.read_text() == text


def test_a_bad_entry_leaves_the_good_ones(tmp_path):
    assert store_of(tmp_path, '{"keys": {"find": ["F3"], "stop": 5}}').current.keys == {"find": ("F3",)}


def test_changes_are_saved_once_the_mistake_is_corrected(tmp_path):
    store = store_of(tmp_path, '{"appearance": dark}')
    store.change(text_size=18)
    store.save()
    store.path.write_text('{"appearance": "dark"}')
    store.change(notifications=False)
    store.save()
    assert SettingsStore(store.path).current == Settings(appearance="dark", text_size=18, notifications=False)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("disk full")

    write_atomically(tmp_path / "a", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="disk full"):
        write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
