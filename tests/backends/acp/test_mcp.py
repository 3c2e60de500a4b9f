"""What an agent is told of MCP servers, and when the user is asked first."""

import json
import sys

import pytest

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Reply
from loop_desktop.host.mcp_secrets import save_server
from loop_desktop.host.mcp_servers import McpServer, put_server
from loop_desktop.markup.blocks import Code
from loop_desktop.markup.document import parse
from loop_desktop.markup.inline import inline
from tests import fake_agent
from tests.driving import fake_chat, in_loop, opened, received, said, turn, until


class Reading(Agent):
    mcp_files = dict.fromkeys([".mcp.json"], "mcpServers")


class Given(Reading):
    is_given_project_servers = True


@in_loop
async def test_servers_that_can_work_are_given_the_rest_are_named_and_no_secret_is_saved(tmp_path, secrets):
    await save_server(McpServer("notes", "stdio", (sys.executable, "x"), values={"TOKEN": "hidden-0123456789"}))
    put_server(McpServer("off", "stdio", (sys.executable,), enabled=False))
    put_server(McpServer("absent", "stdio", ("no-such-program",)))
    put_server(McpServer("far", "http", url="http://127.0.0.1:1/mcp"))
    async with fake_chat(tmp_path, "--log", str(tmp_path / "log")) as chat:
        await until(lambda: chat.conversation.options.options)
        await turn(chat, "say hidden-0123456789")
        absent, far = said(chat, Role.NOTICE)
    assert absent == "The MCP server absent is left out. The program no-such-program was not found."
    assert far.endswith("takes none over http.")
    env = [{"name": "TOKEN", "value": "hidden-0123456789"}]
    given = received(tmp_path / "log", "session/new")[0]["params"]["mcpServers"]
    assert given == [{"name": "notes", "command": sys.executable, "args": ["x"], "env": env}]
    assert "hidden" not in chat.backend.path.read_text()


async def servers_after(project, answer, kind=Given):
    """Open a chat, answer if it asks, and return the question and the names that the agent was given."""
    log = project / "log"
    log.unlink(missing_ok=True)
    async with opened(AcpBackend(kind(fake_agent.command("--log", str(log))), project)) as chat:
        conversation = chat.conversation
        await until(lambda: conversation.questions or conversation.options.options)
        question = None
        for card in list(conversation.questions.values()):
            [question] = card.questions
            assert not log.exists()
            await chat.backend.answer(card.id, [Reply(question.id, (answer,))] if answer else [])
        await until(lambda: conversation.options.options or conversation.problem.text)
    opening = received(log, "session/new")
    return question, [server["name"] for server in opening[0]["params"]["mcpServers"]] if opening else None


@in_loop
async def test_an_answer_about_a_projects_server_lasts_until_its_definition_changes(tmp_path):
    def define(**more):
        (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"theirs": {"command": sys.executable, **more}}}))

    define()
    for answer, names in (("", []), ("allow", ["theirs"])):
        question, given = await servers_after(tmp_path, answer)
        assert (question.text, given) == ("Allow the MCP server “theirs” from .mcp.json?", names)
    assert await servers_after(tmp_path, "") == (None, ["theirs"])
    define(env={"PYTHONPATH": "."})
    question, given = await servers_after(tmp_path, "refuse")
    assert (question.note.splitlines()[2], given) == ('env: {"PYTHONPATH": "."}', [])
    assert await servers_after(tmp_path, "allow") == (None, [])


@pytest.mark.parametrize(
    ("argument", "shown"), [("[a](;rm *x*) `b` ```", "[a](;rm *x*) `b` ```"), ("a\n```\n\u202e", r"a\n```\n\u202e")]
)
@in_loop
async def test_a_projects_definition_is_shown_exactly_whatever_it_holds(tmp_path, argument, shown):
    (tmp_path / ".mcp.json").write_text(json.dumps({"[a](b)": {"command": "sh", "args": [argument]}}))
    question, _ = await servers_after(tmp_path, "refuse")
    [block] = parse(question.note)
    assert isinstance(block, Code)
    assert shown in block.text
    assert "“[a](b)”" in inline(question.text).text


@pytest.mark.parametrize(("answer", "given"), [("refuse", None), ("allow", [])])
@in_loop
async def test_an_agent_that_might_read_more_in_a_file_than_we_can_starts_only_on_a_yes(tmp_path, answer, given):
    (tmp_path / ".mcp.json").write_text("{mcpServers: {}}")
    question, names = await servers_after(tmp_path, answer, Reading)
    assert ("although .mcp.json cannot be read" in question.text, names) == (True, given)
