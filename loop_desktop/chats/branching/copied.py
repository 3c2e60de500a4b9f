"""The part of a chat that goes to another machine with a hand-over."""

import asyncio

from msgspec import Struct

from loop_desktop.backends.interface import Backend, Emit
from loop_desktop.chats.branching.cuts import without_dividers
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Message
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Info, Plan, Timing
from loop_desktop.export.secrets import mask_secrets


class KeptPart(Struct, frozen=True):
    messages: tuple[Message, ...] = ()
    timings: tuple[Timing, ...] = ()
    plan: Plan = Plan()
    agent: str = ""
    project: str = ""
    title: str = ""


class _NoSource(Backend):
    async def open(self, emit: Emit) -> None:
        pass

    async def close(self) -> None:
        pass


async def kept_part_of(conversation: Conversation, cut: int) -> KeptPart:
    """Secrets are masked, since the other machine was never given them."""
    copy = Conversation()
    copy.apply(Reset(tuple(conversation.messages[: without_dividers(conversation, cut)])))
    if len(copy.messages) == len(conversation.messages):
        copy.apply(conversation.plan)
    copy.apply(Info(conversation.info.title))
    timings = tuple(timing for key, timing in conversation.timings.items() if copy.message(key))
    await asyncio.to_thread(mask_secrets, copy, tools=True, thinking=True)
    info = conversation.info
    return KeptPart(tuple(copy.messages), timings, copy.plan, info.agent, info.project, copy.title)


def chat_holding(kept: KeptPart) -> Chat:
    """Return a chat that is only there to be branched from."""
    chat = Chat(_NoSource())
    for event in (Reset(kept.messages, kept.timings), Info(agent=kept.agent, project=kept.project), kept.plan):
        chat.conversation.apply(event)
    return chat
