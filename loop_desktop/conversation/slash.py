"""The `/` menu, and what the Compact item shows."""

import re

from msgspec import Struct

from loop_desktop.conversation.messages import Notice, Role
from loop_desktop.conversation.prompts import COMPACT
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import SlashCommands
from loop_desktop.host.language import tr, translatable

_WINDOW_COMMANDS = {
    "model": ("model", translatable("Choose the model")),
    "resume": ("search", translatable("Open a recent chat")),
    "rewind": ("rewind", translatable("Go back to an earlier prompt and change it")),
    "undo": ("undo_turn", translatable("Undo the latest turn’s changes to files")),
}


class MenuItem(Struct, frozen=True):
    name: str
    label: str
    description: str
    obstacle: str = ""
    """Why the item is off."""
    skill: bool = False
    command: str = ""
    """The window's command that it runs, if it is not for the agent."""


def menu_for(text: str, conversation: Conversation, compact_obstacle: str, *, clears: bool = False) -> list[MenuItem]:
    """Return the items for a draft that is a slash and the start of a name; for any other draft, none."""
    theirs = agent_items(conversation.commands)
    ours = [MenuItem(name, name, tr(words), command=command) for name, (command, words) in _WINDOW_COMMANDS.items()]
    if clears:
        ours.insert(0, MenuItem("clear", tr("Clear"), tr("Continue with an empty context")))
    taken = {item.name for item in theirs}
    compact = MenuItem(COMPACT, tr("Compact"), tr("Summarize earlier turns to free up context"), compact_obstacle)
    return matching(text, [compact, *theirs, *(item for item in ours if item.name not in taken)])


def agent_items(offered: SlashCommands) -> list[MenuItem]:
    items = [MenuItem(each.id, each.label, each.description) for each in offered.commands if each.id != COMPACT]
    return items + [MenuItem(skill.id, skill.label, skill.description, skill=True) for skill in offered.skills]


def matching(text: str, items: list[MenuItem]) -> list[MenuItem]:
    """Return the items whose names begin with what follows the slash. A name that is typed in full comes first."""
    if not re.fullmatch(r"/\S*", text):
        return []
    typed = text[1:].lower()
    found = [item for item in items if item.name.lower().startswith(typed)]
    return sorted(found, key=lambda item: item.name.lower() != typed)


def window_command(text: str, conversation: Conversation) -> str:
    """Return the window's command that a draft such as `/undo` stands for, unless the agent has its own."""
    typed = text.rstrip().lower()
    return next((item.command for item in menu_for(typed, conversation, "") if "/" + item.name == typed), "")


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
