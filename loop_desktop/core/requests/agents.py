"""Installing, updating and removing agents, and the ACP registry's list of them."""

from typing import NamedTuple

from loop_desktop.backends.acp.installing.registry import fetch_registry
from loop_desktop.backends.acp.installing.source import Step
from loop_desktop.chats import installing
from loop_desktop.chats.agents import KnownAgent
from loop_desktop.chats.installing import AgentList, InstallerState, Order, Outcome
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of

__all__ = ["AgentList", "InstallerState", "KnownAgent", "Outcome", "Step"]


class InstallPlan(NamedTuple):
    token: str
    fetches: str
    """Says what will be fetched."""


@query
def every_agent(session: ClientSession, asks_shell: bool) -> AgentList:
    """Without `asks_shell`, this waits for the login shell only where starting any program would."""
    return installing.all_agents(environment_of(launcher_for(), ask_shell=asks_shell)["PATH"])


@query
async def refresh_registry(session: ClientSession) -> None:
    await fetch_registry()


@query
async def plan_install(session: ClientSession, agent_id: str) -> InstallPlan:
    """Return what installing or updating would do, or refuse if a program that it takes is missing."""
    order = await installing.order_for(agent_id)
    await order.source.require_tools()
    return InstallPlan(session.machine.hold(order), order.source.describe())


@command
async def install(session: ClientSession, token: str) -> None:
    """Start on a plan. Like the next two, this returns at once, and `installer_state` tells how it goes."""
    session.services.installer.install(session.machine.held(token, Order))


@command
async def go_back(session: ClientSession, agent_id: str) -> None:
    session.services.installer.go_back(agent_id)


@command
async def remove(session: ClientSession, agent_id: str) -> None:
    session.services.installer.remove(agent_id)


@command
async def cancel(session: ClientSession, agent_id: str) -> None:
    session.services.installer.cancel(agent_id)


@query
async def installer_state(session: ClientSession, revision: int) -> InstallerState:
    """Return it as soon as it differs from that of a revision."""
    return await session.services.installer.state_after(revision)
