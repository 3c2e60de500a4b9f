"""The `/` menu, and what the Compact item shows."""

import re

from msgspec import Struct

from loop_desktop.conversation.messages import Notice, Role
from loop_desktop.conversation.prompts import COMPACT
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import tr


class MenuItem(Struct, frozen=True):
    name: str
    label: str
    description: str
    obstacle: str = ""
    """Why the item is off."""
    skill: bool = False


def menu_for(text: str, conversation: Conversation, compact_obstacle: str, *, clears: bool = False) -> list[MenuItem]:
    """Return the items for a draft that is a slash and the start of a name; for any other draft, none."""
    if not re.fullmatch(r"/\S*", text):
        return []
    offered = conversation.commands
    typed = text[1:].lower()
    items = [MenuItem(COMPACT, tr("Compact"), tr("Summarize earlier turns to free up context"), compact_obstacle)]
    items += [MenuItem(c.id, c.label, c.description) for c in offered.commands if c.id != COMPACT]
    if clears and all(item.name != "clear" for item in items):
        items.append(MenuItem("clear", tr("Clear"), tr("Continue with an empty context")))
    items += [MenuItem(skill.id, skill.label, skill.description, skill=True) for skill in offered.skills]
    return [item for item in items if item.name.lower().startswith(typed)]


def context_percent(conversation: Conversation) -> int | None:
    """Return how full the context is, which can pass 100. None if unknown, or measured for another model."""
    usage = conversation.usage
    model = next((option.current for option in conversation.options.options if option.category == "model"), "")
    if usage.context_tokens is None or not usage.context_window or (model and usage.model and model != usage.model):
        return None
    return max(0, (200 * usage.context_tokens + usage.context_window) // (2 * usage.context_window))


def has_turns_to_compact(conversation: Conversation) -> bool:
    if conversation.usage.compactable is not None:
        return conversation.usage.compactable
    turns = 0
    for message in reversed(conversation.messages):
        turns += message.role is Role.USER
        if turns == 2 or message.notice is Notice.COMPACTION:
            return turns == 2
    return conversation.has_earlier
