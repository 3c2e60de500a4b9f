"""Clients of a real core, over its real socket."""

import asyncio
import contextlib
import shlex
import subprocess
import sys

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.core import Core
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host.folders import make_data_folder
from loop_desktop.host.settings import SettingsStore
from tests import fake_agent
from tests.driving import received, until


@contextlib.asynccontextmanager
async def client():
    """Yield what a window has, following whatever the core has open."""
    make_data_folder()
    core = Core(SettingsStore(), lambda *_: lambda: None)
    try:
        await core.join()
        yield core
    finally:
        await core.close()


async def new_chat(core, project, *flags):
    return await core.open(NewChatAddress(("custom", *fake_agent.command(*flags)), str(project)))


async def turn(chat, text):
    await chat.send_prompt(Prompt(text))
    await until(lambda: not chat.state.is_working)


def prompts_in(log):
    return [message["params"]["prompt"][0]["text"] for message in received(log, "session/prompt")]


def contents(chat):
    """Return all that a window shows of a chat."""
    conversation = chat.conversation
    beside = conversation.timings, conversation.turn_changes, conversation.approvals, conversation.questions
    return list(conversation.messages), beside, list(conversation.standing_events()), chat.queue


async def as_core_has_it(handle):
    async with client() as fresh:
        chat = await fresh.opened(handle)
        await chat.load_all()
        return contents(chat)


def agent_option(*flags):
    command = fake_agent.command(*flags)
    return "--agent", subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)


def program(*arguments):
    return [sys.executable, "-m", "loop_desktop", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(program(*arguments), capture_output=True, text=True, timeout=120, check=False, **options)


async def run_apart(*arguments, **options):
    return await asyncio.to_thread(run, *arguments, **options)
