"""Carrying on a chat that an agent saved on its own."""

import asyncio

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.presets import PRESETS
from loop_desktop.backends.address import FileAddress
from loop_desktop.backends.interface import required
from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Ending, Role
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.library.entries import Entry
from loop_desktop.library.writers import is_being_written


def agent_for(chat: Chat) -> Agent | None:
    """Return the agent that wrote a saved chat, if it is one that can resume a session."""
    info = chat.conversation.info
    saved = chat.backend.saved
    if saved is None or saved.is_kept_copy or not info.session_id:
        return None
    return next((preset() for preset in PRESETS if preset.name == info.agent), None)


async def obstacle(chat: Chat) -> str:
    """Return why a chat cannot be continued, if it cannot."""
    if chat.backend.driving:
        return await asyncio.to_thread(_missing_folder, chat)
    agent = agent_for(chat)
    if not agent or not chat.backend.record:
        return ""
    if missing := await asyncio.to_thread(_missing_folder, chat):
        return missing
    if not (await asyncio.to_thread(agent.installed) or await agent.locate()):
        return agent.install_hint()
    return ""


async def warning(chat: Chat) -> str:
    """Return what the user should know before typing in a chat that can be continued."""
    agent = agent_for(chat)
    record = chat.backend.record
    messages = chat.conversation.messages
    if not agent or not record:
        return ""
    last = next((message for message in reversed(messages) if message.role is not Role.NOTICE), None)
    unfinished = bool(last and (last.role is Role.USER or last.ending in (Ending.OPEN, Ending.CONTINUES)))
    updated = (last and last.time) or 0
    entry = Entry(id="", file=record.file, session=record.session, updated=updated, unfinished=unfinished)
    if await asyncio.to_thread(is_being_written, entry):
        return tr("Another process seems to be writing this session. Sending a prompt here could mix the two.")
    return ""


async def read_with_agent(address: FileAddress) -> tuple[Conversation, Agent]:
    """Return a saved chat and the agent that can go on with it, or raise `UserError`."""
    saved = Chat(TranscriptBackend(address.path, session=address.session))
    await saved.open()
    await saved.close()
    agent = required(agent_for(saved))
    if missing := _missing_folder(saved):
        raise UserError(missing)
    return saved.conversation, agent


def _missing_folder(chat: Chat) -> str:
    project = chat.workspace.folder
    if not project:
        return tr("This session does not name its project folder, so it cannot be continued.")
    if not chat.workspace.exists():
        return tr("The project folder {path} is missing, so this chat cannot be continued there.", path=project)
    return ""
