"""Whatever happens to the stream, the client ends equal to the server and each prompt runs once."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import pytest

from loop_desktop.conversation.messages import Role, ToolCall, source_text
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from tests.backends.loop_server.connecting import QUICK, chat_on, until
from tests.driving import in_loop

FRAME_FAULTS = "cut", "tear", "skip", "duplicate", "garble", "delay", "restart"


def on_server(session):
    said, results = [], []
    for message in session.messages:
        content = message["content"]
        words = content if isinstance(content, str) else "\n".join(b["text"] for b in content if "text" in b)
        if message["role"] == "toolResult":
            results.append((message["toolCallId"], words, "error" if message["isError"] else "success"))
        else:
            said.append((message["role"], words))
    return said, results, sorted((t["startedAt"], t["finishedAt"], "stopped" in t) for t in session.timings)


def on_client(conversation):
    said = [(m.role.value, source_text(m)) for m in conversation.messages if m.role is not Role.NOTICE]
    calls = [part for message in conversation.messages for part in message.parts if isinstance(part, ToolCall)]
    results = [(call.id, call.result and call.result.text, call.status.value) for call in calls]
    return said, results, sorted((t.started, t.finished or 0, t.stopped) for t in conversation.timings.values())


async def send_draft(chat):
    """Press Send for as long as the prompt stays in the composer."""
    while (draft := chat.returned).text:
        await until(lambda: not chat.conversation.link.offline)
        with suppress(UserError):
            await chat.send(draft)
            chat.drop_returned(draft)


async def one_run(server, seed, injected):
    plan, frames, requests = random.Random(seed), random.Random(f"f{seed}"), random.Random(f"r{seed}")
    session = server.add_session(rounds=plan.randrange(6))
    prompts = [f"<{n}> {plan.choice(['plain', 'tool', 'autocompact'])}" for n in range(plan.randint(1, 3))]

    def fault(dice, chance, kinds):
        injected[kind := dice.choice(kinds) if dice.random() < chance else None] += 1
        return kind

    async with chat_on(session, waits := SimpleNamespace(**QUICK._asdict())) as chat:
        # Only now: opening a chat is not retried, and on a busy machine it can take longer than this.
        waits.opening = 1
        conversation = chat.conversation
        server.frame_fault = lambda: fault(frames, 0.15, FRAME_FAULTS)
        server.request_fault = lambda *_: fault(requests, 0.2, ("lose_request", "lose_reply"))
        for prompt in prompts:
            chat.queue.returned.emit(Prompt(prompt))
            await send_draft(chat)
            await asyncio.sleep(plan.choice([0, 0, 0.01]))
            if plan.random() < 0.3:
                with suppress(UserError):
                    await chat.backend.load_earlier()
        await until(lambda: session.operation == "idle")
        with server.lock:
            server.frame_fault = lambda: None
        server.come_up()
        # Only a later frame can reveal that the last one was skipped.
        with server.lock:
            session.publish_state()
        async with asyncio.timeout(15):
            while not all(p in " ".join(session.ran) for p in prompts) or session.operation != "idle":
                await send_draft(chat)
                await asyncio.sleep(0.005)
        await until(lambda: conversation.link.stream == session.channel.id and not chat.conversation.link.offline)
        with suppress(TimeoutError):
            async with asyncio.timeout(10):
                while on_client(conversation) != on_server(session) or conversation.running:
                    with suppress(UserError):
                        await chat.backend.load_all()
                    await asyncio.sleep(0.005)
        assert on_client(conversation) == on_server(session), seed
        assert [" ".join(session.ran).count(prompt) for prompt in prompts] == [1] * len(prompts), seed
        assert (chat.returned, chat.queue.prompts, conversation.running) == (Prompt(), [], False), seed
    with server.lock:
        server.sessions.pop(session.id).channel.cut()


@pytest.mark.parametrize("first", range(0, 200, 50))
@in_loop
async def test_the_client_ends_equal_to_the_server_and_each_prompt_runs_once(server, first):
    injected = Counter()
    for seed in range(first, first + 50):
        try:
            await asyncio.wait_for(one_run(server, seed, injected), 60)
        except TimeoutError:
            pytest.fail(f"Seed {seed} stalled after these requests: {server.requests[-12:]}")
    assert injected.keys() >= {*FRAME_FAULTS, "lose_request", "lose_reply"}


@in_loop
async def test_a_prompt_queued_after_a_restart_that_went_unnoticed_is_not_also_handed_back(server, session):
    async with chat_on(session) as chat:
        with server.lock:
            # The stream is dead but not closed, as after the computer has slept.
            dead, session.channel.readers = session.channel.readers, []
            server.restart()
        await chat.send(Prompt("please hold"))
        await chat.send(Prompt("next"))
        await chat.backend.outbox.recover()
        assert chat.returned == Prompt()
        dead[0].put(None)
        await until(lambda: chat.queue.prompts)
        session.release()
        await until(lambda: session.ran == ["please hold", "next"] and not chat.conversation.running)
        assert chat.returned == Prompt()
