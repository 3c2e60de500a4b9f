import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.state import ReadingPlace
from loop_desktop.host.errors import UserError
from loop_desktop.library import following as module
from loop_desktop.library.index import IndexDamaged
from loop_desktop.library.library import Library
from loop_desktop.library.writers import is_being_written
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import append, opencode_message, put, store
from tests.samples import NOON, PI_HEADER, jsonl, pi_entry, prompt


def current():
    library = Library()
    library.update()
    return library


def titles():
    return [entry.title for entry in current().entries()]


def found(query):
    return [hit.entry.title for hit in current().search(query)]


@pytest.fixture
def save(home):
    def write(name, answer="A", age=0):
        path = put(home / ".pi/agent/sessions/p" / f"{name}.jsonl", saved.pi(name, answer, session=name))
        os.utime(path, (time.time() - age,) * 2)
        return path

    return write


def drive(session, text):
    header = journal.JournalHeader("loop-desktop-journal", journal.VERSION, "pi", (), "pi", "/project")
    records = header, Put(prompt("q", text)), journal.JournalSummary("", session)
    put(journal_path("driven"), b"".join(map(journal.encode, records)))


@pytest.mark.parametrize("moved", [False, True])
def test_every_agents_chats_are_found_with_no_set_up(home, tmp_path, monkeypatch, moved):
    def folder(variable, usual):
        if moved:
            monkeypatch.setenv(variable, str(tmp_path / variable))
        return tmp_path / variable if moved else home / usual

    put(folder("PI_CODING_AGENT_DIR", ".pi/agent") / "sessions/p/a.jsonl", saved.pi("Q", "A"))
    put(folder("CLAUDE_CONFIG_DIR", ".claude") / "projects/p/a.jsonl", saved.claude("Q", "A"))
    packed = zstandard.compress(saved.codex("Q", "A"))
    put(folder("CODEX_HOME", ".codex") / "sessions/2026/01/02/rollout-a.jsonl.zst", packed)
    put(folder("LOOP_DATA_DIR", ".loop") / "sessions/global/a.jsonl", saved.loop("Q", "A"))
    put(folder("GEMINI_CLI_HOME", "") / ".gemini/tmp/p/chats/session-a.jsonl", saved.gemini("Q", "A"))
    store(folder("XDG_DATA_HOME", ".local/share") / "opencode/opencode.db", "one", opencode_message("user", "Q"))
    library = current()
    assert {entry.agent for entry in library.entries()} == {
        "pi",
        "Claude Code",
        "Codex",
        "Loop",
        "Gemini CLI",
        "OpenCode",
    }
    assert [source_text(library.read(entry).messages[0]) for entry in library.entries()] == ["Q"] * 6


def test_a_session_in_two_forms_is_listed_once_and_keeps_its_id(home):
    plain = put(home / ".codex/sessions/2026/01/02/rollout-a.jsonl", saved.codex("Plain", "A"))
    put(home / ".codex/archived_sessions/rollout-a.jsonl.zst", zstandard.compress(saved.codex("Packed", "A")))
    saved.loop_folder(home / ".loop/sessions/p/l", {"role": "user", "content": "Folder"})
    put(home / ".loop/sessions/p/l.jsonl", saved.loop("Stale", "A"))
    ids = {entry.title: entry.id for entry in current().entries()}
    assert set(ids) == {"Plain", "Folder"}
    assert found("Stale") == []
    plain.unlink()
    assert current().find(ids["Plain"]).title == "Packed"


def test_broken_files_hide_nothing_and_extra_folders_count(home, tmp_path, save):
    folder = save("good").parent
    for name, data in {"empty": b"", "binary": bytes(range(256)), "other": b'{"a":1}\n'}.items():
        put(folder / f"{name}.jsonl", data)
    put(home / ".local/share/opencode/opencode.db", b"SQLite format 3\0" + b"\xff" * 200)
    put(tmp_path / "deep/er/a.jsonl", saved.claude("extra", "A"))
    Library().marks.set_folders([tmp_path])
    assert sorted(titles()) == ["extra", "good"]
    assert len(current().unreadable()) == 4


def test_a_database_lists_both_versions_sessions_and_hides_only_children_with_a_parent(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(path := tmp_path / "[mine].db"))
    for name, parent in (("main", None), ("child", "main"), ("orphan", "gone")):
        store(path, name, opencode_message("user", f"Asked{name}"), parent=parent)
    store(path, "newer", newer=[{"type": "user", "text": "Askednewer"}])
    assert {entry.title for entry in current().entries()} == {"main", "orphan", "newer"}
    assert found("askednewer") == ["newer"]
    assert (current().find("child").session, found("askedchild")) == ("child", ["child"])
    store(path, "main", opencode_message("assistant", "Later"))
    assert found("later") == ["main"]


def test_only_what_changed_is_read_and_the_newest_comes_first(save, monkeypatch):
    files = [save(name, age=age) for name, age in (("middle", 50), ("old", 90), ("new", 10))]
    opened, real, reports = [], Path.open, []
    library = Library()
    monkeypatch.setattr(
        Path, "open", lambda path, *more, **named: opened.append(path.stem) or real(path, *more, **named)
    )
    library.update(reports.append)
    assert [entry.title for entry in library.entries()] == ["new", "middle", "old"]
    assert opened[-1] == "old"
    assert (reports[-1].done, reports[-1].total) == (3, 3)
    opened.clear()
    library.update()
    assert opened == []
    append(files[1], jsonl(pi_entry("user", "Added")))
    files[0].unlink()
    library.update()
    assert set(opened) == {"old"}
    assert (titles(), found("added"), found("middle")) == (["old", "new"], ["old"], [])
    save("old", "Rewritten")
    assert (found("added"), found("rewritten")) == ([], ["old"])


