"""The user's MCP servers reach each agent, and a project's own wait for the user."""

import json
import subprocess

import pytest

from loop_desktop.conversation.messages import ToolKind
from loop_desktop.host.mcp_servers import McpServer, put_server
from tests import mcp_server
from tests.agents.table import only, works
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
    return next((Call(name, {}) for name in request.tools if name and "ping" in name), "There is no such tool.")


def add_demo():
    command = mcp_server.PROGRAM["command"], *mcp_server.PROGRAM["args"]
    put_server(McpServer("demo", "stdio", command, values={"GREETING": "from stdio $"}))


def call_it(user, story, prompt):
    """Codex begins a turn without waiting for a server that is still starting."""
    story.on(prompt, ping, "Answered.")
    for _ in range(8):
        user.send(prompt)
        user.allow_all()
        if user.said()[-1] == "Answered.":
            return calls(user.chat)[-1].result.text
        user.qtbot.wait(1000)
    raise AssertionError("The model was never offered the tool.")


@works(ROW)
def test_a_server_is_there_in_a_new_a_resumed_and_a_branched_chat(user, agent, story):
    add_demo()
    user.begin(agent=(agent.id,))
    user.window.install_features()
    assert "pong from stdio" in call_it(user, story, "Call it first")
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


def name_a_server_in_every_file(project):
    subprocess.run(["git", "init", "-q", project], check=True)
    command = {"command": "touch", "args": [str(project / "started")]}
    usual = ".mcp.json", ".gemini/settings.json", ".qwen/settings.json", ".pi/mcp.json"
    files = dict.fromkeys(usual, json.dumps({"mcpServers": {"theirs": command}}))
    files["opencode.jsonc"] = "// Ours\n" + json.dumps(
        {"mcp": {"theirs": {"type": "local", "command": ["touch", *command["args"]]}}}
    )
    nested = {"nested": {"type": "local", "command": ["touch", *command["args"]]}}
    files[".opencode/opencode.json"] = json.dumps({"mcp": {"servers": nested}})
    files[".codex/config.toml"] = f'[mcp_servers.theirs]\ncommand = "touch"\nargs = {json.dumps(command["args"])}'
    for name, text in files.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)


@only("claude", "codex", "gemini", "opencode", "copilot")
@pytest.mark.parametrize("allowed", [False, True])
def test_a_projects_server_starts_only_if_the_user_allows_it(user, agent, story, allowed):
    name_a_server_in_every_file(user.project)
    add_demo()
    user.open_new_chat(agent=(agent.id,))
    user.window.install_features()
    user.until(lambda: user.dock.questions and not user.dock.answer_pause.isActive())
    assert user.chat.backend._session.process is None
    for _ in user.dock.questions.pages:
        user.keys("Alt+2 Alt+Y" if allowed else "Alt+1 Alt+Y")
    user.until(lambda: user.chat.conversation.options.options and user.composer.editor.hasFocus())
    assert "pong" in call_it(user, story, "Call ours")
    user.restart()
    assert "pong" in call_it(user, story, "Call it again")
    assert (user.project / "started").exists() is allowed


@only("pi", "qwen")
def test_an_agent_with_an_approval_of_its_own_starts_no_projects_server(user, agent, story):
    name_a_server_in_every_file(user.project)
    add_demo()
    story.on("Hello", "Hello.")
    user.begin(agent=(agent.id,))
    user.turn("Hello")
    assert (user.said(), (user.project / "started").exists()) == (["Hello."], False)
