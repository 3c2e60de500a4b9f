"""The model and mode of a saved chat, which can be chosen before its agent has resumed it."""

import asyncio

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.recent import load_recent
from loop_desktop.chats.starting.options import options_for_saved_chat
from loop_desktop.conversation.state import Options
from loop_desktop.host.launcher import launcher_for


async def offer_options(chat: Chat, agent: Agent) -> None:
    def options() -> Options:
        offered = load_recent().offered_by((agent.id,))
        return Options(options_for_saved_chat(agent, offered, model, launcher_for().variables))

    conversation = chat.conversation
    if not conversation.options.options:
        requests = (request for message in reversed(conversation.messages) for request in reversed(message.requests))
        model = next((request.model for request in requests if request.model), "")
        chat.apply(await asyncio.to_thread(options))
