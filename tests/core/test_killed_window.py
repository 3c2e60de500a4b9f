"""The real window, killed at random points of a turn."""

import asyncio
import random
import shutil
import subprocess

import pytest

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import chats
from tests import fake_agent
from tests.core.clients import agent_option, client, contents, program, prompts_in
from tests.cores import end_cores
from tests.driving import in_loop, said, until

FIRST = "stream 100 5\nwrite a.txt one\nprint 100 300\nask make"
SECOND = "write b.txt two"


@pytest.mark.parametrize("seed", range(3))
@in_loop
async def test_the_turn_its_checkpoint_and_the_queue_go_on(home, project, log, seed):
    with subprocess.Popen(program(project, *agent_option("--log", log), "--prompt", FIRST)) as window:
        try:
            await until(lambda: prompts_in(log))
            async with client() as script:
                (chat,) = script.chats
                await chat.send_prompt(Prompt(SECOND))
            await asyncio.sleep(random.Random(seed).uniform(0, 1))
        finally:
            window.kill()
    async with client() as later:
        (chat,) = later.chats
        (approval,) = await until(lambda: chat.conversation.approvals)
        await chats.approve(chat, approval, "allow_once")
        await until(lambda: len(said(chat, Role.USER)) == 2 and not chat.state.is_working)
        await chat.load_all()
    assert prompts_in(log) == said(chat, Role.USER) == [FIRST, SECOND]
    assert said(chat)[0].startswith(fake_agent.streamed(100).strip())
    if shutil.which("git"):
        cards = chat.conversation.turn_changes.values()
        assert [[file.path for file in card.files] for card in cards] == [["a.txt"], ["b.txt"]]
    end_cores(home)
    async with client() as much_later:
        from_journal = await much_later.open(chat.state.record)
        await from_journal.load_all()
        assert contents(from_journal)[0] == contents(chat)[0]
