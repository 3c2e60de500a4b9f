import random

import pytest

from loop_desktop.conversation.messages import Ending, Text, Thinking, ToolResult, ToolStatus
from loop_desktop.conversation.state import Timing
from loop_desktop.timeline import heights, labels
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.rows import BatchRow, FooterRow, Pending
from loop_desktop.timeline.timeline import Timeline
from tests.samples import NOON, call, conversation_of, prompt, reply, text_of

WAITING, RUNNING, ERROR = ToolStatus.WAITING, ToolStatus.RUNNING, ToolStatus.ERROR


def keys_of(kind, *messages, **display):
    return [row.key for row in Timeline(conversation_of(*messages), Display(**display)).all_rows() if type(row) is kind]


@pytest.mark.parametrize(
    ("calls", "summary"),
    [
        ([call("1")], "Read 1 file"),
        ([call("1", "bash"), call("2", "bash")], "Ran 2 commands"),
        ([call("1", "edit"), call("2"), call("3", "bash"), call("4")], "Edited files, Read files and Ran commands"),
        ([call("1"), call("2", "write", status=ERROR), call("3")], "Read 2 files and 1 tool failed"),
        ([call("1"), call("2", "load_skill")], "Read files and Used load_skill"),
        ([call("1", status=ERROR), call("2", status=ERROR)], "2 tools failed"),
        ([call("1", "write"), call("2", status=ToolStatus.STOPPED)], "Wrote 1 file and 1 tool stopped"),
        ([call("1", status=ToolStatus.NO_RESULT)], "1 tool has no result"),
        ([call("1", "bash", "make", RUNNING), call("2", status=WAITING)], "Running make"),
        ([call("1", status=WAITING), call("2", "edit", " ", WAITING), call("3")], "Edit file"),
    ],
)
def test_a_batch_is_summed_up(calls, summary):
    assert text_of(reply("a", *calls)) == summary


def test_while_calls_are_generated_the_newest_names_the_batch():
    calls = call("1", status=RUNNING), call("2", "grep", status=WAITING)
    assert text_of(reply("a", *calls, ending=Ending.OPEN)) == "Use tool grep"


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
    assert text_of(*turn, timings=[Timing("q", NOON, NOON - 50)]) == "Go\n\nRead 1 file\n\nWorked for 0s"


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
