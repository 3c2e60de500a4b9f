"""Nothing that the user said is lost, and nothing that a program injected is shown as theirs."""

import asyncio

import pytest

from loop_desktop.backends.transcripts.source import read_history
from loop_desktop.conversation.messages import File, Role, ToolKind, ToolStatus, source_text
from loop_desktop.library.discovery import Discovery, agents_places
from loop_desktop.timeline.text import text_between
from loop_desktop.timeline.timeline import Timeline
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import CODEX_HEADER, append, calls, event, item, model_text, put, said
from tests.backends.transcripts.saved import claude_record as record
from tests.samples import PI_HEADER, jsonl, pi_entry

REJECTED = "The user doesn't want to proceed with this tool use. It was rejected."


@pytest.fixture
def read(tmp_path):
    return lambda *records: saved.read(put(tmp_path / "chat.jsonl", jsonl(*records)))


def prompts(conversation):
    return [source_text(message) for message in conversation.messages if message.role is Role.USER]


def text_of(conversation):
    return "".join(text_between(Timeline(conversation)))


def use(call_id):
    return [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "make"}}]


def result(call_id, text="ok", **fields):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": text, **fields}]


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


def queued(text):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}}


def at(second):
    return {"timestamp": f"2026-01-01T10:{second // 60:02}:{second % 60:02}Z"}


@pytest.mark.parametrize(
    ("between", "typed"),
    [
        ([queue("enqueue", "a"), queue("enqueue", "b"), queue("remove"), queue("remove")], ["a", "b"]),
        ([queue("enqueue", [{"type": "text", "text": "a"}]), queue("remove")], ["a"]),
        ([queue("enqueue", "a"), queue("remove"), queued("a")], ["a"]),
        ([queue("enqueue", "a"), queued("a"), queue("remove")], ["a"]),
        ([queue("enqueue", "a"), queue("popAll"), queue("remove")], []),
        ([queue("enqueue", "a"), queue("dequeue"), queue("enqueue", "b"), queue("remove")], ["b"]),
        ([queue("enqueue", "<task-notification>done</task-notification>"), queue("remove")], []),
    ],
)
def test_a_prompt_typed_in_mid_turn_is_shown_once(read, between, typed):
    opening = record("1", None, "user", "Build"), record("2", "1", "assistant", use("t"), "r")
    chat = read(*opening, *between, record("3", "2", "user", result("t")), record("4", "3", "assistant", "Built."))
    assert prompts(chat) == ["Build", *typed]
    assert said(chat)[-1] == "Built."
    assert chat.info.skipped_records == 0


def test_the_words_of_a_rejection_are_the_users_even_among_parallel_calls(read):
    chat = read(
        record("1", None, "user", "Build"),
        record("2", "1", "assistant", use("a"), "r"),
        record("3", "2", "assistant", use("b"), "r"),
        record("4", "2", "user", result("a", f"{REJECTED} To go on, the user said:\nuse ninja", is_error=True)),
        record("5", "3", "user", result("b", REJECTED, is_error=True)),
        record("6", "5", "assistant", "I will."),
    )
    assert said(chat) == ["Build", "", "use ninja", "I will."]
    assert prompts(chat) == ["Build", "use ninja"]
    assert [call.status for call in calls(chat)] == [ToolStatus.REJECTED] * 2


@pytest.mark.parametrize(
    ("summary", "leaf", "title"),
    [("Ours", "1", "Ours"), ("Theirs", "9", "Build it"), ("API Error: 401 no key", "1", "Build it")],
)
def test_a_summary_is_the_title_only_if_it_describes_this_session(read, summary, leaf, title):
    heading = {"type": "summary", "summary": summary, "leafUuid": leaf}
    assert read(heading, record("1", None, "user", "Build it")).title == title


def test_the_title_is_the_first_prompt_that_says_something(read):
    assert read(PI_HEADER, *(pi_entry("user", text) for text in ("/mode", "hi!", "Port it"))).title == "Port it"
    assert read(PI_HEADER, pi_entry("user", "/mode")).title == "/mode"
    command = "<command-name>/{}</command-name><command-args>{}</command-args>".format
    chat = read(
        record("1", None, "user", command("model", "big")),
        record("2", "1", "user", command("review", "the parser")),
        record("3", "2", "assistant", "Fine."),
    )
    assert chat.title == "/review the parser"


def test_a_teammates_message_is_a_notice(read):
    words = '<teammate-message teammate_id="qa" color="red">\nAll green.\n</teammate-message>'
    chat = read(record("1", None, "user", "Go"), record("2", "1", "user", words))
    assert prompts(chat) == ["Go"]
    assert text_of(chat) == "Go\n\nqa\n\nAll green."


def test_records_that_share_a_line_are_all_read(tmp_path):
    chat = saved.read(put(tmp_path / "c.jsonl", saved.pi("One", "Two")[:-1] + jsonl(pi_entry("user", "Three"))))
    assert (said(chat), chat.info.skipped_records) == (["One", "Two", "Three"], 0)


def test_a_claude_turn_is_timed_by_its_records_without_the_wait_before_a_command(read):
    chat = read(
        record("1", None, "user", "Build", **at(0)),
        record("2", "1", "assistant", "Built.", "a", **at(7)),
        record("3", "2", "user", "<command-name>/review</command-name>", **at(600)),
        record("4", "3", "assistant", "Fine.", "b", **at(603)),
    )
    assert text_of(chat).split("\n\n") == ["Build", "Worked for 7s", "Built.", "/review", "Worked for 3s", "Fine."]


