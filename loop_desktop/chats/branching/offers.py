"""The agents that a chat can go on with."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from loop_desktop.chats.agents import AgentChoice, built_in_with, choice_named, known_agents
from loop_desktop.chats.chat import Chat
from loop_desktop.chats.saved.continuing import agent_for
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.lent import usable_profiles


class AgentOffer(NamedTuple):
    choice: AgentChoice
    label: str
    is_installed: bool = True


def own_choice(chat: Chat) -> AgentChoice:
    """A journal that came from elsewhere names a command, which is never run."""
    if chat.backend.driving:
        return chat.backend.driving.agent_choice
    agent = agent_for(chat)
    return (agent.id,) if agent else ()


def agent_offers(chat: Chat, commands: Sequence[str], path: str, *, prefers_own: bool) -> list[AgentOffer]:
    """Return them with the likeliest first. `commands` are the user's own, and `path` is where programs are."""
    own = own_choice(chat)
    offers = []
    for agent in known_agents(path):
        label = agent.label if agent.installed else tr("{agent} (not installed)", agent=agent.label)
        offers.append(AgentOffer(agent.choice, label, agent.installed))
    with contextlib.suppress(UserError):
        offers += [
            AgentOffer(built_in_with(each), f"{agent_name('Built-in')} · {each.model}") for each in usable_profiles()
        ]
    for command in commands:
        with contextlib.suppress(UserError):
            offers.append(AgentOffer(choice_named(command), command))
    if own and all(offer.choice != own for offer in offers):
        offers.append(AgentOffer(own, tr("{agent}, as in this chat", agent=agent_name(chat.conversation.info.agent))))
    return sorted(offers, key=lambda offer: (not offer.is_installed, (offer.choice == own) != prefers_own))
