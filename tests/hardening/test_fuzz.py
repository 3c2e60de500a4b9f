"""Seeded damage to everything that reads untrusted input. `FUZZ_SCALE=50` runs fifty times as many cases."""

import asyncio
import json
import os
import random
import sqlite3
from contextlib import closing, suppress

import pytest
from msgspec.structs import replace

from loop_desktop.backends.address import FileAddress
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.export.formats import TEXT_FORMATS, encoded
from loop_desktop.files import gate, local
from loop_desktop.host.errors import UserError
from loop_desktop.library.entries import Entry
from loop_desktop.library.library import Library
from loop_desktop.markup.inline import inline
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.timeline import Timeline
from tests import media_files
from tests.backends.transcripts import saved
from tests.driving import in_loop
from tests.samples import call, conversation_of, jsonl, pi_entry, reply, shown
from tests.shared_data import ROOT

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
ODD_VALUES = None, True, -1, 0, 10**30, 1e308, float("nan"), "", "1", "\ud800", "\0", [], [None], [[]], {}, {"type": []}
ODD_BYTES = b"\n", b"\0", b"\xff", b'"', b"{", b"\\", b"\r\n", b"[" * 3000, b"9" * 5000
ARGUMENTS = {"path": "a.py", "command": "ls", "edits": [{"oldText": "a", "newText": "b"}]}
TEXT = {"type": "text", "text": "out"}
PI_TOOLS = (
    pi_entry("assistant", [{"type": "toolCall", "id": "t", "name": "edit", "arguments": ARGUMENTS}], timestamp=1),
    pi_entry("toolResult", [TEXT], toolCallId="t", toolName="edit", details={"diff": "-1 a\n+1 b"}, timestamp=2),
)
NEWER_CALL = {"type": "tool", "id": "t", "name": "edit", "state": {"status": "completed", "content": [TEXT]}}
TRANSCRIPTS = {
    "pi": saved.pi("Q", "A") + jsonl(*PI_TOOLS, {"type": "compaction", "summary": "S"}),
    "loop": saved.loop("Q", "A") + jsonl(*(entry["message"] for entry in PI_TOOLS)),
    "claude": saved.claude("Q", "A")
    + jsonl(
        saved.claude_record(
            "3", "2", "assistant", [{"type": "tool_use", "id": "t", "name": "Edit", "input": ARGUMENTS}]
        ),
        saved.claude_record("4", "3", "user", [{"type": "tool_result", "tool_use_id": "t", "content": [TEXT]}]),
        saved.claude_record("5", "4", "assistant", [TEXT], timestamp="2026-01-01T00:00:00Z"),
    ),
    "codex": saved.codex("Q", "A")
    + jsonl(
        saved.item("function_call", call_id="t", name="shell", arguments=json.dumps(ARGUMENTS)),
        saved.item("function_call_output", call_id="t", output="out") | {"timestamp": "2026-01-01T00:00:00Z"},
        saved.event("task_complete"),
    ),
    "gemini": saved.gemini("Q", "A")
    + jsonl(saved.gemini_message("3", "gemini", "B", toolCalls=[{"id": "t", "name": "replace", "args": ARGUMENTS}])),
    "opencode": saved.opencode_export(
        saved.opencode_message("user", "Q", time={"created": 1}),
        saved.opencode_message(
            "assistant",
            "A",
            {"type": "tool", "callID": "t", "tool": "edit", "state": {"status": "completed", "input": ARGUMENTS}},
            time={"created": 2, "completed": 3},
        ),
    ),
    "opencode2": saved.opencode_export(
        {"id": "1", "type": "user", "text": "Q", "files": [{"mime": "image/png", "data": "AA=="}]},
        {"id": "2", "type": "assistant", "model": {"id": "m"}, "content": [TEXT, NEWER_CALL], "tokens": {"input": 1}},
        {"id": "3", "type": "idle", "outcome": "failed", "error": {"message": "E"}, "time": {"created": 3}},
    ),
    "cursor": saved.cursor("Q", "A")
    + jsonl(
        saved.cursor_message("assistant", {"type": "tool_use", "name": "StrReplace", "input": ARGUMENTS}),
        {"type": "turn_ended", "status": "error", "error": "E"},
    ),
    "copilot": jsonl(
        {"type": "session.start", "data": {"sessionId": "s"}},
        {"type": "user.message", "data": {"content": "Q"}},
        {
            "type": "assistant.message",
            "data": {"toolRequests": [{"toolCallId": "t", "name": "edit"}], "outputTokens": 1},
        },
        {"type": "tool.execution_complete", "data": {"toolCallId": "t", "result": {"content": "out"}}},
        {"type": "session.task_complete", "data": {"summary": "A"}},
    ),
    "qwen": jsonl(
        {"uuid": "1", "type": "user", "message": {"parts": [{"text": "Q"}]}},
        {"uuid": "2", "type": "assistant", "message": {"parts": [{"functionCall": {"id": "t", "args": ARGUMENTS}}]}},
        {"uuid": "3", "parentUuid": "1", "type": "user", "message": {"parts": [{"text": "Again"}]}},
    ),
    "journal": (ROOT / "tests/hardening/stored/1/journals/sample.jsonl").read_bytes(),
}
MARKDOWN = [
    *"*_`~$\\[]()<>|#!&-:\n\n\n  \t\r\0汉\u202e\ud800",
    *[
        "**",
        "```",
        "$$",
        "\\(",
        "\\)",
        "\\[",
        "\\]",
        "> ",
        "- ",
        "1. ",
        "[x] ",
        "|---|",
        "![a](",
        "](b)",
        "[a]: ",
        "word",
    ],
    *["<br>", "<sub>", "</kbd>", "<script>", "&#0;", "&#xd800;", "http://", "example.com", "javascript:", "%ff", "//["],
]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damaged(data, dice):
    if dice.random() < 0.25:
        at = dice.randrange(len(data))
        return data[:at] + dice.choice(ODD_BYTES) + data[at + dice.choice([0, 1, 40, len(data)]) :]
    whole = data.startswith(b"{\n")
    records = [json.loads(data)] if whole else list(map(json.loads, data.splitlines()))
    for _ in range(dice.randint(1, 3)):
        everywhere = list(places(records))
        (holder, key), (other, its_key) = dice.choice(everywhere), dice.choice(everywhere)
        holder[key] = json.loads(json.dumps(dice.choice(ODD_VALUES) if dice.random() < 0.7 else other[its_key]))
    layout = {"indent": 2} if whole else {"separators": (",", ":")}
    return "".join(json.dumps(record, **layout) + "\n" for record in records).encode()


