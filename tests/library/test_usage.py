import os
import sqlite3
import time
from contextlib import closing
from datetime import UTC, date, datetime

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from loop_desktop.backends.acp import journal
from loop_desktop.backends.acp.journal_files import journal_path
from loop_desktop.cli import main
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Message, Request, Role, Text
from loop_desktop.library import price_table, prices
from loop_desktop.library.chart import chart_of, figures_of
from loop_desktop.library.library import Library
from loop_desktop.library.prices import PriceList, list_price
from loop_desktop.library.usage import total_of
from tests.backends.transcripts.saved import append, event, put
from tests.library.chats import DAY, MODEL, ask, lines, save, save_child, turn
from tests.samples import NOON, PI_HEADER, jsonl, pi_entry, prompt
from tests.shared_data import shared

KINDS = "input", "cache_read", "cache_write", "output"


def inputs(capsys, *arguments):
    return {row.get("title", row["key"]): row["input"] for row in ask(capsys, "usage", *arguments)}


@pytest.mark.parametrize(
    ("name", "tokens", "cost", "estimated"),
    [
        ("public/claude-code/interrupted.jsonl", (57, 293_447, 28_933, 3_306), 0.246294, True),
        ("public/claude-code/b3a7bd3c-5a10-4e7b-8ff0-7fc0cd6d1093.jsonl", (24, 15_973, 16_832, 4), 0.022681, True),
        ("public/codex/rollout-editing.jsonl", (14_125, 57_088, 0, 1_627), 0.073990, True),
        ("codex-scripted.jsonl", (43_100, 0, 0, 600), None, False),
        ("public/pi/large-session.jsonl", (1_049, 43_229_469, 4_296_232, 83_156), 30.330198, False),
        ("pi-scripted.jsonl", (19_600, 0, 0, 500), None, False),
        ("public/opencode/export-1.18.json", (18_361, 0, 0, 235), 0.006096, False),
        ("gemini-scripted.jsonl", (30_100, 0, 0, 550), 0.024638, True),
    ],
)
def test_each_recorded_file_has_its_true_totals(name, tokens, cost, estimated, tmp_path, capsys):
    alone = put(tmp_path / name, shared(f"transcripts/{name}").read_bytes())
    (row,) = ask(capsys, "usage", alone, "--by", "chat")
    assert tuple(row[kind] for kind in KINDS) == tokens
    assert (row["cost"], row["estimated"]) == (pytest.approx(cost, abs=1e-6), estimated)


def test_a_file_is_counted_with_its_sub_agents(capsys):
    path = shared("transcripts/public/claude-code/b3a7bd3c-5a10-4e7b-8ff0-7fc0cd6d1093.jsonl")
    (row,) = ask(capsys, "usage", path, "--by", "chat")
    assert [row[kind] for kind in KINDS] == [120, 33_613, 35_043, 37]


@given(
    st.sampled_from([MODEL, "claude-opus-4-1", "gpt-5", "gpt-4o", "gemini-2.5-pro", "deepseek-chat"]),
    st.lists(st.integers(0, 150_000), min_size=5, max_size=5),
    st.integers(1_750_000_000_000, 1_810_000_000_000),
)
def test_a_price_is_the_price_lists_own_in_every_tier_and_at_every_date(model, counts, moment):
    plain, read, brief, lasting, output = counts
    request = Request(model, moment, plain, read, brief + lasting, output, provider="opencode", cache_write_1h=lasting)
    usage = Usage(
        input_tokens=plain + read + brief + lasting,
        cache_read_tokens=read,
        cache_write_tokens=brief + lasting,
        cache_write_1h_tokens=lasting,
        output_tokens=output,
    )
    theirs = calc_price(usage, model, genai_request_timestamp=datetime.fromtimestamp(moment / 1000, UTC))
    assert list_price(PriceList(None), request, moment) == pytest.approx(float(theirs.total_price))


def test_the_index_keeps_a_models_prices_until_the_price_list_is_upgraded(home, monkeypatch):
    asked = []
    periods_of = price_table.periods_of
    monkeypatch.setattr(price_table, "periods_of", lambda *names: asked.append(names) or periods_of(*names))
    for name in "ab":
        save(home, name, turn(name))
        Library().update()
    first, second = Library().uses()
    assert first.listed == second.listed > 0
    assert len(asked) == 1
    monkeypatch.setattr(prices, "_edition", lambda: "upgraded")
    save(home, "c", turn("c"))
    Library().update()
    assert len(asked) == 2


def test_an_unknown_or_local_model_has_no_price_and_a_total_says_so(home, capsys):
    assert list_price(PriceList(None), Request("gpt-4o", input=5, provider="ollama"), NOON) is None
    save(home, "a", turn("Known") + turn("Odd", model="homemade"))
    assert {row["key"]: row["cost"] for row in ask(capsys, "usage", "--by", "model")} == {
        MODEL: 0.0045,
        "homemade": None,
    }
    assert main(["usage", "--by", "model"]) == 0
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("no price", "~$0.0045+", "leaves out 1 request"))


def test_a_forks_copies_count_for_the_older_chat_until_that_is_gone(home, capsys):
    parent = save(home, "z", turn("First"))
    os.utime(parent, (1e9, 1e9))
    fork = save(home, "a", turn("First") + turn("Second", NOON + DAY, tokens=7))
    save_child(home, "z", turn("Help", tokens=50))
    ids = {entry["session_id"]: entry["id"] for entry in ask(capsys, "list")}
    by_chat = {row["key"]: row["input"] for row in ask(capsys, "usage", "--by", "chat")}
    assert by_chat == {ids["z"]: 1050, ids["a"]: 7}
    assert list(inputs(capsys).values()) == [1050, 7]
    assert list(inputs(capsys, "--since", date.fromtimestamp(NOON / 1000 + 86_400)).values()) == [7]
    assert inputs(capsys, ids["z"], "--by", "project") == {"/project": 1050}
    assert sum(use.prompts for use in Library().uses()) == 2
    append(fork, lines("a", turn("Third", tokens=2)))
    parent.unlink()
    assert inputs(capsys, "--by", "chat") == {"First": 1009, "Help": 50}


