"""Asking "Trust this folder?" before an agent runs anything of the folder's."""

import asyncio
from collections.abc import Awaitable, Callable

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.conversation.messages import ToolCall, ToolKind
from loop_desktop.conversation.state import Answer, Approval
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.trust.folder import FolderTrust
from loop_desktop.trust.servers import ProjectServer

AskUser = Callable[[Approval], Awaitable[Answer | None]]


class TrustGate:
    def __init__(self, agent: Agent, folder: str, ask: AskUser) -> None:
        self._agent = agent
        self._folder = folder
        self._ask = ask

    async def require(self) -> None:
        """Return once the agent may work in the folder as it is now, or raise `UserError`."""
        if self._agent.is_given_project_servers:
            return
        # The files may change while the question is open.
        while not (trust := await asyncio.to_thread(FolderTrust, self._folder)).allows_agents:
            if not await self._is_granted(trust):
                raise UserError(
                    tr(
                        "{agent} cannot work here, because you have not trusted this folder. "
                        "The built-in agent can: it runs none of the folder’s files.",
                        agent=self._agent.label,
                    )
                )

    async def allows(self, servers: list[ProjectServer]) -> bool:
        """Tell whether the project's servers may be given to an agent that would work without them."""
        if not servers:
            return True
        trust = await asyncio.to_thread(FolderTrust, self._folder)
        risks = await asyncio.to_thread(trust.with_scripts, [server.risk for server in servers])
        if trust.allows(risks):
            return True
        return not trust.was_declined(risks) and await self._is_granted(trust)

    async def _is_granted(self, trust: FolderTrust) -> bool:
        answers = (
            Answer("no", tr("Don’t trust"), allows=False),
            Answer("trust", tr("Trust this folder"), allows=True, lasting=True),
        )
        files = ToolCall("", "", ToolKind.OTHER, target=trust.in_words())
        answer = await self._ask(Approval(new_key(), files, answers, trust.explanation(), is_about_trust=True))
        if answer is None:
            return False
        if answer.allows:
            await asyncio.to_thread(trust.grant)
        else:
            await asyncio.to_thread(trust.decline)
        return answer.allows
