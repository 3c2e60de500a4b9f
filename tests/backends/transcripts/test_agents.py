import asyncio
import json

import pytest

from loop_desktop.backends.transcripts import opencode_store
from loop_desktop.backends.transcripts.source import find_child
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import File, FileChange, Image, Notice, Role, ToolResult, ToolStatus
from loop_desktop.conversation.state import Timing
from loop_desktop.host.errors import UserError
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import (
    CODEX_HEADER,
    GEMINI_HEADER,
    append,
    calls,
    claude_record,
    event,
    following,
    gemini_message,
    item,
    model_text,
    opencode_message,
    put,
    read,
    said,
    store,
)
from tests.samples import NOON, PI_HEADER, jsonl, pi_entry, text_of

REWOUND = ""
"""The notice of a rewind has no text of its own."""


@pytest.fixture
def opened(tmp_path):
    return lambda *records: read(put(tmp_path / "a.jsonl", jsonl(*records)))


def shown(conversation):
    return text_of(*conversation.messages, timings=conversation.timings.values()).split("\n\n")


def linked(own, parent, role, content, **fields):
    return pi_entry(role, content, {"id": own, "parentId": parent}, **fields)


def test_pi_shows_the_last_branch_through_hidden_entries_and_switches_live(tmp_path):
    hidden = {"type": "model_change", "id": "m", "parentId": "a"}
    records = linked("q", None, "user", "Q"), linked("a", "q", "assistant", "A"), hidden, linked("x", "m", "user", "X")

    async def run():
        async with following(put(tmp_path / "a", jsonl(PI_HEADER, *records))) as (conversation, changed):
            append(tmp_path / "a", jsonl(linked("y", "m", "user", "Y"), linked("z", "lost", "assistant", "Z")))
            await changed()
            assert said(conversation) == ["Q", "A", REWOUND, "Y", "Z"]
            append(tmp_path / "a", jsonl(linked("back", "x", "assistant", "Back")))
            await changed()
            assert said(conversation) == ["Q", "A", REWOUND, "X", "Back"]

    asyncio.run(run())


def test_pi_tells_stopped_calls_from_unanswered_ones_and_shows_a_lone_result(opened):
    edit = {"type": "toolCall", "name": "edit", "arguments": {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}}
    conversation = opened(
        PI_HEADER,
        pi_entry("assistant", [edit | {"id": "1"}], stopReason="aborted"),
        pi_entry("assistant", [edit | {"id": "2"}], stopReason="toolUse"),
        pi_entry("toolResult", "Late", toolCallId="3", toolName="read"),
    )
    assert [call.status for call in calls(conversation)] == [ToolStatus.STOPPED, ToolStatus.NO_RESULT]
    assert calls(conversation)[0].changes == (FileChange("a", "x", "y"),)
    assert conversation.messages[-1].parts == (ToolResult("3", "read", "Late"),)


def test_claude_code_leaves_out_what_was_rewound_but_not_parallel_results(opened):
    def use(n):
        return [{"type": "tool_use", "id": n, "name": "Read", "input": {"file_path": n}}]

    def result(n):
        return [{"type": "tool_result", "tool_use_id": n, "content": f"text {n}"}]

    conversation = opened(
        claude_record("q", None, "user", "<system-reminder>Hidden</system-reminder>Q"),
        claude_record("u1", "q", "assistant", use("1"), "reply"),
        claude_record("u2", "u1", "assistant", use("2"), "reply"),
        claude_record("r2", "u2", "user", result("2")),
        claude_record("r1", "u1", "user", result("1")),
        claude_record("a", "r1", "assistant", "A"),
        {"type": "progress", "uuid": "p", "parentUuid": "a"},
        claude_record("old", "p", "user", "Rewound"),
        claude_record("older", "old", "assistant", "Rewound too"),
        claude_record("side", None, "user", "A sub-agent's", isSidechain=True),
        claude_record("new", "p", "user", "Instead", sessionId="fork"),
    )
    assert said(conversation) == ["Q", "", "A", REWOUND, "Instead"]
    assert [call.result.text for call in calls(conversation)] == ["text 1", "text 2"]
    assert conversation.info.session_id == "fork"


def test_claude_code_keeps_a_prompt_typed_mid_turn_and_stops_interrupted_calls(opened):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "Also"}}
    conversation = opened(
        claude_record("q", None, "user", "Q"),
        queued,
        claude_record("a", "q", "assistant", [{"type": "tool_use", "id": "1", "name": "Bash", "input": {}}]),
        claude_record("i", "a", "user", "[Request interrupted by user]"),
    )
    assert [message.role for message in conversation.messages] == [Role.USER, Role.USER, Role.ASSISTANT, Role.NOTICE]
    assert calls(conversation)[0].status is ToolStatus.STOPPED


