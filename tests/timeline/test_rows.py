import random

import pytest
from msgspec.structs import replace

from loop_desktop.backends.tool_kinds import with_shared_kind
from loop_desktop.conversation.messages import (
    Ending,
    FileChange,
    Request,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    ToolStatus,
    with_result,
)
from loop_desktop.conversation.state import Timing
from loop_desktop.timeline import heights, labels
from loop_desktop.timeline.days import iso_minute
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.rows import BatchRow, FooterRow, Pending
from loop_desktop.timeline.timeline import Timeline
from tests.samples import NOON, call, conversation_of, prompt, reply, text_of

WAITING, RUNNING, ERROR = ToolStatus.WAITING, ToolStatus.RUNNING, ToolStatus.ERROR


def keys_of(kind, *messages, **display):
    return [row.key for row in Timeline(conversation_of(*messages), Display(**display)).all_rows() if type(row) is kind]


def ran(**outcome):
    return with_result(call("1", "bash", "make"), ToolResult("1", **outcome))


def named(name, **arguments):
    return with_shared_kind(ToolCall(str(arguments), name, arguments=arguments, status=ToolStatus.SUCCESS))


@pytest.mark.parametrize(
    ("calls", "summary"),
    [
        (
            [call("1", target="/p/src/a.py"), call("2", target="b.py"), call("3", target="b.py")],
            "Read 2 files: a.py, b.py",
        ),
        ([call("1", "bash", "\nmake\nmake install"), call("2", "bash", "ls")], "Ran 2 commands: make · ls"),
        (
            [call("1", "edit"), call("2"), call("3", "bash", "ls"), call("4")],
            "Edited files, read files and ran commands: a.py · ls",
        ),
        ([call("1"), call("2", "write", "b.py", ERROR)], "Read 1 file, but 1 tool failed: b.py, a.py"),
        ([call("1"), call("2", "deploy")], "Read files and used deploy: a.py"),
        (
            [call("1"), call("2", "SQL"), call("3", "bash", "ls"), call("4", status=ERROR)],
            "Read files, used SQL and ran commands, but 1 read failed: a.py · ls",
        ),
        ([call("1", "deploy"), call("2", "deploy")], "Used deploy 2 times"),
        ([call("1", status=ERROR), call("2", status=ERROR)], "2 reads failed: a.py"),
        ([call("1", "write"), call("2", status=ToolStatus.STOPPED)], "Wrote 1 file, but 1 tool was stopped: a.py"),
        ([call("1", status=ToolStatus.NO_RESULT)], "1 tool has no result: a.py"),
        ([ran(exit_code=2, duration_ms=12_400)], "1 command failed: make · exit 2 · 12s"),
        ([call("2", "bash", "ls"), ran(exit_code=2)], "Ran 1 command, but 1 other failed: make (exit 2) · ls"),
        ([named("wait_agent", ids=["a"])], "Waited for background work once"),
        ([ran(exit_code=0, duration_ms=9000)], "Ran 1 command: make"),
        ([replace(call("1", "edit"), changes=(FileChange("a.py", "x\n", "y\nz\n"),))], "Edited 1 file: a.py +2 −1"),
        ([named("Task", description=f"Part {n}") for n in (1, 2)], "Ran 2 sub-agents: Part 1 · Part 2"),
        ([named("Grep", pattern="TODO")], "Ran 1 search: TODO"),
        ([named("webfetch", url="https://example.com")], "Fetched 1 page: https://example.com"),
        ([named("mcp__db__run_query")], "Called 1 tool: db: run query"),
        (
            [named("todowrite", todos=[{"content": "Test", "status": "in_progress"}])],
            "Updated the to-do list once: Test",
        ),
        ([call("1", "bash", "make", RUNNING), call("2", status=WAITING)], "Running make"),
        ([call("1", status=WAITING), call("2", "edit", " ", WAITING), call("3")], "Edit file"),
    ],
)
def test_a_batch_is_summed_up(calls, summary):
    assert text_of(reply("a", *calls)).split("\n")[0] == summary


@pytest.mark.parametrize(
    ("first", "second", "label"),
    [
        (WAITING, WAITING, "Read a.py"),
        (RUNNING, WAITING, "Running make"),
        (RUNNING, ToolStatus.SUCCESS, "Running make"),
    ],
)
def test_in_an_open_message_the_running_call_names_the_batch_else_the_newest(first, second, label):
    calls = call("1", "bash", "make", first), call("2", status=second)
    assert text_of(reply("a", *calls, ending=Ending.OPEN)) == label


@pytest.mark.parametrize(
    ("status", "label"), [(WAITING, "Run x"), (RUNNING, "Running x"), (ToolStatus.SUCCESS, "Ran x"), (ERROR, "Run x")]
)
def test_only_success_gets_the_past_tense(status, label):
    assert labels.action_label(call("1", "bash", "x", status)) == label


@pytest.mark.parametrize("thinking", [False, True])
def test_text_and_messages_end_a_batch_but_thinking_does_not(thinking):
    messages = reply("a", call("1"), Thinking("hm"), " \n", call("2"), "Next.", call("3")), reply("b", call("4"))
    assert [key[2] for key in keys_of(BatchRow, *messages, thinking=thinking)] == ["1", "3", "4"]


