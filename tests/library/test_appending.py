"""An append costs what was appended, and leaves the index as a reading of the whole file would."""

import asyncio
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.backends.transcripts import backend
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.events import Put, PutCall
from loop_desktop.conversation.messages import ToolCall, ToolResult
from loop_desktop.library import bookmarks, following, indexing, passages, sweeping
from loop_desktop.library.library import Library
from tests.backends.transcripts.saved import append, put
from tests.driving import in_loop, until
from tests.samples import PI_HEADER, jsonl, pi_entry, prompt
from tests.shared_data import DATA, or_skipped

FILLER = [pi_entry(role, f"{role} {n} " + "filler " * 600) for n in range(400) for role in ("user", "assistant")]
RECORDED = sorted(path for path in DATA.glob("transcripts/**/*.jsonl") if 20_000 < path.stat().st_size < 1_000_000)


def updated(library=None):
    library = library or Library()
    library.update()
    return library


def contents(library):
    with closing(sqlite3.connect(library.index_path)) as database:
        tables = (
            "id % (1 << 20), data FROM passages",
            "sum(input), sum(output), sum(prompts) FROM sums",
            "place, message, prompt FROM turns",
            "place, call, path, lines FROM edits",
        )
        return library.entries(), [sorted(database.execute(f"SELECT {table}")) for table in tables]


def afresh():
    library = Library()
    library.index_path = library.index_path.with_name("other.sqlite")
    library.index_path.unlink(missing_ok=True)
    return contents(updated(library))


def bytes_read(action):
    def count():
        return int(Path("/proc/self/io").read_text().split()[1])

    before = count()
    action()
    return count() - before


@pytest.fixture
def session(home):
    return put(home / ".pi/agent/sessions/p/a.jsonl", jsonl(PI_HEADER, *FILLER))


@pytest.mark.skipif(not os.path.exists("/proc/self/io") or sys.platform != "linux", reason="needs a count of reads")  # noqa: PTH110
def test_an_append_reads_little_also_in_a_new_process_and_in_our_own_journal(session):
    header = journal.JournalHeader("loop-desktop-journal", journal.VERSION, "pi", (), "pi", "/project")
    call = ToolCall("c", "bash", result=ToolResult("c"))
    records = header, Put(prompt("q", "Serve")), PutCall("a", call), *[journal.Growth("a", "c", "log\n" * 9000)] * 100
    ours = put(journal_path("driven"), b"".join(map(journal.encode, records)))
    running = updated()
    for number, library in enumerate((running, running, Library(), running)):
        append(session, jsonl(pi_entry("user", f"Added{number}")))
        append(ours, journal.encode(Put(prompt(f"q{number}", f"Added{number}"))))
        assert bytes_read(library.update) < 300_000 < min(session.stat().st_size, ours.stat().st_size) // 10
        assert len(library.search(f"added{number}")) == 2
    assert contents(running) == afresh()


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"user 200", b"USER 999"),
        lambda data: data.replace(b"user 3 ", b"a longer start ") + jsonl(pi_entry("user", "More")),
        lambda data: data + jsonl(pi_entry("user", "A new root") | {"id": "new", "parentId": None}),
    ],
)
@pytest.mark.parametrize("restarts", [False, True])
def test_a_file_that_is_shortened_rewritten_or_rewound_is_read_again(session, change, restarts):
    library = updated()
    append(session, jsonl(pi_entry("user", "Added")))
    before = contents(updated(library))
    session.write_bytes(change(session.read_bytes()))
    assert before != contents(updated(None if restarts else library)) == afresh()


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("word", [b"user 200", b"USER 999"])
def test_an_edit_in_the_middle_that_comes_with_an_append_is_found_once_the_file_is_quiet(
    session, monkeypatch, restarts, word
):
    library = updated()
    session.write_bytes(session.read_bytes().replace(b"user 200", word) + jsonl(pi_entry("user", "Added")))
    assert library.update().has_unchecked
    monkeypatch.setattr(indexing, "QUIET_SECONDS", 0)
    library = Library() if restarts else library
    assert not library.update().has_unchecked
    assert contents(library) == afresh()
    assert bool(library.search("999")) == (b"999" in word)


@in_loop
async def test_an_open_chat_finds_such_an_edit_too(session, monkeypatch):
    monkeypatch.setattr(backend, "QUIET_SECONDS", 0.01)
    watchers = []
    chat = Chat(backend.TranscriptBackend(session, lambda _, changed: watchers.append(changed) or list))
    await chat.open()
    await asyncio.sleep(0.2)
    session.write_bytes(session.read_bytes().replace(b"user 200", b"USER 999") + jsonl(pi_entry("user", "Added")))
    watchers[0]()
    await until(lambda: chat.conversation.messages[400].parts[0].text.startswith("USER 999"))
    assert chat.conversation.messages[-1].parts[0].text == "Added"
    await chat.backend.close()


@pytest.mark.parametrize(
    "recorded", or_skipped(RECORDED[:: max(1, len(RECORDED) // 12)]), ids=lambda path: path.name[-24:]
)
def test_a_real_session_indexed_as_it_grows_ends_as_if_read_at_once(home, monkeypatch, recorded):
    monkeypatch.setattr(indexing, "SMALLEST", 0)
    monkeypatch.setattr(bookmarks, "SMALLEST", 10_000)
    monkeypatch.setattr(indexing, "_UNSETTLED", 3)
    monkeypatch.setattr(passages, "_PASSAGE", 200)
    data = recorded.read_bytes()
    path = put(home / ".pi/agent/sessions/p/a.jsonl", b"")
    library = Library()
    step = len(data) // 15
    for number, start in enumerate(range(0, len(data), step)):
        append(path, data[start : start + step])
        library = updated(library if number % 3 else None)
    assert contents(library) == afresh()


@in_loop
async def test_a_change_that_nothing_watches_is_found_and_a_quiet_library_is_left_alone(session, monkeypatch):
    monkeypatch.setattr(following, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(sweeping, "SWEEP_SECONDS", 0.02)
    updates, update = [], following.Indexer.update
    monkeypatch.setattr(following.Indexer, "update", lambda *given: updates.append(1) or update(*given))
    library, watched = Library(), []
    task = asyncio.create_task(library.keep_current(lambda path, _: watched.append(path) or list, list))
    await until(lambda: watched)
    await asyncio.sleep(0.3)
    assert len(updates) == 1
    append(session, jsonl(pi_entry("user", "Added")))
    await until(lambda: library.search("added"))
    task.cancel()
    await asyncio.wait([task])


@in_loop
async def test_a_change_that_another_process_indexed_first_is_still_announced(session, monkeypatch):
    monkeypatch.setattr(following, "PAUSE_SECONDS", 0)
    watchers, announced = [], []
    task = asyncio.create_task(
        Library().keep_current(lambda _, changed: watchers.append(changed) or list, lambda: announced.append(1))
    )
    await until(lambda: watchers)
    announced.clear()
    append(session, jsonl(pi_entry("user", "Added")))
    updated()
    watchers[0]()
    await until(lambda: announced)
    task.cancel()
    await asyncio.wait([task])


def test_a_turn_that_was_given_up_long_ago_is_not_unfinished(session):
    append(session, jsonl(pi_entry("user", "Unanswered")))
    assert updated().entries()[0].unfinished
    os.utime(session, (1e9, 1e9))
    assert not updated().entries()[0].unfinished