@pytest.mark.parametrize("order", [1, -1])
def test_codex_shows_twins_once_in_either_order_and_keeps_repeats(opened, order):
    picture = [{"text": "Go"}, {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}]
    shown_reply = {"type": "AgentMessage", "id": "m", "content": [{"type": "Text", "text": "Done (as shown)"}]}
    turn = [
        event("task_started"),
        model_text("user", "A new kind of injected text"),
        *[item("message", role="user", content=picture), event("user_message", message="Go")][::order],
        *[event("agent_message", message="Looking"), model_text("assistant", "Looking")][::order],
        *[event("item_completed", item=shown_reply), model_text("assistant", "Done", id="m")][::order],
        event("task_complete", duration_ms=5000),
    ]
    conversation = opened(CODEX_HEADER, *({"ordinal": 1} | record for record in turn + turn))
    assert [text[:7].strip(" (a") for text in said(conversation)] == ["Go", "Looking", "Done"] * 2
    assert conversation.messages[0].parts[1:] == (Image("image/png", "AAAA"),)
    assert shown(conversation).count("Worked for 5s") == 2


def test_codex_without_events_takes_prompts_from_the_models_view(opened):
    injected = model_text("user", "<environment_context>x</environment_context>")
    request = model_text("user", "# Context from my IDE setup:\n\n## My request for Codex:\nQ")
    records = injected, request, model_text("assistant", "A"), model_text("user", "Next")
    assert said(opened(CODEX_HEADER, *records)) == ["Q", "A", "Next"]


def test_codex_undoes_rolled_back_turns_and_shows_one_divider_without_the_replacement(opened):
    turns = [r for n in "123" for r in (event("user_message", message=n), event("agent_message", message=f"A{n}"))]
    compacted = {"type": "compacted", "payload": {"message": "Sum", "replacement_history": [{"text": "1"}]}}
    conversation = opened(
        CODEX_HEADER, *turns, event("thread_rolled_back", num_turns=2), compacted, event("context_compacted")
    )
    assert said(conversation) == ["1", "A1", REWOUND, "Sum"]
    assert conversation.messages[-1].notice is Notice.COMPACTION


def test_codex_reads_exit_codes_patches_bad_arguments_and_stops(opened):
    patch = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n keep\n-old\n+new\n*** Add File: b\n+b\n*** End Patch"
    shell, edit, broken = calls(
        opened(
            CODEX_HEADER,
            item("function_call", call_id="1", name="shell", arguments='{"command":["bash","-lc","make"]}'),
            item("function_call_output", call_id="1", output='{"output":"no","metadata":{"exit_code":2}}'),
            item("custom_tool_call", call_id="2", name="apply_patch", input=patch),
            item("function_call", call_id="3", name="other", arguments="{cut"),
            event("turn_aborted", reason="interrupted"),
        )
    )
    assert (shell.target, shell.status, shell.result.text, shell.result.exit_code) == ("make", "error", "no", 2)
    assert edit.changes == (FileChange("a.py", "keep\nold\n", "keep\nnew\n"), FileChange("b", None, "b\n"))
    assert (broken.arguments, broken.status) == ("{cut", ToolStatus.STOPPED)


def test_loop_shows_each_attempt_with_its_time_and_keeps_files_skills_and_compactions(opened):
    attempts = [
        {"messageStartIndex": 0, "startedAt": NOON, "finishedAt": NOON + 5000, "stopped": True},
        {"messageStartIndex": 2, "startedAt": NOON + 9000, "finishedAt": NOON + 12000},
    ]
    header = saved.LOOP_HEADER | {
        "title": {"text": "Named"},
        "promptTimings": [attempt | {"userMessageIndex": 0} for attempt in attempts],
        "compactions": [{"historyMessageCount": 3, "summary": "Sum"}],
        "runtimeContexts": [{"userTurn": 0, "skills": [{"name": "review"}]}],
    }
    file = 'Attached UTF-8 text file (reference content):\n{"name":"a.txt","text":"hi"}'
    conversation = opened(
        header,
        {"role": "user", "content": [{"type": "text", "text": "Q"}, {"type": "text", "text": file}]},
        {"role": "assistant", "content": "Half", "stopReason": "aborted", "errorMessage": "Request was aborted"},
        {"role": "assistant", "content": "Whole", "stopReason": "stop"},
    )
    expected = ["a.txt", "Q", "You stopped after 5s", "Half", "Worked for 3s", "Whole", "Context compacted"]
    assert shown(conversation) == expected
    assert conversation.timings["0"] == Timing("0", NOON, NOON + 5000, True)
    first = conversation.messages[0]
    assert (conversation.title, first.skills, first.parts[1]) == (
        "Named",
        ("review",),
        File("a.txt", "hi", "text/plain"),
    )


