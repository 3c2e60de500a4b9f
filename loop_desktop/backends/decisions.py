"""The calls by which a model puts a plan or questions to the user, and what their results say of the answer."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from loop_desktop.conversation.messages import Answered, Text, ToolCall, ToolStatus, Verdict
from loop_desktop.host.decoding import parse_json

SECRET = "••••••"
LOOP_PLAN = "submit_plan"
_PLANS = frozenset({"ExitPlanMode", "exit_plan_mode", LOOP_PLAN})
_QUESTIONS = frozenset({"AskUserQuestion", "ask_user", "ask_user_question", "question", "request_user_input"})
DECIDING_TOOLS = _PLANS | _QUESTIONS
_PLAN_FILE = re.compile(r"(^|[\\/]plans[\\/])[^\\/]+\.md$")
_REFUSED = re.compile(r"\breject|doesn't want to proceed|\bcancell?ed|\bdenied", re.I)
_END_OF_ANSWER = r'"(?=, "|\. [A-Z]|\.?\Z| selected preview| (?:user )?notes:)'


def with_decision(call: ToolCall) -> ToolCall:
    """Return the call with its `proposal` or `questions`, if it is of those kinds."""
    if call.name in _PLANS:
        markdown = plan_in(call.arguments) or (call.proposal.text if call.proposal else "")
        return with_plan(call, markdown)
    if asks_questions(call) and call.status is not ToolStatus.ERROR:
        return replace(call, questions=_answered(call))
    return call


def asks_questions(call: ToolCall) -> bool:
    return call.name in _QUESTIONS


def lacks_plan(call: ToolCall) -> bool:
    """The call only names the file that the plan was written to."""
    return call.name in _PLANS and call.proposal is None


def with_plan(call: ToolCall, markdown: str) -> ToolCall:
    if not markdown.strip():
        return call
    return replace(call, proposal=Text(markdown, verdict=_verdict(call)))


def plan_in(arguments: Any) -> str:
    markdown = _text(arguments, "plan") or _text(arguments, "markdown")
    title = " ".join(_text(arguments, "title").split())
    if title and markdown and not markdown.lstrip().startswith("#"):
        return f"## {title}\n\n{markdown}"
    return markdown


def plan_written_by(calls: Iterable[ToolCall]) -> str:
    """Return the plan file as these calls left it."""
    plans: dict[str, str] = {}
    latest = ""
    for call in calls:
        path = _text(call.arguments, "file_path")
        if call.status is ToolStatus.SUCCESS and call.changes and _PLAN_FILE.search(path):
            latest = path
            if old := _text(call.arguments, "old_string"):
                plans[path] = plans.get(path, "").replace(old, _text(call.arguments, "new_string"), 1)
            else:
                plans[path] = _text(call.arguments, "content")
    return plans.get(latest, "")


def _verdict(call: ToolCall) -> Verdict:
    outcome = call.result.text[:100] if call.result else ""
    if call.name == LOOP_PLAN:
        # Its result only says that the plan was taken in.
        return Verdict.NONE
    # Gemini CLI saves a rejected call as cancelled.
    if call.status is ToolStatus.REJECTED or (call.status is ToolStatus.STOPPED and call.name == "exit_plan_mode"):
        return Verdict.REJECTED
    if "approved" not in outcome and _REFUSED.search(outcome):
        return Verdict.REJECTED
    return Verdict.APPROVED if call.status is ToolStatus.SUCCESS else Verdict.NONE


def _answered(call: ToolCall) -> tuple[Answered, ...]:
    outcome = call.result.text if call.result else ""
    record = parse_json(outcome.encode(errors="replace")) if outcome.startswith("{") else None
    answered = []
    for number, entry in enumerate(_objects(call.arguments, "questions")):
        question = _text(entry, "question") or _text(entry, "title")
        if call.name == "ask_user_question":
            answer = _headed_answer(_text(entry, "header") or f"Question {number + 1}", outcome)
        elif not isinstance(record, dict):
            answer = _quoted_answer(question, outcome)
        elif "request" in record:
            answer = _listed_answer(number, record)
        else:
            answer = _keyed_answer(_text(entry, "id") or str(number), record)
        if answer and entry.get("isSecret"):
            answer = SECRET
        if question:
            answered.append(Answered(question, answer))
    return tuple(answered)


def _quoted_answer(question: str, outcome: str) -> str:
    """Claude Code and OpenCode write a sentence with `"question"="answer"` in it, and escape nothing."""
    _, found, rest = outcome.partition(f'"{question}"="')
    end = re.search(_END_OF_ANSWER, rest) if found else None
    if end is None or rest[: end.start()] == "Unanswered":
        return ""
    answer = rest[: end.start()]
    note = re.match(
        r' (?:user )?notes: (.*?)(?=, "[^"]*"=|\. (?:You can now|Read the answers)|\Z)', rest[end.end() :], re.S
    )
    return f"{answer}, {note[1]}" if note else answer


def _headed_answer(header: str, outcome: str) -> str:
    """Qwen Code writes `**header**: answer` for each."""
    found = re.search(rf"^\*\*{re.escape(header)}\*\*: (.*?)(?=\n\*\*[^\n]*\*\*: |\Z)", outcome, re.M | re.S)
    return found[1] if found else ""


def _keyed_answer(key: str, record: dict[str, Any]) -> str:
    """Codex lists answers by the question's id, and Gemini CLI has one by its number."""
    answers = record.get("answers")
    given = answers.get(key) if isinstance(answers, dict) else None
    if isinstance(given, str):
        return given
    listed = given.get("answers") if isinstance(given, dict) else None
    words = [str(word).removeprefix("user_note: ") for word in listed] if isinstance(listed, list) else []
    return ", ".join([word for word in words if word != "None of the above"] or words)


def _listed_answer(number: int, record: dict[str, Any]) -> str:
    """Loop repeats the request, which has the labels, and answers with ids."""
    for question in _objects(record.get("request"), "questions")[number : number + 1]:
        for answer in _objects(record, "answers"):
            if answer.get("questionId") == question.get("id"):
                labels = {_text(option, "id"): _text(option, "label") for option in _objects(question, "options")}
                return _text(answer, "text") or labels.get(_text(answer, "optionId"), "")
    return ""


def _text(holder: Any, name: str) -> str:
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""


def _objects(holder: Any, name: str) -> list[dict[str, Any]]:
    value = holder.get(name) if isinstance(holder, dict) else None
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