def exports(conversation):
    timeline = Timeline(conversation, Display(thinking=True, all_tools=True))
    return {name: encoded(name, timeline).decode() for name in TEXT_FORMATS}


def read_both_ways(path):
    """Read a chat as the window does and as the command line does, which must agree."""

    async def in_window():
        chats = OpenChats(lambda *_: lambda: None)
        try:
            return (await chats.open(FileAddress(str(path)))).conversation
        finally:
            await chats.close_all()

    try:
        exported = Library().read(Entry(id="", file=str(path)))
    except UserError:
        with pytest.raises(UserError):
            asyncio.run(in_window())
        raise
    assert ascii(asyncio.run(in_window()).messages) == ascii(exported.messages)
    return exported


@pytest.mark.parametrize("agent", TRANSCRIPTS)
def test_a_damaged_transcript_is_shown_or_refused_in_words(agent, tmp_path):
    path, opened = tmp_path / "session.jsonl", 0
    for seed in range(60 * SCALE):
        path.write_bytes(damaged(TRANSCRIPTS[agent], random.Random(seed)))
        with suppress(UserError):
            opened += bool(json.loads(exports(read_both_ways(path))["json"])["messages"])
    assert opened > 30 * SCALE


def damaged_database(folder, dice):
    path = saved.store(folder / "opencode.db", "s", *json.loads(TRANSCRIPTS["opencode"])["messages"])
    with closing(sqlite3.connect(path)) as database, database:
        table = dice.choice(["session", "message", "part", "part"])
        rows = database.execute(f"SELECT rowid, * FROM {table}")
        column, row = dice.choice([each[0] for each in rows.description[1:]]), dice.choice(rows.fetchall())
        value = dice.choice([None, -1, 1e308, "", "{", "[]", "null", b"\xff"])
        if table != "session" and dice.random() < 0.5:
            column, value = "data", damaged(row[-1].encode(), dice).decode(errors="replace")
        database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row[0]))
    if dice.random() < 0.2:
        data = path.read_bytes()
        at = dice.randrange(len(data))
        path.write_bytes(data[:at] + dice.randbytes(200) + data[at + dice.choice([200, len(data)]) :])
    return path