def test_calls_that_share_an_id_each_get_a_row():
    assert text_of(reply("a", call("", target="x"), call("", target="y")), all_tools=True).count("Parameters") == 2


def test_a_result_without_its_call_is_shown():
    assert text_of(reply("a", ToolResult("gone", "bash", "stale")), all_tools=True) == "Used tool bash\nResult\nstale"


def test_only_prompts_and_final_replies_have_footers():
    messages = [
        *(prompt("q1", "?"), reply("plan", "Plan"), reply("final", "Done"), reply("thought", Thinking("hm"))),
        *(prompt("q2", "?"), reply("tools", "Text", call("1"))),
        *(prompt("q3", "?"), reply("note", Text("Soon", commentary=True))),
        *(prompt("q4", "?"), reply("draft", "Half", ending=Ending.OPEN)),
    ]
    assert [key[0] for key in keys_of(FooterRow, *messages)] == ["q1", "final", "q2", "q3", "q4"]


def test_errors_stay_with_or_without_text():
    failed = reply("a", "Half", ending=Ending.FAILED, error="Overloaded"), reply("b", ending=Ending.FAILED, error="503")
    assert text_of(*failed) == "Half\n\nOverloaded\n\n503"


def test_a_stop_replaces_the_cancellations_own_words():
    turn = prompt("q", "Go"), reply("a", "Half", ending=Ending.ABORTED, error="Request was aborted")
    assert text_of(*turn, timings=[Timing("q", NOON, NOON + 5999, True)]) == "Go\n\nYou stopped after 5s\n\nHalf"
    assert text_of(*turn) == "Go\n\nHalf\n\nYou stopped this reply"


def test_without_a_final_reply_the_duration_follows_the_turn():
    turn = prompt("q", "Go"), reply("a", call("1"))
    assert text_of(*turn, timings=[Timing("q", NOON, NOON - 50)]) == "Go\n\nRead 1 file: a.py\n\nWorked for 0s"
    stopped = text_of(*turn, timings=[Timing("q", NOON, NOON + 3000, True)])
    assert stopped == "Go\n\nRead 1 file: a.py\n\nYou stopped after 3s"


def test_a_failed_turn_has_a_duration():
    timings = [Timing("q", NOON, NOON + 5000)]
    undelivered = reply("a", ending=Ending.FAILED, error="Not delivered.")
    assert text_of(prompt("q", "Go"), undelivered, timings=timings) == "Go\n\nNot delivered.\n\nWorked for 5s"
    assert "Worked for 5s" in text_of(prompt("q", "Go"), reply("w", call("1")), undelivered, timings=timings)


def test_days_are_separated_in_a_chat_that_lasts_several():
    later = NOON + 2 * 86_400_000
    messages = prompt("q", "Go"), reply("a", "Done."), replace(prompt("r", "Again"), time=later)
    assert text_of(*messages).split("\n\n") == [iso_minute(NOON), "Go", "Done.", iso_minute(later), "Again"]


@pytest.mark.parametrize(
    ("requests", "label"),
    [
        ([Request("vendor/big-20260101", input=900, output=350)], "big · 1.25k tokens"),
        ([Request("big", input=1, cost=0.1), Request("small", input=1, cost=0.11)], "big, small · $0.21"),
        ([Request("big", input=999_999, cost=0.1), Request("big", input=1)], "big · 1M tokens"),
    ],
)
def test_a_turns_footer_tells_its_model_and_its_cost_or_tokens(requests, label):
    turn = (
        prompt("q", "Go"),
        reply("a", call("1"), requests=(requests[0],)),
        reply("b", call("2"), requests=tuple(requests[1:])),
    )
    footer = list(Timeline(conversation_of(*turn)).all_rows())[-1]
    assert (labels.spending_label(footer.spent), footer.can_copy) == (label, False)


def test_thinking_of_under_a_second_has_no_duration():
    assert text_of(reply("a", Thinking("Hm", 300)), thinking=True) == "Thinking Hm"


def test_a_thinking_preview_is_not_replaced_by_later_lines():
    texts = "\n\n**First**\n\nx", "\n\n**First**\n\n**Second, and more telling**"
    assert {text_of(reply("a", Thinking(text)), thinking=True) for text in texts} == {"Thinking First"}
    assert text_of(reply("a", Thinking("\n***\n---")), thinking=True) == "Thinking"


@pytest.mark.parametrize("seed", range(5))
def test_the_height_index_agrees_with_a_plain_list(seed, monkeypatch):
    monkeypatch.setattr(heights, "CHUNK", 4)
    rng, index, plain = random.Random(seed), heights.HeightIndex(), []
    for step in range(300):
        start = rng.randint(0, len(plain))
        count = rng.randint(0, min(len(plain) - start, rng.choice([1, 30])))
        added = [Pending((str(step), "", n), rng.randrange(500)) for n in range(rng.choice([0, 1, 2, 20]))]
        index.splice(start, count, added)
        plain[start : start + count] = added
        assert (len(index), index.total) == (len(plain), sum(row.estimate() for row in plain))
        if plain:
            at = rng.randrange(len(plain))
            top = sum(row.estimate() for row in plain[:at])
            assert (index[at], index.top(at)) == (plain[at], top)
            assert index.index_at(top) == index.index_of(plain[at].key) == at
