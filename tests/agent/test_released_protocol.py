"""What the manual of 0.2.0 tells ACP clients about the built-in agent must hold in every later release."""

import json

from tests.agent.client import CAPABILITIES, meta
from tests.agents.setups import QUESTION
from tests.scripted_model import Call, Failure, Reply, in_turn

TOOLS = {"read", "write", "edit", "bash", "load_skill", "ask_user", "todo_write"}
WRITE = Call("write", {"path": "a.txt", "content": "one\n"})
GO = [{"type": "text", "text": "Go"}]


def test_it_still_introduces_itself_and_its_options(agent, project):
    greeting = agent.call("initialize", protocolVersion=1, clientCapabilities=CAPABILITIES)
    assert (greeting["protocolVersion"], greeting["agentInfo"]["name"]) == (1, "loop-desktop")
    assert meta(greeting)["version"] == 1
    session = agent.call("session/new", cwd=str(project), mcpServers=[])
    options = {option["id"]: option for option in session["configOptions"]}
    assert options.keys() >= {"model", "mode", "collaboration_mode"}
    presets = {choice["value"]: choice for choice in options["mode"]["options"]}
    assert presets.keys() >= {"read-only", "workspace-write", "full-access"}
    assert meta(presets["full-access"])["confirm"]
    assert session["modes"]["currentModeId"] == "read-only"


def test_a_call_and_its_approval_still_have_every_field(agent, model):
    model.script = in_turn(Reply("Writing.", [WRITE], "Hm", cached=40), Reply("Done."))
    answer = agent.call("session/prompt", sessionId=agent.session, prompt=GO)
    assert set(model.requests[0].tools) >= TOOLS
    assert answer["usage"].keys() >= {"inputTokens", "cachedReadTokens", "outputTokens"}
    assert len({update["messageId"] for update in agent.of("agent_message_chunk")}) == 2
    assert agent.text("agent_thought_chunk") == "Hm"
    (begun,) = agent.of("tool_call")
    assert (begun["name"], begun["kind"], begun["status"], "title" in begun) == ("write", "edit", "pending", True)
    updates = agent.of("tool_call_update")
    assert json.loads("".join(meta(update).get("argumentsDelta", "") for update in updates)) == WRITE.arguments
    assert any(update.keys() >= {"rawInput", "title", "locations"} for update in updates)
    assert [update["status"] for update in updates if "status" in update] == ["in_progress", "completed"]
    assert [each["type"] for each in updates[-1]["content"]] == ["content", "diff"]
    (asked,) = agent.asked
    assert {option["optionId"] for option in asked["options"]} >= {"allow", "reject"}
    assert meta(asked)["reason"]
    assert meta(asked["toolCall"]["content"][0])["wholeFile"] is True


def test_a_rejected_call_still_says_so(agent, run):
    assert [outcome for outcome, _ in run("read-only", WRITE, answer=lambda: "reject")] == ["rejected"]


def test_a_commands_output_and_exit_code_still_travel_as_with_other_agents(agent, run):
    call = Call("bash", {"command": "echo hello&& exit 3"})
    run("full-access", call)
    extras = [update.get("_meta", {}) for update in agent.of("tool_call_update")]
    pieces = [each["terminal_output_delta"] for each in extras if "terminal_output_delta" in each]
    (ending,) = [each["terminal_exit"] for each in extras if "terminal_exit" in each]
    assert "".join(piece["data"] for piece in pieces).strip() == "hello"
    assert (ending["terminal_id"], ending["exit_code"]) == (agent.of("tool_call")[0]["toolCallId"], 3)


def test_the_context_estimate_still_has_every_field(agent, run):
    run("full-access", WRITE)
    estimate = agent.of("usage_update")[-1]
    assert meta(estimate).keys() >= {"model", "breakdown", "inputLimit", "compactionAvailable", "totalTokens"}
    assert meta(estimate)["breakdown"].keys() == {"system", "tools", "summary", "messages"}
    assert sum(meta(estimate)["breakdown"].values()) == estimate["used"]


