"""Rewinds, threads that go on in another file, and what newer agents write."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest
import zstandard

from loop_desktop.conversation.messages import Ending, Notice, ToolKind, ToolStatus, source_text
from loop_desktop.conversation.spending import all_requests, spending_of
from loop_desktop.library.library import Library
from loop_desktop.library.usage import total_of
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import CODEX_HEADER, append, calls, event, item, model_text, put, said
from tests.backends.transcripts.saved import claude_record as record
from tests.backends.transcripts.test_truth import at, prompts, read, result, text_of, use
from tests.samples import NOON, jsonl

__all__ = ["read"]

THREAD, FORK, SIBLING, EDIT, SECOND_EDIT = (f"{n:036}" for n in range(1, 6))
TWO_TURNS = (
    record("1", None, "user", "One"),
    record("2", "1", "assistant", "First."),
    record("3", "2", "user", "Two"),
    record("4", "3", "assistant", "Second."),
)


def rewound(chat):
    return [list(map(source_text, message.rewound)) for message in chat.messages if message.notice is Notice.REWOUND]


def updated():
    library = Library()
    library.update()
    return library


def compaction(uuid, parent):
    return {"type": "system", "subtype": "compact_boundary", "uuid": uuid, "logicalParentUuid": parent}


def test_rewound_turns_leave_a_notice_that_holds_them(read):
    chat = read(*TWO_TURNS, record("5", "2", "user", "Instead"))
    assert text_of(chat) == "One\n\nFirst.\n\n1 turn was rewound here\n\nInstead"
    assert rewound(chat) == [["Two", "Second."]]


def test_a_rewind_in_a_watched_file_reads_as_it_does_afterwards(tmp_path):
    path = put(tmp_path / "c.jsonl", jsonl(*TWO_TURNS))

    async def watch():
        async with saved.following(path) as (chat, changed):
            for later in (
                record("5", "2", "user", "B"),
                record("6", "5", "assistant", "b"),
                record("7", "2", "user", "C"),
            ):
                append(path, jsonl(later))
                await changed()
            return chat

    chat = asyncio.run(watch())
    assert chat.messages == saved.read(path).messages
    assert rewound(chat) == [["Two", "Second.", "B", "b"]]


@pytest.mark.parametrize(
    "later",
    [
        [compaction("5", "4"), record("6", "1", "user", "<command-name>/compact</command-name>")],
        [compaction("5", "4"), record("6", "1", "user", "Three")],
        [compaction("5", "4"), record("6", "2", "assistant", "More.")],
        [record("6", "0", "user", "<bash-input>ls</bash-input>")],
    ],
)
def test_a_claude_record_with_a_stale_parent_is_no_rewind(read, later):
    chat = read(record("0", None, "user", "Caveat", isMeta=True), *TWO_TURNS, *later)
    assert said(chat)[:4] == ["One", "First.", "Two", "Second."]
    assert rewound(chat) == []


def test_a_command_can_be_the_first_thing_after_a_rewind(read):
    assert rewound(read(*TWO_TURNS, record("5", "2", "user", "<bash-input>ls</bash-input>"))) == [["Two", "Second."]]


def test_a_result_that_is_written_before_its_call_joins_it(read):
    early = record("3", "2", "user", result("t", "built")), record("2", "1", "assistant", use("t"))
    chat = read(TWO_TURNS[0], *early, record("4", "3", "assistant", "Done."))
    assert [call.result.text for call in calls(chat)] == ["built"]
    assert text_of(chat) == "One\n\nRan 1 command: make\n\nDone."


@pytest.mark.parametrize(
    ("content", "fields", "typed"),
    [
        (
            '<channel source="chat" user="a">\nIs it up?\n</channel>',
            {"isMeta": True, "origin": {"kind": "channel"}},
            ["Is it up?"],
        ),
        ('Why <pasted_content id="1">\nE1\n</pasted_content id="1">?', {}, ["Why E1?"]),
        ("Explain <pasted_content> tags", {}, ["Explain <pasted_content> tags"]),
        ('<cross-session-message from-name="db">\nMerged.\n</cross-session-message>', {}, []),
    ],
)
def test_claudes_wrappers_are_not_the_users_words(read, content, fields, typed):
    chat = read(record("1", None, "user", content, **fields))
    assert prompts(chat) == typed
    assert "</" not in text_of(chat)


def test_a_tool_on_the_providers_server_is_a_call_and_an_unknown_block_is_counted(read):
    call = {"type": "server_tool_use", "id": "s", "name": "advisor", "input": {}}
    advice = {"type": "advisor_tool_result", "tool_use_id": "s", "content": {"text": "Lock first."}}
    bookkeeping = {"type": "file-history-delta"}, {"type": "fork-context-ref"}
    chat = read(TWO_TURNS[0], record("2", "1", "assistant", [call, advice, {"type": "hologram"}]), *bookkeeping)
    assert [call.result.text for call in calls(chat)] == ["Lock first."]
    assert chat.info.skipped_records == 1


def tokens(last, total):
    info = {"last_token_usage": {"input_tokens": last}, "total_token_usage": {"total_tokens": total}}
    return event("token_count", info=info)


def turn(question, last, total):
    return event("user_message", message=question), model_text("assistant", question.lower()), tokens(last, total)


def rollout(home, name, *records, base=None, day="01/02", **fields):
    header = {"id": name.partition("_")[0], "timestamp": f"2026-{day.replace('/', '-')}T10:00:00Z", **fields}
    if base:
        header["history_base"] = {"thread_id": base[0], "end_ordinal_exclusive": base[1]}
    lines = enumerate([{"type": "session_meta", "payload": header}, *records], base[1] if base else 0)
    data = jsonl(*({"ordinal": n, "timestamp": header["timestamp"]} | line for n, line in lines))
    return put(home / f".codex/sessions/2026/{day}/rollout-{day[-2:]}-{name}.jsonl", data)


def test_an_edited_codex_thread_is_one_whole_chat_under_its_first_id(home):
    rollout(home, THREAD, *turn("A", 1, 1), *turn("B", 10, 11))
    (before,) = updated().entries()
    rollout(home, f"{THREAD}_{EDIT}", *turn("C", 100, 101), base=(THREAD, 4), day="01/03")
    rollout(home, f"{THREAD}_{SECOND_EDIT}", *turn("D", 1000, 1001), base=(THREAD, 4), day="02/04")
    library = updated()
    (entry,) = library.entries()
    chat = library.read(entry)
    assert entry.id == before.id
    assert prompts(chat) == ["A", "D"]
    assert rewound(chat) == [["B", "b", "C", "c"]]
    assert total_of(library.uses()).input == 1111


def test_a_fork_of_a_fork_begins_with_both_even_if_one_is_archived_and_compressed(home):
    first = rollout(home, THREAD, *turn("A", 1, 1), *turn("B", 10, 11))
    put(home / f".codex/archived_sessions/{first.name}.zst", zstandard.compress(first.read_bytes()))
    first.unlink()
    rollout(home, FORK, *turn("C", 100, 101), base=(THREAD, 4), day="01/03", forked_from_id=THREAD)
    path = rollout(home, SIBLING, *turn("D", 1000, 1101), base=(FORK, 8), day="01/04", forked_from_id=FORK)
    assert said(saved.read(path)) == ["A", "a", "C", "c", "D", "d"]
    assert total_of(updated().uses()).input == 1111


@pytest.mark.parametrize("base", [THREAD, FORK, "../*"])
def test_a_fork_whose_beginning_is_missing_says_so(home, base):
    assert "which is missing" in text_of(saved.read(rollout(home, FORK, *turn("C", 1, 1), base=(base, 4))))


def test_old_forks_count_their_lost_parents_tokens_once_and_their_own_equal_ones_twice(home):
    for name, day in (FORK, "01/03"), (SIBLING, "01/04"):
        own = tokens(10, 11) | {"timestamp": "2026-02-01T10:00:00Z"}
        path = rollout(home, name, *turn("A", 1, 1), own, day=day, forked_from_id=THREAD)
    assert total_of(updated().uses()).input == 21
    next(home.glob(f".codex/sessions/*/*/*/*{FORK}.jsonl")).unlink()
    assert path.exists()
    assert total_of(updated().uses()).input == 11


def test_a_codex_turns_error_is_shown_once(read):
    ended = event("task_complete", error={"message": "No quota."})
    for before in [], [event("error", message="No quota.")]:
        assert text_of(read(CODEX_HEADER, event("user_message", message="Go"), *before, ended)) == "Go\n\nNo quota."


def test_a_goal_is_a_prompt_only_when_the_user_sets_it(read):
    goal = event("thread_goal_updated", goal={"objective": "No warnings"})
    models = event("thread_goal_updated", goal={"objective": "Its own"}, turnId="t")
    assert prompts(read(CODEX_HEADER, goal, model_text("assistant", "On it."), goal, models)) == ["No warnings"]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<app-context>\nurl\n</app-context>\n\n## My request:\nFix it", "Fix it"),
        ("# Files mentioned by the user:\n\n## a\n\n## My request:\nFix it", "Fix it"),
        ("# Bug\n\nIt leaks.\n\n## My request:\nFix it", "# Bug\n\nIt leaks.\n\n## My request:\nFix it"),
        (
            "# Diff comments:\n\n## Comment 1\nFile: a.py\nSide: R\nLines: 3\nComment:\nLeak.\n\n"
            "## My request for Codex:\nFix",
            "Fix\n\na.py:3\nLeak.",
        ),
    ],
)
def test_a_codex_prompt_keeps_what_the_user_wrote(read, sent, typed):
    assert prompts(read(CODEX_HEADER, event("user_message", message=sent))) == [typed]


def test_a_line_is_traced_through_a_patch_in_another_folder_and_a_move(home):
    def patching(prompt, second, command):
        call = item("function_call", call_id=prompt, name="shell", arguments=json.dumps({"command": command}))
        output = item("function_call_output", call_id=prompt, output="Done")
        return [line | at(second) for line in (event("user_message", message=prompt), call, output)]

    adding = "cd 'my api' && apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.py\n+old\n*** End Patch\nE"
    moving = (
        "apply_patch <<E\n*** Begin Patch\n*** Update File: my api/a.py\n*** Move to: b.py\n@@\n+new\n*** End Patch"
    )
    rollout(home, THREAD, *patching("Add", 1, adding), *patching("Move", 2, moving), cwd=str(home))
    library = updated()
    assert [traced.prompt for traced in library.trace(home / "b.py", "old").turns] == ["Add"]
    assert [traced.prompt for traced in library.trace(home / "b.py", "new").turns] == ["Move"]


@pytest.mark.parametrize(
    ("model", "tier", "cost"),
    [("gpt-5.4", None, 0.25), ("gpt-5.4", "priority", 0.5), ("gpt-5.5", "fast", 1.25), ("gpt-4", "fast", None)],
)
def test_a_faster_service_has_its_own_price(home, model, tier, cost):
    settings = event("thread_settings_applied", thread_settings={"model": model, "service_tier": tier})
    rollout(home, THREAD, settings, *turn("A", 100_000, 100_000), day="09/01")
    assert total_of(updated().uses()).cost == pytest.approx(cost)


def test_claudes_fast_mode_has_its_own_price(home):
    reply = record("2", "1", "assistant", "Done.", "r", timestamp="2026-09-01T10:00:00Z")
    reply["message"] |= {"model": "claude-opus-4-8", "usage": {"input_tokens": 100_000, "speed": "fast"}}
    put(home / ".claude/projects/p/c.jsonl", jsonl(TWO_TURNS[0], reply))
    assert total_of(updated().uses()).cost == pytest.approx(1)


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("cafe\u0301 menu", "café"),
        ("café menu", "cafe\u0301"),
        ("İzmir", "izmir"),
        ("ılık", "ILIK"),
        ("Straße", "strasse"),
    ],
)
def test_search_finds_a_word_however_its_letters_are_written(home, written, typed):
    put(home / ".claude/projects/p/c.jsonl", saved.claude(written, "Yes."))
    assert len(updated().search(typed)) == 1


def copilot(*events):
    return [{"type": kind, "data": data} for kind, data in (("session.start", {"sessionId": "s"}), *events)]


def test_copilots_answer_in_autopilot_and_a_prompt_without_content_are_shown(read):
    prompt = "user.message", {"content": "", "transformedContent": "<current_datetime>now</current_datetime>\n\nSort"}
    assert said(read(*copilot(prompt, ("session.task_complete", {"summary": "Sorted."})))) == ["Sort", "Sorted."]


REPLY = "assistant.message", {"content": "A", "model": "m", "outputTokens": 5}
RECORDED = "session.usage_record", {"usage": {"model": "m", "outputTokens": 5}}


def shutdown(output):
    return "session.shutdown", {"modelMetrics": {"m": {"usage": {"outputTokens": output}}}}


@pytest.mark.parametrize(
    ("events", "output"),
    [
        ([REPLY, REPLY], 10),
        ([REPLY, shutdown(7), REPLY], 12),
        ([shutdown(70), shutdown(90)], 90),
        ([shutdown(70), REPLY, shutdown(20)], 90),
        ([REPLY, RECORDED, REPLY, RECORDED, shutdown(10)], 10),
    ],
)
def test_copilots_tokens_count_once_however_its_session_ended(read, events, output):
    assert spending_of(all_requests(read(*copilot(*events)))).output == output


def test_a_diff_without_hunks_leaves_the_calls_own_texts(read):
    edit = {"id": "t", "name": "edit", "args": {"file_path": "a", "old_string": " x", "new_string": "x"}}
    answer = {"uuid": "2", "type": "tool_result", "message": {"parts": [{"functionResponse": {"id": "t"}}]}}
    answer["toolCallResult"] = {"resultDisplay": {"fileDiff": "--- a\n+++ a\n"}}
    (call,) = calls(read({"uuid": "1", "type": "assistant", "message": {"parts": [{"functionCall": edit}]}}, answer))
    assert [(change.old_text, change.patch) for change in call.changes] == [(" x", "")]


def newer(kind, text, **fields):
    return {"type": kind, "text": text, "content": [{"type": "text", "text": text}], **fields}


def test_what_opencode_undid_is_rewound_until_it_is_redone(tmp_path):
    messages = [
        saved.opencode_message(role, text) for role, text in zip(["user", "assistant"] * 2, "AaBb", strict=True)
    ]
    path = saved.store(tmp_path / "opencode.db", "s", *messages)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("ALTER TABLE session ADD revert")
        database.execute("UPDATE session SET revert = ?", ('{"messageID": "m2"}',))
        assert rewound(saved.read(path)) == [["B", "b"]]
        database.execute("UPDATE session SET revert = NULL")
    assert said(saved.read(path)) == list("AaBb")


def test_a_session_that_both_opencodes_went_on_with_has_each_message_once(home):
    older = [saved.opencode_message(role, text) for role, text in zip(["user", "assistant"] * 2, "AaBb", strict=True)]
    copied = newer("user", "A", id="m0"), newer("assistant", "a", id="m1")
    added = newer("user", "C", at=8), newer("assistant", "c", at=9, tokens={"input": 7})
    saved.store(home / ".local/share/opencode/opencode.db", "s", *older, newer=[*copied, *added])
    library = updated()
    (entry,) = library.entries()
    assert said(library.read(entry)) == list("AaBbCc")
    assert total_of(library.uses()).input == 7


def test_opencode_2s_calls_and_endings(read):
    content = [{"type": "text", "text": "boom"}, {"type": "text", "text": "Exited with code 3"}]
    state = {"status": "completed", "input": {"command": "make"}, "content": content, "metadata": {"exit": 3}}
    reply = {"type": "assistant", "content": [{"type": "tool", "id": "t", "name": "shell", "state": state}]}
    failure = {"type": "idle", "outcome": "failed", "error": {"message": "No model."}}
    chat = read({"info": {"id": "s"}, "messages": [newer("user", "Go"), reply, failure, {"type": "hologram"}]})
    (call,) = calls(chat)
    assert (call.kind, call.status, call.result.text) == (ToolKind.COMMAND, ToolStatus.ERROR, "boom")
    assert chat.messages[-1].error == "No model."
    assert chat.info.skipped_records == 1


def test_an_opencode_reply_that_is_being_written_leaves_its_chat_unfinished(read):
    reply = saved.opencode_message("assistant", "So", time={"created": NOON})
    assert read({"info": {"id": "s"}, "messages": [reply]}).messages[-1].ending is Ending.CONTINUES


def test_the_context_that_cursor_sends_by_itself_is_no_prompt(read):
    texts = "<user_info>OS: linux</user_info>", "<user_info>…</user_info><user_query>Go</user_query>", "<b>Mine</b>"
    assert said(read(*(saved.cursor_message("user", text) for text in texts))) == ["Go", "<b>Mine</b>"]


def test_a_cursor_chat_is_listed_under_its_project_and_searched(home):
    project = home / "my.app"
    project.mkdir()
    slug = "-".join("".join(c if c.isalnum() else " " for c in str(project.resolve())).split())
    asked = "<timestamp>Tuesday, Nov 3, 2026, 9:05 PM (UTC-7)</timestamp>\n<user_query>\nCount them\n</user_query>"
    listing = {"type": "tool_use", "name": "Shell", "input": {"command": "ls"}}
    records = (
        saved.cursor_message("user", asked),
        saved.cursor_message("assistant", "Looking.\n\n[REDACTED]", listing),
        {"type": "turn_ended", "status": "error", "error": "No quota."},
    )
    put(home / f".cursor/projects/{slug}/agent-transcripts/c/c.jsonl", jsonl(*records))
    put(home / f".cursor/projects/{slug}/agent-transcripts/c/subagents/d.jsonl", saved.cursor("Help", "Yes."))
    library = updated()
    (entry,) = library.entries()
    chat = library.read(entry)
    assert (entry.agent, entry.project, entry.title) == ("Cursor", str(project.resolve()), "Count them")
    assert chat.messages[0].time == 1_793_765_100_000
    assert said(chat) == ["Count them", "Looking.", ""]
    assert (calls(chat)[0].target, chat.messages[-1].error) == ("ls", "No quota.")
    assert [hit.entry.id for hit in library.search("looking")] == [entry.id]
