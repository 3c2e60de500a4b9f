"""Installing, updating and removing agents. The work goes on when the settings are closed."""

import asyncio
import os
from collections.abc import Coroutine
from functools import partial
from typing import Any, NamedTuple

from msgspec import Struct

from loop_desktop.backends.acp import installed
from loop_desktop.backends.acp.agents.agent import launch_of
from loop_desktop.backends.acp.agents.presets import PRESETS
from loop_desktop.backends.acp.installing.npm import NpmPackages
from loop_desktop.backends.acp.installing.registry import RegistryEntry, cached_registry, fetch_registry
from loop_desktop.backends.acp.installing.source import Source, Step
from loop_desktop.backends.acp.installing.trial import require_answer
from loop_desktop.chats.agents import KnownAgent, included_agent, known_agents
from loop_desktop.host.errors import UserError, reason
from loop_desktop.host.language import tr


class Order(NamedTuple):
    """An installation that the user has yet to agree to."""

    agent_id: str
    name: str
    source: Source


class Outcome(NamedTuple):
    words: str
    is_failure: bool = False


class InstallerState(Struct, frozen=True):
    revision: int = -1
    steps: dict[str, Step] = {}
    """By agent, what is being done to it now."""
    outcomes: dict[str, Outcome] = {}
    """By agent, how the last work on it ended."""
    ended: int = 0
    """How many pieces of work have ended. Only then can the list of agents have changed."""


class AgentList(NamedTuple):
    agents: list[KnownAgent]
    registry_fetched: int
    """When the registry's list was fetched; 0 if it never was."""


def all_agents(path: str) -> AgentList:
    """Return the tested agents, then the registry's. This reads files."""
    registry = cached_registry()
    known = known_agents(path)
    listed = {agent.id: agent for agent in known if not agent.is_tested}
    for entry in registry.agents:
        if entry.source() and not _is_a_preset(entry):
            missing = KnownAgent((entry.agent_id,), entry.name, False, {}, is_tested=False)
            listed[entry.agent_id] = listed.get(entry.agent_id, missing)._replace(description=entry.description[:300])
    tested = [agent for agent in known if agent.is_tested]
    by_name = sorted(listed.values(), key=lambda agent: agent.label.casefold())
    return AgentList([*tested, included_agent(), *by_name], registry.fetched)


async def order_for(agent_id: str) -> Order:
    """A preset is first installed in the version that was tested, and updated to the newest."""
    is_update = await asyncio.to_thread(installed.installation_of, agent_id) is not None
    if preset := next((preset for preset in PRESETS if preset.id == agent_id), None):
        packages = preset.packages
        if is_update:
            packages = tuple(f"{installed.package_name(package)}@latest" for package in packages)
        return Order(agent_id, preset.name, NpmPackages(packages, preset.usual_command[1:]))
    if is_update:
        registry = await fetch_registry()
    else:
        registry = await asyncio.to_thread(cached_registry)
    for entry in registry.agents:
        if entry.agent_id == agent_id and (source := entry.source()):
            return Order(agent_id, entry.name, source)
    raise UserError(tr("The ACP registry no longer lists this agent for this system."))


class Installer:
    def __init__(self) -> None:
        self._revision = 0
        self._ended = 0
        self._changed = asyncio.Event()
        self._steps: dict[str, Step] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._work: dict[str, asyncio.Task[None]] = {}

    async def state_after(self, revision: int) -> InstallerState:
        while self._revision == revision:
            self._changed.clear()
            await self._changed.wait()
        return InstallerState(self._revision, dict(self._steps), dict(self._outcomes), self._ended)

    def install(self, order: Order) -> None:
        self._start(order.agent_id, tr("Downloading…"), self._install(order))

    def go_back(self, agent_id: str) -> None:
        self._start(agent_id, tr("Going back…"), asyncio.to_thread(_go_back, agent_id))

    def remove(self, agent_id: str) -> None:
        self._start(agent_id, tr("Removing…"), asyncio.to_thread(_remove, agent_id))

    def cancel(self, agent_id: str) -> None:
        work = self._work.get(agent_id)
        if work and not work.cancelling():
            work.cancel()

    async def close(self) -> None:
        for agent_id in self._work:
            self.cancel(agent_id)
        if self._work:
            await asyncio.wait(self._work.values())

    def _start(self, agent_id: str, words: str, work: Coroutine[Any, Any, str]) -> None:
        async def note_outcome() -> None:
            try:
                self._outcomes[agent_id] = Outcome(await work)
            except UserError as error:
                self._outcomes[agent_id] = Outcome(str(error), is_failure=True)

        def end(_: object) -> None:
            work.close()
            del self._work[agent_id]
            del self._steps[agent_id]
            self._ended += 1
            self._announce()

        if agent_id in self._work:
            work.close()
            raise UserError(tr("Wait until the work on this agent has finished, or cancel it."))
        self._outcomes.pop(agent_id, None)
        self._work[agent_id] = asyncio.create_task(note_outcome())
        self._work[agent_id].add_done_callback(end)
        self._report(agent_id, Step(words))

    async def _install(self, order: Order) -> str:
        old = await asyncio.to_thread(installed.installation_of, order.agent_id)
        try:
            return await self._fetch_and_switch(order, old)
        except OSError as error:
            problem = tr("{path} cannot be written: {reason}.", path=error.filename or "", reason=reason(error))
        except UserError as error:
            problem = str(error)
        finally:
            await asyncio.to_thread(installed.delete_unused, order.agent_id)
        kept = tr("Version {version} stays in use.", version=old.current.version) if old else ""
        raise UserError("\n".join(filter(None, (order.source.advice, problem, kept))))

    async def _fetch_and_switch(self, order: Order, old: installed.Installation | None) -> str:
        # A Python environment holds its own path, so a release is made where it will stay.
        folder = installed.home_of(order.agent_id) / os.urandom(4).hex()
        await asyncio.to_thread(folder.mkdir, 0o700, parents=True)
        release = await order.source.fetch(folder, partial(self._report, order.agent_id))
        if old and old.current.version == release.version and await _is_whole(order.agent_id, old.current):
            return tr("This is the newest version.")
        self._report(order.agent_id, Step(tr("Checking that it starts…")))
        await require_answer(await launch_of(order.agent_id, release), folder)
        switching = asyncio.ensure_future(asyncio.to_thread(installed.switch_to, order.agent_id, order.name, release))
        try:
            await asyncio.shield(switching)
        finally:
            # After a cancel, the new folder must not be deleted while its record is being written.
            await asyncio.wait([switching])
        return ""

    def _report(self, agent_id: str, step: Step) -> None:
        if self._steps.get(agent_id) != step:
            self._steps[agent_id] = step
            self._announce()

    def _announce(self) -> None:
        self._revision += 1
        self._changed.set()


async def _is_whole(agent_id: str, release: installed.Release) -> bool:
    try:
        await launch_of(agent_id, release)
    except UserError:
        return False
    return True


def _is_a_preset(entry: RegistryEntry) -> bool:
    return any(entry.id in preset.registry_ids for preset in PRESETS)


def _go_back(agent_id: str) -> str:
    installation = installed.installation_of(agent_id)
    if installation is None or installation.earlier is None:
        raise UserError(tr("No other version of this agent is kept."))
    installed.switch_to(agent_id, installation.name, installation.earlier)
    return ""


def _remove(agent_id: str) -> str:
    if agent_id in (*(preset.id for preset in PRESETS), *installed.installed_from_registry()):
        installed.remove(agent_id)
    return ""
