"""The queue sends each prompt once and in order, and waits whenever the user would want to look first."""

import asyncio

import pytest

from loop_desktop.backends.interface import Unsupported
from loop_desktop.chats.prompts.queue import LocalQueue, PromptQueue
from loop_desktop.chats.prompts.turns import Held
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Ability, Activity, Objection, Prompt, Run
from loop_desktop.host.errors import UserError
from tests.driving import in_loop, until


class Agent:
    """A backend whose turns end, and whose answers come, only when the test says."""

    def __init__(self):
        self.conversation = Conversation()
        self.abilities = Ability.STEER
        self.prompting = self.driving = self
        self.queue = LocalQueue(self)
        self.heard = []
        self.refusal = ""
        self.takes_steering = asyncio.Future()

    async def prompt(self, prompt):
        if self.refusal or self.conversation.running:
            raise UserError(self.refusal)
        self.heard.append(prompt.text)
        self.begin()

    async def steer(self, prompt):
        return await self.takes_steering

    def begin(self):
        self.conversation.apply(Run(Activity.PROMPT))

    async def stop(self):
        self.conversation.apply(Run(Activity.IDLE))
        self.queue.turns.end()
        self.queue.run_ended()

    give_way = stop

    async def given(self, *texts):
        for text in texts:
            await self.queue.submit(Prompt(text))
        return self.queue

    @property
    def waiting(self):
        return [prompt.text for prompt in self.queue.prompts]


class Gate:
    """A hook whose work ends when the test opens it."""

    def __init__(self, turns, *, holds_end=False):
        self.turns, self.holds_end = turns, holds_end
        self.work = asyncio.Future()
        self.ends = 0
        turns.hooks.append(self)

    async def before_turn(self):
        if not self.holds_end:
            await self.turns.wait_for(self.work, "Working…")

    async def after_turn(self):
        if self.holds_end:
            await self.turns.wait_for(self.work, "Finishing…")
        self.ends += 1


async def settled():
    for _ in range(20):
        await asyncio.sleep(0)


@pytest.fixture(autouse=True)
def _no_patience(monkeypatch):
    monkeypatch.setattr("loop_desktop.chats.prompts.turns.UNNOTICED_SECONDS", 0)


@in_loop
async def test_after_a_restart_queued_prompts_wait_until_the_user_resumes():
    earlier, agent = Agent(), Agent()
    agent.queue.restore((await earlier.given("running", "saved")).stored())
    await agent.stop()
    await settled()
    assert (agent.heard, agent.queue.can_resume) == ([], True)
    agent.queue.resume()
    await settled()
    assert (agent.heard, agent.waiting) == (["saved"], [])


@in_loop
async def test_a_prompt_that_comes_just_as_a_turn_ends_goes_behind_the_queued_ones():
    agent = Agent()
    await agent.given("running", "queued")
    await agent.stop()
    await agent.given("late")
    await settled()
    assert (agent.heard, agent.waiting) == (["running", "queued"], ["late"])


@in_loop
async def test_queued_prompts_can_be_edited_removed_and_taken_back_until_they_are_sent():
    agent, returned = Agent(), []
    queue = await agent.given("running", "a", "b", "c")
    queue.returned.connect(returned.append)
    _, b, c = queue.prompts
    queue.take(c)
    queue.remove(b)
    assert (agent.waiting, returned) == (["a"], [c])
    with pytest.raises(UserError, match="already been sent"):
        queue.take(b)


@in_loop
async def test_a_prompt_that_is_refused_stays_queued_with_the_reason():
    agent = Agent()
    queue = await agent.given("running", "next")
    agent.refusal = "Signed out."
    await agent.stop()
    await settled()
    assert (agent.waiting, queue.paused, queue.problem) == (["next"], True, "Signed out.")


