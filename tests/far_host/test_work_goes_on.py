"""Against a real sshd: no prompt is lost or doubled, and the state that a client has is true."""

import asyncio
import faulthandler
import os
import shutil

import pytest

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.far import link
from loop_desktop.core.client.far.link import LinkState
from loop_desktop.core.requests import chats
from loop_desktop.remote.prompter import Prompter
from loop_desktop.remote.saved import save_machine
from tests import fake_agent
from tests.core.clients import client, contents, new_chat, prompts_in, turn
from tests.driving import in_loop, said, until
from tests.far_host.host import FAR, HOME
from tests.machines import install_in

pytestmark = pytest.mark.far_host
UNTIL_GO = "really while not Path('go').exists(): __import__('time').sleep(0.01)"


async def begin(core):
    chat = await new_chat(core.on("far"), f"{HOME}/project", "--log", f"{HOME}/log")
    chat.set_shown(True)
    return chat


async def as_host_has_it(chat):
    async with client() as other:
        fresh = await other.on("far").open(chat.state.address)
        await fresh.load_all()
        await chat.load_all()
        return contents(fresh)


@in_loop
async def test_the_link_is_cut_in_mid_turn_again_and_again(host):
    async with client() as core:
        chat = await begin(core)
        prompts = ["stream 400 10\nwrite a.txt 1", "say Queued"]
        for prompt in prompts:
            await chat.send_prompt(Prompt(prompt))
        for _ in range(3):
            await until(lambda: said(chat) and not chat.is_offline)
            host.do("cut")
            await until(lambda: chat.is_offline)
        await until(lambda: "Queued" in said(chat) and not chat.state.is_working)
        assert said(chat)[0] == fake_agent.streamed(400)
        assert [file.path for card in chat.conversation.turn_changes.values() for file in card.files] == ["a.txt"]
        assert (host.connections, len(host.cores)) == (4, 1)
        assert await as_host_has_it(chat) == contents(chat)
    assert prompts_in(host.home / "log") == prompts


@in_loop
async def test_an_approval_arrives_while_the_link_is_frozen(host):
    async with client() as core:
        chat = await begin(core)
        await chat.send_prompt(Prompt(f"say Begun\n{UNTIL_GO}\nask make"))
        await until(lambda: said(chat))
        host.do("freeze")
        (host.home / "project/go").touch()
        await until(lambda: chat.is_offline)
        assert not chat.conversation.approvals
        host.do("thaw")
        (approval,) = await until(lambda: not chat.is_offline and chat.conversation.approvals)
        await chats.approve(chat, approval, "allow_once")
        await until(lambda: "Allowed." in said(chat))
    assert (host.home / "log").read_text().count('"optionId": "allow_once"') == 1


@pytest.mark.parametrize("arrives", [False, True], ids=["the send is lost", "its answer is lost"])
@in_loop
async def test_the_link_drops_between_a_send_and_its_answer(host, arrives):
    async with client() as core:
        chat = await begin(core)
        await turn(chat, "first")
        if arrives:
            host.cores[0].suspend()
        else:
            host.do("freeze")
        chat.set_draft(Prompt("once"))
        sending = asyncio.ensure_future(chat.send())
        await asyncio.sleep(0.5)
        if arrives:
            host.do("freeze")
            host.cores[0].resume()
            await until(lambda: len(prompts_in(host.home / "log")) == 2)
        host.do("cut")
        await sending
        assert (chat.draft, [held.prompt.text for held in chat.held_prompts]) == (Prompt(), ["once"])
        host.do("thaw")
        await until(lambda: not chat.held_prompts)
        await turn(chat, "last")
        await until(lambda: len(said(chat)) == 3)
        assert said(chat, Role.USER) == prompts_in(host.home / "log") == ["first", "once", "last"]


@in_loop
async def test_two_computers_see_one_chat_and_its_approval_is_answered_once(host, tmp_path, monkeypatch):
    async with client() as first:
        chat = await begin(first)
        await chat.send_prompt(Prompt("ask make\nsay Done"))
        (approval,) = await until(lambda: chat.conversation.approvals)
        monkeypatch.setenv("LOOP_DESKTOP_HOME", str(tmp_path / "second computer"))
        save_machine(FAR)
        async with client() as second:
            (twin,) = await until(lambda: second.on("far").chats)
            assert contents(twin) == contents(chat)
            await asyncio.gather(
                *(chats.approve(c, approval, "allow_once") for c in (chat, twin)), return_exceptions=True
            )
            await twin.send_prompt(Prompt("from the second"))
            await until(lambda: "You said: from the second" in said(chat) and not chat.state.is_working)
            await until(lambda: contents(twin) == contents(chat))
        await turn(chat, "from the first")
    assert (host.home / "log").read_text().count('"optionId": "allow_once"') == 1
    assert prompts_in(host.home / "log") == ["ask make\nsay Done", "from the second", "from the first"]


@pytest.mark.parametrize("is_stopped", [False, True], ids=["it finishes", "it is stopped"])
@in_loop
async def test_an_upgrade_waits_for_the_turn_and_then_clears_the_old_version(host, monkeypatch, is_stopped):
    shutil.rmtree(host.root)
    old = install_in(host.home, "0.1.0/1")
    steps = f"say Begun\n{UNTIL_GO}\nsay Finished"
    with monkeypatch.context() as older:
        older.setattr(link, "VERSION", "0.1.0/1")
        async with client() as core:
            chat = await begin(core)
            await chat.send_prompt(Prompt(steps))
            await until(lambda: said(chat))
    (old_core,) = host.cores
    async with client() as core:
        far = core.on("far")
        await until(lambda: far.link.state is LinkState.OTHER_VERSION, 200)
        assert "still working in 1 chat" in far.link.cause
        assert (old.exists(), host.cores) == (True, [old_core])
        if is_stopped:
            await far.link.connect(Prompter(), stops_other_version=True)
        else:
            (host.home / "project/go").touch()
        await until(lambda: far.link.is_connected and not old.exists())
        chat = await far.open(chat.state.address)
        assert ("Finished" in "".join(said(chat))) is not is_stopped
        await turn(chat, "after")
        assert said(chat)[-1] == "You said: after", (chat.conversation.problem, chat.queue, far.link.cause)
    assert prompts_in(host.home / "log") == [steps, "after"]


@pytest.mark.skipif(not os.environ.get("LOOP_DESKTOP_TEST_LONG"), reason="takes ten minutes")
@in_loop
async def test_the_link_is_frozen_for_ten_minutes(host):
    faulthandler.cancel_dump_traceback_later()
    async with client() as core:
        chat = await begin(core)
        prompts = ["say Begun\nsleep 60000\nwrite a.txt 1", "say Queued"]
        for prompt in prompts:
            await chat.send_prompt(Prompt(prompt))
        await until(lambda: said(chat))
        host.do("freeze")
        await chat.send_prompt(Prompt("say Sent into the frozen link"))
        await chat.send_prompt(Prompt("say Typed while offline"))
        await asyncio.sleep(590)
        assert (chat.is_offline, said(chat), len(chat.held_prompts)) == (True, ["Begun"], 2)
        assert ((host.home / "project/a.txt").exists(), host.cores) == (True, [])
        host.do("thaw")
        await until(lambda: "Typed while offline" in said(chat) and not chat.state.is_working, 120)
        assert await as_host_has_it(chat) == contents(chat)
    assert prompts_in(host.home / "log") == [*prompts, "say Sent into the frozen link", "say Typed while offline"]
