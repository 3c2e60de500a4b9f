"""What a release stored must open whole in every later one. Add a folder for a new version; never edit an old one."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QMainWindow

from loop_desktop.agent.history import SessionLog
from loop_desktop.backends.acp.journal import list_journals, load_journal
from loop_desktop.chats.prompts.stored_queue import QueueFile
from loop_desktop.conversation.messages import ToolCall, ToolStatus, source_text
from loop_desktop.conversation.unsent import UnsentFile, drafts_folder
from loop_desktop.host.folders import data_folder
from loop_desktop.host.model_profiles import load_profiles
from loop_desktop.host.settings import SettingsStore
from loop_desktop.library.marks import MarkStore

SESSION = "0" * 32


@pytest.fixture(autouse=True)
def stored(home):
    return shutil.copytree(Path(__file__).with_name("stored") / "1", data_folder())


def assert_holds(opened, written):
    """Every value that was written is there. A later release may add fields."""
    if isinstance(written, dict):
        opened = msgspec.to_builtins(opened)
        for name in written.keys() - {"version"}:
            assert_holds(opened[name], written[name])
    elif isinstance(written, list):
        for ours, theirs in zip(opened, written, strict=True):
            assert_holds(ours, theirs)
    else:
        assert opened == written


def test_settings_model_profiles_and_drafts_open_whole(stored):
    for name, opened in {
        "settings.json": SettingsStore().current,
        "models.json": {"profiles": load_profiles()},
        "drafts/sample.json": UnsentFile(drafts_folder(), "sample").load(),
    }.items():
        assert_holds(opened, json.loads((stored / name).read_bytes()))


def test_marks_and_the_windows_state_open_whole(stored, qapp):
    marks, window = MarkStore(stored / "library.json"), QMainWindow()
    opened = {"chats": marks.chats, "folders": marks.folders, "window": marks.window}
    assert_holds(opened, json.loads(marks.path.read_bytes()))
    assert window.restoreGeometry(QByteArray.fromBase64(marks.window.geometry.encode()))
    assert (window.width(), window.height()) == (640, 480)


def test_a_journal_opens_whole():
    (entry,) = list_journals()
    chat = load_journal(entry.path)
    assert (entry.title, entry.project, entry.session_id) == ("Write a greeting 你好", "/project", SESSION)
    assert list(filter(None, map(source_text, chat.messages))) == [
        "Write a greeting 你好",
        "I will write the greeting.",
        "I will mend the spelling and check it.",
        "The greeting is written and checked.",
    ]
    calls = [part for message in chat.messages for part in message.parts if isinstance(part, ToolCall)]
    assert [call.status for call in calls] == [ToolStatus.SUCCESS] * 3
    assert "hello" in calls[-1].result.text
    assert (chat.info.skipped_records, any(message.error for message in chat.messages)) == (0, False)


def test_the_built_in_agents_history_opens_whole():
    history = SessionLog.load(SESSION, Path("/project"))
    assert_holds(history.entries, list(map(json.loads, history.path.read_bytes().splitlines()[1:])))
    assert (history.damaged, len(history.context()[1])) == (0, 7)


def test_a_queue_moves_out_of_its_drafts_file_whole_and_once(stored):
    written = json.loads((stored / "drafts/sample.json").read_bytes())
    for _ in range(2):
        assert_holds(QueueFile("sample", print).load().queue, written["queue"])
    draft = UnsentFile(drafts_folder(), "sample").load()
    assert_holds(draft, written | {"queue": []})


def test_a_queue_opens_whole(stored):
    (stored / "drafts/sample.json").unlink()
    shutil.copytree(Path(__file__).with_name("stored") / "queues-1", stored / "queues")
    assert_holds(QueueFile("sample", print).load(), json.loads((stored / "queues/sample.json").read_bytes()))
