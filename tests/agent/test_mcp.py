"""The built-in agent with a real MCP server, as any ACP client would name it."""

import asyncio
import subprocess
import sys

from tests import mcp_server
from tests.agent.test_tools import posix
from tests.driving import until
from tests.scripted_model import Call, Reply


def use(tool, **arguments):
    return Call(f"mcp__demo__{tool}", arguments)


def test_its_tools_ask_first_unless_access_is_full(agent, run, project):
    agent.open(project, servers=[mcp_server.stdio(GREETING="there")]).choose("model", "anthropic:scripted")
    assert run("read-only", use("ping")) == [("completed", "pong there")]
    assert run("workspace-write", use("ping"), answer=lambda: "reject")[0][0] == "rejected"
    assert run("full-access", use("look", variable="OPENAI_API_KEY")) == [("completed", "unset")]
    assert len(agent.asked) == 2


def test_a_server_that_hangs_dies_or_fails_costs_one_call(agent, run, model, project):
    agent.open(project, servers=[mcp_server.stdio(GREETING="again", HANGING=str(project / "hanging"))])
    results = run("full-access", *(use(tool) for tool in ("hang", "ping", "die", "ping", "fail", "ping")))
    assert agent.outcomes() == ["failed", "completed"] * 3
    assert "did not answer" in results[0][1]
    model.script = lambda _: Reply("Plan.", [use("hang")])
    (project / "hanging").unlink()
    agent.say("Go", until="in_progress")
    asyncio.run(until((project / "hanging").exists))
    assert agent.stop() == "cancelled"
    assert run("full-access", use("ping")) == [("completed", "pong again")]


def test_one_that_cannot_start_is_named_and_the_rest_work_after_a_resume_and_a_fork(agent, run, project):
    broken = {"name": "broken", "command": sys.executable, "args": ["-c", "exit('No licence')"], "env": []}
    servers = [broken, mcp_server.stdio(GREETING="back", API_TOKEN="token-0123456789")]
    agent.open(project, servers=servers)
    assert run("full-access", use("look", variable="API_TOKEN")) == [("completed", "[key]")]
    [notice] = agent.notices()
    assert notice.startswith("The MCP server broken could not be started.")
    assert notice.endswith("No licence")
    for method in ("session/resume", "session/fork"):
        agent.session = agent.call(method, sessionId=agent.session, cwd=str(project), mcpServers=servers[1:])[
            "sessionId"
        ]
        assert run("full-access", use("ping")) == [("completed", "pong back")]


@posix
def test_a_server_at_an_address_gets_its_headers_and_an_awkward_name_is_made_acceptable(agent, run, project):
    with mcp_server.over_http("token-0123456789") as url:
        headers = [{"name": "Authorization", "value": "Bearer token-0123456789"}]
        server = {"type": "http", "name": "demo", "url": url, "headers": headers}
        others = server | {"name": "my 笔记 " * 12}, server | {"name": "stranger", "headers": []}
        older = server | {"name": "older", "type": "sse", "url": url.replace("/mcp", "/sse")}
        agent.open(project, servers=[server, older, *others])
        assert run("full-access", use("ping"), Call("mcp__older__ping", {})) == [("completed", "pong over http")] * 2
    [notice] = agent.notices()
    assert "stranger could not be started" in notice
    assert "401" in notice


def test_the_sdk_is_not_loaded_without_a_server():
    check = "import sys, loop_desktop.agent.main, loop_desktop.agent.model; exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
