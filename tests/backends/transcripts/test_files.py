import asyncio
import json
import subprocess
import sys

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from loop_desktop.backends.transcripts.formats import readers
from loop_desktop.conversation.events import Put
from loop_desktop.host.errors import UserError
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import append, following, put, read, said
from tests.samples import jsonl, pi_entry

QUESTION, ANSWER = "Café\u2028缓存\u2029a\x85b?", "Oui 🙂"
HANDED_OVER = {
    "clean": lambda data: data,
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
    "no last line feed": bytes.rstrip,
    "powershell": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda data: data.decode().encode("utf-16-be"),
    "zstandard": lambda data: zstandard.compress(data[:70]) + zstandard.compress(data[70:]),
}


@pytest.mark.parametrize("variant", HANDED_OVER)
@pytest.mark.parametrize("write", saved.FORMATS)
def test_a_file_as_people_hand_it_over_reads_like_a_clean_one(tmp_path, write, variant):
    conversation = read(put(tmp_path / "mon résumé (1).txt", HANDED_OVER[variant](write(QUESTION, ANSWER))))
    assert said(conversation) == [QUESTION, ANSWER]
    assert conversation.info.skipped_records == 0


@pytest.mark.parametrize("write", saved.FORMATS)
def test_lone_surrogates_and_invalid_bytes_become_replacement_characters(tmp_path, write):
    data = write("aXb", "cYd").replace(b"aXb", rb"a\ud83db").replace(b"cYd", b"c\xffd")
    assert said(read(put(tmp_path / "a", data))) == ["a\ufffdb", "c\ufffdd"]


@pytest.mark.parametrize("write", saved.LINE_FORMATS)
def test_torn_and_unknown_records_are_counted_and_the_rest_is_shown(tmp_path, write):
    *start, last = write("Q", "A").splitlines(keepends=True)
    damage = last[:20] + last, b'{"type":"new","role":"new","payload":{}}\n', b"[1]\n"
    conversation = read(put(tmp_path / "a", b"".join([*start, *damage, last])))
    assert said(conversation) == ["Q", "A"]
    assert conversation.info.skipped_records == 3


@pytest.mark.parametrize("write", saved.FORMATS)
def test_very_long_lines_are_read_whole(tmp_path, write):
    long = "x" * 1_000_000
    data = write(long, "A").replace(b"{", b'{"padding":"' + b"y" * 300_000 + b'",', write is not saved.opencode)
    assert said(read(put(tmp_path / "a", data))) == [long, "A"]


@pytest.mark.parametrize("write", saved.LINE_FORMATS)
def test_a_half_written_line_appears_once_it_is_finished(tmp_path, write):
    data = write("Q", "你好")
    cut = data.index("你".encode()) + 1

    async def run():
        async with following(put(tmp_path / "a", data[:cut])) as (conversation, changed):
            assert said(conversation) == ["Q"]
            append(tmp_path / "a", data[cut:-1])
            assert [type(event) for event in await changed()] == [Put]
            append(tmp_path / "a", b"\n")
            assert await changed() == []
            assert (said(conversation), conversation.info.skipped_records) == (["Q", "你好"], 0)

    asyncio.run(run())


def test_a_followed_file_can_be_replaced_truncated_deleted_and_restored(tmp_path):
    path = put(tmp_path / "a", saved.pi("Q", "A"))

    async def run():
        async with following(path) as (conversation, changed):
            put(tmp_path / "b", saved.pi("Other", "chat") + jsonl(pi_entry("user", "More"))).replace(path)
            await changed()
            assert said(conversation) == ["Other", "chat", "More"]
            put(path, saved.pi("Other", "chat"))
            await changed()
            assert said(conversation) == ["Other", "chat"]
            for harm, cause in ((lambda: put(path, b""), "is empty"), (path.unlink, "does not exist")):
                harm()
                await changed()
                assert cause in conversation.problem.text
                assert said(conversation) == ["Other", "chat"]
            put(path, saved.codex("Back", "again"))
            await changed()
            assert (said(conversation), conversation.problem.text) == (["Back", "again"], "")

    asyncio.run(run())


def test_markdown_is_one_reply_and_follows_its_file(tmp_path):
    text = "# Notes\n\n" + saved.pi("Q", "A").decode()

    async def run():
        async with following(put(tmp_path / "a.md", text.replace("\n", "\r\n").encode())) as (conversation, changed):
            append(tmp_path / "a.md", b"More")
            await changed()
            assert (said(conversation), conversation.title) == ([text + "More"], "a.md")

    asyncio.run(run())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b'{"session_id":"x","ts":1,"text":"a line of history.jsonl"}\n', "unknown format"),
        (b'{\n "name": "package"\n}\n', "unknown format"),
        (saved.opencode("Q", "A")[:-40], "cut short"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "compressed, and damaged"),
        (b"SQLite format 3\0" + b"\xff" * 200, "not a database"),
        (jsonl(saved.LOOP_HEADER | {"version": 9}), "version 9"),
    ],
)
def test_a_file_that_cannot_be_shown_gets_a_message_with_the_cause(tmp_path, data, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "a.jsonl" if data is None else put(tmp_path / "a.jsonl", data))


@pytest.mark.parametrize("write", saved.LINE_FORMATS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_field_of_the_wrong_type_costs_at_most_its_record(tmp_path, write, data):
    *start, last = write("Q", "A").splitlines(keepends=True)
    record = place = json.loads(last)
    while isinstance(place[key := data.draw(st.sampled_from(sorted(place)))], dict) and data.draw(st.booleans()):
        place = place[key]
    place[key] = data.draw(st.sampled_from([None, 7, "x", [], [7], {}, {"a": 1}, True]))
    path = put(tmp_path / "a", b"".join(start) + jsonl(record))
    assert said(read(path))[0] == "Q"


@pytest.mark.parametrize("time", ["2026-09-21T14:13:20Z", 1_790_000_000_000, 1_790_000_000, "1790000000000"])
def test_a_time_means_the_same_however_it_is_written(tmp_path, time):
    data = jsonl(saved.LOOP_HEADER, {"role": "user", "content": "Q", "timestamp": time})
    assert read(put(tmp_path / "a", data)).messages[0].time == 1_790_000_000_000


def test_opening_a_pi_file_imports_no_other_format(tmp_path):
    script = "import sys, pathlib, loop_desktop.backends.transcripts.source as s; "
    script += "s.read_history(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    command = [sys.executable, "-c", script, put(tmp_path / "a", saved.pi("Q", "A"))]
    loaded = set(subprocess.check_output(command, text=True).split())
    first, *others = (reader.__module__ for reader in readers())
    assert first in loaded
    assert not loaded & {*others, "sqlite3", "zstandard"}
