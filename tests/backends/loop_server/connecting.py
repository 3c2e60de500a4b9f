"""A client of the test server that waits only briefly."""

from contextlib import asynccontextmanager

from loop_desktop.backends.loop_server.api import Waits
from loop_desktop.backends.loop_server.backend import LoopBackend
from loop_desktop.chats.loop.chat import ServerChat
from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.state import Prompt
from tests import driving

QUICK = Waits(first_retry=0.005, last_retry=0.05, notice=0.05, receipt=0.02, burst=0.005)


async def until(condition):
    return await driving.until(condition, 15)


@asynccontextmanager
async def chat_on(session, waits=QUICK):
    chat = ServerChat(LoopBackend(session.server.url, session.id, waits=waits))
    await chat.open()
    try:
        yield chat
    finally:
        await chat.close()


async def turn(chat, prompt):
    before = set(chat.conversation.timings)
    await chat.send(Prompt(prompt) if isinstance(prompt, str) else prompt)
    await until(lambda: chat.conversation.timings.keys() - before and not chat.conversation.running)


async def held(chat):
    await chat.send(Prompt("please hold"))
    await until(lambda: texts(chat)[-1:] == ["Reply "])


def texts(chat):
    return [source_text(message) for message in chat.conversation.messages]
