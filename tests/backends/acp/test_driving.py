import asyncio
import json
import os
import sys

import pytest

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.presets import agent_named
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.conversation.messages import Ending, File, Image, Notice, Role, Thinking, ToolStatus
from loop_desktop.conversation.slash import context_percent
from loop_desktop.conversation.state import Activity, Prompt
from loop_desktop.host.errors import UserError
from tests import samples
from tests.driving import calls, fake, fake_chat, in_loop, opened, received, said, turn, until
from tests.fake_agent import streamed


def raw(kind, **fields):
    return "raw " + json.dumps({"sessionUpdate": kind, **fields})


def chunk(text, **fields):
    return raw("agent_message_chunk", content={"type": "text", "text": text}, **fields)


def gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


@in_loop
async def test_a_turn_has_its_text_tools_timing_and_usage(tmp_path):
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "think Hm\nsay Half a \nusage 5 10\nsay sentence\nrun 0 ls\nthink So\nrun 3 make\nsay Done")
        conversation = chat.conversation
        assert said(chat) == ["Half a sentence", "Done"]
        first = conversation.messages[1]
        assert isinstance(first.parts[0], Thinking)
        assert first.parts[0].duration_ms is not None
        assert list(first.parts[2:]) == calls(chat), "thinking does not split a batch"
        assert [(c.target, c.status, c.result.text, c.result.exit_code) for c in calls(chat)] == [
            ("ls", ToolStatus.SUCCESS, "one\ntwo\n", 0),
            ("make", ToolStatus.ERROR, "one\ntwo\n", 3),
        ]
        (timing,) = conversation.timings.values()
        assert timing.finished >= timing.started
        assert (conversation.usage.cost, conversation.usage.total_tokens, context_percent(chat.conversation)) == (
            0.25,
            100,
            50,
        )


@in_loop
async def test_a_burst_arrives_whole_and_lets_other_work_run(tmp_path):
    async with fake_chat(tmp_path) as chat:
        await chat.send(Prompt("stderr 1000000\nburst 20000"))
        lengths = set()
        while chat.conversation.running:
            lengths.add(sum(map(len, said(chat))))
            await asyncio.sleep(0)
        assert said(chat) == [streamed(20000)]
        assert len(lengths) > 5


@in_loop
async def test_odd_updates_change_nothing_that_was_said(tmp_path):
    odd = [raw("novel"), raw("tool_call_update", toolCallId="x", content=7, locations=[1], status=[]), raw("plan")]
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "\n".join([chunk("a \ud83d"), "sleep 30", chunk("\ude00 b"), *odd]))
        assert said(chat) == ["a 😀 b"]
        assert calls(chat)[0].status is ToolStatus.NO_RESULT


@in_loop
async def test_stop_keeps_partial_text_and_answers_an_open_approval(tmp_path):
    async with fake_chat(tmp_path, "--log", log := tmp_path / "log") as chat:
        await chat.send(Prompt("say So far\nask rm -rf build"))
        (approval,) = (await until(lambda: chat.conversation.approvals)).values()
        assert approval.call.target == "rm -rf build"
        await chat.stop()
        assert (said(chat), chat.conversation.approvals) == (["So far"], {})
        assert chat.conversation.messages[-1].ending is Ending.ABORTED
        assert calls(chat)[0].status is ToolStatus.STOPPED
        assert [timing.stopped for timing in chat.conversation.timings.values()] == [True]
        assert received(log, None)[0]["result"] == {"outcome": {"outcome": "cancelled"}}
        with pytest.raises(UserError, match="no longer waiting"):
            await chat.backend.approve(approval.id, "allow_once")


@in_loop
async def test_stop_works_before_the_agent_has_started_and_when_it_is_deaf(tmp_path):
    async with fake_chat(tmp_path, stop=0.1) as chat:
        await chat.send(Prompt("never sent"))
        await chat.stop()
        await chat.send(Prompt("say Hello\nsilence"))
        await until(lambda: said(chat))
        await chat.stop()
        await turn(chat, "again")
        assert said(chat) == ["Hello", "You said: again"]
        assert [timing.stopped for timing in chat.conversation.timings.values()] == [True, True, False]


@pytest.mark.parametrize(
    ("step", "text", "details"),
    [("crash", "exited with status 3", "out of cheese"), ("silence", "stopped responding", "waiting for a lock")],
)
@in_loop
async def test_a_broken_agent_is_explained_and_retry_asks_again(tmp_path, step, text, details):
    async with fake_chat(tmp_path, "--once", tmp_path / "once", silence=0.6) as chat:
        await chat.send(Prompt(f"say Start.\n{step}\nsay End."))
        await until(lambda: chat.conversation.problem.text)
        problem = chat.conversation.problem
        assert (text in problem.text, details in problem.details, problem.can_retry) == (True, True, True)
        await chat.retry()
        await until(lambda: not chat.conversation.running)
        assert said(chat) == ["Start.", "Start.End."]
        assert (len(said(chat, Role.USER)), chat.conversation.problem.text) == (1, "")