TEXT = 'Call getUserName() or parse_http_url, 请清理缓存目录。 a->b "quoted" NEAR(x) C++ 100% École HTTPServer'


@pytest.mark.parametrize(
    "query",
    [*'username getUser name http_url 缓存 存 理缓存目 录。 -> "quoted" NEAR( c++ % ÉCOLE server'.split(), "url call"],  # noqa: SIM905
)
def test_parts_of_identifiers_chinese_words_and_punctuation_match(save, query):
    save("yes", TEXT)
    save("no", "http url 缓 quoted near c")
    (hit,) = [hit for hit in current().search(query) if hit.message == "1"]
    assert hit.entry.title == "yes"
    assert {hit.snippet[start:end].lower() for start, end in hit.spans} <= set(query.lower().split())
    assert TEXT[hit.offset :].lower().startswith(tuple(query.lower().split()))


@given(st.text("ab\"*^:()-+ '\\\0缓\ud800", max_size=8))
def test_nothing_typed_is_query_syntax(save, query):
    save("zz", "zz")
    assert found(query) == []


def test_a_match_names_its_message_and_part_in_a_long_chat(home):
    call = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "make unusual-target"}}
    filler = [pi_entry("user", "filler " * 1000)] * 10
    reply = pi_entry("assistant", [{"type": "text", "text": "Now"}, call])
    put(home / ".pi/agent/sessions/a.jsonl", jsonl(PI_HEADER, *filler, reply, *filler))
    library = current()
    (hit,) = library.search("unusual-target")
    assert library.read(hit.entry).message(hit.message).parts[hit.part].id == "c"
    assert [(hit.message, hit.matches) for hit in library.search("filler", counted=True)] == [("20", 20)]


@pytest.mark.parametrize("harm", [lambda data: b"junk" * 999, lambda data: data[:4096] + b"\xff" * (len(data) - 4096)])
def test_a_damaged_index_is_rebuilt_and_the_marks_survive(save, harm):
    save("one")
    library = current()
    library.mark(library.entries()[0], pinned=True, archived=True, name="Mine", place=ReadingPlace("1", 0, 4), seen=1)
    put(library.index_path, harm(library.index_path.read_bytes()))
    assert found("one") == ["Mine"]
    put(library.index_path, harm(library.index_path.read_bytes()))
    with pytest.raises(IndexDamaged):
        library.search("one")
    (entry,) = current().entries()
    assert (entry.pinned, entry.archived, entry.unread) == (True, True, True)
    assert Library().marks_of(entry).place == ReadingPlace("1", 0, 4)


def test_marks_from_another_process_or_a_newer_release_or_a_damaged_file_are_never_lost():
    one, two = Library().marks, Library().marks
    one.change("a", pinned=True)
    two.change("b", name="B")
    assert set(Library().marks.chats) == {"a", "b"}
    put(one.path, b'{"version": 99}')
    with pytest.raises(UserError, match="newer"):
        one.change("a", pinned=False)
    assert one.path.read_bytes() == b'{"version": 99}'
    put(one.path, b'{"version": 1, "chats": {"a"')
    assert "damaged" in Library().marks.problem
    assert [path.read_bytes()[-3:] for path in one.path.parent.glob("library.damaged-*")] == [b'"a"']


def test_a_chat_that_we_drove_and_its_agent_saved_is_listed_once_with_its_pin(save):
    path = save("session", age=99)
    library = current()
    library.mark(library.entries()[0], pinned=True)
    drive("session", "Driven \ud83d here")
    library = current()
    (entry,) = library.entries()
    assert (entry.id, entry.ours, entry.pinned, entry.saved.path) == ("driven", True, True, path)
    assert entry.updated >= NOON
    assert found("driven") == ["Driven \ufffd here"]
    library.mark(entry, name="Renamed")
    assert (library.find(entry.saved.id).title, library.find("driven").pinned) == ("Renamed", True)


def test_the_library_keeps_itself_current_from_a_child_process(home, save, monkeypatch):
    monkeypatch.setattr(module, "PAUSE_SECONDS", 0)
    library, watches = Library(), {}

    def watch(path, listener):
        watches[path] = listener
        return lambda: watches.pop(path)

    async def until(condition):
        async with asyncio.timeout(40):
            while not condition():
                await asyncio.sleep(0.02)

    async def run():
        reports = []
        task = asyncio.create_task(library.keep_current(watch, lambda: reports.append(library.progress)))
        await until(lambda: home in watches)
        path = save("first")
        watches[home]()
        await until(lambda: path in watches and path.parent in watches)
        assert [entry.title for entry in library.entries()] == ["first"]
        assert (reports[-1].done, reports[-1].total, library.problem) == (1, 1, "")
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        assert not watches

    asyncio.run(run())


def test_a_session_is_being_written_if_it_just_changed_or_is_mid_turn(save):
    save("fresh")
    save("done", age=60)
    for name, age in (("working", 60), ("abandoned", 3600)):
        append(path := save(name), jsonl(pi_entry("user", "Go on")))
        os.utime(path, (time.time() - age,) * 2)
    assert {entry.title for entry in current().entries() if is_being_written(entry)} == {"fresh", "working"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
@pytest.mark.parametrize(("mode", "expected"), [("ab", True), ("rb", False)])
def test_an_idle_process_that_holds_a_session_open_for_writing_is_noticed(save, mode, expected):
    script = "import sys; file = open(*sys.argv[1:]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", script, save("held", age=3600), mode]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert is_being_written(current().entries()[0]) is expected
