import asyncio
from http.client import HTTPConnection

from loop_desktop.backends.acp.agents.presets import agent_named
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.conversation.messages import Ending
from loop_desktop.conversation.state import Prompt
from tests.driving import in_loop, opened, said, turn, until
from tests.real_opencode import configure, in_namespace
from tests.scripted_model import Call, Reply, ScriptedModel


def script(request):
    if not request.tools or request.results:
        return Reply("Done.")
    edit = Call("edit", {"filePath": "a.txt", "oldString": "helo", "newString": "hello"})
    task = Call("task", {"description": "Notes", "prompt": "#child", "subagent_type": "general"})
    replies = {
        "#edit": Reply("Mending.", [edit]),
        "#task": Reply("Delegating.", [task]),
        "#child": Reply("", [Call("write", {"filePath": "notes.txt", "content": "noted"})]),
        "#slow": Reply("A long answer that never ends", stall="text"),
    }
    return next((reply for tag, reply in replies.items() if tag in request.prompt), Reply("Still here."))


async def allow(chat, text):
    await chat.send(Prompt(text))
    await until(lambda: chat.waiting or not chat.conversation.running)
    assert chat.waiting, (chat.conversation.problem, chat.conversation.messages)
    (approval,) = chat.conversation.approvals.values()
    await chat.approve(approval.id, "once")
    await until(lambda: not chat.conversation.running)
    return approval.call


def status_without_password(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", "/permission")
    return connection.getresponse().status


@in_loop
async def test_opencode_edits_delegates_stops_and_continues(request, home, monkeypatch, tmp_path):
    if not in_namespace(request):
        return
    (tmp_path / "a.txt").write_text("helo\n")
    with ScriptedModel(script) as model:
        configure(home, monkeypatch, model)
        backend = AcpBackend(agent_named("opencode"), tmp_path)
        async with opened(backend) as chat:
            assert (await allow(chat, "#edit")).changes[0].new_text == "hello\n"
            assert (tmp_path / "a.txt").read_text() == "hello\n"
            assert await asyncio.to_thread(status_without_password, backend.agent.port) == 401
            assert "+noted" in (await allow(chat, "#task")).changes[0].patch
            assert (tmp_path / "notes.txt").read_text() == "noted"
            await chat.send(Prompt("#slow"))
            await until(lambda: said(chat)[-1].startswith("A long"))
            await chat.stop()
            assert chat.conversation.messages[-1].ending is Ending.ABORTED
        async with opened(AcpBackend.reopen(backend.path)) as again:
            assert again.conversation.messages == chat.conversation.messages
            await turn(again, "Are you there?")
            assert said(again) == [*said(chat), "Still here."]
            assert any("#edit" in text for _, text in model.requests[-1].messages)