@in_loop
async def test_garbage_is_reported_until_the_agent_makes_sense_again(tmp_path):
    async with fake_chat(tmp_path) as chat:
        await chat.send(Prompt("garbage\nsleep 300\nsay Fine"))
        await until(lambda: chat.conversation.problem.text)
        assert "Segmentation fault?" in chat.conversation.problem.details
        await until(lambda: not chat.conversation.running)
        assert (said(chat), chat.conversation.problem.text) == (["Fine"], "")


@in_loop
async def test_failures_name_their_cause(tmp_path):
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "say Partial\nfail Rate limited")
        assert (said(chat), chat.conversation.messages[-1].error) == (["Partial"], "Rate limited")
        await turn(chat, "nothing")
        assert "without a reply" in chat.conversation.messages[-1].error
        await turn(chat, "sign-in")
        assert "sign in" in chat.conversation.problem.text
        assert [way.label for way in chat.conversation.problem.sign_ins] == ["Set FAKE_KEY"]
    async with fake_chat(tmp_path, "--mute", start=0.2) as chat:
        assert "did not answer" in await until(lambda: chat.conversation.problem.text)
    async with opened(AcpBackend(Agent([sys.executable, "-c", "exit('no config')"]), tmp_path)) as chat:
        assert await until(lambda: chat.conversation.problem.details) == "no config"


@in_loop
async def test_a_missing_agent_gives_its_install_hint_and_keeps_the_prompt(tmp_path, monkeypatch):
    monkeypatch.setattr("loop_desktop.host.programs._SYSTEM", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SHELL", raising=False)
    async with opened(AcpBackend(agent_named("Gemini CLI"), tmp_path)) as chat:
        with pytest.raises(UserError, match="npm install -g @google/gemini-cli"):
            await chat.send(Prompt("hello"))
        assert chat.conversation.messages == []


@pytest.mark.parametrize(
    ("text", "preset"),
    [
        ("claude-code", "claude"),
        ("/opt/x/opencode acp", "opencode"),
        ("npx opencode-ai@1 acp", "opencode"),
        ("my acp", "custom"),
    ],
)
def test_an_agent_is_known_however_it_is_started(text, preset):
    assert agent_named(text).id == preset


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 would kill it")
@in_loop
async def test_an_idle_agent_is_shut_down_and_comes_back_as_it_was(tmp_path):
    async with fake_chat(tmp_path, "--log", log := tmp_path / "log", idle=0.4) as chat:
        await turn(chat, "usage 1 2\none")
        await chat.backend.choose("model", "large")
        assert context_percent(chat.conversation) is None
        await until(lambda: gone(received(log, "initialize")[0]["pid"]))
        await turn(chat, "two")
        assert said(chat) == ["You said: one", "You said: two"]
        assert [m["params"]["value"] for m in received(log, "session/set_config_option")] == ["large", "large"]
    assert gone(received(log, "initialize")[-1]["pid"])


@in_loop
async def test_a_saved_session_continues_without_doubling_its_history(tmp_path):
    history = samples.rounds(2)
    backend = AcpBackend(fake("--log", log := tmp_path / "log"), tmp_path, session_id="old", history=history)
    async with opened(backend) as chat:
        await turn(chat, "more")
        assert chat.conversation.messages[:-2] == history
        assert received(log, "session/prompt")[0]["params"]["sessionId"] == "old"
    assert load_journal(backend.path).messages == chat.conversation.messages


@in_loop
async def test_a_session_that_the_agent_has_lost_is_replaced_only_on_retry(tmp_path):
    async with opened(AcpBackend(fake("--forget"), tmp_path, session_id="old", history=samples.rounds(1))) as chat:
        await turn(chat, "more")
        assert "No such session" in chat.conversation.problem.text
        await chat.retry()
        await until(lambda: not chat.conversation.running)
        assert said(chat)[-1] == "You said: more"
        assert "does not remember" in said(chat, Role.NOTICE)[0]


@in_loop
async def test_automatic_compaction_shows_its_status_and_leaves_a_marker(tmp_path):
    async with fake_chat(tmp_path) as chat:
        await chat.send(Prompt("say Before\nautocompact 300\nsay After"))
        await until(lambda: chat.conversation.run.compacting_since)
        assert chat.conversation.run.activity is Activity.PROMPT
        await until(lambda: not chat.conversation.running)
        assert [m.notice is Notice.COMPACTION for m in chat.conversation.messages] == [False, False, True, False]
        assert said(chat, Role.NOTICE) == ["The summary."]


@in_loop
async def test_attachments_reach_an_agent_that_takes_them(tmp_path):
    prompt = Prompt("look", (Image("image/png", "AAAA"), File("a b.txt", "words")))
    async with fake_chat(tmp_path, "--log", log := tmp_path / "log") as chat:
        await chat.send(prompt)
        await until(lambda: said(chat))
        _, image, file = received(log, "session/prompt")[0]["params"]["prompt"]
        assert (image["data"], file["resource"]["text"]) == ("AAAA", "words")
    async with fake_chat(tmp_path, "--no-images") as chat:
        await until(lambda: chat.conversation.options.options)
        with pytest.raises(UserError, match="does not accept images"):
            await chat.send(prompt)
        assert chat.conversation.messages == []