def test_an_older_codex_forks_replay_is_dropped_but_siblings_with_equal_counts_are_not(home, capsys):
    def rollout(name, parent, totals, hour):
        head = {"type": "session_meta", "payload": {"id": name, "cwd": "/project", "forked_from_id": parent}}
        last = {"input_tokens": 10, "output_tokens": 1}
        counts = [{"last_token_usage": last, "total_token_usage": {"total_tokens": total}} for total in totals]
        records = head, event("user_message", message=name), *(event("token_count", info=info) for info in counts)
        data = jsonl(*(each | {"timestamp": f"2026-01-02T{hour:02}:00:00Z"} for each in records))
        put(home / f".codex/sessions/2026/01/02/rollout-{name}.jsonl", data)

    rollout("left", "parent", [11, 22, 33], 2)
    rollout("right", "parent", [11, 22, 33], 3)
    ask(capsys, "list")
    rollout("parent", None, [11, 22], 1)
    assert inputs(capsys, "--by", "chat") == {"parent": 20, "left": 10, "right": 10}


def test_a_journal_counts_only_while_its_agents_file_is_missing(home, capsys):
    header = journal.JournalHeader("loop-desktop-journal", journal.VERSION, "claude", (), "Claude Code", "/project")
    reply = Message("a", Role.ASSISTANT, (Text("A"),), NOON, requests=(Request(MODEL, NOON, 300_000),))
    records = header, Put(prompt("q", "Driven")), Put(reply), journal.JournalSummary("", "s")
    put(journal_path("driven"), b"".join(map(journal.encode, records)))
    assert [row["cost"] for row in ask(capsys, "usage")] == [0.9]
    save(home, "s", turn("Driven"))
    assert [(row["key"], row["input"]) for row in ask(capsys, "usage", "--by", "chat")] == [("driven", 1000)]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_days_follow_the_time_zone(home, capsys, monkeypatch):
    save(home, "a", turn("Late", int(datetime(2026, 3, 1, 23, tzinfo=UTC).timestamp() * 1000)))
    try:
        for zone, day in (("UTC0", "2026-03-01"), ("JST-9", "2026-03-02")):
            with monkeypatch.context() as patch:
                patch.setenv("TZ", zone)
                time.tzset()
                assert inputs(capsys) == {day: 1000}
    finally:
        time.tzset()


def test_a_long_period_is_charted_by_week_or_month_and_loses_nothing(home):
    save(home, "a", [record for n in range(20) for record in turn(f"T{n}", NOON - n * 40 * DAY)])
    library = Library()
    library.update()
    today = date.fromtimestamp(NOON / 1000)
    chart = chart_of(library.uses(), None, today)
    assert (chart.step, sum(bar.total.input for bar in chart.bars)) == ("month", 20_000)
    assert chart_of([], date.fromordinal(today.toordinal() - 100), today).step == "week"


def test_an_index_of_another_release_is_rebuilt_with_pins_and_names(home, capsys):
    save(home, "a", turn("First"))
    library = Library()
    library.update()
    library.mark(library.entries()[0], pinned=True, name="Mine")
    with closing(sqlite3.connect(library.index_path)) as database:
        database.executescript("DROP TABLE requests; DROP TABLE edits; PRAGMA user_version = 7")
    assert inputs(capsys, "--by", "chat") == {"Mine": 1000}
    assert ask(capsys, "list")[0]["pinned"]


def test_a_bad_date_is_named(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["usage", "--since", "yesterday"])
    assert "yesterday is not a date" in capsys.readouterr().err


def test_the_table_lines_up_beside_chinese_titles(home, capsys):
    save(home, "a", turn("修复导航"))
    save(home, "b", turn("Fix"))
    assert main(["usage", "--by", "chat"]) == 0
    table = capsys.readouterr().out.replace("修复导航", "8columns").splitlines()[:4]
    assert "8columns" in "".join(table)
    assert len(set(map(len, table))) == 1


def test_costs_too_large_to_add_leave_the_rest_countable(home, capsys):
    usage = {"input": 5, "cost": {"total": 1.7e308}}
    replies = [{"role": "assistant", "content": [], "usage": usage, "timestamp": NOON + n} for n in range(2)]
    records = [
        {"type": "session", "id": "dear", "cwd": "/p"},
        *({"type": "message", "message": reply} for reply in replies),
    ]
    put(home / ".pi/agent/sessions/p/a.jsonl", jsonl(*records))
    save(home, "a", turn("Usual"))
    assert {row["key"]: row["input"] for row in ask(capsys, "usage", "--by", "agent")} == {
        "pi": 10,
        "Claude Code": 1000,
    }


def test_the_pages_total_counts_prompts_without_tokens_and_days_yet_to_come(home):
    save(home, "a", [*turn("Now"), *turn("Wrong clock", NOON + 90 * DAY)])
    put(home / ".pi/agent/sessions/quiet.jsonl", jsonl(PI_HEADER, pi_entry("user", "Hello", timestamp=NOON)))
    library = Library()
    library.update()
    total, _ = figures_of(library.uses(), None, date.fromtimestamp(NOON / 1000))
    assert (total.prompts, total.input) == (3, 2000)
    assert total == total_of(library.uses())
