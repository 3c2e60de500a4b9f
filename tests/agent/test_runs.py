import json
import sys

import pytest

from loop_desktop.host.shells import Dialect, system_shell
from tests.agent.client import KEY, Agent, meta, needs_bash
from tests.scripted_model import PROVIDERS, Call, Failure, Reply, edit_and_test, in_turn

SLOW = Call("bash", {"command": "sleep 300 & echo $((6 * 7))-up; wait"})
WRITE = Call("write", {"path": "a.txt", "content": "one\n"})


def one_by_one(*replies):
    remaining = list(replies)
    return lambda _: remaining.pop(0)


def summarizing(summary="SUMMARY"):
    return lambda request: Reply("Noted." if request.tools else summary)


@pytest.mark.parametrize("provider", [*PROVIDERS, "ollama", "openrouter"])
def test_a_whole_task_is_streamed_approved_and_done(agent, model, project, provider):
    agent.choose("model", "openrouter:openai/scripted" if provider == "openrouter" else f"{provider}:scripted")
    model.script = edit_and_test
    assert agent.say("Greet me") == "end_turn"
    assert (project / "greeting.txt").read_text() == "hello\n"
    assert agent.outcomes() == ["completed"] * 3
    assert agent.asked[1]["toolCall"]["content"][0]["oldText"] == "helo\n"
    assert agent.text("agent_thought_chunk") == "A new file is needed."
    first = [u for u in agent.updates if u.get("toolCallId") == agent.of("tool_call")[0]["toolCallId"]]
    assert json.loads("".join(meta(u).get("argumentsDelta", "") for u in first))["content"] == "helo\n"
    assert model.requests[-1].results[-1].splitlines() == ["hello"]
    assert all("type" in item for item in model.requests[-1].body.get("input", ()) if item.get("role") == "assistant")


def test_a_rejected_write_does_not_happen_and_the_model_is_told(agent, model, project, each_format):
    model.script = in_turn(Reply("Plan.", [WRITE]), Reply("Fine."))
    assert agent.say("Go", answer=lambda: "reject") == "end_turn"
    assert not (project / "a.txt").exists()
    assert "rejected" in model.requests[-1].results[0]


@pytest.mark.parametrize("phase", ["start", "thinking", "text", "arguments"])
def test_stop_hangs_up_on_the_model_and_the_chat_goes_on(agent, model, each_format, phase):
    model.script = one_by_one(Reply("Partial words", [WRITE], "Hm", stall=phase), Reply("Back."))
    agent.say("Go", until={"start": "usage_update", "thinking": "Hm", "text": "Partial"}.get(phase, "argumentsDelta"))
    assert model.stalled.wait(60)
    assert agent.stop() == "cancelled"
    assert model.hung_up.wait(10)
    assert agent.say("Again") == "end_turn"
    assert "Partial" not in json.dumps(model.requests[-1].body)


@pytest.mark.parametrize(
    ("call", "sign"), [pytest.param(SLOW, "42-up", marks=needs_bash), (WRITE, "request_permission")]
)
def test_stop_during_a_command_or_approval_skips_the_rest(agent, model, project, each_format, call, sign):
    agent.choose("mode", "full-access" if call is SLOW else "read-only")
    model.script = one_by_one(Reply("Plan.", [call, Call("write", WRITE.arguments)]), Reply("Back."))
    agent.say("Go", until=sign)
    assert agent.stop() == "cancelled"
    assert agent.outcomes() == ["stopped", "skipped"]
    assert agent.say("Again") == "end_turn"
    assert [role for role, _ in model.requests[-1].messages].count("tool") == 2
    assert not (project / "a.txt").exists()


def test_stop_ends_the_wait_for_a_retry(agent, model):
    model.script = lambda _: Failure(429, retry_after=60)
    agent.say("Go", until="Trying again in 60 s")
    assert agent.stop() == "cancelled"
    assert meta(agent.of("session_info_update")[-1])["status"] == ""


@pytest.mark.parametrize(
    "trouble",
    [Failure(429, retry_after=0), Reply("Half", [WRITE], cut="arguments"), Reply("Half", cut="text", cut_cleanly=True)],
)
def test_a_rate_limit_or_cut_stream_is_retried_in_view(agent, model, each_format, trouble):
    model.script = one_by_one(trouble, Reply("Whole."))
    assert agent.say("Go") == "end_turn"
    assert agent.text().endswith("Whole.")
    assert [bool(meta(update)["status"]) for update in agent.of("session_info_update")] == [True, False]
    assert model.requests[0].messages == model.requests[1].messages


def test_errors_say_what_to_do_and_never_show_the_key(agent, model, each_format):
    model.script = lambda _: Failure(400, "prompt is too long")
    assert "does not fit" in agent.say("Go")
    model.key = "another"
    message = agent.say("Go")
    assert "_API_KEY" in message
    assert KEY not in message
    model.key = KEY
    agent.choose("model", "openai:absent")
    assert "has no model absent" in agent.say("Go")
    agent.choose("model", "openrouter:scripted")
    assert agent.say("Go").startswith("openrouter:scripted cannot be used")


