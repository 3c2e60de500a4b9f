"""Permission requests, from their arrival to the user's answer."""

import asyncio

from loop_desktop.backends.acp.fields import Json, objects, string
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.backends.acp.updates import Updates
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.events import Resolve
from loop_desktop.conversation.messages import ToolStatus
from loop_desktop.conversation.state import Answer, Approval
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

CANCELLED = {"outcome": {"outcome": "cancelled"}}


class Approvals:
    def __init__(self, updates: Updates, emit: Emit) -> None:
        self._updates = updates
        self._emit = emit
        self._open: dict[str, tuple[Approval, asyncio.Future[Answer | None]]] = {}

    async def ask(self, params: Json) -> Json:
        updates = self._updates
        session = string(params, "sessionId")
        request = params["toolCall"] if isinstance(params.get("toolCall"), dict) else {}
        call = updates.call_for(session, request)
        asked = call.ask(request)
        reason = string(params, "_meta", "loopDesktop", "reason") or call.description
        if session != updates.session_id:
            reason = "\n".join(filter(None, (tr("A sub-agent is asking."), reason)))
        approval = Approval(new_key(), asked, tuple(map(_answer, objects(params, "options"))), reason)
        answered: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        self._open[approval.id] = approval, answered
        updates.show(call)
        updates.flush()
        self._emit(approval)
        try:
            answer = await answered
        finally:
            call.asking = False
            self._settle(approval.id, None)
        if answer is None:
            return CANCELLED
        call.rejected = not answer.allows
        if answer.allows and call.unfinished:
            call.status = ToolStatus.RUNNING
        updates.show(call)
        updates.flush()
        return {"outcome": {"outcome": "selected", "optionId": answer.id}}

    def answer(self, approval_id: str, answer_id: str) -> None:
        offered = self._open[approval_id][0].answers if approval_id in self._open else ()
        answer = next((answer for answer in offered if answer.id == answer_id), None)
        if answer is None:
            raise UserError(tr("The agent is no longer waiting for that answer."))
        self._settle(approval_id, answer)

    def cancel_all(self) -> None:
        for approval_id in list(self._open):
            self._settle(approval_id, None)

    def _settle(self, approval_id: str, answer: Answer | None) -> None:
        if entry := self._open.pop(approval_id, None):
            if not entry[1].done():
                entry[1].set_result(answer)
            self._emit(Resolve(approval_id))


def _answer(option: Json) -> Answer:
    kind = string(option, "kind")
    option_id = string(option, "optionId")
    return Answer(option_id, string(option, "name") or option_id, kind.startswith("allow"), kind.endswith("always"))
