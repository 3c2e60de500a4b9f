"""Several clients, slow ones and broken links, against a real core."""

import asyncio
import os
import random
import stat
import sys

import pytest

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.messages import LARGEST_CALL, VERSION, Call, Hello
from loop_desktop.core.requests import chats
from loop_desktop.core.state import FileAddress
from loop_desktop.host import local_socket
from loop_desktop.host.catalogue import LANGUAGE, Language
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import core_folder
from loop_desktop.host.frames import frame_of
from tests.core.clients import as_core_has_it, client, contents, new_chat, prompts_in, turn
from tests.cores import core_processes
from tests.driving import in_loop, said, until

STEPS = "say Hello", "think Hm", "stream 30 2", "run 1 make", "print 200 50", "calls 5 1", "plan A,B", "write a.txt 1"


def cut(core):
    core._socket._writer.transport.abort()


@in_loop
async def test_two_clients_see_the_same_and_an_approval_is_answered_once(project, log):
    async with client() as first:
        chat = await new_chat(first, project, "--log", log)
        await chat.send_prompt(Prompt("stream 20 1\nask make\nsay Done"))
        (approval,) = await until(lambda: chat.conversation.approvals)
        async with client() as second:
            (twin,) = second.chats
            assert contents(twin) == contents(chat)
            answers = (chats.approve(each, approval, "allow_once") for each in (chat, twin))
            await asyncio.gather(*answers, return_exceptions=True)
            await until(lambda: not (chat.state.is_working or twin.state.is_working))
            assert contents(twin) == contents(chat)
    assert log.read_text().count('"optionId": "allow_once"') == 1


@pytest.mark.parametrize("seed", range(3))
@in_loop
async def test_a_link_that_keeps_dropping_loses_no_prompt_and_doubles_none(project, log, seed):
    chance = random.Random(seed)
    prompts = ["\n".join([f"say {number}", *chance.sample(STEPS, 3)]) for number in range(8)]
    async with client() as core:
        chat = await new_chat(core, project, "--log", log)
        for prompt in prompts:
            sending = asyncio.ensure_future(chat.send_prompt(Prompt(prompt)))
            await until(lambda sending=sending: core._socket._unanswered or sending.done())
            await asyncio.sleep(chance.choice([0, 0, 0.002, 0.05]))
            cut(core)
            assert await sending
            await core.join()
            await chats.ping(core._socket)
        await until(lambda: len(said(chat, Role.USER)) == len(prompts) and not chat.state.is_working)
        assert prompts_in(log) == prompts
        await chat.load_all()
        assert contents(chat) == await as_core_has_it(chat.handle)


@in_loop
async def test_a_command_whose_answer_was_lost_is_done_once(project, log):
    async with client() as core:
        chat = await new_chat(core, project, "--log", log)
        core._socket._writer.transport.pause_reading()
        sending = asyncio.ensure_future(chat.send_prompt(Prompt("once")))
        await until(lambda: prompts_in(log))
        assert not sending.done()
        cut(core)
        assert await sending
        await turn(chat, "next")
        await until(lambda: len(said(chat)) == 2)
    assert prompts_in(log) == ["once", "next"]


@in_loop
async def test_a_new_chat_outlasts_a_dropped_link(project):
    async with client() as core:
        chat = await new_chat(core, project)
        stream = chat.position.stream
        async with core._socket._connecting:
            cut(core)
            await asyncio.sleep(0.3)
        await turn(chat, "hello")
        assert (said(chat), chat.position.stream) == (["You said: hello"], stream)


@in_loop
async def test_a_chat_that_is_opened_again_while_it_closes_has_its_draft(project):
    (project / "notes.md").write_text("Notes")
    address = FileAddress(str(project / "notes.md"))
    async with client() as core:
        chat = await core.open(address)
        chat.set_draft(Prompt("unsent"))
        _, again = await asyncio.gather(core.close_chat(chat), core.open(address))
        assert again.draft == Prompt("unsent")


@in_loop
async def test_a_frozen_client_holds_up_nobody_and_catches_up(project):
    async with client() as lively:
        chat = await new_chat(lively, project)
        await turn(chat, "hello")
        async with client() as frozen:
            (twin,) = frozen.chats
            frozen._socket._writer.transport.pause_reading()
            for _ in range(4):
                await turn(chat, "print 2000 100\nburst 500")
            assert len(twin.conversation.messages) == 2
            frozen._socket._writer.transport.resume_reading()
            await turn(twin, "last")
            await twin.load_all()
            await until(lambda: not chat.state.is_working)
            assert contents(twin) == contents(chat)


@in_loop
async def test_a_long_chat_arrives_from_its_end_and_is_whole_on_request(project):
    async with client() as first:
        chat = await new_chat(first, project)
        for number in range(12):
            await turn(chat, f"print 100 1\nwrite a.txt {number}")
        async with client() as second:
            (twin,) = second.chats
            assert twin.conversation.has_earlier
            assert len(said(twin, Role.USER)) < 6
            await chat.send_prompt(Prompt("stream 200 2"))
            await twin.load_all()
            await until(lambda: not (chat.state.is_working or twin.state.is_working))
            assert contents(twin) == contents(chat)


@pytest.mark.parametrize(
    "junk",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        frame_of(Hello(VERSION)) + b"\0\0\0\5\xc1junk",
        frame_of(Hello(VERSION)) + (LARGEST_CALL + 1).to_bytes(4),
        frame_of(Hello(VERSION)) + frame_of(Call("1", "os.system", {})),
        frame_of(Hello(VERSION)) + frame_of(Call("1", "chats.resume", {"positions": 7})),
    ],
    ids=["another protocol", "garbage", "oversized", "no such request", "wrong arguments"],
)
@in_loop
async def test_junk_ends_that_connection_alone(home, project, junk):
    async with client() as core:
        chat = await new_chat(core, project)
        await chat.send_prompt(Prompt("wait"))
        (before,) = core_processes(home)
        reader, writer = await local_socket.connect(core_folder())
        writer.write(junk)
        await asyncio.wait_for(reader.read(), 20)
        writer.close()
        assert chat.conversation.running
        await chats.stop(chat)
        await turn(chat, "say Fine")
        assert core_processes(home) == [before]


@in_loop
async def test_a_refusal_is_in_the_language_of_the_client_that_asked(project):
    async with client() as core:
        chat = await new_chat(core, project)
        with pytest.raises(UserError, match="already been sent"):
            await chats.remove_queued(chat, 7)
        LANGUAGE.set(chinese := Language())
        chinese.name = "zh_CN"
        with pytest.raises(UserError, match=r"[\u4e00-\u9fff]"):
            await chats.remove_queued(chat, 7)


@pytest.mark.skipif(sys.platform == "win32", reason="uses a named pipe")
@pytest.mark.parametrize("depth", [1, 120], ids=["short path", "long path"])
@in_loop
async def test_the_socket_is_in_a_folder_of_this_user_alone(home, project, monkeypatch, depth):
    monkeypatch.setenv("LOOP_DESKTOP_HOME", str(home / "loop-desktop" / ("x" * depth)))
    async with client() as core:
        await turn(await new_chat(core, project), "hello")
        (socket,) = [path for path in local_socket.socket_paths(core_folder()) if path.exists()]
        folder = socket.parent.stat()
        assert (stat.S_IMODE(folder.st_mode), folder.st_uid) == (0o700, os.getuid())
    await until(lambda: not core_processes(home))
    assert not socket.exists()
