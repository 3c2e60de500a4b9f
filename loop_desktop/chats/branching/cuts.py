"""Where a chat is cut, and whether its agent can fork there. A cut is the number of messages that are kept."""

import hashlib
from collections.abc import Sequence

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.conversation.branches import ORIGINS, ForkPoint
from loop_desktop.conversation.messages import Ending, Message, Notice, Role, Text, ToolCall, source_text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural
from loop_desktop.timeline.turns import turn_around


def turn_starts(messages: Sequence[Message]) -> list[int]:
    user = Role.USER
    return [index for index, message in enumerate(messages) if message.role is user]


def cut_after_turn(conversation: Conversation, number: int | None) -> int:
    """Turns count from 1, and None keeps them all."""
    if number is None:
        return len(conversation.messages)
    starts = turn_starts(conversation.messages)
    if not 1 <= number <= len(starts):
        one = "There is no turn {number}: the chat has {n} turn."
        raise UserError(plural(len(starts), one, "There is no turn {number}: the chat has {n} turns.", number=number))
    return [*starts, len(conversation.messages)][number]


def turn_of(conversation: Conversation, key: str) -> range:
    """Return the turn that holds a message. Any other key stands for the latest."""
    index = conversation.index_of(key)
    return turn_around(conversation, len(conversation.messages) - 1 if index is None else index)


def without_dividers(conversation: Conversation, cut: int) -> int:
    """Going back to where a branch began needs no second divider there."""
    while cut and conversation.messages[cut - 1].notice in ORIGINS:
        cut -= 1
    return cut


def fork_point(conversation: Conversation, cut: int, agent: Agent) -> ForkPoint | None:
    turn = conversation.messages[turn_around(conversation, cut - 1).start : cut]
    timings = [conversation.timings[message.key] for message in turn if message.key in conversation.timings]
    if timings and timings[-1].fork:
        point: ForkPoint | None = timings[-1].fork
    elif agent.forks_whole_turns and not (timings and timings[-1].finished):
        # For the agent, the next prompt may belong to this turn.
        point = None
    else:
        point = _by_text(conversation, cut, turn, agent)
    return point if point and point.agent == agent.id else None


def _by_text(conversation: Conversation, cut: int, turn: Sequence[Message], agent: Agent) -> ForkPoint | None:
    """A saved chat does not have its agent's ids, so its last reply is named by what it says."""
    info = conversation.info
    messages = conversation.messages
    reply = next((message for message in reversed(turn) if message.role is Role.ASSISTANT), None)
    if reply is None or info.agent != agent.name or not info.session_id or reply.ending is not Ending.DONE:
        return None
    text = source_text(reply)
    if not text.strip() or any(isinstance(part, ToolCall) for part in reply.parts):
        return None
    fresh_starts = {Notice.CLEAR, Notice.HANDOVER}
    session_start = max((n for n, message in enumerate(messages) if message.notice in fresh_starts), default=-1)
    if session_start >= cut:
        return None
    assistant = Role.ASSISTANT
    parts = (
        part for message in messages[session_start + 1 : cut] if message.role is assistant for part in message.parts
    )
    occurrence = sum(1 for part in parts if type(part) is Text and part.text == text) or 1
    fingerprint = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return ForkPoint(agent.id, info.session_id, fingerprint=fingerprint, occurrence=occurrence)
