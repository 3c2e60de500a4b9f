"""The user's MCP servers reach each agent."""

import contextlib
import json
import os
from pathlib import Path

import pytest

from loop_desktop.conversation.messages import ToolKind
from loop_desktop.host.folders import data_folder
from loop_desktop.host.mcp_servers import McpServer, put_server
from tests import mcp_server
from tests.agents.table import works
from tests.driving import calls
from tests.scripted_model import Call
from tests.ui.branching import edit

pytestmark = pytest.mark.agents
ROW = "[MCP servers](mcp.md)"


def ping(request):
    groups = [group for group in request.body["tools"] if "demo" in group.get("name", "") and "tools" in group]
    if groups:
        return Call("ping", {}, namespace=groups[0]["name"])
    if "tool_call" in request.tools and "mcp__demo__ping" in json.dumps(request.body):
        return Call("tool_call", {"name": "mcp__demo__ping", "arguments": {}})
    if "execute" in request.tools and "tools.demo.ping" in json.dumps(request.body):
        return Call("execute", {"code": "return await tools.demo.ping({})"})
    return next((Call(name, {}) for name in request.tools if name and "ping" in name), "There is no such tool.")


def add_demo():
    command = mcp_server.PROGRAM["command"], *mcp_server.PROGRAM["args"]
    put_server(McpServer("demo", "stdio", command, values={"GREETING": "from stdio $"}))


def call_it(user, story, prompt):
    """Codex and OpenCode 2 begin a turn without waiting for a server that is still starting."""
    story.on(prompt, ping, "Answered.")
    for _ in range(8):
        user.send(prompt)
        user.allow_all()
        made = calls(user.chat)
        if user.said()[-1] == "Answered." and made and "Unknown tool" not in made[-1].result.text:
            return made[-1].result.text
        user.qtbot.wait(1000)
    raise AssertionError("The model was never offered the tool.")


@works(ROW)
def test_a_server_is_there_in_a_new_a_resumed_and_a_branched_chat(user, agent, story):
    add_demo()
    user.begin(agent=(agent.id,))
    user.window.install_features()
    assert "pong from stdio" in call_it(user, story, "Call it first")
    if agent.key() != "opencode2":
        assert (calls(user.chat)[-1].kind, calls(user.chat)[-1].target) == (ToolKind.MCP, "demo: ping")
    user.restart()
    assert "pong from stdio" in call_it(user, story, "Call it second")
    story.on("Go back", "Back.")
    story.on("</earlier-chat>", "Back.")
    edit(user, "Call it second", "Go back")
    assert "pong from stdio" in call_it(user, story, "Call it third")


@works(ROW)
def test_a_server_at_an_address_gets_its_header(user, agent, story, monkeypatch):
    monkeypatch.setenv("DEMO_TOKEN", "token-0123456789")
    with mcp_server.over_http("token-0123456789") as url:
        put_server(McpServer("demo", "http", url=url, values={"Authorization": "Bearer ${DEMO_TOKEN}"}))
        user.begin(agent=(agent.id,))
        assert "pong over http" in call_it(user, story, "Call it")


def processes_showing(secret):
    """Return the command lines of our descendants that hold it, there or in their environment."""
    found = []
    waiting = [os.getpid()]
    while waiting:
        process = Path("/proc", str(waiting.pop()))
        with contextlib.suppress(OSError):
            waiting += (child for file in process.glob("task/*/children") for child in file.read_text().split())
            line = (process / "cmdline").read_bytes()
            if secret.encode() in line + (process / "environ").read_bytes():
                found.append(line.decode().split("\0")[:-1])
    return found


@works(ROW)
def test_a_secret_is_in_no_command_line_and_only_in_its_own_servers_environment(user, agent, story, home):
    command = mcp_server.PROGRAM["command"], *mcp_server.PROGRAM["args"]
    put_server(McpServer("demo", "stdio", command, values={"GREETING": "there", "API_TOKEN": "hidden-0123456789"}))
    with mcp_server.over_http("token-0123456789") as url:
        put_server(McpServer("far", "http", url=url, values={"Authorization": "Bearer token-0123456789"}))
        put_server(McpServer("bare", "http", url=url))
        user.begin(agent=(agent.id,))
        assert "pong" in call_it(user, story, "Call it")
        assert {tuple(line) for line in processes_showing("hidden-0123456789")} == {command}
        assert processes_showing("Bearer token-0123456789") == []
    assert bool(list(data_folder().glob("cache/mcp-servers/*"))) is (agent.id == "claude")
    user.end_agent()
    assert list(data_folder().glob("cache/mcp-servers/*")) == []


@works(ROW)
def test_a_server_starts_in_its_folder_and_offers_only_the_tools_chosen(user, agent, story):
    folder, script = os.path.split(mcp_server.__file__)
    command = mcp_server.PROGRAM["command"], script
    put_server(McpServer("demo", "stdio", command, values={"GREETING": "pa$HOME"}, folder=folder, only_tools=("ping",)))
    user.begin(agent=(agent.id,))
    assert "pong pa$HOME" in call_it(user, story, "Call it")
    assert "Block the whole server" not in json.dumps(story.requests[-1].body)
