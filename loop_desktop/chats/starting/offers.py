"""The agents that a new chat can begin with, each with what it would start with."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loop_desktop.backends.acp.agents.presets import saved_agent
from loop_desktop.chats.agents import AgentChoice, built_in_with, choice_named, known_agents
from loop_desktop.chats.recent import load_recent
from loop_desktop.chats.starting.options import options_for_new_chat
from loop_desktop.conversation.state import Choice, Option
from loop_desktop.host.errors import UserError
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.lent import usable_profiles
from loop_desktop.host.programs import environment_of


class StartOffer(NamedTuple):
    choice: AgentChoice
    name: str
    detail: str = ""
    """What tells it from others of that name: a model, a command or an address."""
    options: tuple[Option, ...] = ()
    commands: tuple[Choice, ...] = ()
    asks_first: bool = True
    server: str = ""
    """The Loop server that it stands for. It then has no `choice`."""


class StartOffers(NamedTuple):
    offers: list[StartOffer]
    """The one that was last used comes first."""
    problem: str = ""


def start_offers(project: str, commands: Sequence[str]) -> StartOffers:
    """`commands` are the user's own. This reads files, and may wait for the login shell."""
    recent = load_recent()
    last = recent.last_used(project)
    env = environment_of(launcher_for(project))
    if last and not _is_installed(last.agent, env["PATH"]):
        env = environment_of(launcher_for(project), ask_shell=True)
    details: dict[AgentChoice, str] = {}
    if last and _is_installed(last.agent, env["PATH"]):
        details[last.agent] = " ".join(last.agent[1:])
    details |= {agent.choice: "" for agent in known_agents(env["PATH"]) if agent.installed}
    problem = ""
    try:
        details |= {built_in_with(profile): profile.model for profile in usable_profiles()}
    except UserError as error:
        problem = str(error)
    details |= _own_commands(commands)
    offers = []
    for choice, detail in details.items():
        if agent := saved_agent(choice[0], choice[1:]):
            offered = recent.offered_by((agent.id, *agent.without_permissions()))
            chosen = last.choices if last and last.agent == choice else {}
            options = options_for_new_chat(agent, offered, chosen, env)
            offers.append(StartOffer(choice, agent.label, detail, options, offered.commands, agent.asks_first))
    return StartOffers(offers, problem)


def _is_installed(choice: AgentChoice, path: str) -> bool:
    agent = saved_agent(choice[0], choice[1:])
    return bool(agent and agent.installed(path))


def _own_commands(commands: Sequence[str]) -> Iterator[tuple[AgentChoice, str]]:
    for command in commands:
        with contextlib.suppress(UserError):
            yield choice_named(command), command
