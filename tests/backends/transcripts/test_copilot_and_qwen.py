import json

import pytest

from loop_desktop.backends.copilot_todos import Todos
from loop_desktop.backends.transcripts.source import find_child, read_history
from loop_desktop.conversation.messages import Notice, Role, Step, ToolStatus, source_text
from loop_desktop.library.library import Library
from tests.backends.transcripts.saved import calls, opencode_message, put, read, store
from tests.samples import jsonl
from tests.shared_data import shared


def prompts(conversation):
    return [source_text(message) for message in conversation.messages if message.role is Role.USER]


def qwen(uuid, parent, kind, part, **fields):
    return {"uuid": uuid, "parentUuid": parent, "sessionId": "s", "type": kind, "message": {"parts": [part]}, **fields}


def listed():
    library = Library()
    library.update()
    return library.entries()


@pytest.mark.parametrize(("name", "agent"), [("copilot", "Copilot CLI"), ("qwen", "Qwen Code")])
def test_a_recorded_session_has_its_true_prompts_calls_and_outcomes(name, agent):
    brief = read(shared(f"transcripts/{name}-scripted-cli.jsonl"))
    assert (len(prompts(brief)), len(calls(brief))) == (2, 11)
    chat = read(shared(f"transcripts/{name}-scripted.jsonl"))
    assert (chat.info.agent, chat.info.skipped_records, len(prompts(chat)), len(calls(chat))) == (agent, 0, 6, 13)
    (failed,) = [call for call in calls(chat) if "exit 3" in call.target]
    assert (failed.status, failed.result.exit_code, failed.result.text) == (ToolStatus.ERROR, 3, "boom")
    assert [call.status for call in calls(chat)[-2:]] == [ToolStatus.REJECTED, ToolStatus.STOPPED]
    assert [message.error for message in chat.messages if message.error] == ["400 Scripted failure"]
    assert [source_text(m)[:8] for m in chat.messages if m.notice is Notice.COMPACTION] == ["Summary:"]
    assert "Reading." not in map(source_text, chat.messages)


def test_copilots_totals_count_only_where_it_recorded_no_requests(home):
    def session(name, *events):
        start = "session.start", {"sessionId": name}
        records = [{"type": kind, "data": data} for kind, data in (start, ("user.message", {"content": "Q"}), *events)]
        return put(home / ".copilot/session-state" / name / "events.jsonl", jsonl(*records))

    def total(tokens):
        return "session.shutdown", {"modelMetrics": {"m": {"usage": {"inputTokens": tokens}}}}

    old = session("old", total(10), total(25))
    new = session("new", ("session.usage_record", {"usage": {"inputTokens": 10}}), total(10))
    assert [sum(request.input for request in read_history(path).requests()) for path in (old, new)] == [25, 10]
    put(new.with_name("workspace.yaml"), b"id: new\nname: 'It''s: named'\nuser_named: false\n")
    assert {entry.title for entry in listed()} == {"Q", "It's: named"}


def test_a_qwen_rewind_starts_a_branch_and_its_sub_agent_is_found(home):
    folder = home / ".qwen/projects/p"
    path = put(
        folder / "chats/s.jsonl",
        jsonl(
            qwen("1", None, "user", {"text": "First"}),
            qwen("2", "1", "assistant", {"functionCall": {"id": "c", "name": "agent", "args": {}}}),
            qwen("3", "2", "tool_result", {"functionResponse": {"id": "c", "response": {"output": "Done"}}}),
            qwen("4", "3", "user", {"text": "Dropped"}),
            {"uuid": "5", "parentUuid": "3", "type": "system", "subtype": "rewind"},
            qwen("6", "5", "user", {"text": "/etc/hosts is wrong"}),
        ),
    )
    child = put(
        folder / "subagents/s/agent-x.jsonl", jsonl(qwen("7", None, "user", {"text": "Help"}, isSidechain=True))
    )
    put(child.with_name("agent-x.meta.json"), b'{"toolUseId": "c"}')
    chat = read(path)
    assert prompts(chat) == ["First", "/etc/hosts is wrong"]
    assert find_child(path, calls(chat)[0].child_session).path.samefile(child)
    assert [(entry.agent, entry.title) for entry in listed()] == [("Qwen Code", "First")]


def test_opencodes_older_tree_is_read_and_gives_way_to_its_database(home):
    folder = home / ".local/share/opencode"
    files = {
        "session/p/ses_1": {"id": "ses_1", "title": "Old", "directory": "/project", "time": {"created": 1}},
        "message/ses_1/msg_1": {"id": "msg_1", "role": "user", "time": {"created": 1}},
        "part/msg_1/prt_1": {"type": "text", "text": "From the tree"},
    }
    for name, value in files.items():
        put(folder / "storage" / f"{name}.json", json.dumps(value, indent=2).encode())
    (entry,) = listed()
    assert (entry.title, entry.agent, prompts(read(entry.path))) == ("Old", "OpenCode", ["From the tree"])
    store(folder / "opencode.db", "ses_1", opencode_message("user", "Migrated"))
    assert [(found.id, found.session) for found in listed()] == [(entry.id, "ses_1")]


def test_copilots_sql_changes_its_list_and_nothing_else(tmp_path):
    todos = Todos()
    assert todos.after("INSERT INTO todos (id, title) VALUES ('a', 'Fix')") == (Step("Fix"),)
    assert todos.after("UPDATE todos SET status = 'done', updated_at = datetime('now')") == (Step("Fix", "completed"),)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO todos (id) SELECT i FROM n"
    for sql in ("DROP TABLE todos", f"ATTACH '{tmp_path}/todos' AS other", endless, "todos?"):
        assert todos.after(sql) is None
    assert not list(tmp_path.iterdir())


def test_qwens_saved_answers_are_paired_with_their_questions(tmp_path):
    questions = [{"question": "Colour?", "header": "Hue (main)"}, {"question": "Size?"}, {"question": "Why?"}]
    asked = {"id": "c", "name": "ask_user_question", "args": {"questions": questions}}
    output = "User has provided the following answers:\n\n**Hue (main)**: Sea\ngreen\n**Question 3**: Because"
    records = (
        qwen("1", None, "user", {"text": "Paint"}),
        qwen("2", "1", "assistant", {"functionCall": asked}),
        qwen("3", "2", "tool_result", {"functionResponse": {"id": "c", "response": {"output": output}}}),
    )
    (call,) = calls(read(put(tmp_path / "s.jsonl", jsonl(*records))))
    assert [each.answer for each in call.questions] == ["Sea\ngreen", "", "Because"]
