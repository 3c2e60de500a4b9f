"""The mode in which a chat starts: the one that asks, unless the user has chosen another."""

from collections.abc import Mapping

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.conversation.state import Option
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore

_STRICTER_MODES = "plan", "dontAsk"


def usual_mode(agent: Agent, option: Option, env: Mapping[str, str]) -> str:
    """Return the mode for a chat for which none was named. This reads files."""
    if agent.without_permissions() != agent.arguments:
        return option.current
    in_settings = SettingsStore().current.agent_modes.get(agent.id, "")
    if chosen := _offered(option, in_settings):
        return chosen
    if option.current.rpartition("#")[2] in _STRICTER_MODES:
        return option.current
    candidates = (_offered(option, name) for name in (agent.configured_mode(env), *agent.asking_modes))
    return next(filter(None, candidates), option.current)


def named_mode(agent: Agent, option: Option | None, name: str) -> str:
    """Return the id of the mode that the user has named, or raise `UserError`."""
    if option is None:
        raise UserError(tr("{agent} has no modes to choose from.", agent=agent.label))
    if chosen := _offered(option, name):
        return chosen
    names = ", ".join(choice.id.rpartition("#")[2] for choice in option.choices)
    raise UserError(
        tr("{agent} has no mode called {name}. It has: {names}.", agent=agent.label, name=name, names=names)
    )


def _offered(option: Option, name: str) -> str:
    """Agents spell one mode differently in their settings and on the wire, and Copilot's ids are addresses."""
    by_name = {_plain(choice.label): choice.id for choice in option.choices}
    by_name |= {_plain(choice.id.rpartition("#")[2]): choice.id for choice in option.choices}
    return by_name.get(_plain(name.rpartition("#")[2]), "")


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
