"""The agents that a chat can be begun with, as the window may know them."""

from pathlib import Path
from typing import NamedTuple

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.agents.built_in import BuiltIn
from loop_desktop.backends.acp.agents.listed import Listed
from loop_desktop.backends.acp.agents.presets import PRESETS, agent_named
from loop_desktop.backends.acp.installed import installation_of, installed_from_registry
from loop_desktop.backends.acp.installing.npm import version_of_package_with
from loop_desktop.host.lookup import find_program
from loop_desktop.host.model_profiles import Profile

AgentChoice = tuple[str, ...]
"""A preset's id and its arguments, as a `NewChatAddress` takes them."""


class KnownAgent(NamedTuple):
    choice: AgentChoice
    label: str
    installed: bool
    modes: dict[str, str]
    """The untranslated names of its modes by id, where they are known before it starts."""
    asks_first: bool = True
    is_tested: bool = True
    """Otherwise it is only listed in the ACP registry."""
    description: str = ""
    version: str = ""
    is_ours: bool = False
    """It is in our data folder, so it can be updated and removed here."""
    earlier_version: str = ""
    """The one that is kept to go back to."""
    is_included: bool = False

    @property
    def id(self) -> str:
        return self.choice[0]


def known_agents(path: str) -> list[KnownAgent]:
    """Return every preset, and what has been installed from the registry. `path` is where programs are."""
    agents = [*(preset() for preset in PRESETS), *map(Listed, installed_from_registry())]
    return [_described(agent, path) for agent in agents]


def included_agent() -> KnownAgent:
    return KnownAgent((BuiltIn.id,), BuiltIn.name, True, dict(BuiltIn.modes), is_included=True)


def choice_named(text: str) -> AgentChoice:
    """Return the agent for a name or a command line, or raise `UserError`."""
    agent = agent_named(text)
    return agent.id, *agent.arguments


def built_in_with(profile: Profile) -> AgentChoice:
    return BuiltIn.id, *profile.arguments()


def _described(agent: Agent, path: str) -> KnownAgent:
    known = KnownAgent(
        (agent.id,), agent.label, agent.installed(path), dict(agent.modes), agent.asks_first, bool(agent.packages)
    )
    if ours := installation_of(agent.id):
        earlier = ours.earlier.version if ours.earlier else ""
        return known._replace(version=ours.current.version, is_ours=True, earlier_version=earlier)
    if agent.command and (program := find_program(agent.command[0], path)):
        return known._replace(version=version_of_package_with(Path(program)))
    return known
