import pytest

from loop_desktop.backends.transcripts.source import find_child
from loop_desktop.conversation.messages import Ending, Image, Role, ToolKind, ToolStatus
from tests.backends.transcripts.saved import calls, read, said
from tests.shared_data import shared


def counts(conversation):
    return sum(message.role is Role.USER for message in conversation.messages), len(calls(conversation))


def test_every_public_sample_opens_with_its_published_counts():
    source = shared("transcripts/public/SOURCE.md")
    table = [line.split("|") for line in source.read_text("utf-8").split("\n") if line.startswith("| `")]
    assert len(table) > 20
    for _, name, _, _, _, _, prompts, tools, *_ in table:
        conversation = read(source.parent / name.strip(" `"))
        assert conversation.messages
        assert conversation.info.skipped_records == ("irregular" in name), name
        if prompts.strip() != "-":
            assert counts(conversation) == (int(prompts), int(tools)), name


@pytest.mark.parametrize("name", ["pi", "claude", "codex", "gemini", "opencode"])
def test_the_same_task_reads_alike_from_every_agent(name):
    conversation = read(shared(f"transcripts/{name}-scripted.json{'l' * (name != 'opencode')}"))
    prompts = [message for message in conversation.messages if message.role is Role.USER]
    assert said(conversation).count("Fix the greeting and run the checks. #main") == 1
    assert said(conversation).count("I'll read the files first.") == 1
    assert [type(part) for part in prompts[1].parts].count(Image) == 1
    assert conversation.info.skipped_records == 0
    (failed,) = [call for call in calls(conversation) if "exit 3" in call.target]
    assert (failed.kind, failed.status, failed.result.exit_code) == (ToolKind.COMMAND, ToolStatus.ERROR, 3)
    assert "boom" in failed.result.text
    edit, creation = [change for call in calls(conversation) for change in call.changes]
    assert edit.path.endswith("greet.py")
    assert "@@ -" in edit.patch
    assert '\n+    return f"Hello, {name}!"\n' in edit.patch
    assert "Greeting changed." in (creation.new_text or creation.patch)


def test_a_long_pi_session_keeps_its_aborted_replies_and_unanswered_calls():
    conversation = read(shared("transcripts/public/pi/large-session.jsonl"))
    assert sum(message.ending is Ending.ABORTED for message in conversation.messages) == 21
    unanswered = [call.status for call in calls(conversation) if call.result is None]
    assert len(unanswered) == 18
    assert set(unanswered) <= {ToolStatus.STOPPED, ToolStatus.NO_RESULT}


@pytest.mark.parametrize(
    ("name", "children"),
    [("claude-code/b3a7bd3c-5a10-4e7b-8ff0-7fc0cd6d1093.jsonl", 4), ("codex/rollout-subagents.jsonl", 2)],
)
def test_each_sub_agent_is_found_by_its_id(name, children):
    path = shared(f"transcripts/public/{name}")
    ids = [call.child_session for call in calls(read(path)) if call.child_session]
    assert len(set(ids)) == children
    assert [read(find_child(path, child).path).info.session_id for child in ids] == ids
    assert find_child(path, "../*") is None
