"""The two requests of Cursor's own that hold its turn up. Each is put to the user as the standard one that it is like.

They name no session. Any agent may send them, since Cursor is started by many different commands.
"""

from collections.abc import Awaitable, Callable

from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.host.language import tr

Put = Callable[[Json], Awaitable[Json]]


async def ask_question(params: Json, session: str, elicit: Put) -> Json:
    """Serve `cursor/ask_question`."""
    fields = {string(question, "id"): _field(question) for question in objects(params, "questions")}
    if not fields:
        return _outcome("skipped")
    form = {
        "sessionId": session,
        "toolCallId": string(params, "toolCallId"),
        "message": string(params, "title"),
        "requestedSchema": {"properties": fields},
    }
    answer = await elicit(form)
    if answer["action"] == "cancel":
        return _outcome("cancelled")
    if answer["action"] == "decline":
        return _outcome("skipped")
    answers = [
        {"questionId": name, "selectedOptionIds": chosen if isinstance(chosen, list) else [chosen]}
        for name, chosen in answer["content"].items()
    ]
    return _outcome("answered", answers=answers)


async def create_plan(params: Json, session: str, ask_permission: Put) -> Json:
    """Serve `cursor/create_plan`."""
    call = {
        "toolCallId": string(params, "toolCallId"),
        "kind": "switch_mode",
        "title": string(params, "name"),
        "rawInput": {"plan": _markdown(params)},
    }
    options = [
        {"optionId": "accepted", "kind": "allow_once", "name": tr("Accept the plan")},
        {"optionId": "rejected", "kind": "reject_once", "name": tr("Reject")},
    ]
    answer = await ask_permission({"sessionId": session, "toolCall": call, "options": options})
    return _outcome(at(answer, "outcome", "optionId") or "cancelled")


def _field(question: Json) -> Json:
    options = [
        {"const": string(option, "id"), "title": string(option, "label")} for option in objects(question, "options")
    ]
    title = string(question, "prompt")
    if question.get("allowMultiple"):
        return {"type": "array", "title": title, "items": {"anyOf": options}}
    return {"type": "string", "title": title, "oneOf": options}


def _markdown(plan: Json) -> str:
    """Its steps are not in its text, and the user agrees to them too."""
    parts = [string(plan, "plan") or string(plan, "overview") or string(plan, "name"), _steps(plan)]
    for phase in objects(plan, "phases"):
        parts += [f"### {string(phase, 'name')}", _steps(phase)]
    return "\n\n".join(filter(None, parts))


def _steps(holder: Json) -> str:
    return "\n".join(f"- {string(step, 'content')}" for step in objects(holder, "todos"))


def _outcome(name: str, **fields: object) -> Json:
    return {"outcome": {"outcome": name, **fields}}
