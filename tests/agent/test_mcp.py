"""The built-in agent with a real MCP server, as any ACP client would name it."""

import asyncio
import json
import subprocess
import sys

import pytest

from loop_desktop.agent.mcp_schemas import acceptable_schema
from loop_desktop.agent.mcp_tools import McpConnection
from loop_desktop.host.mcp_definitions import through_relay
from tests import mcp_server
from tests.agent.client import meta
from tests.agent.test_tools import posix
from tests.driving import until
from tests.scripted_model import Call, Failure, Reply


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
    assert "HTTP 401 Unauthorized. Give it a valid token" in notice


def test_a_tool_whose_schema_is_refused_costs_only_that_tool(agent, run, model, project):
    properties = {"bare": {"ids": {"type": "array"}}, "odata": {"$filter": {}}, "lost": {"a": {"$ref": "#/$defs/b"}}}
    schemas = {name: {"type": "object", "properties": each} for name, each in properties.items()}
    agent.open(project, servers=[mcp_server.stdio(GREETING="still", SCHEMAS=json.dumps(schemas))])
    assert run("full-access", use("bare")) == [("completed", "pong still")]
    assert model.refusals == []
    agent.choose("model", "anthropic:scripted")
    assert run("full-access", use("ping")) == [("completed", "pong still")]
    assert "refused the tool mcp__demo__odata" in agent.notices()[0]
    assert "Property keys" in model.refusals.pop()
    complaint = Failure(400, "Invalid schema for function 'mcp__demo__look': 'object' is not of type 'object'.")
    model.script = lambda request: complaint if "mcp__demo__look" in request.tools else Reply("Yes.")
    assert agent.say("Again") == "end_turn"
    assert "mcp__demo__ping" in model.requests[-1].tools


def test_a_slow_start_is_shown_and_a_failed_one_is_tried_again(agent, run, model, project):
    waiting = "import os, runpy, sys, time; os.path.exists('ready') or exit(time.sleep(4)); "
    waiting += "runpy.run_path(sys.argv.pop(), run_name='__main__')"
    agent.open(project, servers=[mcp_server.stdio(GREETING="late") | {"args": ["-c", waiting, mcp_server.__file__]}])
    model.script = lambda _: Reply("Yes.")
    agent.say("Go")
    statuses = [meta(update)["status"] for update in agent.of("session_info_update")]
    assert statuses == ["Waiting for the MCP server demo…", ""]
    (project / "ready").touch()
    assert any(run("full-access", use("ping")) == [("completed", "pong late")] for _ in range(10))


def test_the_sdk_is_not_loaded_without_a_server():
    check = "import sys, loop_desktop.agent.server, loop_desktop.agent.model; exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


OLDER_SERVER = """
import json, sys
names = ["grow"]
def send(**message): print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
for request in map(json.loads, sys.stdin):
    if request["method"] == "tools/call":
        names = ["grow", "later"]
        send(method="notifications/tools/list_changed")
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {"listChanged": True}},
                       "serverInfo": {"name": "demo", "version": "1"}},
        "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names]},
        "tools/call": {"content": []},
    }.get(request["method"])
    if "id" in request:
        send(id=request["id"], **{"result": result} if result else {"error": {"code": -32601, "message": "No"}})
"""


@pytest.mark.parametrize("arguments", [[mcp_server.__file__], ["-c", OLDER_SERVER]], ids=["newer", "older"])
def test_a_tool_that_a_server_adds_is_offered_in_the_same_turn(agent, run, model, project, arguments):
    agent.open(project, servers=[mcp_server.stdio(GROWS="1") | {"args": arguments}])
    run("full-access", use("grow"))
    assert ["mcp__demo__later" in request.tools for request in model.requests] == [False, True]


def test_a_schema_of_alternatives_keeps_all_their_parameters():
    by_id = {"properties": {"kind": {"const": "id"}, "id": {"type": "integer"}}, "required": ["kind", "id"]}
    by_name = {"properties": {"kind": {"const": "name"}, "name": {"type": "string"}}, "required": ["kind", "name"]}
    common = {"properties": {"tags": {"type": "array"}}, "required": ["tags"]}
    schema = {"anyOf": [by_id, {"$ref": "#/$defs/b"}], "allOf": [common, {"$ref": "#"}], "$defs": {"b": by_name}}
    assert acceptable_schema(schema) == {
        "type": "object",
        "properties": {
            "tags": {"type": "array", "items": {}},
            "kind": {"anyOf": [{"const": "id"}, {"const": "name"}]},
            "id": {"type": "integer"},
            "name": {"type": "string"},
        },
        "required": ["tags", "kind"],
        "$defs": {"b": by_name},
    }


@pytest.mark.parametrize("password", ["postgres", "pw", "1234", 'a"b\\c'])
def test_a_password_is_masked_only_in_its_own_servers_results(agent, run, model, project, password):
    servers = [mcp_server.stdio(DB_PASSWORD=password), mcp_server.stdio("other", WORD=password)]
    (project / "a").write_text(f"image: {password}:16")
    calls = use("look", variable="DB_PASSWORD"), Call("mcp__other__look", {"variable": "WORD"})
    agent.open(project, servers=servers)
    results = run("full-access", *calls, Call("read", {"path": "a"}))
    assert [text for _, text in results] == model.requests[-1].results == ["[key]", password, f"image: {password}:16"]


@posix
def test_the_relay_keeps_other_tools_from_a_server_at_an_address(agent, run, model, project):
    with mcp_server.over_http("token-0123456789") as url:
        headers = [{"name": "Authorization", "value": "Bearer token-0123456789"}]
        server = {"type": "http", "name": "demo", "url": url, "headers": headers}
        agent.open(project, servers=[through_relay(server | {"onlyTools": ["p*", "die"], "withoutTools": ["die"]})])
        assert run("full-access", use("ping")) == [("completed", "pong over http")]
    assert [name for name in model.requests[0].tools if name.startswith("mcp__")] == ["mcp__demo__ping"]


def test_the_relay_refuses_a_tool_that_it_does_not_list(project):
    async def call(tool):
        server = McpConnection(through_relay(mcp_server.stdio() | {"onlyTools": ["ping"]}), project)
        try:
            return await server.call(tool, {"variable": "HOME"})
        finally:
            await server.close()

    assert asyncio.run(call("look")) == ("There is no tool named look.", True)
