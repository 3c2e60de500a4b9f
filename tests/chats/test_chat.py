import asyncio
import threading

import pytest

from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.prompts.mentions import ProjectFiles
from loop_desktop.chats.prompts.stored_queue import QueueFile
from loop_desktop.conversation.messages import File, Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.conversation.unsent import Unsent
from loop_desktop.host.errors import UserError
from loop_desktop.ui.composer.attachments import attachment_from
from loop_desktop.ui.composer.mentions import mention_at
from loop_desktop.workspace.workspace import Workspace
from tests.driving import fake, fake_chat, in_loop, said, until

NOTE = File("note.txt", "words")


@in_loop
async def test_queued_prompts_can_be_removed_and_wait_after_stop(tmp_path):
    async with fake_chat(tmp_path) as chat:
        for text in ("wait", "a", "b", "c"):
            await chat.send(Prompt(text))
        chat.queue.remove(chat.queue.prompts[1])
        await chat.stop()
        assert (chat.queue.paused, len(chat.queue.prompts)) == (True, 2)
        chat.queue.resume()
        await until(lambda: len(said(chat)) == 2)
        assert said(chat, Role.USER) == ["wait", "a", "c"]


@in_loop
async def test_a_chat_that_is_closed_while_its_queue_loads_keeps_the_queue(tmp_path, monkeypatch):
    loaded, may_return, load = threading.Event(), threading.Event(), QueueFile.load
    backend = AcpBackend(fake(), tmp_path)
    file = QueueFile(backend.id, list)
    file.save(Unsent(queue=(Prompt("queued"),)))
    await file.flush()
    monkeypatch.setattr(QueueFile, "load", lambda self: (load(self), loaded.set(), may_return.wait())[0])
    chat = Chat(backend)
    opening = asyncio.ensure_future(chat.open())
    await until(loaded.is_set)
    opening.cancel()
    may_return.set()
    await chat.close()
    assert load(file).queue == (Prompt("queued"),)


def test_attachments_are_known_by_their_content():
    assert attachment_from("a.txt", b"GIF89a..").mime_type == "image/gif"
    assert attachment_from("a.png", "é".encode("utf-16")).text == "é"
    for data, cause in ((b"", "empty"), (b"a\0b", "neither"), (b"a" * (3 << 20), "too large")):
        with pytest.raises(UserError, match=cause):
            attachment_from("a", data)


@in_loop
async def test_an_at_sign_completes_project_files(tmp_path):
    for name in ("src/main.py", "domain.py", "node_modules/main.js"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert (mention_at("see @ma", 7), mention_at("me@ma", 5)) == ((4, "ma"), None)
    assert await ProjectFiles(lambda: Workspace(str(tmp_path))).matching("main") == ["src/main.py", "domain.py"]
