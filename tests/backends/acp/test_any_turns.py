"""Any mix of prompts, steering, Stop, approvals and crashes loses no prompt, doubles none, and leaves nothing open."""

import asyncio
import contextlib
import random

import pytest

from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.conversation.messages import UNFINISHED, Ending, Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from tests.driving import calls, fake_chat, in_loop, received, said, until

WORK = "say Done", "stream 6 10", "ask ls", "run 0 ls", "wait", "crash", "fail No", "ask ls\nsay More"


class Player:
    """Does what a hasty user would, without waiting for anything to finish."""

    def __init__(self, chat, seed):
        self.chat = chat
        self.dice = random.Random(seed)
        self.written = []
        self.refused = []
        self.doing = []

    def write(self):
        self.written.append(f"{self.dice.choice(WORK)}\nsay prompt-{len(self.written)}.")
        return Prompt(self.written[-1])

    async def send(self):
        prompt = self.write()
        try:
            await self.chat.send(prompt)
        except UserError:
            self.refused.append(prompt.text)

    async def steer(self):
        await self.chat.queue.steer_with(self.write())

    async def stop_and_send(self):
        await self.chat.queue.stop_for(self.write())

    async def stop(self):
        await self.chat.stop()

    async def answer(self):
        for approval in list(self.chat.conversation.approvals.values())[:1]:
            await self.chat.backend.approve(approval.id, self.dice.choice(approval.answers).id)

    async def kill(self):
        if process := self.chat.backend._session.process:
            with contextlib.suppress(ProcessLookupError):
                process._child.process.kill()

    async def resume(self):
        self.chat.queue.resume()

    async def play(self, moves):
        choices = [self.send, self.answer] * 3 + [self.steer, self.stop_and_send, self.stop, self.kill, self.resume]
        for _ in range(moves):
            self.doing.append(asyncio.ensure_future(self.dice.choice(choices)()))
            await asyncio.sleep(self.dice.choice((0, 0, 0.002, 0.02, 0.08)))
        for outcome in await asyncio.gather(*self.doing, return_exceptions=True):
            assert outcome is None or isinstance(outcome, UserError)
        while self.chat.conversation.running or self.chat.queue.turns.starting:
            await self.chat.stop()
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("seed", range(16))
@in_loop
async def test_any_use_keeps_every_prompt_once_and_ends_every_turn(tmp_path, seed):
    faults = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: faults.append(context))
    log = tmp_path / "log"
    async with fake_chat(tmp_path, "--log", log, "--steer", ("injected", "refused")[seed % 2], stop=0.3) as chat:
        await until(lambda: chat.conversation.options.options)
        player = Player(chat, seed)
        await player.play(30)
    conversation = chat.conversation
    kept = "\n".join([*said(chat, Role.USER), *(prompt.text for prompt in chat.queue.prompts), *player.refused])
    sent = [request["params"]["prompt"][-1]["text"] for request in received(log, "session/prompt")]
    for text in player.written:
        assert kept.count(text.splitlines()[-1]) == 1
        assert sent.count(text) <= 1
    assert not conversation.is_waiting
    assert [message for message in conversation.messages if message.ending is Ending.OPEN] == []
    assert [call for call in calls(chat) if call.status in UNFINISHED] == []
    assert [timing for timing in conversation.timings.values() if timing.finished is None] == []
    assert load_journal(chat.backend.path).messages == conversation.messages
    assert faults == []
