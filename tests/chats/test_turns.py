import asyncio

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from tests.driving import fake_chat, in_loop, said, turn, until


class Witness:
    """Notes how many prompts the chat holds when each hook has finished."""

    def __init__(self, chat):
        self.chat, self.notes = chat, []
        chat.queue.turns.hooks.append(self)

    async def before_turn(self):
        await self.note("before")

    async def after_turn(self):
        await self.note("after")

    async def note(self, moment):
        for _ in range(20):
            await asyncio.sleep(0)
        self.notes.append((moment, len(said(self.chat, Role.USER))))


@in_loop
async def test_hooks_are_awaited_around_sent_and_queued_prompts(tmp_path):
    async with fake_chat(tmp_path) as chat:
        witness = Witness(chat)
        await chat.send(Prompt("one"))
        await chat.send(Prompt("two"))
        await until(lambda: len(witness.notes) == 4)
    assert witness.notes == [("before", 0), ("after", 1), ("before", 1), ("after", 2)]


@in_loop
async def test_a_retry_and_a_turn_cut_off_by_closing_pass_through_the_hooks(tmp_path):
    async with fake_chat(tmp_path, "--once", tmp_path / "once") as chat:
        witness = Witness(chat)
        await turn(chat, "crash\nwait")
        await chat.retry()
        assert chat.conversation.running
    assert [moment for moment, _ in witness.notes] == ["before", "after", "before", "after"]