def damaged_folder(folder, dice):
    meta = saved.loop_folder(folder, {"role": "user", "content": "Q"}, *(entry["message"] for entry in PI_TOOLS))
    victim = dice.choice([meta, meta, folder / "messages.jsonl"])
    victim.write_bytes(damaged(victim.read_bytes(), dice))
    return meta


@pytest.mark.parametrize("make", [damaged_database, damaged_folder])
def test_a_damaged_database_or_folder_is_shown_or_refused_in_words(make, tmp_path):
    opened = 0
    for seed in range(60 * SCALE):
        with suppress(UserError):
            conversation = read_both_ways(make(tmp_path / str(seed), random.Random(seed)))
            opened += bool(json.loads(exports(conversation)["json"])["messages"])
    assert opened > 10 * SCALE


def test_half_a_surrogate_pair_in_a_tools_arguments_is_shown():
    broken = replace(call("t"), arguments={"path": "before\ud800after"})
    assert "before?after" in exports(conversation_of(reply("a", broken)))["txt"]


def test_any_markdown_is_shown_to_its_end_and_never_becomes_a_script():
    for seed in range(300 * SCALE):
        dice = random.Random(seed)
        text = "".join(dice.choice(MARKDOWN) * dice.choice([1, 1, 1, 2, 60]) for _ in range(dice.randint(1, 30)))
        made = exports(conversation_of(reply("a", text + "\n\nLast")))
        assert "Last" in made["txt"], text
        assert "<script" not in made["html"], text
        assert 'href="javascript:' not in made["html"], text


@pytest.mark.parametrize("opening", ["> ", "- ", "1. ", "[", "![", "*a ", "**_", "<sub>", "\\(", "[a]("])
def test_nesting_of_any_depth_keeps_its_words(opening):
    assert "innermost" in shown(opening * 1500 + "innermost")


@pytest.mark.skipif(os.name == "nt", reason="making links needs a privilege")
@in_loop
async def test_no_destination_reads_a_file_outside_the_project(tmp_path, monkeypatch):
    # Deep enough that no run of `..` leaves the test's own folder.
    root = tmp_path.joinpath(*"abcdef")
    project, outside = root / "project", root / "project2"
    for folder, colour in ((project, "green"), (project / "sub", "green"), (outside, "red"), (root, "red")):
        folder.mkdir(parents=True, exist_ok=True)
        media_files.picture(folder / "a.png", colour, (4, 4))
    for name, target in {"out": outside, "out.png": outside / "a.png", "ring": project / "ring"}.items():
        (project / name).symlink_to(target)
    os.mkfifo(project / "pipe.png")
    monkeypatch.setattr(local, "temporary_folders", list)
    monkeypatch.setattr(gate, "_download", lambda address: pytest.fail(f"{address} was taken for a web address"))
    steps = "..", "..", "%2e%2e", ".", "sub", "out", "ring", "project", "project2", "%00", "x" * 300, "a.png"
    read = 0
    for seed in range(600 * SCALE):
        dice = random.Random(seed)
        written = dice.choice(["./", f"{project}/", f"{project.as_uri()}/"])
        written += "".join(dice.choice(steps) + dice.choice(["/", "/", "\\", "%2f"]) for _ in range(dice.randrange(5)))
        written += dice.choice(["a.png", "a.png", "out.png", "pipe.png"]) + dice.choice(
            ["", "", ":3", "#L1", "?a", "/"]
        )
        conversation = conversation_of(reply("a", text := f"![x](<{written}>)"))
        conversation.info = replace(conversation.info, project=str(project))
        for link in inline(text).links:
            with suppress(UserError):
                image = await gate.Gate(local.local_files(conversation)).image(link.target)
                assert image.data == (project / "a.png").read_bytes(), written
                read += 1
    assert read > 30 * SCALE
