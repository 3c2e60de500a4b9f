"""The model's questions as an ACP form, and the user's answers as its result."""

from loop_desktop.agent.parameters import QuestionParameters
from loop_desktop.host.json_rpc import Json
from loop_desktop.host.language import tr


def form_of(questions: list[QuestionParameters]) -> Json:
    fields: Json = {}
    for number, question in enumerate(questions):
        name = f"question_{number}"
        choices = [
            {"const": each.label, "title": each.label, "description": each.description} for each in question.options
        ]
        if not choices:
            fields[name] = {"type": "string", "title": question.question if questions[1:] else ""}
            continue
        if question.multi_select:
            kind: Json = {"type": "array", "items": {"anyOf": choices}}
        else:
            kind = {"type": "string", "oneOf": choices}
        fields[name] = kind | {"title": question.header, "description": question.question}
        fields[f"{name}_custom"] = {"type": "string", "title": tr("Other")}
    # A client shows it beside every field, so it says nothing unless it is the only question.
    message = "" if questions[1:] else questions[0].question
    return {"mode": "form", "message": message, "requestedSchema": {"type": "object", "properties": fields}}


def in_words(questions: list[QuestionParameters], content: Json) -> str:
    answers = []
    for number, question in enumerate(questions):
        chosen = content.get(f"question_{number}")
        given = [*(chosen if isinstance(chosen, list) else [chosen]), content.get(f"question_{number}_custom")]
        if words := ", ".join(str(each) for each in given if each):
            answers.append(f'"{question.question}"="{words}"')
    if not answers:
        return "The user did not answer. Go on with your best judgement."
    return f"The user answered: {', '.join(answers)}."
