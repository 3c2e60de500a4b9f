import pytest

from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Step, ToolCall, ToolKind
from tests.backends.transcripts.saved import read
from tests.samples import PI_HEADER, jsonl, pi_entry, prompt
from tests.shared_data import shared


def used(name, **arguments):
    call = {"type": "toolCall", "id": repr(arguments), "name": name, "arguments": arguments}
    return pi_entry("assistant", [call]), pi_entry("toolResult", "ok", toolCallId=call["id"])


def saved(tmp_path, *records):
    (tmp_path / "chat.jsonl").write_bytes(jsonl(PI_HEADER, pi_entry("user", "Go"), *records))
    return read(tmp_path / "chat.jsonl")


@pytest.mark.parametrize(
    "records",
    [
        used("TodoWrite", todos=[{"content": "Fix", "status": "completed"}, {"content": "Test", "status": "pending"}]),
        used("update_plan", plan=[{"step": "Fix", "status": "completed"}, {"step": "Test", "status": "pending"}]),
        (
            *used("TaskCreate", subject="Fix"),
            *used("TaskCreate", subject="Test"),
            *used("TaskUpdate", taskId="1", status="completed"),
        ),
    ],
)
def test_every_agents_to_do_list_is_one_plan(tmp_path, records):
    assert saved(tmp_path, *records).plan.steps == (Step("Fix", "completed"), Step("Test"))


def test_a_finished_plan_stays_until_the_next_prompt(tmp_path):
    records = used("TodoWrite", todos=[{"content": "Fix", "status": "completed"}])
    conversation = saved(tmp_path, *records)
    assert conversation.plan.steps == (Step("Fix", "completed"),)
    conversation.apply(Put(prompt("next", "More")))
    assert conversation.plan.steps == saved(tmp_path, *records, pi_entry("user", "More")).plan.steps == ()


@pytest.mark.parametrize("name", ["claude-scripted.jsonl", "codex-scripted.jsonl", "opencode-scripted.json"])
def test_real_agents_tools_get_the_shared_kinds(name):
    messages = read(shared(f"transcripts/{name}")).messages
    calls = [part for message in messages for part in message.parts if isinstance(part, ToolCall)]
    assert {call.kind for call in calls} >= {ToolKind.EDIT, ToolKind.COMMAND, ToolKind.PLAN, ToolKind.TASK}
    assert all(call.child_session for call in calls if call.kind is ToolKind.TASK)
