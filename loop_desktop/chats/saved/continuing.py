"""Carrying on a chat that an agent saved on its own."""

import asyncio

from msgspec.structs import replace

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.presets import PRESETS
from loop_desktop.backends.interface import Ability
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.open_chats import OpenChats, is_driven
from loop_desktop.chats.prompts import slash
from loop_desktop.chats.prompts.shell import command_in
from loop_desktop.conversation.messages import Ending, Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.programs import locate
from loop_desktop.library.entries import Entry
from loop_desktop.library.writers import is_being_written


def agent_for(chat: Chat) -> Agent | None:
    """Return the agent that wrote a saved chat, if it is one that can resume a session."""
    info = chat.conversation.info
    if Ability.CONTINUE not in chat.backend.abilities or not info.session_id:
        return None
    return next((preset() for preset in PRESETS if preset.name == info.agent), None)


async def obstacle(chat: Chat) -> str:
    """Return why a chat cannot be continued, if it cannot."""
    if is_driven(chat):
        return await asyncio.to_thread(_missing_folder, chat)
    agent = agent_for(chat)
    if not agent or not chat.backend.record:
        return ""
    if missing := _missing_folder(chat):
        return missing
    if not (await asyncio.to_thread(agent.installed) or await locate(agent.command[0])):
        return agent.install_hint()
    return ""


async def warning(chat: Chat) -> str:
    """Return what the user should know before typing in a chat."""
    agent = agent_for(chat)
    record = chat.backend.record
    messages = chat.conversation.messages
    if cause := await obstacle(chat):
        return cause
    if not agent or not record:
        return ""
    last = next((message for message in reversed(messages) if message.role is not Role.NOTICE), None)
    unfinished = bool(last and (last.role is Role.USER or last.ending in (Ending.OPEN, Ending.CONTINUES)))
    updated = (last and last.time) or 0
    entry = Entry(id="", file=record.file, session=record.session, updated=updated, unfinished=unfinished)
    if await asyncio.to_thread(is_being_written, entry):
        return tr("Another process seems to be writing this session. Sending a prompt here could mix the two.")
    return ""


async def take_over(chats: OpenChats, saved: Chat) -> Chat:
    """Send a saved chat's draft to its agent, and return the chat that goes on. On failure the draft stays."""
    agent = agent_for(saved)
    draft = saved.draft
    if agent is None or slash.is_compact(draft.text):
        raise UserError(tr("This chat cannot do that."))
    if missing := _missing_folder(saved):
        raise UserError(missing)
    chat = await chats.resume(saved.conversation, agent)
    own_draft = chat.draft
    try:
        if command := command_in(draft.text):
            await chat.shell.run(command)
            chat.add_to_draft(replace(draft, text=""))
        else:
            await chat.send(draft)
    except UserError:
        chat.set_draft(own_draft)
        if not chat.conversation.running:
            await chats.close(chat)
        raise
    if saved.draft != draft:
        chat.add_to_draft(saved.draft)
    saved.set_draft(Prompt())
    chat.name = saved.name
    return chat


def _missing_folder(chat: Chat) -> str:
    project = chat.workspace.folder
    if not project:
        return tr("This session does not name its project folder, so it cannot be continued.")
    if not chat.workspace.exists():
        return tr("The project folder {path} is missing, so this chat cannot be continued there.", path=project)
    return ""
