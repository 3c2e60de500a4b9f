import pytest

from loop_desktop.backends.transcripts.source import read_history
from loop_desktop.conversation.spending import all_requests, requests_in, spending_of
from tests.backends.transcripts import saved
from tests.backends.transcripts.saved import claude_record, event, put, read
from tests.samples import PI_HEADER, jsonl
from tests.shared_data import shared


def totals(path):
    requests = all_requests(read(path))
    assert sorted(map(repr, requests)) == sorted(map(repr, read_history(path).requests()))
    spent = spending_of(requests)
    return spent.input, spent.cache_read, spent.cache_write, spent.output, spent.cost and round(spent.cost, 6)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("public/claude-code/interrupted.jsonl", (57, 293_447, 28_933, 3_306, None)),
        ("public/claude-code/b3a7bd3c-5a10-4e7b-8ff0-7fc0cd6d1093.jsonl", (24, 15_973, 16_832, 4, None)),
        ("public/codex/rollout-editing.jsonl", (14_125, 57_088, 0, 1_627, None)),
        ("codex-scripted.jsonl", (43_100, 0, 0, 600, None)),
        ("public/pi/large-session.jsonl", (1_049, 43_229_469, 4_296_232, 83_156, 30.330198)),
        ("pi-scripted.jsonl", (19_600, 0, 0, 500, None)),
        ("public/opencode/export-1.18.json", (18_361, 0, 0, 235, 0.006096)),
        ("gemini-scripted.jsonl", (30_100, 0, 0, 550, None)),
    ],
)
def test_real_sessions_add_up_to_their_true_totals(name, expected):
    assert totals(shared(f"transcripts/{name}")) == expected


def claude_line(uuid, parent, reply, output, **fields):
    record = claude_record(uuid, parent, "assistant", "Words", reply, **fields)
    record["message"] |= {"model": "m", "usage": {"input_tokens": 10, "output_tokens": output}}
    return record


def test_a_claude_reply_counts_once_and_so_do_rewound_and_side_replies(tmp_path):
    records = [
        claude_record("1", None, "user", "Go"),
        claude_line("2", "1", "rewound", 100),
        claude_line("3", "1", "kept", 2),
        claude_line("4", "3", "kept", 30),
        claude_line("5", None, "side", 1, isSidechain=True),
        claude_line("6", "5", "side", 4, isSidechain=True),
    ]
    path = put(tmp_path / "c.jsonl", jsonl(*records))
    assert totals(path) == (30, 0, 0, 134, None)
    assert spending_of(requests_in(read(path).messages)).output == 30


def test_codex_counts_a_repeated_event_once_and_takes_the_cache_out_of_the_input(tmp_path):
    usage = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5}
    counts = [event("token_count", info={"last_token_usage": usage, "total_token_usage": {"n": n}}) for n in (1, 1, 2)]
    path = put(tmp_path / "c.jsonl", saved.codex("Go", "Done") + jsonl(event("token_count", info=None), *counts))
    assert totals(path) == (80, 120, 0, 10, None)


@pytest.mark.parametrize(("total", "output"), [(15, 5), (18, 8)])
def test_opencodes_total_tells_whether_reasoning_is_in_the_output(tmp_path, total, output):
    tokens = {"input": 10, "output": 5, "reasoning": 3, "total": total}
    export = saved.opencode_export(saved.opencode_message("assistant", "Done", tokens=tokens, cost=0.5))
    assert totals(put(tmp_path / "c.json", export)) == (10, 0, 0, output, 0.5)


def test_odd_figures_never_cost_the_message(tmp_path):
    reply = {"type": "message", "message": {"role": "assistant", "content": "Kept", "usage": {"input": "many"}}}
    assert saved.said(read(put(tmp_path / "c.jsonl", jsonl(PI_HEADER, reply)))) == ["Kept"]
