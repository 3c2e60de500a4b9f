"""Permission requests, from their arrival to the user's answer."""

import asyncio
from typing import NamedTuple

from loop_desktop.backends.acp.agents.agent import Agent
from loop_desktop.backends.acp.fields import Json, objects, string
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.backends.interface import Emit
from loop_desktop.backends.previews import previewed
from loop_desktop.conversation.events import Resolve
from loop_desktop.conversation.messages import Text, ToolKind, ToolStatus, Verdict
from loop_desktop.conversation.state import Answer, Approval
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.workspace.workspace import Workspace

CANCELLED = {"outcome": {"outcome": "cancelled"}}
_ANNOUNCEMENT_CHECKS = 25
_CHECK_SECONDS = 0.02
_TELLING_LABEL = 25
"""A lasting answer with a longer label than this says by itself what it covers."""


class _Open(NamedTuple):
    session: str
    answers: list[Answer]
    answered: asyncio.Future[Answer | None]
    is_agents: bool = True


class Approvals:
    def __init__(self, agent: Agent, workspace: Workspace, updates: Updates, emit: Emit) -> None:
        self._agent = agent
        self._workspace = workspace
        self._updates = updates
        self._emit = emit
        self._open: dict[str, _Open] = {}
        self._in_order = asyncio.Lock()

    async def ask(self, params: Json) -> Json:
        updates = self._updates
        session = string(params, "sessionId")
        request = self._agent.asked_call(params["toolCall"]) if isinstance(params.get("toolCall"), dict) else {}
        approval_id = new_key()
        waiting = _Open(session, [], asyncio.get_running_loop().create_future())
        self._open[approval_id] = waiting
        if updates.turn.is_delegating:
            await self._await_announcement(waiting, string(request, "toolCallId"))
        call = updates.reviewed_plan(request) or updates.call_for(session, request)
        if call.call().name.startswith("mcp__"):
            # Codex asks about these as commands.
            request.pop("kind", None)
        asked = call.ask(request)
        reason = string(params, "_meta", "loopDesktop", "reason") or call.description
        reason = "\n".join(filter(None, (self._agent.side_effect(request), reason)))
        try:
            async with self._in_order:
                if plan := await self._agent.proposed_plan(request):
                    updates.propose(call, plan)
                    asked = call.call()
                    reason = ""
                elif asked.changes:
                    asked = await asyncio.to_thread(previewed, asked, self._workspace)
                else:
                    asked = previewed(asked, self._workspace)
                covers = await self._agent.lasting_scope(request)
            if not covers and asked.kind is ToolKind.MCP:
                covers = tr("Every use of {tool}", tool=asked.target or asked.name)
            if session != updates.session_id or not call.key:
                reason = "\n".join(filter(None, (tr("A sub-agent is asking."), reason)))
            waiting.answers.extend(_answer(option, covers, of_plan=bool(plan)) for option in objects(params, "options"))
            updates.show(call)
            updates.flush()
            if not waiting.answered.done():
                self._emit(Approval(approval_id, asked, tuple(waiting.answers), reason))
            answer = await waiting.answered
        finally:
            call.asking = False
            self._settle(approval_id, None)
        if answer is None:
            return CANCELLED
        call.rejected = not answer.allows
        if plan:
            call.proposal = Text(plan, verdict=Verdict.APPROVED if answer.allows else Verdict.REJECTED)
            call.status = ToolStatus.SUCCESS if answer.allows else ToolStatus.REJECTED
        elif answer.allows and call.unfinished:
            call.status = ToolStatus.RUNNING
        updates.show(call)
        updates.flush()
        return {"outcome": {"outcome": "selected", "optionId": answer.id}}

    async def ask_own(self, approval: Approval) -> Answer | None:
        """Put a request of our own to the user. Return None if it is withdrawn."""
        waiting = _Open("", list(approval.answers), asyncio.get_running_loop().create_future(), is_agents=False)
        self._open[approval.id] = waiting
        self._emit(approval)
        try:
            return await waiting.answered
        finally:
            self._settle(approval.id, None)

    def answer(self, approval_id: str, answer_id: str) -> None:
        offered = self._open[approval_id].answers if approval_id in self._open else []
        answer = next((answer for answer in offered if answer.id == answer_id), None)
        if answer is None:
            raise UserError(tr("The agent is no longer waiting for that answer."))
        if self._open[approval_id].is_agents:
            self._updates.turn.note_answer(allows=answer.allows)
        self._settle(approval_id, answer)

    def cancel(self, session: str | None = None) -> None:
        """Withdraw the requests of one session, or all."""
        for approval_id, waiting in list(self._open.items()):
            if session in (None, waiting.session):
                self._settle(approval_id, None)

    async def _await_announcement(self, waiting: _Open, call_id: str) -> None:
        """Copilot's request can overtake its call, and only the call says that it is a sub-agent's."""
        for _ in range(_ANNOUNCEMENT_CHECKS):
            if self._updates.known_call(waiting.session, call_id) or waiting.answered.done():
                return
            await asyncio.sleep(_CHECK_SECONDS)

    def _settle(self, approval_id: str, answer: Answer | None) -> None:
        if waiting := self._open.pop(approval_id, None):
            if not waiting.answered.done():
                waiting.answered.set_result(answer)
            self._emit(Resolve(approval_id))


def _answer(option: Json, covers: str, *, of_plan: bool) -> Answer:
    kind = string(option, "kind")
    option_id = string(option, "optionId")
    label = string(option, "name") or option_id
    if kind != "allow_always" or of_plan:
        covers = ""
    elif len(label) <= _TELLING_LABEL:
        covers = covers or tr("Later requests that the agent considers similar")
    return Answer(option_id, label, kind.startswith("allow"), kind.endswith("always"), covers)
