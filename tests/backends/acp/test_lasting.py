"""What must outlast a turn or an idle spell, and what Claude Code and Codex say of it in their own ways."""

import asyncio
import json
import sys

import pytest

from loop_desktop.backends.acp.agents.claude_code import ClaudeCode
from loop_desktop.backends.acp.agents.codex import Codex
from loop_desktop.backends.acp.agents.copilot import Copilot
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.failures import Timeouts
from loop_desktop.backends.acp.prompts import content_blocks
from loop_desktop.conversation.messages import Notice, Role, ToolKind
from loop_desktop.conversation.state import Limit, Prompt
from loop_desktop.host.offspring import offspring
from tests import fake_agent
from tests.driving import calls, fake_chat, in_loop, opened, received, said, turn, until


def posing_as(preset, project, *flags, **timeouts):
    return opened(AcpBackend(preset(fake_agent.command(*flags)), project, timeouts=Timeouts(**timeouts)))


def claude_says(subtype, **fields):
    return "notify _claude/sdkMessage " + json.dumps({"message": {"type": "system", "subtype": subtype} | fields})


def raw(kind, /, **fields):
    return "raw " + json.dumps({"sessionUpdate": kind} | fields)


@in_loop
async def test_the_session_that_claude_code_moved_to_is_the_one_resumed(tmp_path):
    async with posing_as(ClaudeCode, tmp_path, "--log", log := tmp_path / "log", idle=0.2) as chat:
        await turn(chat, "before")
        first = chat.conversation.info.session_id
        await turn(chat, claude_says("init", session_id="second"))
        await turn(chat, "after")
        await until(lambda: chat.backend._session.process is None)
        await turn(chat, "again")
        assert [message.notice for message in chat.conversation.messages if message.role is Role.NOTICE] == [
            Notice.CLEAR
        ]
        assert chat.conversation.info.earlier_sessions == (first,)
    assert [message["params"]["sessionId"] for message in received(log, "session/prompt")] == [first] * 3 + ["second"]
    assert "emitRawSDKMessages" in received(log, "session/load")[0]["params"]["_meta"]["claudeCode"]


@in_loop
async def test_clear_gives_any_other_agent_a_new_session_with_the_same_choices(tmp_path):
    async with fake_chat(tmp_path, "--log", log := tmp_path / "log") as chat:
        await chat.backend.choose("model", "large")
        for text in ("before", "/clear", "after"):
            await turn(chat, text)
        assert chat.conversation.options.options[0].current == "large"
    assert len({message["params"]["sessionId"] for message in received(log, "session/prompt")}) == 2


@in_loop
async def test_an_agent_is_not_shut_down_while_it_reports_work(tmp_path):
    async with posing_as(ClaudeCode, tmp_path, idle=0.05) as chat:
        await turn(
            chat,
            "say Started\n" + claude_says("background_tasks_changed", tasks=[{"task_id": "t", "description": "Watch"}]),
        )
        await asyncio.sleep(0.3)
        assert [job.title for job in chat.jobs] == ["Watch"]
        await chat.stop_job(chat.jobs[0])
        assert (chat.jobs, said(chat, Role.NOTICE)) == ((), ["Background work ended with the agent: Watch"])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@in_loop
async def test_a_command_that_lives_on_holds_the_agent_and_ends_with_the_chat(tmp_path):
    async with fake_chat(tmp_path, idle=0.05) as chat:
        await turn(chat, "run 0 python\njob nohup sleep 765 &")
        process = chat.backend._session.process
        await asyncio.sleep(0.3)
        assert (process.alive, [job.title for job in chat.jobs]) == (True, ["nohup sleep 765 &"])
    assert offspring(process.pid, process.mark) == []


@in_loop
async def test_a_turn_that_nobody_prompted_is_a_run_with_an_end(tmp_path):
    async with fake_chat(tmp_path, quiet=0.2) as chat:
        await turn(chat, "say Started\nunprompted 600 It has finished")
        await until(lambda: chat.conversation.running)
        await turn(chat, "next")
        await until(lambda: said(chat) == ["Started", "It has finished", "You said: next"])
        assert said(chat, Role.NOTICE) == ["The agent continued automatically"]
        assert len(chat.conversation.timings) == 3


@in_loop
async def test_a_sub_agents_approval_outlives_its_parents_turn(tmp_path):
    async with fake_chat(tmp_path, "--log", log := tmp_path / "log") as chat:
        await turn(chat, "child make")
        (approval,) = await until(lambda: list(chat.conversation.approvals.values()))
        assert [job.title for job in chat.jobs] == ["Helper"]
        await chat.backend.approve(approval.id, "yes")
        await until(lambda: not chat.jobs)
    assert received(log, None)[0]["result"]["outcome"] == {"outcome": "selected", "optionId": "yes"}


@in_loop
async def test_a_request_that_overtakes_its_call_is_still_the_sub_agents(tmp_path):
    task = raw("tool_call", toolCallId="task", rawInput={"agent_type": "general-purpose", "prompt": "Build"})
    async with posing_as(Copilot, tmp_path) as chat:
        await chat.send(Prompt(f"{task}\novertake make"))
        (approval,) = await until(lambda: list(chat.conversation.approvals.values()))
        await chat.backend.approve(approval.id, "yes")
        await until(lambda: not chat.conversation.running)
        (parent,) = calls(chat)
    assert "A sub-agent is asking" in approval.reason
    assert [call.target for call in parent.child_calls] == ["make"]


@in_loop
async def test_codexs_mcp_call_is_named_and_claude_codes_rate_limit_is_kept(tmp_path):
    arguments = {"server": "demo", "tool": "ping", "arguments": {"n": 1}}
    async with posing_as(Codex, tmp_path) as chat:
        await turn(
            chat, raw("tool_call", toolCallId="m", kind="execute", rawInput=arguments, _meta={"is_mcp_tool_call": True})
        )
        (call,) = calls(chat)
        assert (call.name, call.kind, call.arguments) == ("mcp__demo__ping", ToolKind.MCP, {"n": 1})
    reported = {"status": "rejected", "rateLimitType": "five_hour", "resetsAt": 2_000_000_000}
    async with posing_as(ClaudeCode, tmp_path) as chat:
        await turn(chat, raw("usage_update", used=1, size=9, _meta={"_claude/rateLimit": reported}) + "\nusage 2 9")
        assert chat.conversation.usage.limits == (Limit("five_hour", None, 2_000_000_000_000, reached=True),)


def test_only_a_file_of_the_project_is_linked(tmp_path):
    (project := tmp_path / "project").mkdir()
    for path in (project / "a.py", tmp_path / "outside.py"):
        path.touch()
    text = f"See @a.py, @missing.py, me@a.py, @../outside.py and @{tmp_path / 'outside.py'}"
    blocks = content_blocks(Prompt(text), {}, "Agent", str(project))
    assert blocks[1:] == [{"type": "resource_link", "uri": (project / "a.py").as_uri(), "name": "a.py"}]