def test_compacting_by_hand_shrinks_the_request_and_removes_nothing(agent, model, project, each_format):
    model.script = summarizing()
    agent.say("first " * 500)
    assert "nothing to compact" in agent.say("/compact")
    agent.say("second")
    before = agent.of("usage_update")[-1]
    assert (before["size"], meta(before)["compactionAvailable"]) == (0, True)
    model.script = lambda _: Reply("Wait", stall="text")
    agent.say("/compact", until="in_progress")
    assert agent.stop() == "cancelled"
    model.script = summarizing()
    assert agent.say("/compact") == "end_turn"
    after = agent.of("usage_update")[-1]
    assert sum(meta(after)["breakdown"].values()) == after["used"] < before["used"]
    agent.say("third")
    sent = json.dumps(model.requests[-1].messages[1:])
    assert ("SUMMARY" in sent, "first" in sent, "second" in sent) == (True, False, True)
    agent.updates.clear()
    agent.call("session/load", sessionId=agent.session, cwd=str(project), mcpServers=[])
    assert agent.text("user_message_chunk") == "first " * 500 + "secondthird"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_server_that_says_the_context_is_full_gets_a_compacted_chat(agent, model, provider):
    agent.choose("model", f"{provider}:scripted")
    model.script = one_by_one(Reply("A."), Failure(400, "prompt is too long"), Reply("SUMMARY"), Reply("B."))
    agent.say("first " * 500)
    assert agent.say("second") == "end_turn"
    assert meta(agent.of("compaction_update")[-1]) == {"trigger": "automatic"}


def test_a_filling_window_compacts_itself_and_skills_outlast_a_failure(agent, model, project):
    (project / "AGENTS.md").write_text("Use tabs.")
    (project / ".agents/skills/tidy").mkdir(parents=True)
    (project / ".agents/skills/tidy/SKILL.md").write_text("---\ndescription: >\n  Tidies\n  up\n---\nSort imports.")
    agent.choose("model", "openai:small")
    model.script = summarizing("")
    agent.say("a" * 9000)
    assert agent.say("b" * 7500, _meta={"loopDesktop": {"skills": ["tidy"]}}) == "end_turn"
    assert agent.of("compaction_update")[-1]["status"] == "failed"
    assert "Sort imports." in model.requests[-1].prompt
    assert "Use tabs." in model.requests[-1].system
    assert "tidy: Tidies up" in model.requests[-1].system
    model.script = lambda r: in_turn(Reply("P.", [Call("load_skill", {"handle": "tidy"})]), Reply("Ok."))(r)
    assert agent.say("c") == "end_turn"
    assert agent.of("compaction_update")[-1]["status"] == "completed"
    assert "Sort imports." in agent.results()[0][1]
    assert "does not fit" in agent.say("d" * 40_000)


@needs_bash
def test_a_chat_killed_in_mid_call_goes_on_with_every_provider(agent, model, project):
    model.script = in_turn(Reply("Plan.", [SLOW], "Hm"), Reply("Back."))
    with Agent(agent.storage.parent, [*model.arguments(), "--permission", "full-access"]) as victim:
        victim.open(project).say("Go", until="42-up")
        victim.process.kill()
    with (agent.storage / "agent" / f"{victim.session}.jsonl").open("ab") as file:
        file.write(b'\n{"type": "resu')
    agent.session, model.script = victim.session, lambda _: Reply("Back.", thinking="So")
    for provider in PROVIDERS:
        agent.updates.clear()
        agent.call("session/load", sessionId=agent.session, cwd=str(project), mcpServers=[])
        assert agent.outcomes() == ["interrupted"]
        agent.choose("model", f"{provider}:scripted")
        assert agent.say("Again") == "end_turn"
        assert any(role == "tool" and "Interrupted" in text for role, text in model.requests[-1].messages)


def test_a_task_of_200_large_reads_finishes_in_one_turn(agent, model, project):
    agent.choose("model", "anthropic:scripted")
    (project / "big").write_text("0123456789 abcdefghi\n" * 2000)
    left = [Reply("Reading.", [Call("read", {"path": "big"}) for _ in range(4)], "Hm", piece=99) for _ in range(50)]

    def script(request):
        if sum(len(text) for _, text in request.messages) > 500_000:
            return Failure(400, "prompt is too long")
        if not request.tools:
            return Reply("SUMMARY")
        return left.pop() if left else Reply("All read.")

    model.script = script
    assert agent.say("Read it 200 times") == "end_turn"
    assert agent.outcomes() == ["completed"] * 200
    assert "Read it 200 times" in model.requests[-1].prompt


def test_a_long_turn_in_a_known_window_is_compacted_before_it_overflows(agent, model, project):
    (project / "big").write_text("0123456789 abcdefghi\n" * 2000)
    left = [Reply("Reading.", [Call("read", {"path": "big"})], piece=99) for _ in range(20)]
    agent.choose("model", "openai:small")
    model.script = lambda request: (left.pop() if left else Reply("Done.")) if request.tools else Reply("SUMMARY")
    assert agent.say("Read on") == "end_turn"
    assert agent.outcomes() == ["completed"] * 20
    assert max(len(json.dumps(request.body)) for request in model.requests) < 4 * 8000


@pytest.mark.skipif(system_shell().dialect is Dialect.POWERSHELL, reason="PowerShell runs no quoted program without &")
def test_a_commands_output_is_cut_to_what_a_small_window_can_take(agent, run):
    agent.choose("model", "openai:small")
    [(_, text)] = run("full-access", Call("bash", {"command": f'"{sys.executable}" -c "print(*range(9000))"'}))
    assert "8999" in text
    assert len(text) < 6000
    assert agent.of("compaction_update") == []
