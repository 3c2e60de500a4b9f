"""Switching on the hooks that take checkpoints for agents in the user's own terminal."""

import asyncio
from typing import NamedTuple

from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.hooks import switching
from loop_desktop.hooks.events import AGENT_NAMES
from loop_desktop.hooks.switching import HookStatus, Switching, hooked_agent
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of

__all__ = ["AGENT_NAMES", "HookStatus", "hooked_agent"]


class ShownSwitching(NamedTuple):
    token: str
    diff: str
    advice: str


@query
def statuses(session: ClientSession) -> dict[str, HookStatus]:
    """Return them by agent."""
    environment = environment_of(launcher_for())
    return {agent: switching.status_of(agent, environment) for agent in AGENT_NAMES}


@query
def plan_switching(session: ClientSession, agent: str, on: bool) -> ShownSwitching:
    plan = switching.plan_switching(agent, environment_of(launcher_for()), on=on)
    return ShownSwitching(session.machine.hold(plan), plan.as_diff(), plan.advice())


@command
async def switch(session: ClientSession, token: str) -> None:
    plan = session.machine.held(token, Switching)
    await asyncio.to_thread(plan.carry_out)
    await _note_answer(session, plan.agent)


@command
async def decline(session: ClientSession, agent: str) -> None:
    await _note_answer(session, agent)


async def _note_answer(session: ClientSession, agent: str) -> None:
    """An agent's hooks are offered only until the user has said yes or no."""
    settings = session.services.settings
    settings.change(hooks_offered=tuple(dict.fromkeys((*settings.current.hooks_offered, agent))))
    await asyncio.to_thread(settings.save)