@in_loop
async def test_a_prompt_waits_if_the_agent_has_meanwhile_begun_a_turn_of_its_own():
    agent = Agent()
    gate = Gate(agent.queue.turns)
    agent.queue.restore([Prompt("queued")])
    agent.queue.resume()
    await settled()
    agent.begin()
    gate.work.set_result(None)
    await settled()
    agent.queue.resume()
    await settled()
    assert (agent.heard, agent.waiting, agent.queue.paused) == ([], ["queued"], False)


@pytest.mark.parametrize("answer", [True, False, UserError("It failed.")])
@in_loop
async def test_a_steered_prompt_stays_saved_until_the_agent_has_taken_it(answer):
    agent = Agent()
    queue = await agent.given("running", "later")
    steered = Prompt("steered")
    assert queue.can_steer(steered)
    await queue.steer_with(steered)
    assert (queue.stored()[0], queue.can_steer(steered)) == (steered, False)
    with pytest.raises(UserError, match="already been sent"):
        queue.remove(steered)
    if isinstance(answer, UserError):
        agent.takes_steering.set_exception(answer)
    else:
        agent.takes_steering.set_result(answer)
    await settled()
    assert ("steered" in agent.waiting, queue.paused) == (answer is not True, isinstance(answer, UserError))


@in_loop
async def test_a_prompt_that_stops_the_turn_or_explains_a_rejection_goes_first():
    agent = Agent()
    queue = await agent.given("running", "later")
    queue.pause()
    await queue.stop_for(Prompt("instead"))
    await settled()
    await queue.explain(Prompt("because"), settled)
    await settled()
    assert (agent.heard, agent.waiting) == (["running", "instead", "because"], ["later"])


@in_loop
async def test_the_next_prompt_waits_for_the_work_after_every_turn_and_says_so():
    agent, told = Agent(), []
    turns = agent.queue.turns
    gate = Gate(turns, holds_end=True)
    await agent.given("one")
    await agent.stop()
    turns.end()
    turns.skip()
    await settled()
    turns.changed.connect(lambda: told.append(turns.delay))
    sending = asyncio.ensure_future(agent.given("two"))
    await settled()
    assert (agent.heard, told) == (["one"], ["Finishing…"])
    gate.work.set_result(None)
    await sending
    assert (agent.heard, gate.ends) == (["one", "two"], 2)


@in_loop
async def test_closing_keeps_a_prompt_that_has_not_reached_the_agent():
    agent = Agent()
    queue = await agent.given("running", "queued")
    Gate(queue.turns)
    await queue.stop_for(queue.prompts[0])
    await until(lambda: queue.turns.delay)
    await queue.steer_with(Prompt("steered"))
    queue.turns.close()
    await queue.close()
    assert (agent.heard, agent.waiting) == (["running"], ["steered", "queued"])


@in_loop
async def test_what_a_backend_cannot_do_is_refused():
    agent = Agent()
    agent.prompting = None
    with pytest.raises(Unsupported):
        await agent.given("one")
    assert not PromptQueue.can_steer(agent.queue, Prompt())
    assert PromptQueue.stored(agent.queue) == ()
    with pytest.raises(Unsupported):
        PromptQueue.steer(agent.queue, Prompt())
    with pytest.raises(Unsupported):
        await PromptQueue.stop_for(agent.queue, Prompt())
    await agent.queue.close()


@in_loop
async def test_notes_for_the_agent_are_joined():
    turns = Agent().queue.turns
    for note in ("one", "", "two"):
        turns.add_note(note)
    assert turns.note == "one\n\ntwo"


@in_loop
async def test_an_objection_holds_a_prompt_until_the_user_overrules_it():
    agent = Agent()
    turns = agent.queue.turns
    objection = Objection("busy", "Send it?", "Another agent is at work.", "Send")

    async def object_to_it():
        assert turns.is_busy
        turns.hold_for(objection)

    Gate(turns).before_turn = object_to_it
    with pytest.raises(Held) as held:
        await agent.queue.submit(Prompt("one"), ())
    await turns.ended()
    assert (held.value.objection, agent.heard, turns.is_busy) == (objection, [], False)
    await agent.queue.submit(Prompt("one"), (objection.cause,))
    assert agent.heard == ["one"]
