"""An agent's models and modes, from what it offered when it last ran. Nothing here starts it."""

from collections.abc import Mapping

from msgspec.structs import replace

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.starting_mode import usual_mode
from loop_desktop.chats.recent import CARRIED_OVER, Offered
from loop_desktop.conversation.state import Choice, Option
from loop_desktop.host.language import tr


def options_for_new_chat(
    agent: Agent, offered: Offered, last: Mapping[str, str], env: Mapping[str, str]
) -> tuple[Option, ...]:
    """`last` holds the choices that were last made in the project, by option. This reads files."""
    carried = [_with_last(option, last) for option in offered.options if option.category in CARRIED_OVER]
    return *carried, *_modes(agent, offered, env)


def options_for_saved_chat(agent: Agent, offered: Offered, model: str, env: Mapping[str, str]) -> tuple[Option, ...]:
    """`model` is the one that the chat last used, which its agent names in its own way. This reads files."""
    remembered = next((option for option in offered.options if option.category == "model"), None)
    option = remembered or Option("model", "model", tr("Model"), "", ())
    own = next((choice for choice in option.choices if model and _stands_for(agent, choice, model)), None)
    if own is None:
        own = Choice(model, model or tr("Its usual model"))
        option = replace(option, choices=(own, *option.choices))
    return replace(option, current=own.id, usual=own.id), *_modes(agent, offered, env)


def _stands_for(agent: Agent, choice: Choice, model: str) -> bool:
    return model in (agent.model_of(choice.id), choice.id.partition("/")[2])


def _with_last(option: Option, last: Mapping[str, str]) -> Option:
    if any(choice.id == last.get(option.id) for choice in option.choices):
        return replace(option, current=last[option.id])
    return option


def _modes(agent: Agent, offered: Offered, env: Mapping[str, str]) -> list[Option]:
    if not agent.asks_first:
        return []
    declared = tuple(Choice(mode, name) for mode, name in agent.modes.items())
    remembered = next((option for option in offered.options if option.category == "mode"), None)
    mode = replace(remembered or Option("mode", "mode", tr("Mode"), "", declared), current="")
    usual = usual_mode(agent, mode, env)
    if not usual:
        mode = replace(mode, choices=(Choice("", tr("Default mode")), *mode.choices))
    planning = [_switched_off(option) for option in offered.options if option.category == "planning"]
    return [replace(mode, current=usual, usual=usual), *planning]


def _switched_off(planning: Option) -> Option:
    off = next((choice.id for choice in planning.choices if choice.id != "plan"), "")
    return replace(planning, current=off, usual=off)
