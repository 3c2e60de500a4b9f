"""The frozen program that `LOOP_DESKTOP_FROZEN` names, and each child process that it starts."""

import json
import os
import subprocess
import sys

import pytest

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.conversation.messages import Image
from loop_desktop.conversation.state import Prompt
from loop_desktop.figures.client import Renderer
from loop_desktop.figures.wire import FigureRequest
from loop_desktop.host.mcp_servers import McpServer, put_server
from tests import mcp_server
from tests.agent.test_providers import picture
from tests.backends.transcripts import saved
from tests.core.clients import agent_option
from tests.driving import in_loop, opened, said, turn, until
from tests.scripted_model import PROVIDERS, Call, Reply, ScriptedModel, in_turn

PROGRAM = os.environ.get("LOOP_DESKTOP_FROZEN", "")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="LOOP_DESKTOP_FROZEN names no frozen program")


def run(*arguments):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("written", saved.FORMATS)
def test_it_has_every_reader(written, tmp_path):
    assert "回答" in run("export", saved.put(tmp_path / "chat.jsonl", written("Question", "回答")))


@pytest.mark.parametrize(("name", "signature"), [("out.png", b"\x89PNG"), ("out.pdf", b"%PDF")])
def test_it_draws_a_chat(name, signature, tmp_path):
    chat = saved.put(tmp_path / "chat.jsonl", saved.pi("Question", "```python\nprint(1)\n```"))
    run("export", chat, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(signature)


def test_it_indexes_and_searches(home):
    saved.put(home / ".pi/agent/sessions/project/chat.jsonl", saved.pi("Question", "A needle"))
    assert [hit["title"] for hit in json.loads(run("search", "needle", "--json"))] == ["Question"]


@in_loop
async def test_it_draws_formulas_and_diagrams():
    renderer = Renderer([PROGRAM, "figures"], deadline=60)
    try:
        for kind, source in (("display", r"\frac{a}{b}"), ("diagram", "flowchart LR\n A --> B")):
            figure = await renderer.draw(FigureRequest(kind, source, False, "#000000", ("DejaVu Sans", "Arial"), 14, 1))
            assert (figure.problem, figure.png[:4]) == ("", b"\x89PNG")
    finally:
        await renderer.close()


@pytest.mark.parametrize("provider", PROVIDERS)
@in_loop
async def test_its_agent_works_with_each_kind_of_model(provider, tmp_path):
    script = in_turn(Reply("Writing.", [Call("write", {"path": "a.txt", "content": "hello"})]), Reply("Done."))
    with ScriptedModel(script) as model:
        agent = Agent([PROGRAM, "agent", *model.arguments(provider), "--permission", "workspace-write"])
        async with opened(AcpBackend(agent, tmp_path)) as chat:
            await turn(chat, "write")
            assert said(chat) == ["Writing.", "Done."], chat.conversation.problem
    assert (tmp_path / "a.txt").read_text() == "hello"


@in_loop
async def test_its_agent_uses_an_mcp_server_and_scales_an_image(tmp_path):
    put_server(McpServer("demo", "stdio", (sys.executable, mcp_server.__file__), values={"GREETING": "frozen"}))
    with ScriptedModel(in_turn(Reply("Calling.", [Call("mcp__demo__ping", {})]), Reply("Done."))) as model:
        agent = Agent([PROGRAM, "agent", *model.arguments(), "--permission", "full-access"])
        async with opened(AcpBackend(agent, tmp_path)) as chat:
            await chat.send(Prompt("call", attachments=(Image("image/png", picture((9000, 90))["data"]),)))
            await until(lambda: not chat.conversation.running)
    assert (model.requests[-1].results, model.refusals) == (["pong frozen"], [])


def test_its_core_runs_a_turn_with_no_window(tmp_path):
    assert run("run", tmp_path, *agent_option(), "--prompt", "hello", "--wait") == "You said: hello\n"