def test_a_loop_folder_gives_only_its_committed_range_by_any_of_its_names(tmp_path):
    old, new = {"role": "user", "content": "Old"}, {"role": "user", "content": "New"}
    saved.loop_folder(tmp_path, new, before=jsonl(old), after=jsonl(old))
    messages = tmp_path / "messages.jsonl"
    assert [said(read(path)) for path in (tmp_path, tmp_path / "meta.json", messages)] == [["New"]] * 3
    put(messages, messages.read_text().replace("\n", "\r\n\r\n").encode("utf-16"))
    assert said(read(tmp_path)) == ["New"]
    put(messages, jsonl(old, old))
    with pytest.raises(UserError, match="damaged"):
        read(tmp_path)


def test_gemini_replaces_a_repeated_message_and_obeys_a_rewind(opened):
    call = {"id": "c", "name": "read_file", "args": {"file_path": "a"}}
    result = [{"functionResponse": {"id": "c", "response": {"output": "text"}}}]
    conversation = opened(
        GEMINI_HEADER,
        gemini_message("1", "user", [{"text": "Q"}]),
        gemini_message("2", "gemini", "A", toolCalls=[call | {"status": "scheduled"}]),
        gemini_message("2", "gemini", "A", toolCalls=[call | {"status": "success", "result": result}]),
        gemini_message("3", "user", result),
        gemini_message("4", "user", "Undone"),
        {"$rewindTo": "4"},
        {"$set": {"summary": "Named"}},
    )
    assert (said(conversation), conversation.title) == (["Q", "A", REWOUND], "Named")
    assert [(call.target, call.result.text) for call in calls(conversation)] == [("a", "text")]


def test_an_older_gemini_document_opens_with_its_project(tmp_path):
    put(tmp_path / ".project_root", b"/project\n")
    document = json.dumps(GEMINI_HEADER | {"messages": [gemini_message("1", "user", "Q")]}, indent=2)
    conversation = read(put(tmp_path / "chats" / "session-1.json", document.encode()))
    assert (said(conversation), conversation.info.project) == (["Q"], "/project")


@pytest.mark.parametrize("status", [b"Exporting session: ses_1\n", b"Exporting session: ses_1"])
def test_an_opencode_export_may_begin_with_a_status_line(tmp_path, status):
    assert said(read(put(tmp_path / "a.json", status + saved.opencode("Q", "A")))) == ["Q", "A"]


def test_opencode_hides_synthetic_text_and_knows_stops_failures_and_compactions(tmp_path):
    def tool(name, status):
        return {"type": "tool", "tool": name, "callID": name, "state": {"status": status}}

    data = saved.opencode_export(
        opencode_message("user", "Q", {"type": "text", "text": "Injected", "synthetic": True}, summary={"diffs": []}),
        opencode_message(
            "assistant", tool("invalid", "completed"), tool("bash", "running"), error={"name": "MessageAbortedError"}
        ),
        opencode_message("user", {"type": "compaction"}),
        opencode_message("assistant", "Sum", summary=True),
    )
    conversation = read(put(tmp_path / "a.json", data))
    assert said(conversation) == ["Q", "", "Sum"]
    assert conversation.messages[-1].notice is Notice.COMPACTION
    assert [call.status for call in calls(conversation)] == [ToolStatus.ERROR, ToolStatus.STOPPED]


def test_an_opencode_database_is_read_by_session_and_generation(tmp_path):
    path = store(tmp_path / "a #1 é.db", "old", opencode_message("user", "Q"), newer=[{"type": "model-switched"}])
    store(path, "migrated", opencode_message("user", "Stale"), newer=[{"id": "m1", "type": "user", "text": "Copied"}])
    store(path, "child", opencode_message("user", "Task"), parent="old")
    before = path.read_bytes()
    assert said(read(path)) == ["Q"]
    child = find_child(path, "child")
    assert said(read(child.path, child.session)) == ["Task"]
    assert said(read(path, "migrated")) == ["Copied"]
    with pytest.raises(UserError, match="prohibited"), opencode_store._connect(path) as database:
        database.execute("SELECT secret FROM credential")
    assert path.read_bytes() == before


def test_a_live_opencode_session_sends_only_what_is_new(tmp_path):
    path = store(tmp_path / "a.db", "one", opencode_message("user", "Q"))

    async def run():
        async with following(path, "one") as (conversation, changed):
            store(path, "other", opencode_message("user", "Elsewhere"))
            assert await changed() == []
            store(path, "one", opencode_message("assistant", "A"))
            assert [type(event) for event in await changed()] == [Put]
            assert said(conversation) == ["Q", "A"]

    asyncio.run(run())
