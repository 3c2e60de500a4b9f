"""A chat's branches and hand-overs, which nest under its row."""

from collections.abc import Mapping, Sequence

from loop_desktop.core.client.directory import ListedChat

Branches = dict[str, list[ListedChat]]
"""By the id of a chat that has a row of its own, the chats that nest under it."""


def nested(chats: Sequence[ListedChat], sources: Mapping[str, str]) -> tuple[list[ListedChat], Branches]:
    """Return the chats that keep a row, and what nests under them. A family takes the place of its newest chat.

    `sources` gives the chat that each branch goes on from. Without its first chat, the oldest one heads a family.
    """
    families: dict[str, list[ListedChat]] = {}
    for chat in chats:
        families.setdefault(_first_of_family(chat.entry.id, sources), []).append(chat)
    heads = []
    branches = {}
    for first, family in families.items():
        head = next((chat for chat in family if chat.entry.id == first), family[-1])
        heads.append(head)
        if len(family) > 1:
            branches[head.entry.id] = [chat for chat in family if chat is not head]
    return heads, branches


def _first_of_family(chat_id: str, sources: Mapping[str, str]) -> str:
    seen = set()
    while chat_id in sources and chat_id not in seen:
        seen.add(chat_id)
        chat_id = sources[chat_id]
    return chat_id
