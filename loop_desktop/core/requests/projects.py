"""What there is to know before a chat begins in a folder: which agent a name stands for, and trust."""

import asyncio

from msgspec import Struct

from loop_desktop.chats.agents import AgentChoice, built_in_with, choice_named
from loop_desktop.core.server.session import ClientSession
from loop_desktop.core.table import command, query
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for
from loop_desktop.host.programs import environment_of
from loop_desktop.trust.folder import FolderTrust, answered_folders, forget_folder
from loop_desktop.workspace.workspace import Workspace

__all__ = ["AgentChoice", "built_in_with"]


class TrustQuestion(Struct, frozen=True):
    token: str
    """Agreeing trusts the files as they were when this was asked."""
    explanation: str
    files: str


@query
def agent_named(session: ClientSession, text: str) -> AgentChoice:
    """Return the agent for a name or a command line."""
    return choice_named(text)


@query
async def open_terminal(session: ClientSession, folder: str) -> None:
    from loop_desktop.host import system_terminal

    def start() -> None:
        Workspace(folder).require()
        system_terminal.open_terminal(folder, environment_of(launcher_for(folder)))

    await asyncio.to_thread(start)


@query
def question_before_git(session: ClientSession, folder: str) -> TrustQuestion | None:
    """Return what to ask before git may run a repository's programs. One that names none needs no trust."""
    trust = FolderTrust(folder)
    if trust.allows_git:
        return None
    return TrustQuestion(session.machine.hold(trust), trust.explanation(), trust.in_words())


@query
def question_before_agent(session: ClientSession, folder: str) -> TrustQuestion | None:
    """Return what to ask before an agent works in a folder outside any chat, where it could not ask by itself."""
    trust = FolderTrust(folder)
    if trust.allows_agents:
        return None
    return TrustQuestion(session.machine.hold(trust), trust.explanation(), trust.in_words())


@query
def require_trust(session: ClientSession, folder: str, agent: AgentChoice) -> None:
    """Refuse, for a client that cannot ask, if the agent would not start in the folder without a question."""
    from loop_desktop.backends.acp.agents.presets import saved_agent
    from loop_desktop.trust.servers import project_servers

    trust = FolderTrust(folder)
    preset = saved_agent(agent[0], agent[1:])
    is_allowed = trust.allows_agents
    if preset and preset.is_given_project_servers:
        risks = trust.with_scripts([server.risk for server in project_servers(folder, preset.mcp_files)])
        is_allowed = trust.allows(risks) or trust.was_declined(risks)
    if not is_allowed:
        words = tr(
            "{folder} is not trusted, and these would run: {files}. To agree, run: loop-desktop trust",
            folder=folder,
            files="; ".join(filter(None, map(str.strip, trust.in_words().splitlines()))),
        )
        raise UserError(words)


@command
def grant_trust(session: ClientSession, token: str) -> None:
    session.machine.held(token, FolderTrust).grant()


@query
def trusted_folders(session: ClientSession) -> dict[str, bool]:
    """Return the user's answer for each folder."""
    return answered_folders()


@command
def forget_trust(session: ClientSession, folder: str) -> None:
    forget_folder(folder)
