"""A chat's branches and hand-overs, which nest under its row."""

import math
from collections.abc import Mapping, Sequence

from loop_desktop.core.client.directory import RUNNING, ListedChat
from loop_desktop.core.requests.library import Entry
from loop_desktop.host.agent_names import agent_name

Branches = dict[str, list[ListedChat]]
"""By the id of a chat that has a row of its own, the chats that nest under it."""
_ATTEMPTS = "attempts:"


def attempts_source(group: str) -> str:
    """Return what stands among the `sources` for a group of attempts."""
    return _ATTEMPTS + group


def attempts_named(name: str) -> str:
    """Return the id of the group of attempts that a row's id or a source stands for, if it does."""
    return name.removeprefix(_ATTEMPTS) if name.startswith(_ATTEMPTS) else ""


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
        if attempts_named(first):
            heads.append(_row_for_attempts(first, family))
            by_agent = sorted(family, key=lambda chat: (chat.entry.agent, chat.entry.id))
            branches[first] = list(map(_named_by_agent, by_agent))
            continue
        head = next((chat for chat in family if chat.entry.id == first), family[-1])
        heads.append(head)
        if len(family) > 1:
            branches[head.entry.id] = [chat for chat in family if chat is not head]
    return heads, branches


def _named_by_agent(chat: ListedChat) -> ListedChat:
    """An attempt's own branches keep their titles."""
    return chat._replace(label=agent_name(chat.entry.agent)) if chat.attempt else chat


def _row_for_attempts(name: str, family: list[ListedChat]) -> ListedChat:
    newest = family[0].entry
    is_running = any(chat.state == RUNNING for chat in family)
    entry = Entry(
        id=name,
        file="",
        title=next((chat.attempt.title for chat in family if chat.attempt), "") or family[-1].title,
        project=newest.project,
        machine=newest.machine,
        updated=newest.updated,
        unread=any(chat.entry.unread for chat in family),
        unfinished=is_running,
    )
    return ListedChat(entry, None, math.inf if is_running else 0)


def _first_of_family(chat_id: str, sources: Mapping[str, str]) -> str:
    seen = set()
    while chat_id in sources and chat_id not in seen:
        seen.add(chat_id)
        chat_id = sources[chat_id]
    return chat_id
