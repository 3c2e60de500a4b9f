"""Opening a chat's session in an agent that has just started: by resuming it, by a fork, or anew."""

import asyncio
import time

from loop_desktop.backends.acp.agents.agent import Agent, Ask
from loop_desktop.backends.acp.failures import AgentUnavailable
from loop_desktop.backends.acp.fields import Json, at, string
from loop_desktop.backends.acp.link import AgentProcess, AgentRefusal
from loop_desktop.backends.acp.origin import Inheritance
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

_REPLAY_PAUSE_SECONDS = 0.1


def resume_method(capabilities: Json | None) -> str:
    """Return the request by which an agent reopens a session, if it has one."""
    if at(capabilities, "sessionCapabilities", "resume") is not None:
        return "session/resume"
    if at(capabilities, "loadSession"):
        return "session/load"
    return ""


class SessionOpener:
    def __init__(
        self, agent: Agent, conversation: Conversation, updates: Updates, inheritance: Inheritance, ask: Ask
    ) -> None:
        self._agent = agent
        self._conversation = conversation
        self._updates = updates
        self._inheritance = inheritance
        self._ask = ask
        self._has_resuming_failed = False

    async def open(self, process: AgentProcess, capabilities: Json | None, place: Json) -> None:
        """Open the session. `place` holds the parameters that all three ways share."""
        session_id = self._conversation.info.session_id
        if session_id:
            answer = await self._resume(process, resume_method(capabilities), {"sessionId": session_id, **place})
        else:
            answer = await self._fork(place)
        if answer is None:
            self._updates.follow("", is_replaying=False)
            answer = await self._ask("session/new", place)
            self._updates.follow(string(answer, "sessionId"), is_replaying=False)
            if session_id:
                words = tr("The agent could not reopen its session, so it does not remember earlier turns.")
                self._updates.notice(words)
        self._updates.take_options(answer)

    async def _fork(self, place: Json) -> Json | None:
        """Return None unless this is a branch that waits for the agent's own fork, and that succeeds."""
        origin = self._conversation.info.origin
        if origin is None or origin.fork is None:
            return None
        self._updates.follow("", is_replaying=True)
        try:
            answer = await self._agent.fork(origin.fork, place, self._ask)
            if not string(answer, "sessionId"):
                raise UserError(tr("The agent gave no reason."))
        except AgentUnavailable:
            raise
        except (AgentRefusal, UserError) as refusal:
            await self._inheritance.fall_back(origin, str(refusal))
            return None
        self._updates.follow(answer["sessionId"], is_replaying=True)
        self._inheritance.forked(origin, answer["sessionId"])
        return answer

    async def _resume(self, process: AgentProcess, method: str, params: Json) -> Json | None:
        if not method:
            return None
        # Replay can trail the answer, so it is ignored until the next prompt is sent.
        self._updates.follow(params["sessionId"], is_replaying=True)
        try:
            answer = await self._ask(method, params)
        except AgentRefusal as refusal:
            if self._has_resuming_failed:
                return None
            self._has_resuming_failed = True
            text = tr(
                "{agent} could not reopen this session: {reason}\nIf Retry cannot either, it starts a new one.",
                agent=self._agent.label,
                reason=refusal,
            )
            raise UserError(text) from refusal
        self._has_resuming_failed = False
        while method == "session/load" and time.monotonic() - process.heard_at < _REPLAY_PAUSE_SECONDS:
            await asyncio.sleep(_REPLAY_PAUSE_SECONDS)
        return answer
