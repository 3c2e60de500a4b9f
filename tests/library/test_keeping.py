import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard

from loop_desktop.backends.transcripts.source import find_child
from loop_desktop.conversation.messages import source_text
from loop_desktop.host.folders import kept_folder
from loop_desktop.library.keeping import delete_copies, kept_size
from loop_desktop.library.library import Library
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import append, opencode_message, put, store
from tests.library.chats import ask, lines, save, save_child, turn
from tests.samples import save_settings
from tests.shared_data import ROOT


def current():
    library = Library()
    assert not library.update().problem
    return library


def unpacked(path):
    return zstandard.ZstdDecompressor().decompressobj(read_across_frames=True).decompress(path.read_bytes())


@pytest.fixture
def keeping():
    save_settings(keep_chats=True)


def test_nothing_is_kept_until_it_is_accepted(home):
    save(home, "a", turn("First"))
    current()
    assert not kept_folder().exists()


def test_a_copy_grows_by_appends_and_mends_an_interrupted_one(home, keeping):
    path = save(home, "a", turn("First", reply="word " * 5000))
    current()
    (copy,) = kept_folder().rglob("*.zst")
    before = copy.read_bytes()
    append(copy, b"half a frame")
    append(path, lines("a", turn("Second")))
    assert len(current().entries()) == 1
    assert copy.read_bytes().startswith(before)
    assert unpacked(copy) == path.read_bytes()
    assert kept_size() < path.stat().st_size / 10


def test_an_original_that_shrinks_does_not_take_the_copy_with_it(home, keeping):
    whole = save(home, "a", turn("First") + turn("Second")).read_bytes()
    current()
    save(home, "a", turn("First"))
    current()
    assert [unpacked(path) for path in kept_folder().rglob("*.before-*")] == [whole]


def test_a_kept_chat_outlives_its_original_and_the_index_until_it_is_deleted(home, keeping, capsys):
    save(home, "a", turn("First"))
    save_child(home, "a", turn("Help", tokens=5))
    library = current()
    (before,) = library.entries()
    library.mark(before, pinned=True)
    shutil.rmtree(home / ".claude")
    shutil.rmtree(library.index_path.parent)
    save_settings(keep_chats=False)
    library = current()
    (entry,) = library.entries()
    assert (entry.id, entry.title, entry.kept, entry.pinned) == (before.id, "First", True, True)
    assert [hit.entry for hit in library.search("first")] == [entry]
    assert [row["input"] for row in ask(capsys, "usage")] == [1005]
    assert find_child(entry.path, "kid")
    library.delete_kept(entry)
    assert (current().entries(), kept_size()) == ([], 0)


def test_sessions_of_a_database_and_of_a_folder_are_kept_without_the_database(home, keeping):
    database = home / ".local/share/opencode/opencode.db"
    store(database, "one", opencode_message("user", "Stored"))
    store(database, "two", opencode_message("user", "Other"))
    put(home / ".gemini/tmp/p/chats/session-a.jsonl", saved.gemini("Twin", "A"))
    put(home / ".gemini/tmp/p/.project_root", b"/somewhere")
    saved.loop_folder(home / ".loop/sessions/global/a", {"role": "user", "content": "Folder"})
    before = {(entry.id, entry.title, entry.agent, entry.project) for entry in current().entries()}
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM session WHERE id = 'one'")
    shutil.rmtree(home / ".gemini")
    shutil.rmtree(home / ".loop")
    library = current()
    assert {(entry.id, entry.title, entry.agent, entry.project) for entry in library.entries()} == before
    said = {source_text(library.read(entry).messages[0]) for entry in library.entries() if entry.kept}
    assert said == {"Stored", "Twin", "Folder"}
    delete_copies()
    assert len(current().entries()) == 1


def test_copies_of_a_newer_release_are_left_alone_and_the_library_goes_on(home, keeping):
    save(home, "a", turn("First"))
    current()
    with closing(sqlite3.connect(kept_folder() / "copies.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    library = Library()
    assert "newer Loop Desktop" in library.update().problem
    assert len(library.entries()) == 1


def test_copies_of_the_first_version_are_listed_and_read():
    shutil.copytree(ROOT / "tests/hardening/stored/kept-1", kept_folder())
    library = current()
    said = {entry.agent: source_text(library.read(entry).messages[0]) for entry in library.entries() if entry.kept}
    assert said == {"Claude Code": "First", "OpenCode": "Stored"}


def test_an_original_that_its_agent_compresses_is_kept_once(home, keeping):
    data = saved.codex("Question " * 200, "A")
    original = put(home / ".codex/sessions/2026/01/02/rollout-a.jsonl", data)
    current()
    put(original.with_suffix(".jsonl.zst"), zstandard.compress(data))
    original.unlink()
    assert len(current().entries()) == 1
    assert [unpacked(copy) for copy in kept_folder().rglob("rollout*")] == [data]
