import json
import subprocess
import sys

import pytest

from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import put
from tests.library.test_library import drive
from tests.samples import PI_HEADER, jsonl, pi_entry


def run(*arguments):
    command = [sys.executable, "-m", "loop_desktop", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def output(*arguments):
    done = run(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def chat(home):
    call = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "git push --force"}}
    records = (
        pi_entry("user", "Ship 缓存"),
        pi_entry("assistant", [{"type": "thinking", "thinking": "Careful"}, call], stopReason="toolUse"),
        pi_entry("toolResult", "pushed", toolCallId="c"),
        pi_entry("assistant", "1. **Done**"),
    )
    return put(home / ".pi/agent/sessions/p/a.jsonl", jsonl(PI_HEADER, *records) + b"broken\n")


def test_text_is_what_a_reader_sees_and_options_add_tools_and_thinking(chat):
    notice = "1 record in this file could not be read and is not shown."
    assert output("export", chat) == f"Ship 缓存\n\nRan 1 command: git push --force\n\n1. Done\n\n{notice}\n"
    full = output("export", chat, "--tools", "--thinking")
    assert all(words in full for words in ("Careful", '"command": "git push --force"', "pushed"))


def test_json_has_the_documented_shape(chat):
    document = json.loads(output("export", chat, "--format", "json"))
    assert [document[name] for name in ("version", "title", "agent", "skipped_records")] == [1, "Ship 缓存", "pi", 1]
    assert [message["role"] for message in document["messages"]] == ["user", "assistant", "assistant"]
    call = document["messages"][1]["parts"][1]
    assert [call[name] for name in ("type", "id", "status", "result")] == ["tool_call", "c", "success", "pushed"]


def test_a_listed_chat_is_exported_by_its_id_in_the_format_that_the_output_names(chat, tmp_path):
    (entry,) = json.loads(output("list", "--json"))
    assert [entry[name] for name in ("title", "agent", "project")] == ["Ship 缓存", "pi", "/project"]
    assert "1. **Done**" in output("export", entry["id"], "--format", "md")
    output("export", entry["id"], "-o", tmp_path / "a.html")
    assert "<b>Done</b>" in (tmp_path / "a.html").read_text("utf-8")


def test_search_takes_dashes_literally_and_reaches_chats_that_we_drove(chat):
    drive("elsewhere", "Never use --force \x1b[2J")
    hits = json.loads(output("search", "--force", "--json"))
    assert sorted(hit["snippet"] for hit in hits) == ["Never use --force \x1b[2J", "bash git push --force"]
    printed = output("search", "never")
    assert printed.startswith("driven")
    assert "\x1b" not in printed
    assert output("export", "driven").startswith("Never use")


def test_an_empty_library_is_an_empty_list():
    assert json.loads(output("list", "--json")) == []


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["export", "missing.jsonl"], 1, "does not exist"),
        (["export", "0123abcd"], 1, "does not exist"),
        (["export", "a", "--format", "doc"], 2, "invalid choice"),
        (["search", " "], 2, "something to search for"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(arguments, status, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert cause in done.stderr


def test_an_export_never_overwrites_its_chat(chat, tmp_path):
    saved.loop_folder(tmp_path, {"role": "user", "content": "Q"})
    for source, target in ((chat, chat), (tmp_path, tmp_path / "messages.jsonl")):
        before = target.read_bytes()
        assert "is the chat itself" in run("export", source, "-o", target).stderr
        assert target.read_bytes() == before
