"""A client of the test server that waits only briefly."""

from contextlib import asynccontextmanager

from loop_desktop.backends.loop_server.api import Waits
from loop_desktop.backends.loop_server.backend import LoopBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.loop.queue import ServerQueue
from loop_desktop.conversation.messages import source_text
from loop_desktop.conversation.state import Prompt
from tests import driving

QUICK = Waits(first_retry=0.005, last_retry=0.05, notice=0.05, receipt=0.02, burst=0.005)


async def until(condition):
    return await driving.until(condition, 15)


@asynccontextmanager
async def chat_on(session, waits=QUICK):
    backend = LoopBackend(session.server.url, session.id, waits=waits)
    chat = Chat(backend, ServerQueue(backend))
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
