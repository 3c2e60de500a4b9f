"""Tokens and cost, of all chats or of one."""

import asyncio
from datetime import date

from msgspec import Struct

from loop_desktop.backends.resuming import resume_command
from loop_desktop.chats.saved import facts
from loop_desktop.conversation.messages import Request
from loop_desktop.conversation.spending import all_requests
from loop_desktop.core.server.follower import Follower
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import query
from loop_desktop.library.chart import Bar, Chart, figures_of
from loop_desktop.library.tallies import Use
from loop_desktop.library.usage import GROUPS, Total, cost_label, cost_notes, cost_parts, total_of, totals
from loop_desktop.timeline.days import span_of

__all__ = [
    "GROUPS",
    "Bar",
    "Chart",
    "Total",
    "Use",
    "cost_label",
    "cost_notes",
    "cost_parts",
    "figures_of",
    "total_of",
    "totals",
]


class ChatFacts(Struct, frozen=True):
    """What there is to tell about a chat as a whole, of which a replica may hold only the end."""

    span: tuple[int, int] | None
    is_partial: bool
    requests: list[Request]
    changed_files: list[str]
    resume_command: str


@query
def uses(session: ClientSession, since: date | None) -> list[Use]:
    return session.services.library.uses(since)


@query
async def chat_facts(follower: Follower) -> ChatFacts:
    conversation = follower.chat.conversation
    saved = follower.chat.backend.saved
    return ChatFacts(
        span_of(conversation.messages),
        conversation.has_earlier,
        all_requests(conversation),
        facts.changed_files(conversation),
        "" if saved and saved.is_kept_copy else resume_command(conversation.info),
    )


@query
async def chat_uses(follower: Follower) -> list[Use]:
    """Return what the index has counted for a chat and its sub-agents."""
    record = follower.chat.backend.record
    if record is None:
        return []
    return await asyncio.to_thread(facts.indexed_uses, record)


@query
async def sub_agent_requests(follower: Follower) -> list[Request]:
    return await facts.sub_agent_requests(follower.chat.backend, follower.chat.conversation)
