"""The formats and fields that 0.3.0 added must open whole in every later release. Never edit the samples."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from loop_desktop.backends.acp.installing.registry import cached_registry
from loop_desktop.backends.acp.journal import list_journals, load_journal
from loop_desktop.changes.worktrees.bases import base_of
from loop_desktop.chats.recent import load_recent
from loop_desktop.conversation.messages import source_text
from loop_desktop.core.client.far import listing
from loop_desktop.core.requests.library import ListingParts
from loop_desktop.core.server.receipts import Receipts
from loop_desktop.host.folders import data_folder
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.stored_json import read_stored
from loop_desktop.library.marks import MarkStore
from loop_desktop.remote.saved import folder_for
from loop_desktop.workspace.worktrees import Worktree
from tests.hardening.test_stored_formats import assert_holds


@pytest.fixture(autouse=True)
def stored(home):
    return shutil.copytree(Path(__file__).with_name("stored") / "0.3.0", data_folder())


def assert_whole(opened, file):
    assert_holds(json.loads(msgspec.json.encode(opened)), json.loads(file.read_bytes()))


def test_the_settings_open_whole(stored):
    assert_whole(SettingsStore().current, stored / "settings.json")


def test_a_deleted_chats_mark_and_the_windows_machine_open_whole(stored):
    marks = MarkStore(stored / "library.json")
    assert_whole({"chats": marks.chats, "folders": marks.folders, "window": marks.window}, marks.path)


def test_what_an_agent_last_offered_opens_whole(stored):
    assert_whole(load_recent(), stored / "recent.json")


def test_the_registrys_list_opens_whole(stored):
    assert_whole(cached_registry(), stored / "agents/registry.json")


def test_a_worktrees_base_opens_whole(stored):
    home = stored / "worktrees/project-0a1b2c3d"
    assert_whole(base_of(None, Worktree(home / "fix", Path("/project"))), home / "fix.base.json")


def test_the_copy_of_a_machines_chats_opens_whole():
    file = folder_for("box") / "chats.json"
    assert_whole(read_stored(file, listing.VERSION, ListingParts), file)


def test_the_answer_to_another_computers_command_opens_whole():
    assert Receipts().of("0a1b").value == {"taken": True}


def test_a_journal_with_an_inserted_message_and_a_rewind_opens_whole():
    (entry,) = list_journals()
    chat = load_journal(entry.path)
    *said, rewind = chat.messages
    assert list(map(source_text, said)) == ["First", "Second", "Third"]
    assert list(map(source_text, rewind.rewound)) == ["Dropped"]
    assert chat.info.skipped_records == 0
