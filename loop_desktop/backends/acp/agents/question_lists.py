"""A question tool's list of questions as an `elicitation/create`, for the agents that send none."""

from loop_desktop.backends.acp.fields import Json, objects, string


def as_form(questions: list[Json], session: str, call_id: str) -> Json:
    fields: Json = {}
    for number, question in enumerate(questions):
        options = [
            {"const": string(option, "label"), "description": string(option, "description")}
            for option in objects(question, "options")
        ]
        text = string(question, "question")
        if question.get("multiple") or question.get("multiSelect"):
            fields[str(number)] = {"type": "array", "description": text, "items": {"anyOf": options}}
        else:
            fields[str(number)] = {"type": "string", "description": text, "oneOf": options}
        if options and question.get("custom") is not False:
            fields[f"{number}_custom"] = {"type": "string"}
    return {"sessionId": session, "toolCallId": call_id, "requestedSchema": {"properties": fields}}


def chosen_in(answer: Json, number: int) -> list[str]:
    """Return the labels and the words with which the form's answer meets one question."""
    content = answer.get("content", {})
    picked = content.get(str(number), [])
    labels = picked if isinstance(picked, list) else [picked]
    return list(filter(None, (*labels, content.get(f"{number}_custom"))))
