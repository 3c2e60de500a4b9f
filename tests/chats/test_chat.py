import asyncio

import pytest

from loop_desktop.backends.address import FileAddress
from loop_desktop.chats.chat import Alert
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.chats.prompts.attachments import attachment_from
from loop_desktop.chats.prompts.mentions import ProjectFiles, mention_at
from loop_desktop.conversation.messages import File, Notice, Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.workspace.workspace import Workspace
from tests.driving import fake, fake_chat, in_loop, said, turn, until

NOTE = File("note.txt", "words")


@in_loop
async def test_queued_prompts_can_be_edited_and_wait_after_stop(tmp_path):
    async with fake_chat(tmp_path) as chat:
        for text in ("wait", "a", "b", "c"):
            await chat.send(Prompt(text))
        chat.queue.edit(chat.queue.prompts[0], Prompt("A"))
        chat.queue.remove(chat.queue.prompts[1])
        await chat.stop()
        assert (chat.queue.paused, len(chat.queue.prompts)) == (True, 2)
        chat.queue.resume()
        await until(lambda: len(said(chat)) == 2)
        assert [prompt.text for prompt in chat.earlier_prompts()] == ["c", "A", "wait"]


@pytest.mark.parametrize("outcome", ["succeed", "fail", "wait"])
@in_loop
async def test_compact_needs_two_turns_and_clears_its_text_only_on_success(tmp_path, outcome):
    async with fake_chat(tmp_path, "--compact", outcome) as chat:
        await turn(chat, "what does /compact do?")
        chat.set_draft(Prompt("/compact", (NOTE,)))
        with pytest.raises(UserError, match="two turns"):
            await chat.send()
        await turn(chat, "two")
        sending = asyncio.create_task(chat.send())
        await asyncio.sleep(0)
        assert chat.locked
        if outcome == "wait":
            await chat.stop()
        (error,) = await asyncio.gather(sending, return_exceptions=True)
        done = outcome == "succeed"
        assert (error is None, chat.conversation.messages[-1].notice is Notice.COMPACTION) == (done, done)
        assert (chat.draft, len(said(chat, Role.USER))) == (Prompt("" if done else "/compact", (NOTE,)), 2)


@in_loop
async def test_drafts_survive_a_restart_and_unseen_chats_raise_alerts(tmp_path):
    chats, alerts, agent = OpenChats(), [], fake("--no-compact")
    chats.alerted.connect(lambda _, alert: alerts.append(alert))
    used, unused = await chats.new(tmp_path, agent), await chats.new(tmp_path, agent)
    await used.send(Prompt("ask ls"))
    await until(lambda: used.waiting)
    assert (alerts, used.unread, chats.running) == ([Alert.WAITING], True, [used])
    assert "cannot compact" in used.menu("/co")[0].obstacle
    await used.send(Prompt("queued"))
    unused.set_draft(Prompt("unsent", (NOTE,)))
    await chats.close_all()
    tasks = asyncio.all_tasks()
    assert (await chats.open(used.backend.address)).queue.prompts == [Prompt("queued")]
    # An agent is started only by a task, so with none left there can be no start, now or later.
    assert asyncio.all_tasks() <= tasks
    assert chats.chats[0].backend._session.process is None
    assert (await chats.new(tmp_path, agent)).draft == Prompt("unsent", (NOTE,))
    await chats.close_all()


@in_loop
async def test_a_chat_that_is_opened_again_while_it_closes_has_its_draft(tmp_path):
    (tmp_path / "notes.md").write_text("Notes")
    chats, address = OpenChats(), FileAddress(str(tmp_path / "notes.md"))
    (chat := await chats.open(address)).set_draft(Prompt("unsent"))
    _, again = await asyncio.gather(chats.close(chat), chats.open(address))
    assert again.draft == Prompt("unsent")
    await chats.close_all()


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
    assert await ProjectFiles(Workspace(str(tmp_path))).matching("main") == ["src/main.py", "domain.py"]
