"""However much a command prints, all of it is shown, saved and exported, once."""

import json
from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from loop_desktop.backends.acp import calls as live_calls
from loop_desktop.backends.acp import journal, link
from loop_desktop.conversation import output
from loop_desktop.conversation.messages import ToolResult, ToolStatus
from loop_desktop.export.in_background import export_to
from loop_desktop.markup import terminal
from loop_desktop.markup.terminal import Terminal
from tests.driving import calls, fake_chat, in_loop, said, turn
from tests.fake_agent import printed

PIECES = st.lists(st.lists(st.sampled_from(["a", "line\n", "✓", "🚀", "\ud83d", "\x1b[31m"]), min_size=1).map("".join))


@given(PIECES)
def test_output_is_the_same_however_it_arrives_and_its_growth_is_known(monkeypatch, pieces):
    for name, size in {"START": 40, "PIECE": 16, "_LONGEST_ESCAPE": 6}.items():
        monkeypatch.setattr(output, name, size)
    monkeypatch.setattr(terminal, "BLOCK", 70)
    results = list(accumulate(pieces, output.grown, initial=ToolResult("c")))
    assert results[-1] == output.grown(results[0], "".join(pieces))
    shown = Terminal("")
    for number, result in enumerate(results):
        assert output.whole_text(result) == "".join(pieces[:number])
        assert output.growth(result, results[-1]) == "".join(pieces[number:])
        assert output.end_of(result, 20) == "".join(pieces[:number])[-20:]
        earlier, shown = shown, Terminal(result.text, result.rest)
        shown.take_over(earlier)
        assert shown.whole() == Terminal(result.text, result.rest).whole()
    assert "".join(shown.read(at, at + 7) for at in range(0, shown.length, 7)) == shown.whole()


@in_loop
async def test_megabytes_are_written_once_and_come_back_whole(tmp_path):
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "print 3000 1000")
        await export_to(tmp_path / "chat.json", chat.conversation, [])
    (call,) = calls(chat)
    assert (output.whole_text(call.result) == printed(3000), call.status) == (True, ToolStatus.SUCCESS)
    assert chat.backend.path.stat().st_size < 3_600_000
    assert journal.load_journal(chat.backend.path).messages == chat.conversation.messages
    assert json.loads((tmp_path / "chat.json").read_bytes())["messages"][1]["parts"][0]["result"] == printed(3000)


@in_loop
async def test_output_past_the_limit_is_dropped_with_a_word_and_a_journal_has_no_limit(tmp_path, monkeypatch):
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "print 2000 0")
        monkeypatch.setattr(live_calls, "LIVE_OUTPUT_MIB", 1)
        await turn(chat, "print 2000 0")
    saved = journal.load_journal(chat.backend.path)
    whole, cut = (output.whole_text(saved.messages[n].parts[0].result) for n in (1, 3))
    assert whole == printed(2000)
    assert cut == printed(1060) + "\n[Output after the first 1 MiB is not kept.]\n"


@in_loop
async def test_an_agent_that_never_ends_a_line_is_ended_and_the_cause_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(link, "LONGEST_LINE_MIB", 1)
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "say Before\nsleep 50\nsay " + "x" * 2_000_000)
        assert "line of more than 1 MiB" in chat.conversation.problem.details
        assert said(chat) == ["Before"]
