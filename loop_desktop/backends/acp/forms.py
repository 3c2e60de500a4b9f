"""An `elicitation/create` request as questions, and the replies as its answer.

A choice with a companion text field is one question. Claude Code names the companion `NAME_custom`, and puts the
question in `description`. Codex marks it in `_meta`, and puts the question in `title`.
"""

from collections.abc import Sequence
from typing import Any

from loop_desktop.backends.acp.fields import Json, at, objects, string
from loop_desktop.conversation.state import AnswerRule, Choice, Question, Reply
from loop_desktop.host.language import tr

DECLINED = {"action": "decline"}
_AGREE = "agree"
_OTHER = "None of the above"
"""Codex wants this chosen with an answer of the user's own."""
_BOUNDS = ("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")


class Form:
    def __init__(self, request: Json) -> None:
        self._message = string(request, "message")
        properties = at(request, "requestedSchema", "properties")
        listed = properties.items() if isinstance(properties, dict) else ()
        self._fields: dict[str, Json] = {name: field for name, field in listed if isinstance(field, dict)}
        self._companions = {owner: name for name in self._fields if (owner := self._owner_of(name))}
        required = at(request, "requestedSchema", "required")
        self._required = required if isinstance(required, list) else []
        self._is_url = request.get("mode") == "url"
        self.intro = ""
        """What the request says besides its questions."""
        self.questions = tuple(self._question(name) for name in self._fields if name not in self._companions.values())
        if self._is_url or not self.questions:
            agree = Choice(_AGREE, tr("Opened") if self._is_url else tr("Yes"))
            text = self._message or tr("The agent has a question")
            url = string(request, "url")
            self.questions = (Question("", text, (agree,), takes_text=False, required=True, url=url),)

    def answer(self, replies: Sequence[Reply]) -> Json:
        given = {reply.question: reply for reply in replies if not reply.is_skipped}
        if not given or any(question.required and question.id not in given for question in self.questions):
            return DECLINED
        if self._is_url:
            return {"action": "accept"}
        content: Json = {}
        for name, reply in given.items():
            if name in self._fields:
                content |= self._values(name, reply)
        return {"action": "accept", "content": content}

    def _owner_of(self, name: str) -> str:
        owner = string(self._fields[name], "_meta", "codex", "questionId") or name.removesuffix("_custom")
        return owner if owner != name and _choices(self._fields.get(owner, {})) else ""

    def _question(self, name: str) -> Question:
        field = self._fields[name]
        from_codex = at(field, "_meta", "codex") is not None
        text = string(field, "title")
        note = string(field, "description")
        if from_codex:
            note = ""
        elif name in self._companions:
            text = note or self._message or text
            note = ""
        elif not text and len(self._fields) == 1:
            text = self._message
        else:
            self.intro = self._message
        choices = _choices(field)
        if from_codex and name in self._companions:
            choices = tuple(choice for choice in choices if choice.id != _OTHER)
        return Question(
            name,
            text or note or name,
            choices,
            note=note if text else "",
            multiple=field.get("type") == "array" and bool(choices),
            takes_text=not choices or name in self._companions,
            secret=bool(
                at(field, "_meta", "codex", "isSecret") or field.get("writeOnly") or field.get("format") == "password"
            ),
            # Codex calls every question required, but takes an answer to only some.
            required=name in self._required and not from_codex,
            rule=_rule(field),
            default=_default(name, field.get("default"), choices),
        )

    def _values(self, name: str, reply: Reply) -> Json:
        field = self._fields[name]
        kind = field.get("type")
        values: Json = {}
        if name in self._companions and reply.text:
            values[self._companions[name]] = reply.text
            if any(choice.id == _OTHER for choice in _choices(field)):
                values[name] = _OTHER
        if kind == "array":
            if reply.choices or not values:
                values[name] = list(reply.choices) or [reply.text]
        elif reply.choices or not values:
            values[name] = _typed(kind, reply.choices[0] if reply.choices else reply.text)
        return values


def _choices(field: Json) -> tuple[Choice, ...]:
    if field.get("type") == "boolean":
        return Choice("true", tr("Yes")), Choice("false", tr("No"))
    holder = field.get("items") if field.get("type") == "array" else field
    if titled := objects(holder, "oneOf") or objects(holder, "anyOf"):
        return tuple(map(_titled, titled))
    values = at(holder, "enum")
    names = at(holder, "enumNames")
    if not isinstance(values, list):
        return ()
    if not isinstance(names, list) or len(names) != len(values):
        names = values
    return tuple(Choice(str(value), str(name)) for value, name in zip(values, names, strict=True))


def _titled(option: Json) -> Choice:
    value = str(option.get("const", ""))
    preview = string(option, "_meta", "_claude/askUserQuestionOption", "preview")
    return Choice(
        value, string(option, "title") or value, "\n".join(filter(None, (string(option, "description"), preview)))
    )


def _rule(field: Json) -> AnswerRule:
    kind = string(field, "type") if field.get("type") in ("number", "integer") else string(field, "format")
    least, most = (
        next((field[name] for name in names if type(field.get(name)) in (int, float)), None)
        for names in zip(*_BOUNDS, strict=True)
    )
    return AnswerRule(kind or "text", least, most, string(field, "pattern"))


def _default(name: str, value: Any, choices: tuple[Choice, ...]) -> Reply | None:
    if value is None:
        return None
    if not choices:
        return Reply(name, text=str(value))
    listed = value if isinstance(value, list) else [value]
    wanted = [str(each).lower() if isinstance(each, bool) else str(each) for each in listed]
    return Reply(name, tuple(choice.id for choice in choices if choice.id in wanted))


def _typed(kind: object, text: str) -> object:
    if kind == "boolean":
        return text == "true"
    if kind == "integer":
        return int(text)
    if kind == "number":
        return float(text)
    return text