def test_a_question_is_still_a_form_and_a_to_do_list_a_plan(agent, model):
    to_do = Call("todo_write", {"todos": [{"content": "Paint", "status": "in_progress"}]})
    model.script = in_turn(Reply("", [to_do]), Reply("", [Call("ask_user", {"questions": [QUESTION]})]), Reply("Ok."))
    agent.send(id=0, method="session/prompt", params={"sessionId": agent.session, "prompt": GO})
    asking = agent.wait(until="elicitation/create")
    assert (asking["params"]["mode"], asking["params"]["requestedSchema"]["type"]) == ("form", "object")
    assert QUESTION["question"] in json.dumps(asking)
    agent.send(id=asking["id"], result={"action": "decline"})
    assert agent.wait()["stopReason"] == "end_turn"
    (entry,) = agent.of("plan")[-1]["entries"]
    assert (entry["content"], entry["status"]) == ("Paint", "in_progress")


def test_a_plan_still_asks_to_switch_modes(agent, model):
    agent.choose("collaboration_mode", "plan")
    model.script = in_turn(Reply("", [Call("exit_plan_mode", {"plan": "1. Paint"})]), Reply("Done."))
    assert agent.say("Go") == "end_turn"
    (asked,) = agent.asked
    assert (asked["toolCall"]["kind"], asked["toolCall"]["rawInput"]["plan"]) == ("switch_mode", "1. Paint")


def test_compacting_by_hand_still_reports_its_summary_or_its_error(agent, model):
    model.script = lambda _: Reply("SUMMARY")
    agent.say("first " * 500)
    agent.say("second")
    assert agent.say("/compact") == "end_turn"
    begun, done = agent.of("compaction_update")
    assert (begun["status"], done["status"], meta(done)["trigger"]) == ("in_progress", "completed", "manual")
    assert "SUMMARY" in json.dumps(done["summary"])
    agent.say("third " * 500)
    agent.say("fourth")
    model.script = lambda _: Failure(400, "Scripted failure")
    assert "Scripted failure" in agent.say("/compact")
    failed = agent.of("compaction_update")[-1]
    assert (failed["status"], "Scripted failure" in failed["error"]) == ("failed", True)


def test_a_retry_still_names_the_reply_that_broke_off(agent, model):
    replies = [Reply("Half of it", cut="text"), Reply("Whole.")]
    model.script = lambda _: replies.pop(0)
    assert agent.say("Go") == "end_turn"
    waiting, over = map(meta, agent.of("session_info_update"))
    assert waiting["abandoned"] == agent.of("agent_message_chunk")[0]["messageId"]
    assert (bool(waiting["status"]), over["status"]) == (True, "")


def test_a_failed_run_is_still_an_error_with_a_sentence(agent, model):
    model.script = lambda _: Failure(400, "Scripted failure")
    assert "Scripted failure" in agent.say("Go")


def test_steering_between_turns_still_asks_for_a_prompt(agent):
    answer = agent.call("_session/steering", sessionId=agent.session, prompt=[{"type": "text", "text": "And"}])
    assert answer["outcome"] == "promptRequired"


def test_skills_notes_forks_and_replays_still_work(agent, model, project):
    (project / ".agents/skills/tidy").mkdir(parents=True)
    (project / ".agents/skills/tidy/SKILL.md").write_text("---\ndescription: Tidies\n---\nSort imports.")
    agent.open(project)
    model.script = lambda _: Reply("Noted.")
    note = {"type": "text", "text": "An aside", "_meta": {"loopDesktop": {"note": True}}}
    agent.say("First", note, _meta={"loopDesktop": {"skills": ["tidy"]}})
    assert "An aside" in model.requests[-1].prompt
    through = {"loopDesktop": {"through": agent.of("agent_message_chunk")[0]["messageId"]}}
    agent.say("Second")
    where = {"cwd": str(project), "mcpServers": []}
    fork = agent.call("session/fork", sessionId=agent.session, _meta=through, **where)["sessionId"]
    agent.updates.clear()
    agent.call("session/load", sessionId=fork, **where)
    (replayed,) = agent.of("user_message_chunk")
    assert (replayed["content"]["text"], meta(replayed)["skills"]) == ("First", ["tidy"])
    assert meta(replayed)["at"] > 0
    agent.updates.clear()
    agent.call("session/resume", sessionId=agent.session, **where)
    agent.say("Third")
    assert not agent.of("user_message_chunk")
    offered = {each["name"]: meta(each) for each in agent.of("available_commands_update")[-1]["availableCommands"]}
    assert (offered["compact"], offered["skill:tidy"]) == ({}, {"skill": "tidy"})
