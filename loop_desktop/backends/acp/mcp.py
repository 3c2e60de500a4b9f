"""A chat's MCP servers: the user's, and those of its project that the user has allowed."""

import asyncio
import os
from collections.abc import Awaitable, Callable

from loop_desktop.backends.acp.agents.agent import Agent, McpPlan
from loop_desktop.backends.acp.fields import Json, at, string
from loop_desktop.backends.acp.project_servers import ProjectServer, project_servers
from loop_desktop.host import mcp_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.mcp_launch import in_acp_form
from loop_desktop.host.mcp_secrets import unsealed
from loop_desktop.host.mcp_servers import Decision, McpServer
from loop_desktop.markup.quoting import fenced, verbatim
from loop_desktop.workspace.workspace import Workspace


class ChatServers:
    def __init__(
        self, agent: Agent, workspace: Workspace, ask: Callable[[Json], Awaitable[Json]], say: Callable[[str], None]
    ) -> None:
        self._agent = agent
        self._workspace = workspace
        self._ask = ask
        self._say = say
        self._answers: dict[tuple[str, str], bool] = {}
        """Those that were not saved, which hold for this chat."""
        self._given: list[Json] = []

    async def settle(self) -> McpPlan:
        """Ask what must be asked before the agent's process starts. Raise `UserError` if it must not."""
        stored = mcp_servers.Stored(mcp_servers.VERSION)
        try:
            stored = await asyncio.to_thread(mcp_servers.load)
        except UserError as error:
            self._say(str(error))
        found = await asyncio.to_thread(project_servers, self._workspace.folder, self._agent.mcp_files)
        if self._agent.is_given_project_servers:
            for unread in (server for server in found if not server.name):
                self._say(tr("{path} is damaged or cannot be read.", path=unread.file))
            found = [server for server in found if server.name]
        refused = await self._refused(found, stored.decisions)
        if "" in refused:
            raise UserError(tr("{agent} was not started, since it might start MCP servers.", agent=self._agent.label))
        allowed = [server for server in found if server.name and server.name not in refused]
        own = [server for server in stored.servers if server.enabled and self._agent.takes_mcp]
        await self._prepare(own, allowed if self._agent.is_given_project_servers else [])
        wanted = {server.name for server in own} | {server.name for server in allowed}
        return McpPlan(self._given, tuple(sorted(wanted - refused)), tuple(sorted(refused)))

    def accepted_with(self, capabilities: Json | None) -> list[Json]:
        """Return the `mcpServers` of a request that opens a session."""
        accepted = []
        for server in self._given:
            transport = server.get("type", "stdio")
            if transport == "stdio" or at(capabilities, "mcpCapabilities", transport):
                accepted.append(server)
            else:
                cause = tr("{agent} takes none over {transport}.", agent=self._agent.label, transport=transport)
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
        self._given = list(given.values())

    async def _refused(self, found: list[ProjectServer], decisions: list[Decision]) -> set[str]:
        project = self._workspace.project
        saved = {(each.name, each.fingerprint): each.allowed for each in decisions if each.project == project}
        known = self._answers | saved
        undecided = {_subject(server): server for server in found if _subject(server) not in known}
        if undecided:
            fields = {str(number): self._question(server) for number, server in enumerate(undecided.values())}
            intro = tr("A project’s MCP server runs with all your rights, as soon as the agent starts.")
            answer = await self._ask({"message": intro, "requestedSchema": {"properties": fields}})
            for number, (subject, server) in enumerate(undecided.items()):
                choice = string(answer, "content", str(number))
                known[subject] = choice == "allow"
                if choice and (server.name or known[subject]):
                    self._save(Decision(project, *subject, known[subject]))
                elif server.name and at(answer, "action") != "cancel":
                    self._answers[subject] = False
        return {server.name for server in found if not known[_subject(server)]}

    def _question(self, server: ProjectServer) -> Json:
        """A question is Markdown, which could hide part of a command."""
        file = verbatim(os.path.relpath(server.file, os.path.realpath(self._workspace.folder)))
        if server.name:
            name = verbatim(" ".join(server.name.split()))
            title = tr("Allow the MCP server “{name}” from {file}?", name=name, file=file)
            description = fenced(server.in_words())
            no = tr("Keep it off")
        else:
            title = tr("Start {agent} although {file} cannot be read?", agent=self._agent.label, file=file)
            description = tr("It may name MCP servers.")
            no = tr("No")
        choices = [{"const": "refuse", "title": no}, {"const": "allow", "title": tr("Allow in this project")}]
        return {"type": "string", "title": title, "description": description, "oneOf": choices}

    def _save(self, decision: Decision) -> None:
        try:
            mcp_servers.save_decision(decision)
        except UserError as error:
            self._answers[decision.name, decision.fingerprint] = decision.allowed
            self._say(str(error))

    def _leave_out(self, name: str, cause: str) -> None:
        self._say(tr("The MCP server {name} is left out. {cause}", name=name, cause=cause))


def _subject(server: ProjectServer) -> tuple[str, str]:
    return server.name, server.fingerprint
