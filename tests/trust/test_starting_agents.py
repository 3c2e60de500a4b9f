"""No agent starts, and no server is passed on, before the user trusts the folder."""

import contextlib
import json
import sys

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from tests import fake_agent
from tests.driving import in_loop, opened, received, said, turn, until


class LikeBuiltIn(Agent):
    mcp_files = dict.fromkeys([".mcp.json"], "mcpServers")
    is_given_project_servers = True


def define(project, **more):
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": {"theirs": {"command": sys.executable, **more}}}))


@contextlib.asynccontextmanager
async def started(project, kind=Agent):
    (project / "log").unlink(missing_ok=True)
    async with opened(AcpBackend(kind(fake_agent.command("--log", str(project / "log"))), project)) as chat:
        await until(lambda: chat.conversation.approvals or chat.conversation.options.options)
        yield chat


async def answer(chat, answer_id):
    [question] = (await until(lambda: chat.conversation.approvals)).values()
    assert question.is_about_trust
    await chat.backend.approve(question.id, answer_id)


async def servers_given(chat, project):
    await until(lambda: chat.conversation.options.options)
    return [server["name"] for server in received(project / "log", "session/new")[0]["params"]["mcpServers"]]


@in_loop
async def test_an_agent_starts_only_after_a_yes_and_retry_asks_again(tmp_path):
    define(tmp_path)
    async with started(tmp_path) as chat:
        await chat.send(Prompt("say hello"))
        await answer(chat, "no")
        await until(lambda: not chat.conversation.running)
        assert "not trusted this folder" in chat.conversation.problem.text
        assert not (tmp_path / "log").exists()
        await chat.retry()
        await answer(chat, "trust")
        await until(lambda: said(chat) == ["hello"])
    async with started(tmp_path) as chat:
        assert not chat.conversation.approvals


@in_loop
async def test_a_change_under_a_running_agent_holds_the_next_prompt(tmp_path):
    async with started(tmp_path) as chat:
        await turn(chat, "say one")
        define(tmp_path)
        await chat.send(Prompt("say two"))
        await answer(chat, "no")
        await until(lambda: not chat.conversation.running)
        assert len(received(tmp_path / "log", "session/prompt")) == 1


@in_loop
async def test_after_a_no_the_built_in_agent_works_without_the_servers_and_does_not_ask_again(tmp_path):
    define(tmp_path)
    async with started(tmp_path, LikeBuiltIn) as chat:
        await answer(chat, "no")
        assert await servers_given(chat, tmp_path) == []
    async with started(tmp_path, LikeBuiltIn) as chat:
        assert await servers_given(chat, tmp_path) == []
        assert "You have not trusted this folder." in said(chat, Role.NOTICE)[0]
    define(tmp_path, env={"PYTHONPATH": "."})
    async with started(tmp_path, LikeBuiltIn) as chat:
        await answer(chat, "trust")
        assert await servers_given(chat, tmp_path) == ["theirs"]
