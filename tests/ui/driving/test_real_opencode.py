import asyncio
import os
import subprocess
from http.client import HTTPConnection

from loop_desktop.conversation.messages import Ending, Role
from loop_desktop.export.formats import as_text
from tests.driving import said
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


def allow(user, text):
    user.send(text)
    shown = as_text(user.card().diff.timeline)
    user.keys("Alt+Y")
    user.rest()
    return shown


def status_without_password(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", "/permission")
    return connection.getresponse().status


def test_opencode_edits_delegates_stops_and_continues(request, home, monkeypatch, user):
    if not in_namespace(request):
        return
    (user.project / "a.txt").write_text("helo\n")
    with ScriptedModel(script) as model:
        configure(home, monkeypatch, model)
        chat = user.begin(agent=("opencode",))
        assert "+hello" in allow(user, "#edit")
        assert (user.project / "a.txt").read_text() == "hello\n"
        assert user.finish(asyncio.to_thread(status_without_password, chat.backend.agent.port)) == 401
        assert "+noted" in allow(user, "#task")
        assert (user.project / "notes.txt").read_text() == "noted"
        user.send("#slow")
        user.until(lambda: user.said()[-1].startswith("A long"))
        user.keys("Ctrl+.")
        user.rest()
        assert chat.conversation.messages[-1].ending is Ending.ABORTED
        user.window.install_features()
        user.restart()
        assert user.chat.conversation.messages == chat.conversation.messages
        user.turn("Are you there?")
        assert user.said() == [*said(chat), "Still here."]
        assert any("#edit" in text for _, text in model.requests[-1].messages)


def test_a_session_that_opencode_made_on_its_own_is_continued_and_listed_once(request, home, monkeypatch, user):
    if not in_namespace(request):
        return

    def run_alone(*arguments):
        env, quiet = os.environ | {"PWD": str(user.project)}, subprocess.DEVNULL
        subprocess.run(["opencode", "run", *arguments], cwd=user.project, env=env, stdin=quiet, check=True, timeout=120)

    with ScriptedModel(script) as model:
        configure(home, monkeypatch, model)
        run_alone("Alone")
        user.keys("Ctrl+B")
        user.until(lambda: len(user.listed()) == 2)
        user.keys("Ctrl+Tab")
        user.until(lambda: user.window.page and user.dock)
        session = user.chat.conversation.info.session_id
        user.keys("I")
        user.turn("Together")
        assert (said(user.chat, Role.USER), user.said()) == (["Alone", "Together"], ["Still here."] * 2)
        assert [text for role, text in model.requests[-1].messages if role == "user"] == ["Alone", "Together"]
        assert user.chat.conversation.info.session_id == session
        user.keys("Ctrl+N")
        user.finish(user.services.chats.close_all())
        run_alone("--session", session, "Elsewhere")
        user.finish(asyncio.to_thread(user.services.directory.sources[0].library.update))
        user.restart()
        user.until(user.listed)
        assert len(user.listed()) == 2
        user.keys("Ctrl+Tab")
        user.until(lambda: user.window.page)
        assert said(user.chat, Role.USER) == ["Alone", "Together", "Elsewhere"]
