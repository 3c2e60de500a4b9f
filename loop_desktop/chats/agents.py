"""The agents that a chat can be begun with, as the window may know them."""

from typing import NamedTuple

from loop_desktop.backends.acp.agents.built_in import BuiltIn
from loop_desktop.backends.acp.agents.presets import PRESETS, agent_named
from loop_desktop.host.model_profiles import Profile

AgentChoice = tuple[str, ...]
"""A preset's id and its arguments, as a `NewChatAddress` takes them."""


class KnownAgent(NamedTuple):
    choice: AgentChoice
    label: str
    installed: bool
    install_hint: str
    modes: dict[str, str]
    """The untranslated names of its modes by id. It has none if it never asks."""


def known_agents(path: str = "") -> list[KnownAgent]:
    agents = (preset() for preset in PRESETS)
    return [
        KnownAgent((agent.id,), agent.label, agent.installed(path), agent.install_hint(), dict(agent.modes))
        for agent in agents
    ]


def choice_named(text: str) -> AgentChoice:
    """Return the agent for a name or a command line, or raise `UserError`."""
    agent = agent_named(text)
    return agent.id, *agent.arguments


def built_in_with(profile: Profile) -> AgentChoice:
    return BuiltIn.id, *profile.arguments()
