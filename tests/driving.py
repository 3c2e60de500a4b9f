"""Driving a chat from a test, with no window."""

import asyncio
import contextlib
import functools
import json

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.failures import Timeouts
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Role, ToolCall, source_text
from loop_desktop.conversation.state import Prompt
from tests import fake_agent


def in_loop(test):
    """Run an `async def` test."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (value := condition()):
            await asyncio.sleep(0.005)
    return value


async def turn(chat, text):
    await chat.send(Prompt(text))
    await until(lambda: not chat.conversation.running)


@contextlib.asynccontextmanager
async def opened(backend):
    chat = Chat(backend)
    await chat.open()
    try:
        yield chat
    finally:
        await chat.close()


def fake(*flags):
    return Agent(fake_agent.command(*flags))


def fake_chat(project, *flags, **timeouts):
    return opened(AcpBackend(fake(*flags), project, timeouts=Timeouts(**timeouts)))


def said(chat, role=Role.ASSISTANT):
    return [text for message in chat.conversation.messages if message.role is role and (text := source_text(message))]


def calls(chat):
    return [part for message in chat.conversation.messages for part in message.parts if isinstance(part, ToolCall)]


def received(log, method):
    """Return what a fake agent that was given `--log` has been sent."""
    lines = log.read_text().splitlines() if log.exists() else []
    return [message for message in map(json.loads, lines) if message.get("method") == method]
