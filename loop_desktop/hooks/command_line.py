"""What `loop-desktop hooks` does."""

import os
from collections.abc import Callable, Sequence

from loop_desktop.hooks.agents import home_of
from loop_desktop.hooks.events import AGENT_NAMES
from loop_desktop.hooks.switching import hooked_agent, plan_switching, status_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.lookup import find_program

Say = Callable[[str], None]


def agents_named(names: Sequence[str]) -> list[str]:
    for name in names:
        if not hooked_agent(name):
            agents = ", ".join(AGENT_NAMES)
            raise UserError(tr("There are no hooks for {name}. The agents are: {agents}.", name=name, agents=agents))
    return list(dict.fromkeys(map(hooked_agent, names)))


def show_status(agents: Sequence[str], say: Say) -> None:
    for agent in agents or AGENT_NAMES:
        status = status_of(agent, os.environ)
        say(f"{agent:10}{status.state:13}{status.remark}".rstrip())


def switch(agents: Sequence[str], say: Say, complain: Say, *, on: bool) -> bool:
    """Print each change and make it, and end with what the user needs to do. Return whether all could be made."""
    if on and not (agents := agents or list(filter(_is_used, AGENT_NAMES))):
        raise UserError(tr("No agent was found. Name one of these: {agents}.", agents=", ".join(AGENT_NAMES)))
    has_failed = False
    outcomes = []
    for agent in agents or AGENT_NAMES:
        try:
            plan = plan_switching(agent, os.environ, on=on)
            if plan.edits:
                say(plan.as_diff().rstrip("\n"))
            plan.carry_out()
        except UserError as error:
            complain(str(error))
            has_failed = True
            continue
        name = AGENT_NAMES[agent]
        words = tr("{agent}: hooks are on.", agent=name) if on else tr("{agent}: hooks are off.", agent=name)
        is_to_do = plan.edits or status_of(agent, os.environ).remark
        outcomes.append(f"{words} {plan.advice()}".rstrip() if is_to_do else words)
    for outcome in outcomes:
        say(outcome)
    return not has_failed


def _is_used(agent: str) -> bool:
    return home_of(agent, os.environ).is_dir() or find_program(agent) is not None
