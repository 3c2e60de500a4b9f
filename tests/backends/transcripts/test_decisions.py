"""Plans, questions and marks in saved sessions."""

import json

import pytest
from msgspec.structs import replace

from loop_desktop.backends.decisions import with_decision
from loop_desktop.conversation.messages import Answered, ToolCall, ToolResult, ToolStatus, Verdict, with_result
from loop_desktop.library.library import Library
from tests.backends.transcripts.saved import read
from tests.samples import jsonl

ASKED = {"questions": [{"id": "c", "question": 'Which "colour"?'}, {"id": "s", "question": "Size?"}]}


@pytest.mark.parametrize(
    ("name", "result"),
    [
        (
            "AskUserQuestion",
            'Your questions have been answered: "Which "colour"?"="Red, "dark"". You can now continue.',
        ),
        (
            "question",
            'User has answered your questions: "Which "colour"?"="Red, "dark"", "Size?"="Unanswered". You can.',
        ),
        ("request_user_input", json.dumps({"answers": {"c": {"answers": ["Red", 'user_note: "dark"']}}})),
    ],
)
def test_answers_are_read_from_each_agents_result(name, result):
    call = with_decision(with_result(ToolCall("1", name, arguments=ASKED), ToolResult("1", name, result)))
    assert call.questions == (Answered('Which "colour"?', 'Red, "dark"'), Answered("Size?"))


@pytest.mark.parametrize(
    ("status", "result", "verdict"),
    [
        (ToolStatus.SUCCESS, "User has approved your plan. Nothing was rejected.", Verdict.APPROVED),
        (ToolStatus.ERROR, "The user doesn't want to proceed with this tool use.", Verdict.REJECTED),
        (ToolStatus.SUCCESS, "Plan rejected. User feedback: shorter", Verdict.REJECTED),
        (ToolStatus.ERROR, "You are not in plan mode.", Verdict.NONE),
    ],
)
def test_a_plan_has_the_verdict_that_its_result_tells(status, result, verdict):
    call = ToolCall("1", "ExitPlanMode", arguments={"plan": "# Plan"}, result=ToolResult("1", text=result))
    assert with_decision(replace(call, status=status)).proposal.verdict is verdict


def test_a_loop_session_has_its_exit_code_its_plans_verdict_and_its_own_marks(home):
    def used(name, result, failed=False, **arguments):
        call = {"type": "toolCall", "id": name, "name": name, "arguments": arguments}
        yield {"role": "assistant", "content": [call], "stopReason": "toolUse"}
        yield {"role": "toolResult", "toolCallId": name, "toolName": name, "content": result, "isError": failed}

    planning = {"mode": "plan", "plans": [{"markdown": "1. Go", "status": "skipped"}]}
    header = {"format": "loop-session", "version": 2, "id": "one", "pinnedAt": "2026-01-01T00:00:00.000Z"}
    failure = used("bash", "Command exited with code 2\nIt exited with code 0", True, command="make")
    plan = used("submit_plan", "Submitted", title="Plan", markdown="1. Go")
    (folder := home / ".loop" / "sessions" / "global").mkdir(parents=True)
    (folder / "one.jsonl").write_bytes(
        jsonl(header | {"planning": planning}, {"role": "user", "content": "Go"}, *failure, *plan)
    )
    _, failed, planned = read(folder / "one.jsonl").messages
    assert (failed.parts[0].result.exit_code, planned.parts[0].proposal.verdict) == (2, Verdict.SKIPPED)
    library = Library()
    for archived in ([], ["one"]):
        (folder / "archive.json").write_text(json.dumps(archived))
        library.update()
        (entry,) = library.entries()
        assert (entry.pinned, entry.archived, entry.unfinished) == (True, bool(archived), False)
