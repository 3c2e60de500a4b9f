"""A chat's MCP servers: the user's, and those of its project that the user has allowed."""

import asyncio
from collections.abc import Callable

import msgspec

from loop_desktop.backends.acp.agents.agent import Agent, McpPlan
from loop_desktop.backends.acp.agents.servers_file import delete_leftovers
from loop_desktop.backends.acp.fields import Json, at
from loop_desktop.backends.acp.trust_gate import TrustGate
from loop_desktop.host import mcp_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.lent import LENT
from loop_desktop.host.mcp_definitions import history_server
from loop_desktop.host.mcp_launch import in_acp_form
from loop_desktop.host.mcp_secrets import unsealed
from loop_desktop.host.mcp_servers import McpServer
from loop_desktop.host.settings import SettingsStore
from loop_desktop.trust.folder import server_answers
from loop_desktop.trust.servers import ProjectServer, project_servers
from loop_desktop.workspace.workspace import Workspace


class ChatServers:
    def __init__(self, agent: Agent, workspace: Workspace, trust: TrustGate, say: Callable[[str], None]) -> None:
        self._agent = agent
        self._workspace = workspace
        self._trust = trust
        self._say = say
        self._given: list[Json] = []

    async def settle(self) -> McpPlan:
        """Work out the servers for one start of the agent."""
        stored = mcp_servers.Stored(mcp_servers.VERSION)
        try:
            stored = await asyncio.to_thread(mcp_servers.load)
        except UserError as error:
            stored.problems = [str(error)]
        for problem in stored.problems:
            self._say(problem)
        await asyncio.to_thread(delete_leftovers)
        found = await asyncio.to_thread(project_servers, self._workspace.folder, self._agent.mcp_files)
        refused = await self._refused(found)
        allowed = [server for server in found if server.name not in refused]
        users = *stored.servers, *msgspec.convert(LENT.secrets.mcp_servers, list[McpServer])
        own = [server for server in users if server.enabled and self._agent.takes_mcp]
        await self._prepare(own, allowed if self._agent.is_given_project_servers else [])
        wanted = {server.name for server in own} | {server.name for server in allowed}
        wanted.update(server["name"] for server in self._given)
        return McpPlan(self._given, tuple(sorted(wanted - refused)), tuple(sorted(refused)))

    def accepted_with(self, capabilities: Json | None) -> list[Json]:
        """Return the `mcpServers` of a request that opens a session."""
        accepted = []
        for server in self._given:
            transport = server.get("type", "stdio")
            if transport == "stdio" or at(capabilities, "mcpCapabilities", transport):
                accepted.append(server)
            else:
                cause = tr(
                    "{agent} does not support MCP servers over {transport}.",
                    agent=self._agent.label,
                    transport=transport,
                )
                self._leave_out(server["name"], cause)
        return accepted

    async def _prepare(self, own: list[McpServer], of_project: list[ProjectServer]) -> None:
        """Of those with one name, the user's wins, and then the nearest file's."""
        given: dict[str, Json] = {}
        sources: list[McpServer | ProjectServer] = [*own, *of_project]
        for source in sources:
            try:
                if isinstance(source, McpServer):
                    server = await unsealed(source)
                else:
                    server = mcp_servers.server_from(source.name, source.definition)
                if server.enabled and server.name not in given:
                    given[server.name] = await in_acp_form(server, self._workspace.folder)
            except UserError as error:
                self._leave_out(source.name, str(error))
        if self._agent.takes_mcp and (await asyncio.to_thread(SettingsStore)).current.share_history:
            ours = history_server(self._workspace.folder)
            given.setdefault(ours["name"], ours)
        self._given = list(given.values())

    async def _refused(self, found: list[ProjectServer]) -> set[str]:
        """Return the names of the project's servers that must stay off."""
        answers = await asyncio.to_thread(server_answers, self._workspace.folder)
        refused = {server.name for server in found if answers.get((server.name, server.fingerprint)) is False}
        unanswered = [server for server in found if (server.name, server.fingerprint) not in answers]
        if not await self._trust.allows(unanswered):
            for server in unanswered:
                refused.add(server.name)
                self._leave_out(server.name, tr("You have not trusted this folder."))
        return refused

    def _leave_out(self, name: str, cause: str) -> None:
        self._say(tr("The MCP server {name} is left out. {cause}", name=name, cause=cause))