def test_a_watched_turn_that_goes_on_is_no_longer_said_to_have_ended(tmp_path):
    opening = record("1", None, "user", "Build", **at(0)), record("2", "1", "assistant", "Soon.", "a", **at(2))
    path = put(tmp_path / "c.jsonl", jsonl(*opening))

    async def watch():
        async with saved.following(path) as (chat, changed):
            append(path, jsonl(record("3", "2", "assistant", use("t"), "a", **at(3))))
            await changed()
            return text_of(chat)

    assert "Worked for" not in asyncio.run(watch())


def test_a_file_without_a_message_says_so(read):
    assert text_of(read(PI_HEADER)) == "No message was found in this file."
    assert "No message" in text_of(read(record("1", None, "user", None), record("2", "1", "assistant", None)))


PLAN = event("item_completed", item={"type": "Plan", "text": "Step one\n"})
SEEN = event("agent_message", message="Before.\n\n\nAfter.")
WRITTEN = model_text("assistant", "Before.\n\n<proposed_plan>\nStep one\n</proposed_plan>\nAfter.")


@pytest.mark.parametrize("order", [(PLAN, SEEN, WRITTEN), (SEEN, PLAN, WRITTEN), (WRITTEN, PLAN, SEEN), (WRITTEN,)])
def test_a_codex_plan_is_shown_once_and_where_the_model_wrote_it(read, order):
    chat = read(CODEX_HEADER, event("user_message", message="Plan"), *order)
    assert [words in said(chat)[1] for words in ("Before.", "Step one", "After.")] == [True] * 3
    text = text_of(chat)
    assert text.count("Step one") == text.count("Before.") == 1
    assert text.index("Before.") < text.index("Step one") < text.index("After.")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Yes.\n\n<oai-mem-citation>\nnotes:1\n</oai-mem-citation>", "Yes."),
        ("Yes. \ue200cite\ue202turn1view0\ue201", "Yes."),
        ('Yes.\n\n::git-push{cwd="/p"}', "Yes."),
        ('::code-comment{title="Leak" body="Close \\"f\\"." file="a.py" start=3}', 'Leak a.py:3\n\nClose "f".'),
        ('```\n::git-push{cwd="/p"}\n```', '::git-push{cwd="/p"}'),
    ],
)
def test_codexs_marks_for_its_own_app_are_not_shown_raw(read, written, shown):
    twins = event("agent_message", message=written.partition("<oai")[0]), model_text("assistant", written)
    assert text_of(read(CODEX_HEADER, *twins)) == shown


@pytest.mark.parametrize(
    ("name", "output", "status"),
    [
        ("spawn_agent", "Too many agents.", ToolStatus.ERROR),
        ("spawn_agent", '{"agent_id": "a"}', ToolStatus.SUCCESS),
        ("apply_patch", "apply_patch verification failed: no such line", ToolStatus.ERROR),
        ("shell", "exec command rejected by user", ToolStatus.REJECTED),
        ("shell", "aborted by user after 2.0s", ToolStatus.STOPPED),
    ],
)
def test_a_codex_call_that_was_refused_is_no_success(read, name, output, status):
    call = item("function_call", call_id="c", name=name, arguments="{}")
    chat = read(CODEX_HEADER, call, item("function_call_output", call_id="c", output=output))
    assert calls(chat)[0].status is status


def test_an_mcp_call_names_its_server_and_tool(read):
    (call,) = calls(read(CODEX_HEADER, item("function_call", call_id="c", name="mcp__issue_desk__close_ticket")))
    assert (call.kind, call.target) == (ToolKind.MCP, "issue_desk: close ticket")


def test_a_codex_thread_has_its_latest_name_and_a_review_has_its_parent(tmp_path):
    put(tmp_path / "session_index.jsonl", jsonl({"id": "x", "thread_name": "Old"}, {"id": "x", "thread_name": "New"}))
    header = {"type": "session_meta", "payload": {"id": "x", "parent_thread_id": "p", "source": {"subagent": "review"}}}
    history = read_history(put(tmp_path / "sessions/2026/01/02/rollout-x.jsonl", jsonl(header)))
    assert (history.info.title, history.parent) == ("New", "p")


def test_a_pi_prompt_is_shown_as_it_was_typed(read):
    skill = '<skill name="tidy" location="/s/SKILL.md">\nLong rules.\n</skill>\n\nthe docs'
    files = '<file name="/p/a.txt">\nA\n</file>\n<file name="/p/b.txt">\nB\n</file>\ncompare'
    chat = read(PI_HEADER, pi_entry("user", skill), pi_entry("user", files))
    assert said(chat) == ["/skill:tidy the docs", "compare"]
    assert chat.messages[1].parts[:2] == (File("a.txt", "A\n", "text/plain"), File("b.txt", "B\n", "text/plain"))


def test_renaming_a_codex_thread_makes_the_library_read_it_again(home):
    thread = "0" * 36
    path = put(home / f".codex/sessions/rollout-2026-{thread}.jsonl", jsonl(CODEX_HEADER))
    stamps = set()
    for name in ("One", "Another"):
        put(home / ".codex/session_index.jsonl", jsonl({"id": thread, "thread_name": name}))
        stamps.add(Discovery(agents_places()).files[str(path.resolve())].stamp)
    assert len(stamps) == 2
